<volume>
  <name>orchard_master_system</name>
  <capacity unit="bytes">32212254720</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
  <backingStore>
    <path>/orchard_near_base</path>
    <format type="qcow2"/>
  </backingStore>
</volume>
