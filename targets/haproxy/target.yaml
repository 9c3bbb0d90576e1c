description: An HAProxy configuration for each proxy and balancer
files:
  - {template: haproxy.cfg.tera, for: balancer, path: "{{ balancer.name | file_name }}.cfg", when: balancer.listeners}
