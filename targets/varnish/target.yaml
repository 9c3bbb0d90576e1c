description: A Varnish configuration for each HTTP proxy
files:
  - template: proxy.vcl.tera
    for: balancer
    path: "{{ balancer.name | file_name }}.vcl"
    when: balancer.cacheable and balancer.listeners and balancer.listeners[0].protocol == "http"
