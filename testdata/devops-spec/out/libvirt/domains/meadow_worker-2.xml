<domain type="kvm">
  <name>meadow_worker-2</name>
  <uuid>0793b8fd-de0e-32be-bfd2-4d0725c3d21f</uuid>
  <memory unit="KiB">4194304</memory>
  <vcpu>2</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="network"/>
    <boot dev="hd"/>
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
      <source pool="default" volume="meadow_worker-2_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>0d3a42e156792ef25fb5</serial>
    </disk>
    <interface type="network">
      <mac address="52:5e:35:f2:34:85"/>
      <source network="meadow_admin"/>
      <model type="virtio"/>
    </interface>
    <interface type="network">
      <mac address="52:b3:ef:46:33:0a"/>
      <source network="meadow_trunk"/>
      <model type="virtio"/>
    </interface>
    <interface type="network">
      <mac address="52:57:5b:c1:7d:ea"/>
      <source network="meadow_trunk"/>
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
