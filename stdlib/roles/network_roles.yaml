- id: mgmt/vip
  default_mapping: management
  properties:
    subnet: true
    gateway: false
    vip:
      - {name: management, namespace: haproxy, node_roles: [primary-controller, controller]}
- id: public/vip
  default_mapping: public
  properties:
    subnet: true
    gateway: false
    vip:
      - {name: public, namespace: haproxy, node_roles: [primary-controller, controller]}
