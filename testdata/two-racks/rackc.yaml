name: ams1
domain: ams1.example.net
resolvers: [192.0.2.53]
ntp_servers: [ntp.example.net]
ssh_keys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExampleExampleExampleExampleExampleExampl ops]
inventory: servers.csv
install: {kickstart_url: "http://192.0.2.10/kickstart", boot_server: 192.0.2.10}

networks:
  mgmt: {default_route: true, mtu: 9000, pool: [10, -2]}
  storage: {vlan: 30, mtu: 9000}
  public: {vlan: 40, cidr: [198.51.100.0/25, "2001:db8:40::/64"]}

racks:
  r1: {zone: a, networks: {mgmt: 10.10.1.0/24, storage: 10.30.1.0/24}}
  r2: {zone: b, networks: {mgmt: 10.10.2.0/24, storage: 10.30.2.0/24}}

profiles:
  server:
    firmware: uefi
    os: rocky9
    os_url: http://192.0.2.10/rocky/9
    bmc: {user: admin, password: !os_env BMC_PASSWORD}
    disks: [{size: 480GB, find: /dev/disk/by-path/pci-*-ata-1}]
    interfaces:
      bond0: &trunk
        ports: [ens1f0, ens1f1]
        mode: 802.3ad
        options: {lacp_rate: fast, xmit_hash_policy: layer3+4}
        network: mgmt
        vlans: [storage]
  compute: {profile: server, role: compute, cpus: 32, memory: 256GiB}
  edge:
    profile: server
    role: edge
    interfaces: {bond0: {<<: *trunk, vlans: [storage, public]}}
  database:
    profile: server
    role: database
    pool: orders
    volume_groups:
      system:
        root: {size: 50GiB, mount: /}
        swap: {size: 8GiB, mount: swap}
        data: {mount: /var/lib/mysql}
