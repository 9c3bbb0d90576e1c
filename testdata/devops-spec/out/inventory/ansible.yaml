# Written by rackc for meadow. Change the model, not this file.
all:
  vars:
    rackc_site: {"name": "meadow", "domain": "meadow.internal", "subnets": {"admin": "10.70.0.0/24", "public": "203.0.113.0/26", "storage": "10.70.1.0/24", "tenant": "10.70.2.0/24"}, "floating_addresses": {}}
  hosts:
    "master":
      ansible_host: "10.70.0.2"
      fqdn: "master.meadow.internal"
      rackc: {"roles": ["fuel_master"], "pool": null, "rack": "rack-a", "status": "allocated", "addresses": {"admin": "10.70.0.2", "public": "203.0.113.2"}, "bmc": null, "attributes": {}}
    "worker-1":
      ansible_host: "10.70.0.3"
      fqdn: "worker-1.meadow.internal"
      rackc: {"roles": ["fuel_slave"], "pool": null, "rack": "rack-a", "status": "allocated", "addresses": {"admin": "10.70.0.3", "storage": "10.70.1.2", "tenant": "10.70.2.2"}, "bmc": null, "attributes": {}}
    "worker-2":
      ansible_host: "10.70.0.4"
      fqdn: "worker-2.meadow.internal"
      rackc: {"roles": ["fuel_slave"], "pool": null, "rack": "rack-a", "status": "allocated", "addresses": {"admin": "10.70.0.4", "storage": "10.70.1.3", "tenant": "10.70.2.3"}, "bmc": null, "attributes": {}}
  children:
    "rack_rack_a":
      hosts:
        "master":
        "worker-1":
        "worker-2":
    "role_fuel_master":
      hosts:
        "master":
    "role_fuel_slave":
      hosts:
        "worker-1":
        "worker-2":
    "status_allocated":
      hosts:
        "master":
        "worker-1":
        "worker-2":
