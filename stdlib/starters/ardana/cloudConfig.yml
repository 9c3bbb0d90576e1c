product: {version: 2}

cloud:
  name: demo

control-planes:
  - name: main
    region-name: region1
    common-service-components: [lifecycle-manager-target]
    clusters:
      - name: control
        server-role: CONTROLLER-ROLE
        member-count: 1
        service-components:
          [lifecycle-manager, ntp-server, ip-cluster, mysql, rabbitmq, memcached, apache2,
           keystone-api, keystone-client]
    resources:
      - name: worker
        server-role: WORKER-ROLE
        service-components: [ntp-client]
