- id: metrics/api
  default_mapping: management
  properties:
    subnet: true
    gateway: false
    vip:
      - {name: metrics-write, namespace: metrics, node_roles: [primary-metrics-store, metrics-store]}
      - {name: metrics-query, namespace: metrics, alias: query, node_roles: [metrics-store]}
