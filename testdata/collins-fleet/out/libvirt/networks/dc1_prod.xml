<network>
  <name>dc1_prod</name>
  <uuid>0653d88d-0ec7-3ca1-b7fb-1a41c0cba94e</uuid>
  <forward mode="nat"/>
  <bridge name="rk55723749" stp="off" delay="0"/>
  <dns>
    <host ip="10.20.0.5">
      <hostname>ns1.dc1.example.net</hostname>
      <hostname>ns1</hostname>
    </host>
    <host ip="10.20.0.11">
      <hostname>web-1.dc1.example.net</hostname>
      <hostname>www.dc1.example.net</hostname>
      <hostname>web-1</hostname>
      <hostname>www</hostname>
    </host>
    <host ip="10.20.0.12">
      <hostname>web-2.dc1.example.net</hostname>
      <hostname>web-2</hostname>
    </host>
    <host ip="10.20.0.13">
      <hostname>web-3.dc1.example.net</hostname>
      <hostname>web-3</hostname>
    </host>
    <host ip="10.20.0.14">
      <hostname>web-4.dc1.example.net</hostname>
      <hostname>web-4</hostname>
    </host>
    <host ip="10.20.0.21">
      <hostname>db-1.dc1.example.net</hostname>
      <hostname>db-1</hostname>
    </host>
    <host ip="10.20.0.22">
      <hostname>db-2.dc1.example.net</hostname>
      <hostname>db-2</hostname>
    </host>
  </dns>
  <ip address="10.20.0.1" prefix="22">
    <dhcp>
      <host mac="02:00:00:00:01:0b" name="web-1" ip="10.20.0.11"/>
      <host mac="02:00:00:00:01:0c" name="web-2" ip="10.20.0.12"/>
      <host mac="02:00:00:00:01:0d" name="web-3" ip="10.20.0.13"/>
      <host mac="02:00:00:00:01:0e" name="web-4" ip="10.20.0.14"/>
      <host mac="02:00:00:00:01:15" name="db-1" ip="10.20.0.21"/>
      <host mac="02:00:00:00:01:16" name="db-2" ip="10.20.0.22"/>
      <host mac="02:00:00:00:01:20" name="web-0" ip="10.20.0.32"/>
      <bootp file="boot.ipxe" server="10.20.0.5"/>
    </dhcp>
  </ip>
  <dnsmasq:options xmlns:dnsmasq="http://libvirt.org/schemas/network/dnsmasq/1.0">
    <dnsmasq:option value="dns-rr=dc1.example.net,16,16763d73706631202d616c6c3b20226e6f206d61696c22"/>
    <dnsmasq:option value="dhcp-match=set:uefi-7,option:client-arch,7"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-7,shimx64.efi,,10.20.0.5"/>
    <dnsmasq:option value="dhcp-match=set:uefi-9,option:client-arch,9"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-9,shimx64.efi,,10.20.0.5"/>
    <dnsmasq:option value="dhcp-match=set:uefi-11,option:client-arch,11"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-11,shimaa64.efi,,10.20.0.5"/>
  </dnsmasq:options>
</network>
