# `rackc show` prints this site, and `rackc compile` writes everything for it to out/.
name: demo

# To log in, add your public key here. lab.sh also makes one, but a Heat stack has only these.
ssh_keys: []
lint: {allow: [inconsistent/stack-without-login]}

networks:
  lan: {cidr: 10.77.0.0/24, nat: true}

profiles:
  # out/libvirt/lab.sh downloads the image. Try ubuntu24.04 or debian12, or the path of your own.
  small: {cpus: 2, memory: 2GiB, disks: [20GiB], image: rocky9, networks: [lan]}

nodes:
  web: {profile: small, count: 3}
  db: {profile: small, memory: 8GiB}
