<volume>
  <name>orchard_store_san</name>
  <capacity unit="bytes">107374182400</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
