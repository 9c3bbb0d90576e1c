<network>
  <name>orchard_admin</name>
  <uuid>57b42172-50c0-3f18-9d59-16a0855f7d0a</uuid>
  <forward mode="nat"/>
  <bridge name="rk88885cbc" stp="on" delay="0"/>
  <dns>
    <host ip="10.60.1.10">
      <hostname>master.lab.example.net</hostname>
      <hostname>master</hostname>
    </host>
    <host ip="10.60.1.100">
      <hostname>store.lab.example.net</hostname>
      <hostname>store</hostname>
    </host>
    <host ip="10.60.2.2">
      <hostname>store-storage.lab.example.net</hostname>
      <hostname>store-storage</hostname>
    </host>
    <host ip="10.60.2.3">
      <hostname>master-storage.lab.example.net</hostname>
      <hostname>master-storage</hostname>
    </host>
    <host ip="10.60.3.2">
      <hostname>proxy.lab.example.net</hostname>
      <hostname>proxy</hostname>
    </host>
    <host ip="192.0.2.66">
      <hostname>compute.lab.example.net</hostname>
      <hostname>compute</hostname>
    </host>
  </dns>
  <ip address="10.60.1.1" prefix="24">
    <dhcp>
      <range start="10.60.1.100" end="10.60.1.254"/>
      <host mac="52:75:fc:b0:b0:62" name="master" ip="10.60.1.10"/>
      <host mac="52:54:00:11:22:33" name="store" ip="10.60.1.100"/>
    </dhcp>
  </ip>
</network>
