product: {version: 2}

baremetal: {cidr: 'fd00:10::/64'}

servers:
  # The admin server has no BMC, so it boots from its image and installs the others.
  - {id: core1, ip-addr: 'fd00:10::11', role: CORE-ROLE, server-group: EAST, nic-mapping: ONBOARD}
  - id: core2
    ip-addr: 'fd00:10::12'
    role: CORE-ROLE
    server-group: WEST
    nic-mapping: ONBOARD
    mac-addr: 52:54:00:10:00:12
    ilo-ip: 'fd00:90::12'
    ilo-user: admin
  - id: edge1
    ip-addr: 'fd00:10::21'
    role: EDGE-ROLE
    server-group: WEST
    nic-mapping: ONBOARD
    mac-addr: 52:54:00:10:00:21
    ilo-ip: 'fd00:90::21'
    ilo-user: admin

server-groups:
  - {name: SITE, server-groups: [EAST, WEST], networks: [MANAGEMENT-NET, BMC-NET]}
  - {name: EAST}
  - {name: WEST}

server-roles:
  - {name: CORE-ROLE, interface-model: ONE-PORT, disk-model: ONE-DISK}
  - {name: EDGE-ROLE, interface-model: ONE-PORT, disk-model: ONE-DISK}

nic-mappings:
  - name: ONBOARD
    physical-ports: [{logical-name: hed1, type: simple-port, bus-address: '0000:00:03.0'}]

interface-models:
  - name: ONE-PORT
    network-interfaces: [{name: hed1, device: {name: hed1}, network-groups: [MANAGEMENT]}]

disk-models:
  - name: ONE-DISK
    volume-groups:
      - name: system
        physical-volumes: [/dev/sda_root]
        logical-volumes: [{name: root, size: 90%, fstype: ext4, mount: /}]

networks:
  - {name: MANAGEMENT-NET, network-group: MANAGEMENT, tagged-vlan: false, cidr: 'fd00:10::/64', gateway-ip: 'fd00:10::1'}
  - {name: BMC-NET, network-group: BMC, tagged-vlan: false, cidr: 'fd00:90::/64', gateway-ip: 'fd00:90::1'}

network-groups:
  - name: MANAGEMENT
    hostname-suffix: mgmt
    hostname: true
    component-endpoints: [default]
    routes: [default, BMC]
    load-balancers: [inner, outer]
  - {name: BMC}
