description: An Ansible inventory, deploy lists, database pools and Puppet facts
files:
  - {template: ansible.yaml.tera, path: ansible.yaml, when: ansible.hosts}
  - {template: deploy.txt.tera, for: group, path: "deploy/{{ group.name }}.txt"}
  - {template: databases.json.tera, path: databases.json, when: databases.pools or databases.spares}
  - template: facts.json.tera
    for: node
    path: "facts/{{ node.name | file_name }}.json"
    when: node.address and node.status != "decommissioned"
