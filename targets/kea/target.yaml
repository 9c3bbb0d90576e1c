description: Kea's DHCPv4 and DHCPv6 configurations, with the reservations and boot rules of `dhcp`
default: has_settings
settings:
  node: {description: "The node that runs Kea, from which its interfaces follow."}
  interfaces: {type: list, description: "The interfaces to listen on, as Kea names them. The default is the node's, or all."}
  attached: {type: mapping, description: "By network, the interface on which Kea hears its clients without a relay."}
  lease_time: {type: integer, min: 1, default: 43200, description: The seconds for which a lease is valid.}
  include4: {type: list, description: "Files on the server with further members of `Dhcp4`, such as `lease-database`."}
  include6: {type: list, description: The same for `Dhcp6`.}
views:
  server: "[own for own in nodes if own.name == settings.node][0] or none"
  subnets4: "[subnet for subnet in subnets if not subnet.ipv6]"
  subnets6: "[subnet for subnet in subnets if subnet.ipv6]"
requires:
  # It writes the boot loaders' files.
  - {target: dhcp, when: has_installs}
files:
  - {template: dhcp4.conf.tera, path: kea-dhcp4.conf, when: subnets4}
  - {template: dhcp6.conf.tera, path: kea-dhcp6.conf, when: subnets6}
