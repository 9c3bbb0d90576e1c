# The built-in roles, in the format of a plugin. Every project that uses roles starts from them.
name: built-in
title: Built-in roles
description: The roles, volumes and deployment order of an OpenStack cluster as Fuel built it.
version: 10.0.0
package_version: 5.0.0
fuel_version: ['10.0']
releases:
  - {os: ubuntu, version: newton-10.0, mode: [ha]}
