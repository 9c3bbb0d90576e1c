description: A kickstart file for each node, for RHEL 8, 9 and 10 and their rebuilds
files:
  - template: node.ks.tera
    for: node
    path: "{{ node.name | file_name }}.ks"
    when: node.address and node.status != "decommissioned"
