# The rest of Fuel's stock tasks. One joins a plan only if a plugin names or replaces it.
#
# Each is ordered against the landmarks of `deployment_tasks.yaml`, and against its nearest stock
# neighbours. These edges give way where they would close a cycle with a plugin's.

# Before the first stage

- &early
  id: rsync_core_puppet
  type: puppet
  version: 2.1.0
  roles: '*'
  required_for: [pre_deployment_start]
- {<<: *early, id: pre_hiera_config}
- {<<: *early, id: override_configuration}
- {<<: *early, id: upload_node_configuration}
- {<<: *early, id: upload_cluster_configuration, roles: [master]}
- {<<: *early, id: copy_cluster_configuration}
- {<<: *early, id: upload_deprecated_astute_conf}
- {<<: *early, id: configuration_symlink_cluster}
- {<<: *early, id: configuration_symlink_node}
- {<<: *early, id: plugins_rsync}
- {<<: *early, id: plugins_setup_repositories}

# Before the deployment

- &before
  id: sync_time
  type: puppet
  version: 2.1.0
  roles: '*'
  requires: [pre_deployment_start]
  required_for: [pre_deployment_end]
- {<<: *before, id: clear_nodes_info, type: skipped}
- {<<: *before, id: generate_keys, roles: [master]}
- {<<: *before, id: copy_keys, cross-depends: [{name: generate_keys}]}
- {<<: *before, id: generate_haproxy_keys, roles: [master]}
- {<<: *before, id: copy_haproxy_keys, cross-depends: [{name: generate_haproxy_keys}]}
- {<<: *before, id: generate_changed_admin_user, roles: [master]}
- {<<: *before, id: copy_changed_admin_user, cross-depends: [{name: generate_changed_admin_user}]}
- {<<: *before, id: generate_deleted_nodes, roles: [master]}
- {<<: *before, id: copy_deleted_nodes, cross-depends: [{name: generate_deleted_nodes}]}
- <<: *before
  id: ironic_copy_bootstrap_key
  roles: [ironic]
  condition: &ironic 'settings:additional_components.ironic.value'

# The base system. A plugin's group lists those that its role wants.

- &base
  id: hiera_default_route
  type: puppet
  version: 2.1.0
  roles: [primary-controller, controller, compute, cinder, cinder-block-device, ceph-osd,
          primary-mongo, mongo, ironic, virt]
  requires: [deploy_start]
  required_for: [deploy_end]
- {<<: *base, id: reserved_ports, required_for: [globals, deploy_end]}
- <<: *base
  id: allocate_hugepages
  requires: [deploy_start, setup_repositories]
  required_for: [globals, deploy_end]
- <<: *base
  id: prepare_symlinks
  requires: [deploy_start, setup_repositories]
  required_for: [pkg_upgrade, deploy_end]
  type: skipped
- <<: *base
  id: pkg_upgrade
  requires: [deploy_start, setup_repositories]
  required_for: [fuel_pkgs, deploy_end]
  type: skipped
- {<<: *base, id: limits, requires: [deploy_start, logging], required_for: [tools, deploy_end]}
- {<<: *base, id: umm, roles: [primary-controller, controller], requires: [deploy_start, tools]}
- <<: *base
  id: connectivity_tests
  requires: [deploy_start, netconfig]
  required_for: [firewall, hosts, deploy_end]
- <<: *base
  id: sriov_iommu_check
  roles: [compute]
  requires: [deploy_start, netconfig]
  required_for: [firewall, hosts, deploy_end]
- {<<: *base, id: ssl-keys-saving, requires: [deploy_start, firewall]}
- <<: *base
  id: ssl-add-trust-chain
  requires: [deploy_start, firewall, ssl-keys-saving]
  required_for: [hosts, deploy_end]
- <<: *base
  id: ssl-dns-setup
  roles: [primary-controller, controller]
  requires: [deploy_start, firewall, ssl-add-trust-chain]
  required_for: [hosts, deploy_end]
- {<<: *base, id: generate_vms, roles: [virt], requires: [deploy_start, netconfig]}
- <<: *base
  id: apache
  roles: [primary-controller, controller]
  requires: [deploy_start, netconfig]
  required_for: [primary-keystone, keystone, deploy_end]
- <<: *base
  id: memcached
  roles: [primary-controller, controller]
  requires: [deploy_start, netconfig]
  required_for: [primary-keystone, keystone, deploy_end]

# The cluster of controllers

- &cluster
  id: cluster_health
  type: puppet
  version: 2.1.0
  roles: [primary-controller, controller]
  requires: [deploy_start, primary-cluster, cluster]
  required_for: [deploy_end]
- {<<: *cluster, id: cluster-vrouter, required_for: [virtual_ips, deploy_end]}
- {<<: *cluster, id: conntrackd, requires: [deploy_start, primary-cluster, cluster, virtual_ips]}
- <<: *cluster
  id: restart-haproxy
  requires: [deploy_start, primary-cluster, cluster, virtual_ips]
- <<: *cluster
  id: primary-dns-server
  roles: [primary-controller]
  requires: [deploy_start, primary-cluster, cluster, openstack-haproxy]
- <<: *cluster
  id: dns-server
  roles: [controller]
  requires: [deploy_start, primary-cluster, cluster, openstack-haproxy]
- <<: *cluster
  id: openrc-delete
  requires: [deploy_start, primary-cluster, cluster, openstack-haproxy]
  required_for: [primary-keystone, keystone, deploy_end]
- <<: *cluster
  id: api-proxy
  requires: [deploy_start, primary-cluster, cluster, apache]
  required_for: [controller_remaining_tasks, deploy_end]

# The proxy's listeners

- &listener
  id: openstack-haproxy-stats
  type: puppet
  version: 2.1.0
  roles: [primary-controller, controller]
  requires: [deploy_start, primary-cluster-haproxy, cluster-haproxy]
  required_for: [openstack-haproxy, deploy_end]
- {<<: *listener, id: openstack-haproxy-aodh}
- <<: *listener
  id: openstack-haproxy-ceilometer
  condition: &ceilometer 'settings:additional_components.ceilometer.value'
- {<<: *listener, id: openstack-haproxy-cinder}
- {<<: *listener, id: openstack-haproxy-glance}
- {<<: *listener, id: openstack-haproxy-heat}
- {<<: *listener, id: openstack-haproxy-horizon}
- {<<: *listener, id: openstack-haproxy-ironic, condition: *ironic}
- {<<: *listener, id: openstack-haproxy-keystone}
- <<: *listener
  id: openstack-haproxy-murano
  condition: &murano 'settings:additional_components.murano.value'
- {<<: *listener, id: openstack-haproxy-mysqld}
- {<<: *listener, id: openstack-haproxy-neutron}
- {<<: *listener, id: openstack-haproxy-nova}
- {<<: *listener, id: openstack-haproxy-radosgw}
- <<: *listener
  id: openstack-haproxy-sahara
  condition: &sahara 'settings:additional_components.sahara.value'
- {<<: *listener, id: openstack-haproxy-swift}

# Each service's database

- &database
  id: cinder-db
  type: puppet
  version: 2.1.0
  roles: [primary-controller]
  requires: [deploy_start, primary-database]
  required_for: [deploy_end]
- {<<: *database, id: keystone-db, required_for: [primary-keystone, deploy_end]}
- {<<: *database, id: glance-db, required_for: [glance, deploy_end]}
- {<<: *database, id: nova-db, required_for: [primary-openstack-controller, deploy_end]}
- {<<: *database, id: neutron-db, required_for: [openstack-network-end, deploy_end]}
- {<<: *database, id: heat-db, required_for: [primary-heat, deploy_end]}
- {<<: *database, id: aodh-db, required_for: [aodh, deploy_end], condition: *ceilometer}
- {<<: *database, id: ironic-db, required_for: [ironic-api, deploy_end], condition: *ironic}
- {<<: *database, id: murano-db, required_for: [murano, deploy_end], condition: *murano}
- {<<: *database, id: sahara-db, required_for: [sahara, deploy_end], condition: *sahara}

# Each service's account

- &account
  id: workloads_collector_add
  type: puppet
  version: 2.1.0
  roles: [primary-controller]
  requires: [deploy_start, primary-keystone]
  required_for: [deploy_end]
- <<: *account
  id: keystone-openrc-generate
  roles: [primary-controller, controller]
  requires: [deploy_start, primary-keystone, keystone]
- {<<: *account, id: glance-keystone, required_for: [glance, deploy_end]}
- {<<: *account, id: cinder-keystone, required_for: [openstack-cinder, deploy_end]}
- {<<: *account, id: nova-keystone, required_for: [primary-openstack-controller, deploy_end]}
- {<<: *account, id: neutron-keystone, required_for: [openstack-network-end, deploy_end]}
- {<<: *account, id: heat-keystone, required_for: [primary-heat, deploy_end]}
- {<<: *account, id: heat-cfn-keystone, required_for: [primary-heat, deploy_end]}
- <<: *account
  id: swift-keystone
  required_for: [primary-swift-proxy_storage, deploy_end]
  condition: &swift 'not settings:storage.objects_ceph.value'
- <<: *account
  id: radosgw-keystone
  required_for: [ceph-radosgw, deploy_end]
  condition: &rgw 'settings:storage.objects_ceph.value'
- {<<: *account, id: aodh-keystone, required_for: [aodh, deploy_end], condition: *ceilometer}
- <<: *account
  id: ceilometer-keystone
  required_for: [ceilometer-controller, deploy_end]
  condition: *ceilometer
- {<<: *account, id: ironic-keystone, required_for: [ironic-api, deploy_end], condition: *ironic}
- {<<: *account, id: murano-keystone, required_for: [murano, deploy_end], condition: *murano}
- <<: *account
  id: murano-cfapi-keystone
  required_for: [murano-cfapi, deploy_end]
  condition: *murano
- {<<: *account, id: sahara-keystone, required_for: [sahara, deploy_end], condition: *sahara}

# Services that come before the compute service

- &service
  id: openstack-cinder
  type: puppet
  version: 2.1.0
  roles: [primary-controller, controller]
  requires: [deploy_start, openstack-haproxy]
  required_for: [primary-openstack-controller, openstack-controller, deploy_end]
- {<<: *service, id: aodh, condition: *ceilometer}
- <<: *service
  id: ceilometer-controller
  requires: [deploy_start, openstack-haproxy, aodh]
  condition: *ceilometer
- {<<: *service, id: ironic-api, condition: *ironic}

# Services that come after it

- &later
  id: openstack-network-server-nova
  type: puppet
  version: 2.1.0
  roles: [primary-controller, controller]
  requires: [deploy_start, primary-openstack-controller, openstack-controller]
  required_for: [deploy_end]
- {<<: *later, id: create-cinder-types, roles: [primary-controller]}
- {<<: *later, id: primary-heat, roles: [primary-controller]}
- {<<: *later, id: heat, roles: [controller], cross-depends: [{name: primary-heat}]}
- {<<: *later, id: sahara, condition: *sahara}
- {<<: *later, id: murano-rabbitmq, required_for: [murano, deploy_end], condition: *murano}
- <<: *later
  id: murano
  requires: [deploy_start, primary-openstack-controller, openstack-controller, horizon]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: *murano
- <<: *later
  id: murano-cfapi
  requires: [deploy_start, primary-openstack-controller, openstack-controller, murano]
  condition: *murano
- <<: *later
  id: ironic-compute
  requires: [deploy_start, primary-openstack-controller, openstack-controller, openstack-network-end]
  condition: *ironic
- <<: *later
  id: primary-swift-proxy_storage
  roles: [primary-controller]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: *swift
- <<: *later
  id: swift-proxy_storage
  roles: [controller]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: *swift
- {<<: *later, id: swift-rebalance-cron, condition: *swift}
- <<: *later
  id: primary-ceph-mon
  roles: [primary-controller]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: &ceph >-
    settings:storage.volumes_ceph.value or settings:storage.images_ceph.value or
    settings:storage.objects_ceph.value or settings:storage.ephemeral_ceph.value
- <<: *later
  id: ceph-mon
  roles: [controller]
  cross-depends: [{name: primary-ceph-mon}]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: *ceph
- <<: *later
  id: primary-mon-update
  roles: [primary-controller]
  requires: [deploy_start, primary-openstack-controller, openstack-controller, primary-ceph-mon]
  required_for: [controller_remaining_tasks, deploy_end]
  condition: *ceph
- <<: *later
  id: ceph-radosgw
  requires: [deploy_start, primary-openstack-controller, openstack-controller, ceph-mon]
  condition: *rgw

# The other roles

- &worker
  id: enable_nova_compute_service
  type: puppet
  version: 2.1.0
  roles: [compute]
  requires: [deploy_start, hosts, top-role-compute]
  required_for: [deploy_end]
- <<: *worker
  id: ceilometer-compute
  required_for: [enable_nova_compute_service, deploy_end]
  condition: *ceilometer
- {<<: *worker, id: ceph-compute, condition: *ceph}
- <<: *worker
  id: enable_cinder_volume_service
  roles: [cinder, cinder-block-device]
  requires: [deploy_start, hosts, top-role-compute, top-role-cinder]
- {<<: *worker, id: ironic-conductor, roles: [ironic], condition: *ironic}

# Tenant networking

- &network
  id: primary-openstack-network-plugins-l2
  type: puppet
  version: 2.1.0
  roles: [primary-controller]
  requires: [openstack-network-start, openstack-network-common-config,
             primary-openstack-network-server-config, openstack-network-server-config]
  required_for: [openstack-network-end]
- <<: *network
  id: openstack-network-plugins-l2
  roles: [controller, compute]
  cross-depends: [{name: primary-openstack-network-plugins-l2}]
- <<: *network
  id: openstack-network-networks
  requires: [openstack-network-start, openstack-network-common-config,
             primary-openstack-network-server-config, openstack-network-server-config, primary-openstack-network-plugins-l2]
  required_for: [openstack-network-routers, openstack-network-end]
- <<: *network
  id: openstack-network-routers
  condition: &noha 'not settings:neutron_advanced_configuration.neutron_l3_ha.value'
- <<: *network
  id: primary-openstack-network-agents-l3
  requires: [openstack-network-start, openstack-network-common-config,
             primary-openstack-network-server-config, openstack-network-server-config, openstack-network-networks, openstack-network-routers]
- <<: *network
  id: openstack-network-agents-l3
  roles: [controller, compute]
  cross-depends: [{name: primary-openstack-network-agents-l3}]
- {<<: *network, id: primary-openstack-network-agents-dhcp}
- <<: *network
  id: openstack-network-agents-dhcp
  roles: [controller]
  cross-depends: [{name: primary-openstack-network-agents-dhcp}]
- {<<: *network, id: openstack-network-agents-sriov, roles: [compute]}
- {<<: *network, id: openstack-network-compute-nova, roles: [compute]}

# After the deployment

- &after
  id: enable_quorum
  type: puppet
  version: 2.1.0
  roles: [primary-controller]
  requires: [post_deployment_start]
  required_for: [post_deployment_end]
- {<<: *after, id: primary_public_vip_ping}
- {<<: *after, id: public_vip_ping, roles: [controller]}
- {<<: *after, id: purge_service_entries}
- {<<: *after, id: delete_old_admin_user}
- <<: *after
  id: disable_keystone_service_token
  roles: [primary-controller, controller]
  requires: [post_deployment_start, upload_cirros]
- {<<: *after, id: dump_rabbitmq_definitions, roles: [primary-controller, controller]}
- <<: *after
  id: openstack-network-routers-ha
  condition: &ha 'settings:neutron_advanced_configuration.neutron_l3_ha.value'
- <<: *after
  id: ntp-check
  roles: [primary-controller, controller]
  requires: [post_deployment_start, dns-client]
  required_for: [ntp-server, post_deployment_end]
- <<: *after
  id: ntp-server
  roles: [primary-controller, controller]
  requires: [post_deployment_start, dns-client]
  required_for: [ntp-client, post_deployment_end]
- {<<: *after, id: update_hosts, roles: '*', requires: [post_deployment_start, upload_nodes_info]}
- {<<: *after, id: cgroups, roles: '*'}
- {<<: *after, id: create_resources, roles: '*'}
- <<: *after
  id: ceph_create_pools
  roles: [primary-controller, controller]
  required_for: [ceph_ready_check, post_deployment_end]
  condition: *ceph
- <<: *after
  id: ceph_ready_check
  required_for: [upload_cirros, post_deployment_end]
  condition: *ceph
- {<<: *after, id: updatedb, roles: [primary-controller, controller, ceph-osd], condition: *ceph}
- <<: *after
  id: ceilometer-radosgw-user
  roles: [primary-controller, controller]
  condition: *ceilometer
- <<: *after
  id: upload_murano_package
  requires: [post_deployment_start, upload_cirros]
  condition: *murano
- <<: *after
  id: ironic_post_swift_key
  requires: [post_deployment_start, enable_quorum]
  condition: *ironic
- <<: *after
  id: ironic_upload_images
  requires: [post_deployment_start, enable_quorum]
  condition: *ironic

# Tasks that only releases before newton-10.0 have. They do nothing, and keep their place.

- {<<: *early, id: upload_configuration, type: skipped}
- {<<: *early, id: configuration_symlink, type: skipped}
- {<<: *before, id: upload_core_repos, type: skipped}
- {<<: *before, id: generate_keys_ceph, type: skipped, roles: [master]}
- {<<: *before, id: copy_keys_ceph, type: skipped}
- {<<: *later, id: openstack-network, type: skipped}
- {<<: *later, id: primary-swift, type: skipped, roles: [primary-controller]}
- {<<: *later, id: swift, type: skipped}
- {<<: *later, id: primary-ceph-radosgw, type: skipped, roles: [primary-controller]}
- {<<: *later, id: vmware-vcenter, type: skipped}
- {<<: *worker, id: openstack-network-compute, type: skipped}
- {<<: *worker, id: top-role-compute-vmware, type: skipped, roles: [compute-vmware]}
- {<<: *worker, id: top-role-cinder-vmware, type: skipped, roles: [cinder-vmware]}
- {<<: *worker, id: zabbix, type: skipped, roles: [zabbix-server]}
- {<<: *after, id: enable_rados, type: skipped}
- {<<: *after, id: vcenter_compute_zones_create, type: skipped}
- &group
  id: compute-vmware
  type: group
  roles: [compute-vmware]
  requires: [controller]
  required_for: [deploy_end]
- {<<: *group, id: cinder-vmware, roles: [cinder-vmware]}
- {<<: *group, id: zabbix-server, roles: [zabbix-server], requires: [deploy_start]}
