description: dnsmasq reservations, and boot files for the nodes that are marked for installation
files:
  - {template: dnsmasq.conf.tera, path: dnsmasq.conf, when: has_addresses}
  - {template: grub.cfg.tera, path: tftp/grub.cfg, when: has_installs}
  - template: node.grub.tera
    for: node
    path: "tftp/grub.cfg-01-{{ netboot.mac | replace(from=':', to='-') }}"
    when: netboot
  - template: node.pxelinux.tera
    for: node
    path: "tftp/pxelinux.cfg/01-{{ netboot.mac | replace(from=':', to='-') }}"
    when: netboot and node.machine.firmware == "bios"
