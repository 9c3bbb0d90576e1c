name: metrics
title: Metrics store
description: A replicated store for measurements, and an agent on every node.
version: 2.3.1
package_version: 5.0.0
fuel_version: ['10.0']
licenses: [Apache-2.0]
authors: [The rackc project]
homepage: https://example.org/metrics
groups: [monitoring]
is_hotpluggable: true
releases:
  - {os: ubuntu, version: newton-10, mode: [ha]}
