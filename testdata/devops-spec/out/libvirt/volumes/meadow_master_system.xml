<volume>
  <name>meadow_master_system</name>
  <capacity unit="bytes">64424509440</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
