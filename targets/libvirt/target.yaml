# The XML is serialized by rackc itself. The other templates here are the parts of lab.sh, some of
# which include parts of their own.
requires:
  - {target: cloud-init, when: has_seeds}
files:
  - {template: lab.sh.tera, path: lab.sh, executable: true}
  - {template: ssh_config.tera, path: ssh_config, when: lab.has_logins}
