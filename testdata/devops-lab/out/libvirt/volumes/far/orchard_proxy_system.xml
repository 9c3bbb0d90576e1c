<volume>
  <name>orchard_proxy_system</name>
  <capacity unit="bytes">10737418240</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
