product: {version: 2}

control-planes:
  - name: shared
    failure-zones: [EAST, WEST]
    common-service-components: [lifecycle-manager-target]
    load-balancers:
      - {name: inner, provider: ip-cluster, roles: [internal, admin], components: [default]}
      - {name: outer, provider: ip-cluster, roles: [public], components: [default]}
    clusters:
      - name: core
        server-role: CORE-ROLE
        member-count: 2
        service-components: [lifecycle-manager, ip-cluster, mysql, rabbitmq, memcached, keystone-api]
  - name: edge
    failure-zones: [WEST]
    uses: [{from: shared, service-components: [any]}]
    common-service-components: [lifecycle-manager-target]
    load-balancers:
      - {name: inner, provider: ip-cluster, roles: [internal, admin], components: [default]}
      - {name: outer, provider: ip-cluster, roles: [public], components: [default]}
    clusters:
      - name: images
        server-role: EDGE-ROLE
        member-count: 1
        service-components: [ip-cluster, glance-api]

regions:
  - name: west
    includes:
      - {control-plane: shared, services: [keystone]}
      - {control-plane: edge, services: [all]}
