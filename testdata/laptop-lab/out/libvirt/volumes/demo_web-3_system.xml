<volume>
  <name>demo_web-3_system</name>
  <capacity unit="bytes">21474836480</capacity>
  <allocation>0</allocation>
  <target>
    <format type="qcow2"/>
    <permissions>
      <mode>0644</mode>
    </permissions>
  </target>
  <backingStore>
    <path>/demo_image_rocky9_df2a</path>
    <format type="qcow2"/>
  </backingStore>
</volume>
