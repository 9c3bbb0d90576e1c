description: An HAProxy configuration for each proxy and balancer, and a complete one for each balancer node
settings:
  max_connections: {type: integer, min: 1, default: 8192, description: The most connections that a node takes at once.}
  timeout: {type: integer, min: 1, default: 60, description: The seconds for which a client or a backend may be silent.}
  tunnel_timeout: {type: integer, min: 1, default: 3600, description: The same for TCP connections and WebSockets.}
  user: {default: haproxy, description: The user and group that HAProxy runs as.}
  status_port: {type: integer, min: 1, max: 65535, default: 8405, description: The port of `/alive` and `/metrics`.}
  metrics:
    type: boolean
    default: false
    description: Opens the status port on the node's own address, as asking for `prometheus` does too.
  cache_port: {type: integer, min: 1, max: 65535, default: 6081, description: The port on loopback where Varnish listens.}
  origin_port: {type: integer, min: 1, max: 65535, default: 6080, description: The port on loopback that Varnish fetches from.}
  global: {type: lines, description: Further lines for the `global` section.}
  defaults: {type: lines, description: Further lines for the `defaults` section.}
files:
  - {template: haproxy.cfg.tera, for: balancer, path: "{{ balancer.name | file_name }}.cfg", when: balancer.listeners}
  - template: node.cfg.tera
    for: balancer_node
    path: "{{ balancer_node.folder }}/haproxy.cfg"
    when: balancer_node.services and (not balancer_node.implied or has_settings or "keepalived" in asked_for)
