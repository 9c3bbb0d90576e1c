# The part of an Ardana model that the cases share. Each adds networks and interface models.
product: {version: 2}
cloud: {name: cloud}
baremetal: {cidr: 10.78.0.0/24}

control-planes:
  - name: main
    region-name: region1
    common-service-components: [lifecycle-manager-target]
    clusters:
      - {name: control, server-role: CONTROL, member-count: 1, service-components: [lifecycle-manager, ntp-server]}
    resources:
      - {name: worker, server-role: WORKER, service-components: [ntp-client]}

server-roles:
  - {name: CONTROL, interface-model: CONTROL, disk-model: ONE-DISK}
  - {name: WORKER, interface-model: WORKER, disk-model: ONE-DISK}

disk-models:
  - name: ONE-DISK
    volume-groups:
      - name: system
        physical-volumes: [/dev/sda_root]
        logical-volumes: [{name: root, size: 80%, fstype: ext4, mount: /}]

network-groups:
  - {name: MANAGEMENT, hostname-suffix: mgmt, hostname: true, component-endpoints: [default], routes: [default]}
  - {name: EAST, hostname-suffix: east, routes: [WEST, default]}
  - {name: WEST, hostname-suffix: west, routes: [EAST]}

servers:
  - {id: control1, ip-addr: 10.78.0.10, role: CONTROL}
  - {id: worker1, ip-addr: 10.78.0.20, role: WORKER}
