name: 'starter-role'
title: The starter-role role
description: Say here what the plugin deploys.
version: 1.0.0
package_version: 5.0.0
fuel_version: ['9.0', '10.0']
licenses: [Apache-2.0]
authors: [Your name]
homepage: https://example.org/starter-role
groups: []
is_hotpluggable: false
releases:
  - &release
    os: ubuntu
    version: newton-10.0
    mode: [ha]
    deployment_scripts_path: deployment_scripts/
    # After you add packages, run `dpkg-scanpackages . > Packages` in this folder.
    repository_path: repositories/ubuntu
  - <<: *release
    version: mitaka-9.0
