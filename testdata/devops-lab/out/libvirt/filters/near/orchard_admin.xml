<filter name="orchard_admin">
  <uuid>57b42172-50c0-313e-b6f4-61315548e951</uuid>
</filter>
