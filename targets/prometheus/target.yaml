description: A Prometheus scrape configuration, and discovery files for nodes, BMCs and balancers
default: has_settings
settings:
  scrape_interval: {type: integer, min: 1, default: 30, description: The seconds between scrapes of a node or balancer.}
  node_port: {type: integer, min: 1, max: 65535, default: 9100, description: The port of each node's exporter.}
  bmc_exporter: {default: "localhost:9290", description: The host and port of the exporter that asks the BMCs.}
  bmc_path: {default: /ipmi, description: The path at which that exporter takes a `target`.}
  bmc_module: {default: default, description: The module of that exporter that has the BMCs' login.}
  bmc_interval: {type: integer, min: 1, default: 60, description: The seconds between scrapes of a BMC.}
  rule_files: {type: list, description: Files or patterns with alerting and recording rules.}
  alertmanagers: {type: list, description: The host and port of each Alertmanager.}
views:
  # Only a node with a complete `haproxy.cfg` has the status port.
  balancing: >-
    [own.name for own in balancer_nodes if own.services and settings_of.haproxy.status_port
    and (not own.implied or "keepalived" in asked_for)]
requires:
  - {target: haproxy, when: balancing}
files:
  - {template: prometheus.yml.tera, path: prometheus.yml}
  - {template: nodes.json.tera, path: targets/nodes.json}
  - {template: bmcs.json.tera, path: targets/bmcs.json}
  - {template: balancers.json.tera, path: targets/balancers.json}
