description: Forward and reverse zones for BIND and others
files:
  - {template: zone.tera, for: zone, path: "{{ zone.origin }}.zone"}
