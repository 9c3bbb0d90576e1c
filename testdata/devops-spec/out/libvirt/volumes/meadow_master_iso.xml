<volume>
  <name>meadow_master_iso</name>
  <capacity unit="bytes">0</capacity>
  <allocation>0</allocation>
  <target>
    <format type="raw"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
