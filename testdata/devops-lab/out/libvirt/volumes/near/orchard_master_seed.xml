<volume>
  <name>orchard_master_seed</name>
  <capacity unit="bytes">10737418</capacity>
  <allocation>0</allocation>
  <target>
    <format type="raw"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
