description: Nagios hosts, groups and service checks
files:
  - {template: site.cfg.tera, path: "{{ name | file_name }}.cfg", when: has_addresses}
