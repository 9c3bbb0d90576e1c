# What a project can set. Conditions read a value as settings:starter-role.port.value.
attributes:
  port:
    type: text
    label: Port
    weight: 10
    value: '8080'
    regex: {source: '^[0-9]{1,5}$', error: write a port number}
  verify:
    type: checkbox
    label: Test the service after the deployment
    weight: 20
    value: true
