<domain type="kvm">
  <name>demo_web-2</name>
  <uuid>ebd5102f-77e4-3e65-82a8-e3976f0afef9</uuid>
  <memory unit="KiB">2097152</memory>
  <vcpu>2</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="hd"/>
    <boot dev="network"/>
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
      <driver name="qemu" type="qcow2"/>
      <source pool="default" volume="demo_web-2_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>c4a5475b41f302b79db7</serial>
    </disk>
    <disk type="volume" device="disk">
      <driver name="qemu" type="raw"/>
      <source pool="default" volume="demo_web-2_seed"/>
      <target dev="vdb" bus="virtio"/>
      <serial>22d6a19fa1522eca90e0</serial>
    </disk>
    <interface type="network">
      <mac address="52:06:7f:16:de:b7"/>
      <source network="demo_lan"/>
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
