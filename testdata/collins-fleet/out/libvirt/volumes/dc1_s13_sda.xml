<volume>
  <name>dc1_s13_sda</name>
  <capacity unit="bytes">480000000000</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
