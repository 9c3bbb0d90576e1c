<domain type="kvm">
  <name>orchard_master</name>
  <uuid>57b42172-50c0-3341-91cb-9c42ab06c2d7</uuid>
  <memory unit="KiB">4194304</memory>
  <vcpu>2</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="hd"/>
  </os>
  <features>
    <acpi/>
  </features>
  <cpu mode="host-passthrough"/>
  <clock offset="utc">
    <timer name="rtc" tickpolicy="catchup" track="wall">
      <catchup threshold="123" slew="120" limit="10000"/>
    </timer>
    <timer name="pit" tickpolicy="delay"/>
    <timer name="hpet" present="no"/>
  </clock>
  <devices>
    <controller type="usb" model="nec-xhci"/>
    <disk type="volume" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe"/>
      <source pool="default" volume="orchard_master_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>4068ceafb44abf4a4911</serial>
    </disk>
    <disk type="volume" device="cdrom">
      <driver name="qemu" type="raw" cache="unsafe"/>
      <source pool="default" volume="orchard_master_seed"/>
      <target dev="hda" bus="ide"/>
      <readonly/>
      <serial>8978141202634c47d604</serial>
    </disk>
    <interface type="network">
      <mac address="52:75:fc:b0:b0:62"/>
      <source network="orchard_admin"/>
      <model type="virtio"/>
      <filterref filter="orchard_admin_5275fcb0b062"/>
    </interface>
    <serial type="pty">
      <target port="0"/>
    </serial>
    <console type="pty">
      <target type="serial" port="0"/>
    </console>
    <graphics type="vnc" listen="127.0.0.1" autoport="yes"/>
    <video>
      <model type="vga" vram="9216" heads="1"/>
    </video>
  </devices>
</domain>
