product: {version: 2}

networks:
  - {name: INSTALL-NET, network-group: INSTALL, tagged-vlan: false, cidr: 10.20.0.0/24, gateway-ip: 10.20.0.1}
  - name: MANAGEMENT-RACK1
    network-group: MANAGEMENT
    vlanid: 20
    cidr: 10.20.20.0/24
    gateway-ip: 10.20.20.1
    addresses: [10.20.20.10-10.20.20.99]
    vips: [{address: 10.20.20.5, roles: [internal, admin]}]
  - {name: MANAGEMENT-RACK2, network-group: MANAGEMENT, vlanid: 21, cidr: 10.20.21.0/24, gateway-ip: 10.20.21.1}
  - name: PUBLIC-NET
    network-group: PUBLIC
    vlanid: 30
    cidr: 203.0.113.0/26
    gateway-ip: 203.0.113.1
    vips: [{address: 203.0.113.60}]
  - {name: OUTSIDE-NET, network-group: OUTSIDE, tagged-vlan: false}
  - {name: TENANT-NET, network-group: TENANT, tagged-vlan: false}
  - {name: STORAGE-NET, network-group: STORAGE, vlanid: 40, cidr: 10.20.40.0/24, gateway-ip: 10.20.40.1}
  # A route leads here, so rackc chooses a subnet for it.
  - {name: BACKUP-NET, network-group: BACKUP, vlanid: 41}

network-groups:
  - name: INSTALL
    hostname-suffix: install
    component-endpoints: [lifecycle-manager, lifecycle-manager-target]
  - name: MANAGEMENT
    hostname-suffix: mgmt
    hostname: true
    component-endpoints: [default]
    tls-component-endpoints: [keystone-api]
    routes: [APPLIANCE-NET]
    load-balancers:
      - name: inner
        provider: ip-cluster
        roles: [internal, admin]
        components: [nova-metadata]
        tls-components: [default]
        cert-file: inner.pem
  - name: PUBLIC
    hostname-suffix: api
    routes: [default]
    load-balancers:
      - name: outer
        provider: ip-cluster
        roles: [public]
        tls-components: [default]
        cert-file: {default: outer.pem, keystone-api: identity.pem}
  - name: OUTSIDE
    tags:
      - neutron.networks.flat: {provider-physical-network: outside}
  - name: TENANT
    tags:
      - neutron.networks.vlan: {provider-physical-network: tenants, tenant-vlan-id-range: '1000:1999'}
  # Neither is external, so the two get a router of their own.
  - {name: STORAGE, hostname-suffix: storage, routes: [BACKUP]}
  - {name: BACKUP}
