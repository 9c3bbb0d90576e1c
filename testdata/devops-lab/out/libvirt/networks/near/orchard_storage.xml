<network>
  <name>orchard_storage</name>
  <uuid>57b42172-50c0-3124-8aa2-705f5144ba9d</uuid>
  <bridge name="rkcb59a4cd" stp="on" delay="0"/>
  <ip address="10.60.2.1" prefix="24"/>
</network>
