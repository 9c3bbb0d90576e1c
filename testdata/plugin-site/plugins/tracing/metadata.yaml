name: tracing
title: Request tracing
description: Follows requests across nodes.
version: 0.9.0
package_version: 5.0.0
fuel_version: ['9.0']
licenses: [Apache-2.0]
authors: [The rackc project]
homepage: https://example.org/tracing
groups: [monitoring]
is_hotpluggable: true
releases:
  - {os: ubuntu, version: mitaka-9.0, mode: [ha]}
