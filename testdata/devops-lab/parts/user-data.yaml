|
  #cloud-config
  runcmd:
    - ip address replace {address}/{netmask} dev {interface_name}
    - echo "{hostname} is on {network}, behind {gateway}" > ${HOME}/where
