description: NoCloud user data, meta data and network configuration for each node
files:
  - template: user-data.tera
    for: node
    path: "{{ node.name | file_name }}/user-data"
    when: &wanted node.seed or node.address and node.status != "decommissioned" and not node.appliance
  - {template: meta-data.tera, for: node, path: "{{ node.name | file_name }}/meta-data", when: *wanted}
  # A model that brings its own meta-data sets the network up there.
  - template: network-config.tera
    for: node
    path: "{{ node.name | file_name }}/network-config"
    # A document without interfaces has only its version.
    when: >-
      node.address and not node.seed?.meta_data and node.status != "decommissioned" and not node.appliance
      and network_config.document | length > 1
