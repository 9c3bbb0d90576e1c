| # é
  #cloud-config
  fqdn: {{ domain }}
