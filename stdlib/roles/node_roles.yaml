controller:
  name: Controller
  description: Runs the APIs, the database and the message queue.
  has_primary: true
  public_ip_required: true
  tags: [rabbitmq, database, keystone, neutron]
  conflicts: [compute]
  limits:
    min: 1
    recommended: 3
    overrides:
      - condition: settings:neutron_advanced_configuration.neutron_l3_ha.value
        min: 2
        message: A standby router needs a second controller.

compute:
  name: Compute
  description: Runs instances.
  limits: {recommended: 1}

cinder:
  name: Block storage
  description: Serves volumes from an LVM group.
  limits: {recommended: 1}
  restrictions:
    - condition: not settings:storage.volumes_lvm.value or settings:storage.volumes_ceph.value
      message: The role needs `storage.volumes_lvm` on and `storage.volumes_ceph` off.

cinder-block-device:
  name: Block devices
  description: Serves whole disks as volumes.
  conflicts: [controller, cinder, ceph-osd]
  restrictions:
    - condition: not settings:storage.volumes_block_device.value or settings:storage.volumes_ceph.value
      message: The role needs `storage.volumes_block_device` on and `storage.volumes_ceph` off.

ceph-osd:
  name: Ceph storage
  description: Holds a share of the Ceph pools.
  limits: {min: 'settings:storage.osd_pool_size.value'}
  restrictions:
    - condition: >-
        not (settings:storage.volumes_ceph.value or settings:storage.images_ceph.value
        or settings:storage.objects_ceph.value or settings:storage.ephemeral_ceph.value)
      message: Nothing is stored in Ceph. Turn on a setting such as `storage.volumes_ceph`.

mongo:
  name: Telemetry database
  description: Keeps the measurements in MongoDB.
  has_primary: true
  conflicts: [compute, ceph-osd]
  limits:
    min: 1
    overrides:
      - {condition: "cluster:mode == 'ha_compact'", recommended: 3}
      - {condition: "cluster:mode != 'ha_compact'", max: 1}
  restrictions:
    - condition: not settings:additional_components.ceilometer.value
      message: The role needs `additional_components.ceilometer` on.
    - condition: settings:additional_components.mongo.value
      message: The cluster uses a MongoDB outside it.
    - condition: not ('experimental' in version:feature_groups)
      message: The role needs `experimental` in `cluster.feature_groups`.

ironic:
  name: Bare-metal conductor
  description: Installs instances on physical machines.
  conflicts: [compute]
  limits: {min: 1, recommended: 3}
  restrictions:
    - condition: not settings:additional_components.ironic.value
      message: The role needs `additional_components.ironic` on.

virt:
  name: Virtual host
  description: Hosts other nodes of the cluster as virtual machines.
  public_ip_required: true
  conflicts: [controller, base-os]
  restrictions:
    - condition: not ('advanced' in version:feature_groups)
      message: The role needs `advanced` in `cluster.feature_groups`.

base-os:
  name: Operating system
  description: Gets the base system and its networks, and nothing more.
