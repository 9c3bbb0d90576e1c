<network>
  <name>meadow_admin</name>
  <uuid>0793b8fd-de0e-3727-9767-afff9fb2cafc</uuid>
  <forward mode="nat"/>
  <bridge name="rk79d25456" stp="on" delay="0"/>
  <dns>
    <host ip="10.70.0.2">
      <hostname>master.meadow.internal</hostname>
      <hostname>master</hostname>
    </host>
    <host ip="10.70.0.3">
      <hostname>worker-1.meadow.internal</hostname>
      <hostname>worker-1</hostname>
    </host>
    <host ip="10.70.0.4">
      <hostname>worker-2.meadow.internal</hostname>
      <hostname>worker-2</hostname>
    </host>
    <host ip="10.70.1.2">
      <hostname>worker-1-storage.meadow.internal</hostname>
      <hostname>worker-1-storage</hostname>
    </host>
    <host ip="10.70.1.3">
      <hostname>worker-2-storage.meadow.internal</hostname>
      <hostname>worker-2-storage</hostname>
    </host>
    <host ip="10.70.2.2">
      <hostname>worker-1-tenant.meadow.internal</hostname>
      <hostname>worker-1-tenant</hostname>
    </host>
    <host ip="10.70.2.3">
      <hostname>worker-2-tenant.meadow.internal</hostname>
      <hostname>worker-2-tenant</hostname>
    </host>
    <host ip="203.0.113.2">
      <hostname>master-public.meadow.internal</hostname>
      <hostname>master-public</hostname>
    </host>
  </dns>
  <ip address="10.70.0.1" prefix="24">
    <dhcp>
      <range start="10.70.0.2" end="10.70.0.254"/>
      <host mac="52:1b:b7:65:02:96" name="master" ip="10.70.0.2"/>
      <host mac="52:79:26:16:4c:a8" name="worker-1" ip="10.70.0.3"/>
      <host mac="52:5e:35:f2:34:85" name="worker-2" ip="10.70.0.4"/>
    </dhcp>
  </ip>
</network>
