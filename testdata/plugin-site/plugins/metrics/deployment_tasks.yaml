- id: metrics-store
  type: group
  version: 2.0.0
  roles: ['/(primary-)?metrics-store/']
  tasks: [hiera, globals, logging, netconfig, hosts]
  requires: [deploy_start]
  required_for: [deploy_end]

- id: metrics-keys
  type: shell
  version: 2.0.0
  roles: master
  requires: [pre_deployment_start]
  required_for: [pre_deployment_end]
  parameters: {cmd: sh keys.sh, timeout: 60}

- id: metrics-found
  type: puppet
  version: 2.0.0
  roles: [primary-metrics-store]
  requires: [hosts]
  required_for: [deploy_end]
  cross-depends: [{name: '/(primary-)?database/'}]
  parameters: {puppet_manifest: found.pp, puppet_modules: modules, timeout: 900}

- id: metrics-join
  type: puppet
  version: 2.0.0
  roles: [metrics-store]
  requires: [hosts]
  required_for: [deploy_end]
  cross-depends: [{name: metrics-found}]
  cross-depended-by: [{name: metrics-agent}]
  strategy: {type: one_by_one}
  parameters: {puppet_manifest: join.pp, puppet_modules: modules, timeout: 900}

- id: metrics-agent
  type: shell
  version: 2.0.0
  roles: '*'
  # The other id is from a plugin that this site has switched off.
  requires: [hosts, tracing-agent] # rackc: allow(unknown-task)
  required_for: [deploy_end]
  condition: {yaql_exp: changed($.metrics)}
  parameters: {cmd: sh agent.sh, timeout: 120}

- id: metrics-dashboards
  type: shell
  version: 2.0.0
  roles: [primary-controller]
  condition: settings:metrics.dashboards.value
  requires: [horizon]
  required_for: [deploy_end]
  parameters: {cmd: sh dashboards.sh, timeout: 300}

# These two have the ids of built-in tasks.
- id: ntp-client
  type: shell
  version: 2.0.0
  roles: '*'
  requires: [post_deployment_start, dns-client]
  required_for: [post_deployment_end]
  parameters: {cmd: sh precise-time.sh, timeout: 120}

- {id: upload_cirros, type: skipped, version: 2.0.0, roles: [primary-controller], requires: [post_deployment_start]}
