<domain type="kvm">
  <name>meadow_worker-1</name>
  <uuid>0793b8fd-de0e-34e0-bdbb-65ac0babc9c4</uuid>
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
      <source pool="default" volume="meadow_worker-1_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>f9746f8157f3af820700</serial>
    </disk>
    <interface type="network">
      <mac address="52:79:26:16:4c:a8"/>
      <source network="meadow_admin"/>
      <model type="virtio"/>
    </interface>
    <interface type="network">
      <mac address="52:52:5f:b3:72:e4"/>
      <source network="meadow_trunk"/>
      <model type="virtio"/>
    </interface>
    <interface type="network">
      <mac address="52:16:f8:0d:79:ed"/>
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
