<filter name="orchard_storage_5295cc4ca5d9">
  <uuid>57b42172-50c0-322f-9e07-8356e0664dc7</uuid>
  <filterref filter="orchard_storage"/>
</filter>
