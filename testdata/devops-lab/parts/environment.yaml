aliases:
  pool: &pool
    net: !os_env LAB_POOL, 10.60.0.0/16:24
  libvirt: &libvirt
    connection_string: !os_env LAB_CONNECTION, qemu:///system
    enable_acpi: true
    hpet: false

env_name: !os_env LAB_NAME, orchard

address_pools:
  admin:
    <<: *pool
    params:
      ip_reserved: {gateway: +1, l2_network_device: +1, near_master: +10}
      ip_ranges: {dhcp: [+100, -2]}
  storage:
    <<: *pool
    params: {vlan_start: 210}
  edge: *pool
  metal:
    net: 192.0.2.64/26:26
    params: {ip_reserved: {gateway: -2}}

groups:
  - name: near
    driver:
      name: devops.driver.libvirt
      params: {<<: *libvirt, enable_nwfilters: true}
    network_pools: {fuelweb_admin: admin, storage: storage}
    l2_network_devices:
      admin:
        address_pool: admin
        dhcp: true
        forward: {mode: nat}
        vlan_ifaces: [210]
      storage:
        address_pool: storage
        parent_iface: {l2_net_dev: admin, tag: 210}
    group_volumes:
      - name: base
        source_image: !os_env LAB_IMAGE, images/base.qcow2
    nodes:
      - name: master
        role: salt_master
        params:
          vcpu: 2
          memory: !os_env LAB_MASTER_MEMORY, 4096
          boot: [hd]
          cloud_init_volume_name: seed
          cloud_init_iface_up: ens3
          volumes:
            - {name: system, capacity: 30, backing_store: base}
            - name: seed
              capacity: 0.01
              format: raw
              device: cdrom
              bus: ide
              cloudinit_meta_data: |
                instance-id: {hostname}
                local-hostname: {hostname}
              cloudinit_user_data: !include user-data.yaml
          interfaces:
            - {label: ens3, l2_network_device: admin}
          network_config:
            ens3: {networks: [fuelweb_admin, storage]}
      - name: store
        role: storage
        params:
          vcpu: 4
          memory: 4096
          numa:
            - {cpus: 0-1, memory: 2048}
            - {cpus: "2,3", memory: 2048}
          volumes:
            - {name: system, capacity: 20}
            - {name: san, capacity: 100, multipath_count: 2}
          interfaces:
            - {label: ens3, l2_network_device: admin, mac_address: 52:54:00:11:22:33}
            - {label: ens4, l2_network_device: storage, interface_model: e1000}

  - name: far
    driver:
      name: devops.driver.libvirt
      params:
        <<: *libvirt
        connection_string: qemu+ssh://far.example.net/system
        storage_pool_name: fast
    l2_network_devices:
      edge:
        address_pool: edge
        forward: {mode: route}
        parent_iface: {phys_dev: eno2, tag: 220}
    nodes:
      - name: proxy
        role: proxy
        params:
          volumes: [{name: system, capacity: 10}]
          interfaces: [{label: ens3, l2_network_device: edge}]

  - name: metal
    driver: {name: devops.driver.baremetal}
    l2_network_devices:
      switch: {address_pool: metal}
    nodes:
      - name: compute
        role: compute
        params:
          ipmi_host: 198.51.100.21
          ipmi_user: operator
          ipmi_password: !os_env LAB_IPMI_PASSWORD
          volumes: [{name: system}]
          interfaces:
            - {label: eno1, l2_network_device: switch, mac_address: "0c:c4:7a:00:00:21"}
            - {label: eno2, mac_address: "0c:c4:7a:00:00:22", features: [sriov]}
