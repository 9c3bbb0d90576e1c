product: {version: 2}
cloud: {name: bench}
baremetal: {cidr: 172.16.0.0/16}

control-planes:
  - name: cp1
    region-name: region1
    failure-zones: [RACK1, RACK2, RACK3]
    configuration-data: [NEUTRON]
    common-service-components: [lifecycle-manager-target]
    clusters:
      - name: control
        server-role: CONTROLLER-ROLE
        member-count: 3
        service-components:
          [lifecycle-manager, ntp-server, ip-cluster, mysql, rabbitmq, memcached, keystone-api, glance-api,
           cinder-api, nova-api, nova-placement-api, nova-scheduler, neutron-server, heat-api, horizon]
    resources:
      - name: compute
        server-role: COMPUTE-ROLE
        service-components: [ntp-client, nova-compute, neutron-l3-agent, neutron-openvswitch-agent]

configuration-data:
  - name: NEUTRON
    services: [neutron]
    data:
      neutron_external_networks: [{name: ext-net, cidr: 172.31.0.0/16, gateway: 172.31.0.1}]
      neutron_provider_networks:
        - {name: OCTAVIA, cidr: 172.30.0.0/16, provider: [{network_type: vlan, physical_network: physnet1, segmentation_id: 106}]}

server-groups:
  - {name: CLOUD, server-groups: [RACK1, RACK2, RACK3], networks: [MANAGEMENT-NET, API-NET, VM-NET, GUEST-NET]}
  - name: RACK1
  - name: RACK2
  - name: RACK3

server-roles:
  - {name: CONTROLLER-ROLE, interface-model: CONTROLLER, disk-model: DISKS}
  - {name: COMPUTE-ROLE, interface-model: COMPUTE, disk-model: DISKS}

interface-models:
  - name: CONTROLLER
    network-interfaces:
      - &bond
        name: bond0
        device: {name: bond0}
        bond-data: {provider: linux, devices: [{name: hed1}, {name: hed2}], options: {mode: active-backup, primary: hed1}}
        network-groups: [MANAGEMENT, API, VM, GUEST]
  - name: COMPUTE
    network-interfaces: [{<<: *bond, network-groups: [MANAGEMENT, VM, GUEST]}]

nic-mappings:
  - name: TWO-PORTS
    physical-ports:
      - {logical-name: hed1, type: simple-port, bus-address: "0000:00:03.0"}
      - {logical-name: hed2, type: simple-port, bus-address: "0000:00:04.0"}

disk-models:
  - name: DISKS
    volume-groups:
      - {name: system, physical-volumes: [/dev/sda_root], logical-volumes: [{name: root, size: 80%, fstype: ext4, mount: /}]}
      - {name: data, physical-volumes: [/dev/sdb], logical-volumes: [{name: nova, size: 90%, fstype: ext4, mount: /var/lib/nova}]}

networks:
  - {name: MANAGEMENT-NET, network-group: MANAGEMENT, tagged-vlan: false, cidr: 172.16.0.0/16, gateway-ip: 172.16.0.1}
  - {name: API-NET, network-group: API, vlanid: 101, cidr: 10.0.0.0/16, gateway-ip: 10.0.0.1}
  - {name: VM-NET, network-group: VM, vlanid: 102}
  - {name: GUEST-NET, network-group: GUEST, vlanid: 103, cidr: 10.1.0.0/16, gateway-ip: 10.1.0.1}

network-groups:
  - name: MANAGEMENT
    hostname: true
    component-endpoints: [default]
    routes: [default, OCTAVIA]
    tags: [{neutron.networks.vlan: {provider-physical-network: physnet1}}]
    load-balancers: [{name: lb, provider: ip-cluster, components: [default], roles: [internal, admin]}]
  - name: API
    load-balancers: [{name: extlb, provider: ip-cluster, components: [default], roles: [public]}]
  - {name: VM, tags: [neutron.l3_agent.external_network_bridge]}
  - {name: GUEST, tags: [neutron.networks.vxlan]}
