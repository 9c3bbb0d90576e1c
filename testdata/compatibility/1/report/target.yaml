description: A line for each interface of each application server
default: false
files:
  - {template: node.tera, for: node, path: "{{ node.name | file_name }}.txt", when: "'app' in node.roles"}
