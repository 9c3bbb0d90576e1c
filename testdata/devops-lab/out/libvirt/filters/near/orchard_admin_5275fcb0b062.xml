<filter name="orchard_admin_5275fcb0b062">
  <uuid>57b42172-50c0-382e-9cc2-29d037ddb796</uuid>
  <filterref filter="orchard_admin"/>
</filter>
