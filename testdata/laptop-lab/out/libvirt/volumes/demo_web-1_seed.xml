<volume>
  <name>demo_web-1_seed</name>
  <capacity unit="bytes">2097152</capacity>
  <allocation>0</allocation>
  <target>
    <format type="raw"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
