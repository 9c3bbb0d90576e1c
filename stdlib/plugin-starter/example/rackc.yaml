# A site to try the plugin on: run `rackc compile` here and read out/deploy/plan.txt.
name: example
release: newton-10.0
plugins:
  - path: ..
    settings: {port: 9090}
networks:
  management: {cidr: 10.80.0.0/24}
nodes:
  node: {count: 2, role: ['starter-role'], disks: [40GiB], networks: [management]}
