<network>
  <name>meadow_public</name>
  <uuid>0793b8fd-de0e-342a-bdc0-8537e2a840ba</uuid>
  <forward mode="nat"/>
  <bridge name="rkf774f52e" stp="on" delay="0"/>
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
  <ip address="203.0.113.1" prefix="26"/>
</network>
