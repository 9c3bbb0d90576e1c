# Written by rackc for demo. Change the model, not this file.
all:
  vars:
    rackc_site: {"name": "demo", "domain": "demo.internal", "subnets": {"lan": "10.77.0.0/24"}, "floating_addresses": {}}
  hosts:
    "web-1":
      ansible_host: "10.77.0.2"
      ansible_user: "rackc"
      fqdn: "web-1.demo.internal"
      rackc: {"roles": ["web"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.77.0.2"}, "bmc": null, "attributes": {}}
    "web-2":
      ansible_host: "10.77.0.3"
      ansible_user: "rackc"
      fqdn: "web-2.demo.internal"
      rackc: {"roles": ["web"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.77.0.3"}, "bmc": null, "attributes": {}}
    "web-3":
      ansible_host: "10.77.0.4"
      ansible_user: "rackc"
      fqdn: "web-3.demo.internal"
      rackc: {"roles": ["web"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.77.0.4"}, "bmc": null, "attributes": {}}
    "db":
      ansible_host: "10.77.0.5"
      ansible_user: "rackc"
      fqdn: "db.demo.internal"
      rackc: {"roles": ["database"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.77.0.5"}, "bmc": null, "attributes": {}}
  children:
    "role_database":
      hosts:
        "db":
    "role_web":
      hosts:
        "web-1":
        "web-2":
        "web-3":
    "status_allocated":
      hosts:
        "web-1":
        "web-2":
        "web-3":
        "db":
