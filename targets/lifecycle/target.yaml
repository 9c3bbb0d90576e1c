files:
  - template: report.txt.tera
    path: report.txt
  - template: check.sh.tera
    for: node
    when: node.name in lifecycle.scripts
    path: "{{ lifecycle.scripts[node.name].path }}"
    executable: true
