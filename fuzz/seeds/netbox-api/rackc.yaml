networks: {lan: {cidr: 10.1.0.0/24}}
inventory: devices.json
