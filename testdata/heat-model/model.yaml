heat_template:
  description: Template for deploying Ardana pair
  networks:
    CONF-NET:
      name: CONF-NET
      cidr: 10.40.0.0/24
      gateway: 10.40.0.1
      external: true
      is_conf: true
      allocation_pools: [[10.40.0.200, 10.40.0.254]]
    STORE-NET: {name: STORE-NET, cidr: 10.41.0.0/24, vlan: 41}
    SYNC-NET: {name: SYNC-NET, cidr: 10.42.0.0/24}
  routers: [[STORE-NET, SYNC-NET]]
  interface_models:
    CARDS:
      name: CARDS
      ports:
        - {name: hed1, networks: [CONF-NET, STORE-NET]}
        - {name: hed2, networks: [SYNC-NET], bond: bond0, primary: false}
        - {name: hed3, networks: [SYNC-NET], bond: bond0, primary: true}
  disk_models:
    DATA:
      name: DATA
      volumes: [{name: vdb, mountpoint: /dev/vdb, size: 5}]
    SYSTEM:
      name: SYSTEM
      volumes: [{name: vda_root, mountpoint: /dev/vda_root, size: 25}]
  servers:
    - {name: head, role: HEAD, ip_addr: 10.40.0.3, interface_model: CARDS, disk_model: DATA,
       image: leap, flavor: large, is_admin: true, is_controller: true}
    - {name: worker, role: WORKER, ip_addr: 10.40.0.4, interface_model: CARDS, disk_model: SYSTEM,
       image: leap, flavor: small, is_compute: true}
