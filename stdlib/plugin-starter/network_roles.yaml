- id: starter-role/vip
  default_mapping: management
  properties:
    subnet: true
    gateway: false
    vip:
      - name: starter-role-api
        namespace: haproxy
        node_roles: ['starter-role']
