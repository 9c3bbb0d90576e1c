name: demo
networks:
  lan: {cidr: 10.77.0.0/24, nat: true}
profiles:
  small: {cpus: 2, memory: 2GiB, disks: [20GiB], image: images/rocky9.qcow2, networks: [lan]}
nodes:
  web: {profile: small, count: 3, role: web}
  db: {profile: small, memory: 8GiB, role: database}
proxies:
  - {name: shop, port: 80, backend_port: 8080, role: web, check: /health}
