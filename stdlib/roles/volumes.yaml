# A logical volume without a size takes what is left of its group.
volumes:
  - id: os
    type: vg
    min_size: {generator: calc_min_os_size}
    volumes:
      - {type: lv, name: root, mount: /, file_system: ext4}
      - {type: lv, name: swap, mount: swap, size: {generator: calc_swap_size}}
  - id: logs
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [10]}
    volumes: [{type: lv, name: log, mount: /var/log, file_system: ext4}]
  - id: mysql
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [20]}
    volumes: [{type: lv, name: root, mount: /var/lib/mysql, file_system: ext4}]
  - id: mongo
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [10]}
    volumes: [{type: lv, name: mongodb, mount: /var/lib/mongo, file_system: ext4}]
  - id: image
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [5]}
    volumes: [{type: lv, name: glance, mount: /var/lib/glance, file_system: xfs}]
  - id: vm
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [5]}
    volumes: [{type: lv, name: nova, mount: /var/lib/nova, file_system: xfs}]
  - id: horizon
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [11]}
    volumes: [{type: lv, name: horizontmp, mount: /var/lib/horizon, file_system: xfs}]
  - id: cinder
    type: vg
    min_size: 1536
  - id: cinder-block-device
    type: vg
    min_size: 1536
  - id: ceph
    type: partition
    min_size: {generator: calc_gb_to_mb, generator_args: [3]}
    partition_guid: 4fbd7e29-9d25-41b8-afd0-062c0ceff05d
  - id: cephjournal
    type: partition
    min_size: 0
    partition_guid: 45b0969e-9b03-4f30-b4c6-b4b80ceff106

volumes_roles_mapping:
  controller:
    - &os {id: os, allocate_size: min}
    - {id: logs, allocate_size: min}
    - {id: image, allocate_size: all, restrictions: ['settings:storage.images_ceph.value']}
    - {id: mysql, allocate_size: min}
    - {id: horizon, allocate_size: min}
  compute: [*os, {id: vm, allocate_size: all}]
  cinder: [*os, {id: cinder, allocate_size: all}]
  cinder-block-device: [*os, {id: cinder-block-device, allocate_size: full-disk}]
  ceph-osd: [*os, {id: cephjournal, allocate_size: min}, {id: ceph, allocate_size: full-disk}]
  mongo: [*os, {id: mongo, allocate_size: all}]
  ironic: [*os, {id: logs, allocate_size: min}]
  virt: [*os, {id: vm, allocate_size: all}]
  base-os: [*os]
