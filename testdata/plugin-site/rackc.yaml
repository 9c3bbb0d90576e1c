# A small cloud with three plugins: one with a role, one of the oldest format, and one switched off.
name: observatory
release: newton-10.0
plugins:
  - path: plugins/metrics
    settings: {retention_days: 90, engine: columnar}
  - plugins/banner
  - {path: plugins/tracing, enabled: false}
cluster:
  networks: {management: inside}
  vips: {metrics-query: 10.60.0.100}
lint:
  # `banner` is old on purpose, and one controller keeps the output short.
  allow: [old-plugin-format, role-limit]

networks:
  inside: {cidr: 10.60.0.0/24}
  public: {cidr: 192.0.2.0/24, nat: true}
nodes:
  master: {networks: [inside], disks: [20GiB]}
  head: {role: controller, memory: 8GiB, disks: [120GiB], networks: [inside, public]}
  worker: {role: [compute, night-shift], memory: 16GiB, disks: [100GiB], networks: [inside]}
  store: {role: metrics-store, count: 3, memory: 4GiB, disks: [40GiB, 200GiB], networks: [inside]}
