description: Forward and reverse zones for BIND and others
files:
  - {template: zone.tera, for: zone, path: "{{ zone.file }}"}
  - {template: named.conf.tera, path: named.conf, when: zone_heads}
