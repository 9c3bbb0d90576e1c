<domain type="kvm">
  <name>meadow_master</name>
  <uuid>0793b8fd-de0e-37f9-8a21-8d925e1e2a9e</uuid>
  <memory unit="KiB">3145728</memory>
  <vcpu>2</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="hd"/>
    <boot dev="cdrom"/>
  </os>
  <cpu mode="host-passthrough"/>
  <clock offset="utc">
    <timer name="rtc" tickpolicy="catchup" track="wall">
      <catchup threshold="123" slew="120" limit="10000"/>
    </timer>
    <timer name="pit" tickpolicy="delay"/>
    <timer name="hpet" present="yes"/>
  </clock>
  <devices>
    <controller type="usb" model="nec-xhci"/>
    <disk type="volume" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe"/>
      <source pool="default" volume="meadow_master_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>747544392d74fc871efe</serial>
    </disk>
    <disk type="volume" device="cdrom">
      <driver name="qemu" type="raw" cache="unsafe"/>
      <source pool="default" volume="meadow_master_iso"/>
      <target dev="hda" bus="ide"/>
      <readonly/>
      <serial>e788b0bc3a52a5920cf9</serial>
    </disk>
    <interface type="network">
      <mac address="52:1b:b7:65:02:96"/>
      <source network="meadow_admin"/>
      <model type="virtio"/>
    </interface>
    <interface type="network">
      <mac address="52:1b:a8:cc:a6:10"/>
      <source network="meadow_public"/>
      <model type="virtio"/>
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
