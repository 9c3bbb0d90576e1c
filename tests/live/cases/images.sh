#!/bin/bash
# Images, seeds and layered disks; resuming after a failure; and objects that are not the lab's.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

pool=/var/lib/libvirt/images
size() { qemu-img info --force-share --output=json "$pool/$1" | jq '."virtual-size" / 1048576'; }
holds_image() { qemu-img compare -U "$pool/$1" content.raw >/dev/null || fail "$1 does not hold the image"; }

echo 'model: lab.yaml' >rackc.yaml
cat >lab.yaml <<'YAML'
template:
  devops_settings:
    env_name: img
    address_pools:
      admin: {net: "10.109.0.0/16:24"}
    groups:
      - name: default
        driver: {name: devops.driver.libvirt}
        l2_network_devices:
          admin: {address_pool: admin, forward: {mode: nat}}
        group_volumes: [{name: base, source_image: "images/it's & $base.qcow2"}]
        nodes:
          - name: web
            role: web
            params:
              memory: 64
              boot: [hd]
              cloud_init_volume_name: seed
              cloud_init_iface_up: eth0
              interfaces: [{label: eth0, l2_network_device: admin}]
              volumes:
                - {name: layered, backing_store: base}
                - {name: grown, capacity: 1, source_image: "images/it's & $base.qcow2"}
                - {name: converted, source_image: "http://127.0.0.1:8000/content.raw"}
                - {name: plain, capacity: 0.125, format: raw, source_image: content.raw}
                - {name: multipath, multipath_count: 2, source_image: "images/it's & $base.qcow2"}
                - {name: shared, shared_backing_store_name: theirs, capacity: 1}
                - {name: seed, capacity: 1, format: raw, device: cdrom, bus: ide, cloudinit_user_data: "I am at {address}"}
YAML
compile
head -c 2M /dev/urandom >content.raw
refuses 'cannot find the image images/' lab create
mkdir images
qemu-img convert -O qcow2 content.raw "images/it's & \$base.qcow2"
refuses 'has no volume theirs' lab create
qemu-img convert -O qcow2 content.raw $pool/theirs
refuses 'cannot download' lab create
busybox httpd -p 127.0.0.1:8000

virsh -q 'vol-create-as default img_web_grown 1M; define /dev/stdin' <<<"<domain type='qemu'><name>img_web</name><memory>1024</memory><os><type>hvm</type></os></domain>"
virsh -q net-define /dev/stdin <<<'<network><name>img_admin</name></network>'
refuses "has a network img_admin that is not this lab's" lab create
refuses "has a domain img_web that is not this lab's" lab create
before=$(host_state)
lab erase
same "erase spares namesakes" "$before" "$(host_state)"
virsh -q 'undefine img_web; net-undefine img_admin'
refuses "has a volume img_web_grown that is not this lab's" lab create
virsh -q vol-delete --pool default img_web_grown
empty=$(host_state)

mkdir failing
printf '#!/bin/sh\ncase $* in *vol-upload*grown*) exit 1 ;; esac\nexec /usr/bin/virsh "$@"\n' >failing/virsh
chmod +x failing/virsh
! PATH=$PWD/failing:$PATH lab create || fail "create hid a failed upload"
# From another folder, the images are found in the project's.
(cd / && /run/case/out/libvirt/lab.sh create)
lab destroy
for name in default_base web_layered web_grown web_converted web_plain web_multipath web_shared; do holds_image "img_$name"; done
same "sizes in MiB" "2 1024 2 128" "$(for name in layered grown converted plain; do size "img_web_$name"; done | xargs)"
says 'Volume id: cidata' isoinfo -d -i $pool/img_web_seed
says 'I am at 10.109.0.2' isoinfo -R -x /user-data -i $pool/img_web_seed

qemu-io -c 'write -P 7 0 512' $pool/img_web_grown >/dev/null
rm -r images
lab create
lab destroy
qemu-io -c 'read -P 7 0 512' $pool/img_web_grown >/dev/null || fail "create overwrote a disk"

virsh -q vol-create-as default borrower 2M --format qcow2 --backing-vol img_default_base --backing-vol-format qcow2
says 'volume img_default_base is kept' lab erase
virsh -q vol-delete --pool default borrower
lab erase
same "erase leaves nothing" "$empty" "$(host_state)"
