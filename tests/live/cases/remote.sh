#!/bin/bash
# A host behind qemu+ssh://, played by an sshd on the sandbox's loopback.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

# The key and the shared SSH connection are root's.
unset RACKC_LIVE_MEMBER
make_key
mkdir -p /run/sshd
getent passwd sshd >/dev/null || echo 'sshd:x:64056:65534::/run/sshd:/bin/false' >>/etc/passwd
/usr/sbin/sshd -f /dev/null -E "$PWD/sshd.log" -h "$PWD/key" -o ListenAddress=127.0.0.1:2222 \
    -o AuthorizedKeysFile="$PWD/key.pub" -o StrictModes=no -o UsePAM=yes
echo "[127.0.0.1]:2222 $(<key.pub)" >/etc/ssh/ssh_known_hosts
printf 'ControlMaster auto\nControlPath /run/ssh-%%C\nControlPersist yes\n' >/etc/ssh/ssh_config
ssh -p 2222 root@127.0.0.1 -N -f >/dev/null 2>&1

echo 'model: lab.yaml' >rackc.yaml
cat >lab.yaml <<'YAML'
template:
  devops_settings:
    env_name: far
    address_pools:
      admin: {net: "10.109.0.0/16:24"}
    groups:
      - name: there
        driver: {name: devops.driver.libvirt, params: {connection_string: "qemu+ssh://root@127.0.0.1:2222/system"}}
        l2_network_devices:
          admin: {address_pool: admin}
          annex: {parent_iface: {l2_net_dev: admin}}
        nodes:
          - name: web
            role: web
            params:
              memory: 64
              volumes: [{name: system, format: raw, source_image: content.raw}]
              interfaces: [{label: eth0, l2_network_device: admin}]
YAML
head -c 1M /dev/urandom >content.raw
compile
empty=$(host_state)
lab create
cmp content.raw /var/lib/libvirt/images/far_web_system
same "the link was made" 2 "$(ip -brief link show type veth | wc -l)"
says 'proxyjump root@[127.0.0.1]:2222' ssh -F out/libvirt/ssh_config -G web
lab erase
same "erase leaves nothing" "$empty" "$(host_state)"
