<network>
  <name>meadow_public</name>
  <uuid>0793b8fd-de0e-342a-bdc0-8537e2a840ba</uuid>
  <forward mode="nat"/>
  <bridge name="rkf774f52e" stp="on" delay="0"/>
  <ip address="203.0.113.1" prefix="26"/>
</network>
