name: banner
title: Login banner
description: Tells whoever logs in whether the node is being deployed.
version: 0.4.0
package_version: 2.0.0
fuel_version: ['6.1', '10.0']
licenses: [Apache-2.0]
authors: [The rackc project]
homepage: https://example.org/banner
groups: []
releases:
  - {os: ubuntu, version: newton-10.0, mode: [ha, multinode]}
