{% set domain = os_env('DOMAIN', 'lab.test') %}
{% import 'seed.yaml' as SEED with context %}
seed: &seed {{ SEED }}
env_name: {{ domain.split('.')[0] }}
address_pools: {pool: {net: '10.1.0.0/16:24'}}
groups:
  - name: rack
    driver: {name: devops.driver.libvirt}
    l2_network_devices: {net: {address_pool: pool}}
    nodes:
    {%- for number in range(os_env('COUNT', 2) | int) %}
      - {name: n{{ number }}, role: web, params: {interfaces: [{label: eth0, l2_network_device: net}]}}
    {%- endfor %}
