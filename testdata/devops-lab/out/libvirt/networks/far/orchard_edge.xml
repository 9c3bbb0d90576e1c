<network>
  <name>orchard_edge</name>
  <uuid>57b42172-50c0-3343-ad26-b380c7bc7bae</uuid>
  <forward mode="route"/>
  <bridge name="rka7ecaa24" stp="on" delay="0"/>
  <ip address="10.60.3.1" prefix="24"/>
</network>
