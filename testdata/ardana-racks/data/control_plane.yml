product: {version: 2}

control-planes:
  - name: main
    region-name: north
    failure-zones: [RACK1, RACK2]
    configuration-data: [NEUTRON]
    common-service-components: [lifecycle-manager-target]
    clusters:
      - name: control
        cluster-prefix: ctl
        server-role: CONTROL-ROLE
        member-count: 2
        failure-zones: [RACK1]
        service-components:
          [lifecycle-manager, ntp-server, ip-cluster, mysql, rabbitmq, memcached, keystone-api,
           glance-api, nova-api, nova-placement-api, neutron-server, neutron-l3-agent]
    resources:
      - name: compute
        resource-prefix: kvm
        server-role: COMPUTE-ROLE
        service-components: [ntp-client, nova-compute, nova-kvm, neutron-openvswitch-agent]

configuration-data:
  - name: NEUTRON
    services: [neutron]
    data:
      neutron_external_networks:
        - name: floating
          cidr: 198.51.100.0/24
          gateway: 198.51.100.1
          provider: [{network_type: flat, physical_network: outside}]
      neutron_provider_networks:
        - name: APPLIANCE-NET
          cidr: 10.20.60.0/24
          provider: [{network_type: vlan, physical_network: tenants, segmentation_id: 60}]
          host_routes: [{destination: 10.20.20.0/24, nexthop: 10.20.60.254}]
