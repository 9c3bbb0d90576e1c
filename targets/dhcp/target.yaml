description: dnsmasq reservations, and boot files for the nodes that are marked for installation
files:
  - {template: dnsmasq.conf.tera, path: dnsmasq.conf, when: has_addresses}
  - {template: grub.cfg.tera, path: tftp/grub.cfg, when: has_installs}
  # The GRUB of Debian and Ubuntu looks only here.
  - {template: grub.cfg.tera, path: tftp/grub/grub.cfg, when: has_installs}
  - {template: boot.ipxe.tera, path: tftp/boot.ipxe, when: has_installs}
  - template: node.grub.tera
    for: node
    path: "tftp/grub.cfg-01-{{ netboot.mac | replace(from=':', to='-') }}"
    when: netboot
  - template: node.pxelinux.tera
    for: node
    path: "tftp/pxelinux.cfg/01-{{ netboot.mac | replace(from=':', to='-') }}"
    when: netboot and node.machine.architecture != "aarch64"
  - template: node.ipxe.tera
    for: node
    path: "tftp/01-{{ netboot.mac | replace(from=':', to='-') }}.ipxe"
    when: netboot
