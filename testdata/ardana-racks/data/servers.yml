product: {version: 2}

baremetal: {subnet: 10.20.0.0, netmask: 255.255.255.0}

servers:
  - {id: control1, ip-addr: 10.20.0.11, role: CONTROL-ROLE, server-group: RACK1}
  - {id: control2, ip-addr: 10.20.0.12, role: CONTROL-ROLE, server-group: RACK1}
  - {id: kvm1, ip-addr: 10.20.0.21, role: COMPUTE-ROLE, server-group: RACK1}
  - {id: kvm2, ip-addr: 10.20.0.22, role: COMPUTE-ROLE, server-group: RACK2, distro-id: rhel9-x86_64}

server-groups:
  - name: SITE
    server-groups: [RACK1, RACK2]
    networks: [INSTALL-NET, PUBLIC-NET, OUTSIDE-NET, TENANT-NET, STORAGE-NET, BACKUP-NET]
  - {name: RACK1, networks: [MANAGEMENT-RACK1]}
  - {name: RACK2, networks: [MANAGEMENT-RACK2]}

server-roles:
  - {name: CONTROL-ROLE, interface-model: CONTROL-PORTS, disk-model: CONTROL-DISKS}
  - {name: COMPUTE-ROLE, interface-model: COMPUTE-PORTS, disk-model: COMPUTE-DISKS}

interface-models:
  - name: CONTROL-PORTS
    network-interfaces:
      - name: trunk
        device: {name: bond0}
        bond-data:
          provider: linux
          devices: [{name: hed1}, {name: hed2}]
          options: {mode: active-backup, primary: hed1, miimon: 200}
        network-groups: [INSTALL, MANAGEMENT, PUBLIC]
        forced-network-groups: [STORAGE]
      - {name: outside, device: {name: hed3}, network-groups: [OUTSIDE]}
  - name: COMPUTE-PORTS
    network-interfaces:
      - {name: trunk, device: {name: hed1}, network-groups: [INSTALL, MANAGEMENT]}
      - {name: tenants, device: {name: hed2}, network-groups: [TENANT]}

disk-models:
  - name: CONTROL-DISKS
    volume-groups:
      - name: system
        physical-volumes: [/dev/sda_root, /dev/sdb]
        logical-volumes:
          - {name: root, size: 40%, fstype: ext4, mount: /}
          - {name: mysql, size: 40%, fstype: xfs, mount: /var/lib/mysql, consumer: {name: mysql}}
          - {name: scratch, size: 10%, fstype: ext4, mount: /scratch, mode: 1777}
    device-groups:
      - {name: images, devices: [{name: /dev/sdc}], consumer: {name: glance-api}}
  - name: COMPUTE-DISKS
    volume-groups:
      - name: system
        physical-volumes: [/dev/sda_root]
        logical-volumes: [{name: root, size: 90%, fstype: ext4, mount: /}]
