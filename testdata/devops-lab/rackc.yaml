model: lab.yaml
domain: lab.example.net
# The host's own bridge has this subnet, so the dynamic pools start after it.
used_subnets: [10.60.0.0/24]
