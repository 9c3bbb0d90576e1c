template:
  devops_settings:
    env_name: !os_env ENV_NAME, demo
    address_pools:
      admin: {net: !os_env "POOL_DEFAULT, 10.109.0.0/16:24"}
    groups:
      - name: default
        driver: {name: devops.driver.libvirt, params: {enable_acpi: true}}
        network_pools: {fuelweb_admin: admin}
        l2_network_devices:
          admin: {address_pool: admin, dhcp: true, forward: {mode: nat}}
        nodes:
          - name: node-1
            role: fuel_slave
            params: &small
              vcpu: 2
              memory: 2048
              boot: [hd, network]
              volumes: [{name: system, capacity: 20}]
              interfaces: [{label: eth0, l2_network_device: admin}]
              network_config: {eth0: {networks: [fuelweb_admin]}}
          - {name: node-2, role: fuel_slave, params: *small}
