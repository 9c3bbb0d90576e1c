# The landmarks of a deployment, which plugins order their own tasks against or replace. Each
# stands for the release's task of that name, so none has parameters.
#
# An edge to a task that is not on the node is dropped. So that any part of a chain keeps its
# order, a task names all that it follows and not only the last.

# Stages

- {id: pre_deployment_start, type: stage}
- {id: pre_deployment_end, type: stage, requires: [pre_deployment_start]}
- {id: deploy_start, type: stage, requires: [pre_deployment_end]}
- {id: deploy_end, type: stage, requires: [deploy_start]}
- {id: post_deployment_start, type: stage, requires: [deploy_end]}
- {id: post_deployment_end, type: stage, requires: [post_deployment_start]}

# Groups, whose order only tasks without a `version` follow

- &group
  id: base-os
  type: group
  roles: [base-os]
  requires: [deploy_start]
  required_for: [deploy_end]
- {<<: *group, id: virt, roles: [virt], requires: [deploy_start]}
- {<<: *group, id: primary-mongo, roles: [primary-mongo], requires: [base-os]}
- {<<: *group, id: mongo, roles: [mongo], requires: [primary-mongo]}
- {<<: *group, id: primary-controller, roles: [primary-controller], requires: [mongo]}
- <<: *group
  id: controller
  roles: [controller]
  requires: [primary-controller]
  parameters: {strategy: {type: parallel, amount: 6}}
- {<<: *group, id: compute, roles: [compute], requires: [controller]}
- {<<: *group, id: cinder, roles: [cinder], requires: [controller]}
- {<<: *group, id: ceph-osd, roles: [ceph-osd], requires: [controller]}
- {<<: *group, id: ironic, roles: [ironic], requires: [controller]}
- {<<: *group, id: cinder-block-device, roles: [cinder-block-device], requires: [compute]}

# The base system. A plugin's group lists those that its role wants.

- &base
  id: hiera
  type: puppet
  version: 2.1.0
  groups: [primary-controller, controller, compute, cinder, cinder-block-device, ceph-osd,
           primary-mongo, mongo, ironic, virt, base-os]
  requires: [deploy_start]
  required_for: [deploy_end]
- <<: *base
  id: setup_repositories
  requires: [deploy_start, hiera]
- <<: *base
  id: fuel_pkgs
  requires: [deploy_start, hiera, setup_repositories]
- <<: *base
  id: globals
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs]
- <<: *base
  id: logging
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs, globals]
- <<: *base
  id: tools
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs, globals, logging]
- <<: *base
  id: netconfig
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs, globals, logging, tools]
- <<: *base
  id: firewall
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs, globals, logging, tools, netconfig]
- <<: *base
  id: hosts
  requires: [deploy_start, hiera, setup_repositories, fuel_pkgs, globals, logging, tools, netconfig,
             firewall]

# Controllers. A `primary-` task ends on the primary before its twin starts on the others.

- <<: *base
  id: primary-cluster
  groups: [primary-controller]
  requires: [deploy_start, hosts]
- <<: *base
  id: cluster
  groups: [controller]
  requires: [deploy_start, hosts]
  cross-depends: [{name: primary-cluster}]
- <<: *base
  id: virtual_ips
  groups: [primary-controller, controller]
  requires: [deploy_start, hosts, primary-cluster, cluster]
- <<: *base
  id: primary-cluster-haproxy
  groups: [primary-controller]
  requires: [deploy_start, hosts, virtual_ips]
- <<: *base
  id: cluster-haproxy
  groups: [controller]
  requires: [deploy_start, hosts, virtual_ips]
  cross-depends: [{name: primary-cluster-haproxy}]
- <<: *base
  id: openstack-haproxy
  groups: [primary-controller, controller]
  requires: [deploy_start, hosts, primary-cluster-haproxy, cluster-haproxy]
- <<: *base
  id: primary-database
  groups: [primary-controller]
  requires: [deploy_start, hosts, openstack-haproxy]
- <<: *base
  id: database
  groups: [controller]
  requires: [deploy_start, hosts, openstack-haproxy]
  cross-depends: [{name: primary-database}]
- <<: *base
  id: primary-rabbitmq
  groups: [primary-controller]
  requires: [deploy_start, hosts, primary-database]
- <<: *base
  id: rabbitmq
  groups: [controller]
  requires: [deploy_start, hosts, database]
  cross-depends: [{name: primary-rabbitmq}]
- <<: *base
  id: primary-keystone
  groups: [primary-controller]
  requires: [deploy_start, hosts, primary-rabbitmq]
- <<: *base
  id: keystone
  groups: [controller]
  requires: [deploy_start, hosts, rabbitmq]
  cross-depends: [{name: primary-keystone}]
- <<: *base
  id: glance
  groups: [primary-controller, controller]
  requires: [deploy_start, hosts, primary-keystone, keystone]
- <<: *base
  id: primary-openstack-controller
  groups: [primary-controller]
  requires: [deploy_start, hosts, glance]
- <<: *base
  id: openstack-controller
  groups: [controller]
  requires: [deploy_start, hosts, glance]
  cross-depends: [{name: primary-openstack-controller}]
- <<: *base
  id: horizon
  groups: [primary-controller, controller]
  requires: [deploy_start, hosts, primary-openstack-controller, openstack-controller]
- <<: *base
  id: controller_remaining_tasks
  groups: [primary-controller, controller]
  requires: [deploy_start, hosts, horizon]

# The other roles, which need a working controller

- <<: *base
  id: top-role-compute
  groups: [compute]
  requires: [deploy_start, hosts]
  cross-depends: [{name: '/(primary-)?openstack-controller$/'}]
- <<: *base
  id: top-role-cinder
  groups: [cinder, cinder-block-device]
  requires: [deploy_start, hosts]
  cross-depends: [{name: '/(primary-)?openstack-controller$/'}]
- <<: *base
  id: top-role-ceph-osd
  groups: [ceph-osd]
  requires: [deploy_start, hosts]
  cross-depends: [{name: '/(primary-)?openstack-controller$/'}]
- <<: *base
  id: top-role-primary-mongo
  groups: [primary-mongo]
  requires: [deploy_start, hosts]
- <<: *base
  id: top-role-mongo
  groups: [mongo]
  requires: [deploy_start, hosts]
  cross-depends: [{name: top-role-primary-mongo}]

# Tenant networking

- <<: *base
  id: openstack-network-start
  groups: [primary-controller, controller, compute]
  requires: [deploy_start, hosts, primary-openstack-controller, openstack-controller,
             top-role-compute]
- <<: *base
  id: openstack-network-common-config
  groups: [primary-controller, controller, compute]
  requires: [openstack-network-start]
- <<: *base
  id: primary-openstack-network-server-config
  groups: [primary-controller]
  requires: [openstack-network-start, openstack-network-common-config]
- <<: *base
  id: openstack-network-server-config
  groups: [controller]
  requires: [openstack-network-start, openstack-network-common-config]
  cross-depends: [{name: primary-openstack-network-server-config}]
- <<: *base
  id: primary-openstack-network-agents-metadata
  groups: [primary-controller]
  requires: [openstack-network-start, openstack-network-common-config,
             primary-openstack-network-server-config]
- <<: *base
  id: openstack-network-agents-metadata
  groups: [controller]
  requires: [openstack-network-start, openstack-network-common-config,
             openstack-network-server-config]
  cross-depends: [{name: primary-openstack-network-agents-metadata}]
- <<: *base
  id: openstack-network-end
  groups: [primary-controller, controller, compute]
  requires: [openstack-network-start, openstack-network-common-config,
             primary-openstack-network-server-config, openstack-network-server-config,
             primary-openstack-network-agents-metadata, openstack-network-agents-metadata]

# After the deployment

- &after
  <<: *base
  id: dns-client
  requires: [post_deployment_start]
  required_for: [post_deployment_end]
- {<<: *after, id: ntp-client, requires: [post_deployment_start, dns-client]}
- {<<: *after, id: configure_default_route}
- {<<: *after, id: upload_nodes_info, roles: '*'}
- {<<: *after, id: upload_cirros, groups: [primary-controller]}
