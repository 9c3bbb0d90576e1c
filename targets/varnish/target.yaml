description: A Varnish configuration for each HTTP proxy, and for each balancer node that caches
settings:
  vcl: {type: lines, description: Further VCL for the end of each node's file.}
files:
  - template: proxy.vcl.tera
    for: balancer
    path: "{{ balancer.name | file_name }}.vcl"
    when: balancer.cacheable and balancer.listeners and balancer.listeners[0].protocol == "http"
  - template: node.vcl.tera
    for: balancer_node
    path: "{{ balancer_node.folder }}/default.vcl"
    when: settings_of.haproxy.cache_port and [service for service in balancer_node.services if service.listener.cached]
