name: shop
resolvers: [192.0.2.53]
networks:
  public: {cidr: 198.51.100.0/24, nat: true}
  storage: {cidr: 10.20.0.0/24, vlan: 120, mtu: 9000}
profiles:
  base: {cpus: 2, memory: 4GiB, image: images/rocky9.qcow2, disks: [20GiB]}
nodes:
  web: {profile: base, role: web, networks: [public]}
  db:
    profile: base
    role: db
    firmware: uefi
    disks: [20GiB, {name: data, size: 100GiB}]
    interfaces: {eth0: public, eth1: {vlans: [storage]}}

triton:
  owner: 930896af-0000-4000-8000-000000000001
  compute_nodes:
    cn1: {uuid: 564df87e-0000-4000-8000-000000000001, address: 192.0.2.11}
    cn2: {uuid: 564df87e-0000-4000-8000-000000000002, address: 192.0.2.12}
  images: {rocky9: 0d9c7a52-0000-4000-8000-000000000009}
  nic_tags: {public: external, storage: internal}
  metadata: {environment: production}
  nodes:
    db:
      compute_node: cn2
      datasets: {zones/dumps: {quota: 200G, compression: lz4}}
