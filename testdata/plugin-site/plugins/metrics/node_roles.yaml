metrics-store:
  name: Metrics store
  description: Keeps the measurements.
  has_primary: true
  conflicts: [controller, compute]
  limits:
    min: 1
    max: 5
    overrides:
      - condition: settings:metrics.engine.value == 'columnar'
        min: 3
        message: The columnar engine needs a quorum.
  restrictions:
    - {condition: "cluster:mode != 'ha_compact'", message: The store needs a cluster with failover.}
