<domain type="kvm">
  <name>orchard_proxy</name>
  <uuid>57b42172-50c0-35a3-aa75-3ab8085dd1ce</uuid>
  <memory unit="KiB">1048576</memory>
  <vcpu>1</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="network"/>
    <boot dev="cdrom"/>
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
      <source pool="fast" volume="orchard_proxy_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>ed7d19d9504fe1f7dc04</serial>
    </disk>
    <interface type="network">
      <mac address="52:6a:1b:30:91:4a"/>
      <source network="orchard_edge"/>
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
