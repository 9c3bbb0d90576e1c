name: shop
networks:
  public: {cidr: 198.51.100.0/24, nat: true}
  storage: {cidr: 10.20.0.0/24, vlan: 120}
nodes:
  web: {role: web, networks: [public], addresses: {public: 10}}
  db:
    disks: [20GiB, {name: data, size: 200GiB}]
    networks: [public, storage]
    addresses: {public: 11, storage: 11}
    attributes: {TIER: gold}
  cache: {memory: 8GiB, networks: [public], addresses: {public: 22}}
  queue: {networks: [public], addresses: {public: 14}}

triton:
  owner: 930896af-0000-4000-8000-000000000001
  compute_nodes:
    cn1: {uuid: 564df87e-0000-4000-8000-000000000001}
  default_image: 0d9c7a52-0000-4000-8000-000000000009
  default_nic_tag: external
  transport: amqp
  previous: previous.yaml
  requests:
    - {task: machine_reboot, node: cache}
    - {task: zfs_snapshot_dataset, dataset: zones/dumps, snapshot: before-upgrade}
