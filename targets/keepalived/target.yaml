description: A keepalived configuration for each node that holds a floating address
default: has_settings or [vip for vip in vips if vip.nodes and not vip.implied]
settings:
  interval: {type: number, min: 0.01, max: 40, default: 1, description: The seconds between advertisements. An address moves after three.}
  preempt: {type: boolean, default: true, description: Whether the preferred node takes an address back when it returns.}
  multicast: {type: boolean, default: false, description: Whether holders advertise by multicast instead of to each other.}
  # keepalived 2.2.7 ends its own `--config-test` by a signal if a script has another user than root.
  script_user: {default: root, description: The user that checks whether HAProxy answers.}
  global: {type: lines, description: Further lines for `global_defs`.}
  instance: {type: lines, description: Further lines for each `vrrp_instance`.}
files:
  - template: keepalived.conf.tera
    for: balancer_node
    path: "{{ balancer_node.folder }}/keepalived.conf"
    when: balancer_node.floating and (not balancer_node.implied or "keepalived" in asked_for)
