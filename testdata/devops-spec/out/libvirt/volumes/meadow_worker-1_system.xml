<volume>
  <name>meadow_worker-1_system</name>
  <capacity unit="bytes">42949672960</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
