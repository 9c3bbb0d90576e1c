<filter name="orchard_storage">
  <uuid>57b42172-50c0-3a17-9ad2-b207743389f6</uuid>
</filter>
