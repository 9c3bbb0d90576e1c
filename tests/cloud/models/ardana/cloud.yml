product: {version: 2}
cloud:
  name: tiny
  hostname-data: {host-prefix: t, member-prefix: -m}
  dns-settings:
    nameservers: [192.0.2.53]
baremetal: {subnet: 10.5.0.0, netmask: 255.255.255.0}
control-planes:
  - name: cp
    control-plane-prefix: cp
    region-name: r1
    failure-zones: [Z]
    common-service-components: [lifecycle-manager-target]
    clusters:
      - {name: head, cluster-prefix: h, server-role: HEAD, member-count: 1, service-components: [lifecycle-manager]}
server-groups:
  - {name: Z, networks: [LAN-NET, DATA-NET, BMC-NET]}
network-groups:
  - {name: LAN, hostname-suffix: lan, hostname: true, component-endpoints: [default], routes: [default]}
  - {name: DATA, hostname-suffix: data}
  - {name: BMC, hostname-suffix: bmc}
networks:
  - {name: LAN-NET, network-group: LAN, tagged-vlan: false, cidr: 10.5.0.0/24, gateway-ip: 10.5.0.1}
  - {name: DATA-NET, network-group: DATA, vlanid: 20, cidr: 10.6.0.0/24}
  - {name: BMC-NET, network-group: BMC, tagged-vlan: false, cidr: 10.7.0.0/24, gateway-ip: 10.7.0.1}
interface-models:
  - name: BONDED
    network-interfaces:
      - name: bond0
        device: {name: bond0}
        bond-data:
          provider: linux
          devices: [{name: p1}, {name: p2}]
          options: {mode: active-backup, miimon: 200, primary: p1}
        network-groups: [LAN]
        forced-network-groups: [DATA]
  - name: PLAIN
    network-interfaces:
      - {name: p1, device: {name: p1}, network-groups: [LAN]}
disk-models:
  - name: DISKS
    volume-groups:
      - name: ardana-vg
        physical-volumes: [/dev/sda_root]
        logical-volumes:
          - {name: root, size: 80%, fstype: ext4, mount: /}
server-roles:
  - {name: HEAD, interface-model: BONDED, disk-model: DISKS}
  - {name: SPARE, interface-model: PLAIN, disk-model: DISKS}
servers:
  - {id: one, ip-addr: 10.5.0.10, role: HEAD, server-group: Z, ilo-ip: 10.7.0.2}
