<domain type="kvm">
  <name>dc1_s21</name>
  <uuid>0653d88d-0ec7-3e8d-b88b-13a251b973ba</uuid>
  <memory unit="KiB">16777216</memory>
  <vcpu>8</vcpu>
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
    <controller type="scsi" model="virtio-scsi"/>
    <disk type="volume" device="disk">
      <driver name="qemu" type="qcow2"/>
      <source pool="default" volume="dc1_s21_sda"/>
      <target dev="sda" bus="scsi"/>
      <serial>3e3caf49a2128cc8dcbd</serial>
    </disk>
    <interface type="network">
      <mac address="02:00:00:00:01:15"/>
      <source network="dc1_prod"/>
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
