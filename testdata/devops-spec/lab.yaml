# The dialect of the design document, which fuel-devops itself never accepted.
template:
  devops_template:
    env_name: !os_env LAB_NAME, meadow

    address_pools:
      admin:
        net: &block !os_env LAB_POOL, 10.70.0.0/16:24
      public:
        net: 203.0.113.0/26
        params:
          gateway: 203.0.113.1
          ip_ranges:
            - [203.0.113.2, 203.0.113.30]
            - [203.0.113.40, 203.0.113.60]
      storage:
        net: *block
        params: {tag: 301}
      tenant:
        net: *block
        params:
          tag: 302
          ip_ranges:
            -
            -

    groups:
      - name: rack-a
        driver: {name: devops.driver.libvirt.libvirt_driver}
        network_pools: {fuelweb_admin: admin, public: public, storage: storage, private: tenant}
        l2_network_devices:
          admin: {address_pool: admin, dhcp: true, forward: {mode: nat}}
          public: {address_pool: public, forward: {mode: nat}}
          trunk: {forward: {mode: hostonly}}
        nodes:
          - name: master
            role: fuel_master
            params:
              vcpu: 2
              memory: 3072
              boot: [hd, cdrom]
              volumes:
                - {name: system, capacity: 60}
                - name: iso
                  source_image: !os_env LAB_ISO, images/installer.iso
                  format: raw
                  device: cdrom
                  bus: ide
              interfaces:
                - {label: eth0, l2_network_device: admin}
                - {label: eth1, l2_network_device: public}
              network_config:
                eth0: {networks: [fuelweb_admin]}
                eth1: {networks: [public]}
          - name: worker-1
            role: fuel_slave
            params: &worker
              vcpu: 2
              memory: 4096
              boot: [network, hd]
              volumes: [{name: system, capacity: 40}]
              interfaces:
                - {label: eth0, l2_network_device: admin}
                - {label: eth1, l2_network_device: trunk}
                - {label: eth2, l2_network_device: trunk}
              network_config:
                eth0: {networks: [fuelweb_admin]}
                # No device has these pools, so the bond gets its tags and addresses from here.
                bond0:
                  aggregation: active-backup
                  parents: [eth1, eth2]
                  networks: [storage, private]
          - {name: worker-2, role: fuel_slave, params: *worker}
