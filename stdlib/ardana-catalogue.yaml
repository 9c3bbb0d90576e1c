# What rackc knows about Ardana's service components, so that a model compiles on its own.
# The facts are those of ArdanaCLM/ardana-input-model c24fc0b (Apache-2.0), and for the
# components that it has dropped, of the last commit that had each.
# `--services DIR` lays a site's own definitions over these.
#
#   code       the mnemonic in VIP names
#   ports      internal ports that no balancer serves
#   vips       endpoints that a balancer serves:
#                front, tls_front  the balancer's port, if it differs
#                http, check, check_port, balance, idle  how it is proxied and checked
#                passthrough  TLS is not ended at the balancer;  single  one active backend
#   uses       components that must run in the control plane or be taken from another
#   with       components that it brings to its servers;  without  that must not be on them
#   tags       network group tags that the component needs; a leading ~ marks a retired one
#   flags      somewhere, everywhere, once (in one cluster), metal (not on a VM),
#              own-ip and cluster-ip (a further address for each server, and for each cluster),
#              last-in-8 (retired in release 9), deprecated (retired before release 8)
services:
  ardana:
    code: ARDANA
    components:
      ardana-service:
        code: ARD-SVC
        uses: [keystone-api]
        vips:
          - {port: 9085, roles: [internal, public, admin], check: /healthcheck}
      lifecycle-manager:
        code: OPS-LM
        ports: [79]
        uses: [lifecycle-manager-target]
        with: [ardana-service, ardana-ca]
        flags: [somewhere, once, metal]
      lifecycle-manager-target: {code: OPS-LMTGT, uses: [lifecycle-manager], flags: [everywhere]}
  barbican:
    code: KEYMGR
    uses: [memcached, rabbitmq, mysql]
    components:
      barbican-api:
        code: KEYMGR-API
        uses: [mysql, rabbitmq, keystone-api]
        with: [barbican-client, keystone-client]
        vips:
          - {port: 9311, roles: [public, internal, admin], http: true, check: /, balance: leastconn}
      barbican-worker: {code: KEYMGR-WKR, uses: [mysql, rabbitmq, barbican-api]}
  ceilometer:
    code: CEI
    uses: [memcached, rabbitmq, mysql]
    components:
      ceilometer-agent-central: {code: CEI-CAG, flags: [deprecated]}
      ceilometer-agent-notification: {code: CEI-NAG, uses: [rabbitmq]}
      ceilometer-api: {code: CEI-API, flags: [last-in-8]}
      ceilometer-collector: {code: CEI-COL, flags: [deprecated]}
      ceilometer-common: {code: CEI-CMN, uses: [monasca-api, mysql, rabbitmq, zookeeper, keystone-api]}
      ceilometer-expirer: {code: CEI-EXP, flags: [deprecated]}
      ceilometer-polling: {code: CEI-POL}
  ceph:
    code: CEP
    components:
      ceph-monitor: {code: CEP-MON, ports: [6789], flags: [deprecated]}
      ceph-osd: {code: CEP-OSD, ports: ['6800:7300'], with: [ceph-osd-internal], flags: [deprecated]}
      ceph-osd-internal: {code: CEP-OSD-I, ports: ['6800:7300'], flags: [deprecated]}
      ceph-radosgw:
        code: CEP-RGW
        uses: [ceph-monitor, keystone-api]
        with: [apache2, keystone-client]
        flags: [deprecated]
        vips:
          - {port: 8079, roles: [public, internal, admin], http: true, check: /, balance: leastconn}
  cinder:
    code: CND
    uses: [memcached, rabbitmq, mysql]
    components:
      cinder-api:
        code: CND-API
        uses: [mysql, rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 8776, roles: [public, internal, admin], http: true, check: /healthcheck}
      cinder-backup: {code: CND-BCK, uses: [rabbitmq]}
      cinder-scheduler: {code: CND-SCH, uses: [rabbitmq]}
      cinder-volume: {code: CND-VOL, uses: [rabbitmq]}
  clients:
    code: CLI
    components:
      barbican-client: {code: KEYMGR-CLI, uses: [keystone-api]}
      ceilometer-client: {code: CEI-CLI, uses: [keystone-api]}
      cinder-client: {code: CND-CLI, uses: [keystone-api]}
      designate-client: {code: DES-CLI, uses: [keystone-api]}
      glance-client: {code: GLA-CLI, uses: [keystone-api]}
      heat-client: {code: HEA-CLI, uses: [keystone-api]}
      ironic-client: {code: IRN-CLI, uses: [keystone-api]}
      keystone-client: {code: KEY-CLI, uses: [keystone-api]}
      magnum-client: {code: MAG-CLI, uses: [keystone-api]}
      manila-client: {code: MNL-CLI, uses: [keystone-api]}
      monasca-client: {code: MON-CLI, uses: [keystone-api]}
      neutron-client: {code: NEU-CLI, uses: [keystone-api]}
      nova-client: {code: NOV-CLI, uses: [keystone-api]}
      octavia-client: {code: OCT-CLI, uses: [keystone-api]}
      openstack-client: {code: OPN-CLI, uses: [keystone-api]}
      swift-client: {code: SWF-CLI, uses: [keystone-api]}
      eon-client: {code: EON-CLI, flags: [deprecated]}
  designate:
    code: DES
    uses: [rabbitmq, mysql]
    components:
      designate-api:
        code: DES-API
        uses: [rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 9001, roles: [public, internal, admin], http: true, check: /, balance: leastconn}
      designate-central: {code: DES-CEN, uses: [rabbitmq, mysql, keystone-api]}
      designate-mdns: {code: DES-MDN, ports: [5354], uses: [rabbitmq, mysql]}
      designate-mdns-external:
        code: DES-MDN-EXT
        ports: [53]
        uses: [rabbitmq, mysql]
        without: [designate-mdns]
      designate-pool-manager: {code: DES-PMG, uses: [rabbitmq, memcached, zookeeper], flags: [deprecated]}
      designate-producer: {code: DES-PDR, uses: [rabbitmq, mysql, memcached, zookeeper]}
      designate-worker: {code: DES-WKR, uses: [rabbitmq, memcached, zookeeper]}
      designate-zone-manager:
        code: DES-ZMG
        uses: [rabbitmq, mysql, memcached, zookeeper]
        flags: [deprecated]
  eon:
    code: EON
    components:
      eon-api:
        code: EON-API
        uses: [rabbitmq, keystone-api]
        with: [keystone-client]
        flags: [deprecated]
        vips:
          - {port: 8282, roles: [admin, internal, public]}
      eon-conductor: {code: EON-CND, uses: [mysql, rabbitmq], with: [eon-client], flags: [deprecated]}
  foundation:
    code: FND
    components:
      apache2: {code: FND-AP2}
      ardana-ca: {code: TLS-CA}
      bind:
        code: FND-BND
        ports: [53]
        uses: [designate-mdns]
        with: [bind-ext]
        without: [designate-mdns-external, powerdns]
      bind-ext: {code: FND-BND_EXT}
      cassandra: {code: FND-CDB}
      influxdb:
        code: FND-IDB
        vips:
          - {port: 8086, roles: [internal]}
      ip-cluster: {code: FND-CLU, ports: [1993]}
      kafka: {code: FND-KFK, ports: [9092], uses: [zookeeper]}
      memcached: {code: FND-MEM, ports: [11211]}
      mysql:
        code: FND-MDB
        vips:
          - {port: 3306, roles: [internal, admin], check: /, check_port: 9500, idle: 90m, passthrough: true, single: true}
      ntp-client: {code: NTP-CLI, uses: [ntp-server]}
      ntp-server: {code: NTP-SVR}
      openvswitch: {code: FND-OVS, cpu_roles: [eal, pmd]}
      powerdns:
        code: FND-PDN
        ports: [53]
        uses: [mysql, designate-mdns]
        with: [powerdns-ext]
        without: [designate-mdns-external, bind]
      powerdns-ext: {code: FND-PDN_EXT}
      rabbitmq: {code: FND-RMQ, ports: [5672]}
      spark: {code: FND-SPA, ports: [4040], uses: [zookeeper]}
      storm: {code: FND-STM, uses: [zookeeper]}
      stunnel: {code: FND-STN}
      vertica:
        code: FND-VDB
        vips:
          - {port: 5433, roles: [internal], front: 15433}
      zookeeper: {code: FND-ZOO, ports: [2181]}
  freezer:
    code: FRE
    components:
      freezer-agent: {code: FRE-AGN, flags: [last-in-8]}
      freezer-api:
        code: FRE-API
        uses: [keystone-api]
        with: [apache2, keystone-client]
        flags: [last-in-8]
        vips:
          - {port: 9090, roles: [public, internal, admin], check: /healthcheck}
  glance:
    code: GLA
    uses: [memcached, rabbitmq, mysql]
    components:
      glance-api:
        code: GLA-API
        uses: [mysql, rabbitmq, keystone-api]
        with: [keystone-client, openstack-client]
        vips:
          - {port: 9292, roles: [public, internal, admin], http: true, check: /healthcheck}
      glance-registry: {code: GLA-REG, flags: [last-in-8]}
  heat:
    code: HEA
    uses: [memcached, rabbitmq, mysql]
    components:
      heat-api:
        code: HEA-API
        uses: [rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 8004, roles: [public, internal, admin], http: true, check: /}
      heat-api-cfn:
        code: HEA-ACF
        uses: [rabbitmq, keystone-api]
        vips:
          - {port: 8000, roles: [public, internal, admin], http: true, check: /}
      heat-engine: {code: HEA-ENG, uses: [mysql, rabbitmq, keystone-api]}
      heat-api-cloudwatch:
        code: HEA-ACW
        uses: [rabbitmq, keystone-api]
        flags: [last-in-8]
        vips:
          - {port: 8003, roles: [public, internal, admin], http: true, check: /}
  horizon:
    code: HZN
    components:
      horizon:
        code: HZN-WEB
        uses: [keystone-api, mysql]
        with: [apache2]
        vips:
          - {port: 80, roles: [public, internal, admin], tls_front: 443, http: true, check: /, balance: source}
  ironic:
    code: IRN
    uses: [rabbitmq, mysql]
    components:
      ironic-api:
        code: IRN-API
        uses: [rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 6385, roles: [admin, internal]}
      ironic-conductor:
        code: IRN-CND
        uses: [mysql, rabbitmq, glance-api, ironic-api, neutron-server, keystone-api]
        with: [openstack-client, neutron-client, nova-client, swift-client, apache2]
  keystone:
    code: KEY
    uses: [rabbitmq, mysql]
    components:
      keystone-api:
        code: KEY-API
        uses: [mysql, rabbitmq, memcached]
        with: [apache2, keystone-client]
        vips:
          - {port: 5000, roles: [public], http: true, check: /healthcheck, balance: source}
          - {port: 5000, roles: [internal], http: true, check: /healthcheck, balance: leastconn}
          - {port: 35357, roles: [admin], http: true, check: /healthcheck, balance: leastconn}
  logging:
    code: LOG
    components:
      logging-api:
        code: LOG-API
        uses: [kafka, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 5607, roles: [admin, public, internal]}
      logging-producer: {code: LOG-PRO, uses: [logging-api, keystone-api], with: [logging-rotate]}
      logging-rotate: {code: LOG-ROT}
      logging-server:
        code: LOG-SVR
        uses: [kafka, zookeeper, logging-server, keystone-api]
        with: [logging-api, apache2, keystone-client]
        vips:
          - {port: 5601, roles: [admin, internal], check: /elasticsearch/_cluster/health}
  magnum:
    code: MAG
    uses: [memcached, rabbitmq, mysql]
    components:
      magnum-api:
        code: MAG-API
        uses: [mysql, rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 9511, roles: [public, internal, admin], check: /healthcheck}
      magnum-conductor:
        code: MAG-CND
        uses: [mysql, rabbitmq, keystone-api, barbican-api, glance-api, neutron-server, heat-api, magnum-api, nova-api, cinder-api]
        with: [keystone-client, barbican-client, glance-client, neutron-client, heat-client, magnum-client, nova-client, cinder-client]
  manila:
    code: MNL
    uses: [memcached, rabbitmq, mysql]
    components:
      manila-api:
        code: MNL-API
        uses: [mysql, rabbitmq, keystone-api]
        with: [keystone-client]
        vips:
          - {port: 8786, roles: [public, internal, admin], http: true, check: /}
      manila-share: {code: MNL-SHR, flags: [last-in-8]}
  monasca:
    code: MON
    uses: [memcached, mysql]
    components:
      monasca-agent: {code: MON-AGN, uses: [keystone-api, monasca-api, rabbitmq]}
      monasca-api:
        code: MON-API
        uses: [keystone-api, kafka, mysql, zookeeper, monasca-agent]
        with: [monasca-client, keystone-client, nova-client, monasca-liveness-check]
        vips:
          - {port: 8070, roles: [public, admin, internal]}
      monasca-dashboard: {code: MON-DSH}
      monasca-liveness-check: {code: MON-LVC, uses: [monasca-agent]}
      monasca-notifier: {code: MON-NTF, uses: [mysql, kafka, zookeeper]}
      monasca-persister: {code: MON-PST, ports: [8090], uses: [kafka, zookeeper]}
      monasca-threshold: {code: MON-THR, uses: [mysql, kafka, zookeeper]}
      monasca-transform:
        code: MON-TRA
        uses: [mysql, keystone-api, zookeeper, spark, kafka]
        with: [keystone-client]
  neutron:
    code: NEU
    uses: [memcached, rabbitmq, mysql]
    components:
      infoblox-ipam-agent: {code: NEU-IFBLXA, uses: [rabbitmq]}
      neutron-dhcp-agent: {code: NEU-DHCP, uses: [rabbitmq]}
      neutron-l2gateway-agent: {code: NEU-L2GWA, uses: [rabbitmq]}
      neutron-l3-agent: {code: NEU-L3A, uses: [rabbitmq], tags: [neutron.l3_agent.external_network_bridge]}
      neutron-lbaas-agent: {code: NEU-LBAV1, uses: [rabbitmq]}
      neutron-lbaasv2-agent: {code: NEU-LBAV2, uses: [rabbitmq], flags: [last-in-8]}
      neutron-metadata-agent: {code: NEU-MDA, uses: [nova-metadata, rabbitmq]}
      neutron-ml2-plugin: {code: NEU-ML2}
      neutron-ml2-port-security: {code: NEU-ML2-PORTSEC}
      neutron-ml2-qos: {code: NEU-ML2-QOS}
      neutron-openvswitch-agent:
        code: NEU-OVS
        uses: [rabbitmq]
        tags: [neutron.networks.vxlan, neutron.networks.vlan, neutron.networks.flat]
      neutron-ovsvapp-agent:
        code: NEU-OVSVAPP
        uses: [rabbitmq]
        tags: [neutron.networks.vxlan, neutron.networks.vlan, neutron.ovsvapp.sec_bridge_if, neutron.ovsvapp.management_if]
      neutron-server:
        code: NEU-SVR
        uses: [mysql, rabbitmq, keystone-api, nova-api]
        with: [openstack-client, neutron-client, keystone-client]
        vips:
          - {port: 9696, roles: [public, internal, admin], http: true, check: /}
      neutron-sriov-nic-agent:
        code: NEU-SRIOV
        uses: [rabbitmq]
        tags: [neutron.networks.vlan, neutron.networks.flat]
      neutron-vpn-agent: {code: NEU-VPNA, uses: [rabbitmq], tags: [neutron.l3_agent.external_network_bridge]}
  nova:
    code: NOV
    uses: [memcached, rabbitmq, mysql]
    components:
      nova-api:
        code: NOV-API
        uses: [mysql, rabbitmq, keystone-api, glance-api, neutron-server]
        with: [nova-client, nova-metadata, keystone-client, apache2]
        vips:
          - {port: 8774, roles: [public, internal, admin]}
      nova-compute:
        code: NOV-CMP
        uses: [rabbitmq, keystone-api, neutron-server, glance-api]
        tags: [~nova.compute.iscsi]
      nova-compute-hyperv: {code: NOV-CMP-HYP}
      nova-compute-ironic:
        code: NOV-CMP-IRN
        aliases: [nova-ironic]
        uses: [ironic-api]
        with: [nova-compute]
      nova-compute-kvm: {code: NOV-KVM, aliases: [nova-kvm], with: [nova-compute], cpu_roles: [vm]}
      nova-conductor: {code: NOV-CND, uses: [rabbitmq]}
      nova-esx-compute-proxy: {code: NOV-ESX}
      nova-metadata:
        code: NOV-MTD
        vips:
          - {port: 8775, roles: [internal]}
      nova-novncproxy:
        code: NOV-VNC
        vips:
          - {port: 6080, roles: [public]}
      nova-placement-api:
        code: NOV-PLC
        uses: [rabbitmq, keystone-api, glance-api, neutron-server]
        with: [nova-client, nova-metadata, keystone-client, apache2]
        vips:
          - {port: 8780, roles: [public, internal, admin]}
      nova-scheduler: {code: NOV-SCH, uses: [rabbitmq]}
      nova-scheduler-ironic: {code: NOV-SCH-IRN, uses: [ironic-api]}
      nova-console-auth: {code: NOV-CAU, flags: [last-in-8]}
  octavia:
    code: OCT
    uses: [rabbitmq, mysql]
    components:
      octavia-api:
        code: OCT-API
        uses: [mysql, rabbitmq, keystone-api, octavia-health-manager, octavia-api, neutron-server, nova-api]
        with: [openstack-client, octavia-client, keystone-client, nova-client, neutron-client, openstack-client, glance-client]
        vips:
          - {port: 9876, roles: [public, internal, admin]}
      octavia-health-manager: {code: OCT-HMX}
  operations:
    code: OPS
    uses: [mysql]
    components:
      ops-console-web:
        code: OPS-WEB
        uses: [keystone-api, memcached, mysql]
        with: [apache2]
        vips:
          - {port: 9095, roles: [public, internal, admin], http: true, check: /version.json}
      ops-console-monitor: {code: OPS-MON, flags: [deprecated]}
  ses:
    code: SES
    components:
  sherpa:
    code: SHP
    components:
      sherpa-api: {code: SHP-API, flags: [deprecated]}
      sherpa-service: {code: SHP-SVC, flags: [deprecated]}
  swift:
    code: SWF
    components:
      swift-account: {code: SWF-ACC, ports: [6002], with: [swift-common, swift-rsync]}
      swift-addons: {code: SWF-ADD}
      swift-common: {code: SWF-CMN}
      swift-container: {code: SWF-CON, ports: [6001], with: [swift-common, swift-rsync]}
      swift-object: {code: SWF-OBJ, ports: [6000], with: [swift-common, swift-rsync]}
      swift-proxy:
        code: SWF-PRX
        uses: [keystone-api, memcached]
        with: [swift-client, swift-common, keystone-client]
        vips:
          - {port: 8080, roles: [public, internal, admin], check: /healthcheck}
      swift-ring-builder: {code: SWF-RNG, uses: [swift-object, swift-account, swift-container]}
      swift-rsync: {code: SWF-RSY, ports: [873]}
  tempest:
    code: TPS
    components:
      tempest: {code: TPS-TST, uses: [keystone-api]}
  vsa-storage:
    code: VSA
    components:
      cmc-service: {code: CMC-SVC, flags: [deprecated]}
      vsa: {code: VSA-BLK, ports: [8081], tags: [~vsa.iscsi], flags: [own-ip, cluster-ip, deprecated]}
  windriver:
    code: WND
    components:
      windriver-consumer: {code: WND-CNS, uses: [glance-api, cinder-api, keystone-api]}
nic_families:
  - {name: INTEL-82599, vf-count-type: port, max-vf-count: 63}
  - {name: MT-27520, vf-count-type: port, max-vf-count: 16}
nic_types:
  - {name: '8086:10fb', family: INTEL-82599, device-id: '10fb', type: simple-port}
  - {name: '8086:10f8', family: INTEL-82599, device-id: '10f8', type: simple-port}
  - {name: '15b3:1007', family: MT-27520, device-id: '1007', type: multi-port}
