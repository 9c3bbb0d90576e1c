product: {version: 2}

baremetal: {cidr: 10.78.0.0/24}

servers:
  - {id: control1, ip-addr: 10.78.0.10, role: CONTROLLER-ROLE}
  - {id: worker1, ip-addr: 10.78.0.20, role: WORKER-ROLE}

server-roles:
  - {name: CONTROLLER-ROLE, interface-model: ONE-PORT, disk-model: ONE-DISK}
  - {name: WORKER-ROLE, interface-model: ONE-PORT, disk-model: ONE-DISK}

interface-models:
  - name: ONE-PORT
    network-interfaces:
      - {name: hed1, device: {name: hed1}, network-groups: [MANAGEMENT]}

disk-models:
  - name: ONE-DISK
    volume-groups:
      - name: system
        physical-volumes: [/dev/sda_root]
        logical-volumes: [{name: root, size: 80%, fstype: ext4, mount: /}]

networks:
  - {name: MANAGEMENT-NET, network-group: MANAGEMENT, tagged-vlan: false, cidr: 10.78.0.0/24, gateway-ip: 10.78.0.1}

network-groups:
  - name: MANAGEMENT
    hostname-suffix: mgmt
    hostname: true
    component-endpoints: [default]
    routes: [default]
    load-balancers:
      - {name: lb, provider: ip-cluster, components: [default], roles: [internal, admin]}
      - {name: extlb, provider: ip-cluster, components: [default], roles: [public]}
