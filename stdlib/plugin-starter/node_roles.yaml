'starter-role':
  name: The starter-role role
  description: Say here what a node with this role does.
  has_primary: false
  public_ip_required: false
  conflicts: [controller]
  limits: {min: 1}
