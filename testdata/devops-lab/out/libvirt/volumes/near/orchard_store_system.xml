<volume>
  <name>orchard_store_system</name>
  <capacity unit="bytes">21474836480</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
