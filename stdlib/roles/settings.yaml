# The settings that belong to no plugin, by group. A project sets them under `cluster.settings`.
storage:
  volumes_lvm: {type: checkbox, label: Block storage on LVM, value: true}
  volumes_block_device: {type: checkbox, label: Block storage on whole disks, value: false}
  volumes_ceph: {type: checkbox, label: Block storage in Ceph, value: false}
  images_ceph: {type: checkbox, label: Images in Ceph, value: false}
  objects_ceph: {type: checkbox, label: Objects in Ceph, value: false}
  ephemeral_ceph: {type: checkbox, label: Instance disks in Ceph, value: false}
  osd_pool_size:
    type: text
    label: Copies that Ceph keeps
    value: '3'
    regex: {source: '^[1-9][0-9]*$', error: write a whole number above 0}
additional_components:
  ceilometer: {type: checkbox, label: Telemetry, value: false}
  mongo: {type: checkbox, label: A MongoDB outside the cluster, value: false}
  ironic: {type: checkbox, label: Bare-metal instances, value: false}
  murano: {type: checkbox, label: The application catalogue, value: false}
  sahara: {type: checkbox, label: Data processing, value: false}
common:
  libvirt_type:
    type: radio
    label: How instances are run
    value: qemu
    values: [{data: kvm}, {data: qemu}]
  use_vcenter: {type: checkbox, label: Instances on VMware vCenter, value: false}
neutron_advanced_configuration:
  neutron_dvr: {type: checkbox, label: Routers on the compute nodes, value: false}
  neutron_l3_ha: {type: checkbox, label: Routers with a standby, value: false}
public_network_assignment:
  assign_to_all_nodes: {type: checkbox, label: A public address for every node, value: false}
