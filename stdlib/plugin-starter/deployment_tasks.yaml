# The group gives the role's nodes the built-in tasks that prepare a system.
- id: 'starter-role'
  type: group
  version: 2.0.0
  roles: ['starter-role']
  tasks: [hiera, setup_repositories, globals, logging, netconfig, hosts]
  requires: [deploy_start]
  required_for: [deploy_end]
  parameters:
    strategy: {type: parallel}

- id: starter-role-install
  type: shell
  version: 2.0.0
  roles: ['starter-role']
  requires: [hosts]
  required_for: [deploy_end]
  parameters: {cmd: sh deploy.sh install, timeout: 600}

- id: starter-role-verify
  type: shell
  version: 2.0.0
  roles: ['starter-role']
  condition: settings:starter-role.verify.value == true
  requires: [post_deployment_start]
  required_for: [post_deployment_end]
  parameters: {cmd: sh deploy.sh verify, timeout: 60}
