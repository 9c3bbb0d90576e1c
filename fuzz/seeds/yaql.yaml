- id: probe
  type: reboot
  version: 2.1.0
  roles: '*'
  condition:
    yaql_exp: >
      changedAny($.metrics, $.get('a', {})) and not ('compute' in $.roles or $.uid = '1')
      and len($.network_metadata.nodes.values().where($.node_roles.any($.matches('^m.*'))).select($.name)) + 1 >= -2
