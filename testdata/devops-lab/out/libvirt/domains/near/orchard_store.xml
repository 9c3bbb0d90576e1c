<domain type="kvm">
  <name>orchard_store</name>
  <uuid>57b42172-50c0-371d-94aa-b61dccaa0214</uuid>
  <memory unit="KiB">4194304</memory>
  <vcpu>4</vcpu>
  <os>
    <type arch="x86_64">hvm</type>
    <boot dev="network"/>
    <boot dev="cdrom"/>
    <boot dev="hd"/>
  </os>
  <features>
    <acpi/>
  </features>
  <cpu mode="host-passthrough">
    <numa>
      <cell cpus="0-1" memory="2097152" unit="KiB"/>
      <cell cpus="2,3" memory="2097152" unit="KiB"/>
    </numa>
  </cpu>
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
      <driver name="qemu" type="qcow2" cache="unsafe"/>
      <source pool="default" volume="orchard_store_system"/>
      <target dev="vda" bus="virtio"/>
      <serial>7e1e233a513544ddf613</serial>
    </disk>
    <disk type="volume" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe"/>
      <source pool="default" volume="orchard_store_san"/>
      <target dev="sda" bus="scsi"/>
      <serial>5496de7e1fc02e02d00f</serial>
      <wwn>05496de7e1fc02e0</wwn>
    </disk>
    <disk type="volume" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe"/>
      <source pool="default" volume="orchard_store_san"/>
      <target dev="sdb" bus="scsi"/>
      <serial>5496de7e1fc02e02d00f</serial>
      <wwn>05496de7e1fc02e0</wwn>
    </disk>
    <interface type="network">
      <mac address="52:54:00:11:22:33"/>
      <source network="orchard_admin"/>
      <model type="virtio"/>
      <filterref filter="orchard_admin_525400112233"/>
    </interface>
    <interface type="network">
      <mac address="52:95:cc:4c:a5:d9"/>
      <source network="orchard_storage"/>
      <model type="e1000"/>
      <filterref filter="orchard_storage_5295cc4ca5d9"/>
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
