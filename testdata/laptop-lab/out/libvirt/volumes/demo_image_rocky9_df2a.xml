<volume>
  <name>demo_image_rocky9_df2a</name>
  <capacity unit="bytes">0</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
</volume>
