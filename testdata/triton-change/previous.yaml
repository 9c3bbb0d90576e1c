name: shop
networks:
  public: {cidr: 198.51.100.0/24, nat: true}
  storage: {cidr: 10.20.0.0/24, vlan: 120}
nodes:
  web: {role: web, networks: [public, storage], addresses: {public: 10, storage: 10}}
  db:
    disks: [20GiB, {name: data, size: 100GiB}, {name: scratch, size: 10GiB}]
    networks: [public]
    addresses: {public: 11}
    attributes: {TIER: silver, TICKET: OPS-7}
  cache: {networks: [public], addresses: {public: 12}}
  old: {networks: [public], addresses: {public: 13}}
