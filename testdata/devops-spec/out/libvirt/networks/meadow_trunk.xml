<network>
  <name>meadow_trunk</name>
  <uuid>0793b8fd-de0e-3bab-8d9f-b23a99a9611c</uuid>
  <bridge name="rk8865846a" stp="on" delay="0"/>
</network>
