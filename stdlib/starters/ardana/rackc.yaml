model: .


# An Ardana server runs SLES unless it is told otherwise, and rackc has no installer for that.
defaults: {os: rocky9}
