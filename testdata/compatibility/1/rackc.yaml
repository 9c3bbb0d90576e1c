name: first
domain: first.example.net
resolvers: [192.0.2.53]
ntp_servers: [ntp.example.net]
ssh_keys: [ssh-ed25519 AAAA ops]
used_subnets: [10.200.0.0/24]
networks:
  lan: {nat: true, pool: [10, 99], dynamic: [100, 199], mtu: 9000}
  data: {vlan: 20}
  public: {vlan: 30, cidr: [198.51.100.0/28, "2001:db8::/64"], gateway: -2}
racks:
  r1: {zone: a, networks: {data: 10.1.0.0/24}}
defaults: {rack: r1, os: rocky9, os_url: "http://192.0.2.10/rocky"}
profiles:
  base: {cpus: 2, memory: 4GiB, firmware: uefi, bmc: {user: admin, password: !os_env BMC_PASSWORD}}
  server:
    profile: base
    disks: [{size: 100GB, find: /dev/disk/by-id/ata-*}, {size: 1TiB, partitions: [{volume_group: data}]}]
    volume_groups: {data: {srv: {size: 80%, mount: /srv}}}
    interfaces:
      bond0: {ports: [p1, p2], mode: 802.3ad, options: {lacp_rate: fast}, network: lan, vlans: [data, public]}
nodes:
  web: {profile: server, count: 1, role: app, pool: shop, bmc: 192.0.2.101, attributes: {owner: shop}}
  tools: {networks: [lan], image: tools.qcow2, addresses: {lan: 5}, xml: <title>Tools</title>}
proxies: [{name: shop, port: 80, backend_port: 8080, role: app, pool: shop, check: /health}]
dns: {ttl: 300, records: [{name: www, value: web-1}]}
install: {kickstart_url: "http://192.0.2.10/ks", nodes: [web-1]}
libvirt: {storage_pool: labs}
openstack: {key_name: ops}
targets: [report]
lint: {allow: [not-expressible]}
