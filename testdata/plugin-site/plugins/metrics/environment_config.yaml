attributes:
  retention_days:
    type: text
    label: Days to keep
    weight: 10
    value: '30'
    regex: {source: '^[1-9][0-9]*$', error: write a number of days}
  engine:
    type: radio
    label: Storage engine
    weight: 20
    value: rows
    values: [{data: rows, label: Rows}, {data: columnar, label: Columns}]
  dashboards: {type: checkbox, label: Install the dashboards, weight: 30, value: false}
  token:
    type: password
    label: Token for the dashboards
    weight: 40
    value: ''
    restrictions:
      - settings:metrics.dashboards.value == false: Only the dashboards use it.
