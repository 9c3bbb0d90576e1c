# Layouts that must install without a warning, as the keys of a node.
pattern:
  disks: [{size: 480GB, find: /dev/disk/by-path/pci-*-ata-1}]
raw-volume-beside-a-growing-one:
  disks: [{size: 480GB, find: /dev/sda}]
  volume_groups: {system: {root: {mount: /}, osd: {size: 100GiB}}}
root-beside-a-large-group:
  disks: [{size: 480GB, find: /dev/sda}]
  volume_groups: {data: {pg: {size: 400GB, mount: /srv/pg}}}
unmounted-volume-and-a-share:
  disks: [{size: 480GB, find: /dev/sda}]
  volume_groups:
    system: {root: {size: 200GiB, mount: /}, spare: {size: 10GiB, fstype: xfs}, data: {size: 50%, mount: /srv}}
raw-partition:
  disks: [{size: 480GB, find: /dev/sda, partitions: [{size: 100GB}]}]
own-boot-partitions:
  firmware: uefi
  disks: [{size: 480GB, find: /dev/sda, partitions: [{size: 200MiB, mount: /boot/efi}, {size: 2GiB, mount: /boot}]}]
mirror:
  disks: [{size: 960GB, raid: {level: 1, count: 2}}]
group-larger-than-one-member:
  disks:
    - {find: {size: 480GB, rotational: false}, raid: 1}
    - {size: 2TB, find: {serial: [A1, A2, A3, A4]}, raid: {level: 5, count: 4}, partitions: [{volume_group: data}]}
  volume_groups: {data: {pg: {size: 5TB, mount: /srv/pg}}}
disks-that-are-alike:
  disks:
    - {size: 480GB, find: /dev/sda}
    - {find: {size: 2TB}, partitions: [{mount: /srv/a}]}
    - {find: {size: 2TB}, partitions: [{mount: /srv/b}]}
a-kept-disk-like-the-mirror:
  disks: [{size: 960GB, raid: 1}, {size: 960GB, find: {serial: KEPT}}]
one-find-for-two-sizes:
  disks:
    - {size: 480GB, find: {rotational: false, model: Fast}}
    - {size: 4TB, find: {rotational: false, model: Fast}, partitions: [{mount: /srv}]}
