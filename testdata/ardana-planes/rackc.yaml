model: .

virt:
  cloud_env: planes
  pxe_boot_enabled: true
  availability_zones: {EAST: nova-east, WEST: nova-west}
