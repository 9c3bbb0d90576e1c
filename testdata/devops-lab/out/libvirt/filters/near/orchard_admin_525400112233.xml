<filter name="orchard_admin_525400112233">
  <uuid>57b42172-50c0-39ab-ad0b-994f3c50a01f</uuid>
  <filterref filter="orchard_admin"/>
</filter>
