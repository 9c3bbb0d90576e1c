<network>
  <name>meadow_admin</name>
  <uuid>0793b8fd-de0e-3727-9767-afff9fb2cafc</uuid>
  <forward mode="nat"/>
  <bridge name="rk79d25456" stp="on" delay="0"/>
  <ip address="10.70.0.1" prefix="24">
    <dhcp>
      <range start="10.70.0.2" end="10.70.0.254"/>
      <host mac="52:1b:b7:65:02:96" name="master" ip="10.70.0.2"/>
      <host mac="52:79:26:16:4c:a8" name="worker-1" ip="10.70.0.3"/>
      <host mac="52:5e:35:f2:34:85" name="worker-2" ip="10.70.0.4"/>
    </dhcp>
  </ip>
</network>
