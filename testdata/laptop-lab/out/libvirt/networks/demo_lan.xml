<network>
  <name>demo_lan</name>
  <uuid>ebd5102f-77e4-35b3-9729-f8871484d970</uuid>
  <forward mode="nat"/>
  <bridge name="rk168f4a2d" stp="off" delay="0"/>
  <dns>
    <host ip="10.77.0.2">
      <hostname>web-1.demo.internal</hostname>
      <hostname>web-1</hostname>
    </host>
    <host ip="10.77.0.3">
      <hostname>web-2.demo.internal</hostname>
      <hostname>web-2</hostname>
    </host>
    <host ip="10.77.0.4">
      <hostname>web-3.demo.internal</hostname>
      <hostname>web-3</hostname>
    </host>
    <host ip="10.77.0.5">
      <hostname>db.demo.internal</hostname>
      <hostname>db</hostname>
    </host>
  </dns>
  <ip address="10.77.0.1" prefix="24">
    <dhcp>
      <host mac="52:2d:90:02:f6:e7" name="web-1" ip="10.77.0.2"/>
      <host mac="52:06:7f:16:de:b7" name="web-2" ip="10.77.0.3"/>
      <host mac="52:f6:49:ad:99:fd" name="web-3" ip="10.77.0.4"/>
      <host mac="52:11:5c:1c:9a:93" name="db" ip="10.77.0.5"/>
    </dhcp>
  </ip>
</network>
