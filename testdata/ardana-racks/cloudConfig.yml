product: {version: 2}

cloud:
  name: racks
  hostname-data: {host-prefix: dc, member-prefix: -m}
  ntp-servers: [ntp.example.net]
  dns-settings:
    domain: racks.example.net
    nameservers: [192.0.2.53]
