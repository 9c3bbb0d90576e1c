model: .

virt:
  cloud_env: racks
  key_name: operators
  dns_servers: [192.0.2.53, 192.0.2.54]

  sles_image: sles-12-sp4
  rhel_image: rhel-9
  controller_flavor: large
  compute_flavor: nested
  disk_size: 8

  images:
    CONTROL-ROLE: '{{ sles_image }}'
    COMPUTE-ROLE:
      sles12sp4-x86_64: '{{ sles_image }}'
      rhel9-x86_64: '{{ rhel_image }}'

  flavors:
    kvm2: '{{ compute_flavor }}-xl'

  disks:
    CONTROL-DISKS:
      default: 10
      vdc: 50
