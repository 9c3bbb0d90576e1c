description: A kickstart file for each node, for RHEL 8, 9 and 10 and their rebuilds
files:
  - template: node.ks.tera
    for: node
    path: &path "{{ node.name | file_name }}.ks"
    when: node.address and node.status != "decommissioned" and not node.appliance and system?.installer != "subiquity"
  - template: elsewhere.ks.tera
    for: node
    path: *path
    when: node.address and node.status != "decommissioned" and not node.appliance and system?.installer == "subiquity"
