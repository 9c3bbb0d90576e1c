# Written by rackc for dc1. Change the model, not this file.
all:
  vars:
    rackc_site: {"name": "dc1", "domain": "dc1.example.net", "subnets": {"prod": "10.20.0.0/22"}, "floating_addresses": {}}
  hosts:
    "s11":
      ansible_host: "10.20.0.11"
      fqdn: "web-1.dc1.example.net"
      rackc: {"roles": ["APP"], "pool": "SHOP", "rack": null, "status": "allocated", "addresses": {"prod": "10.20.0.11"}, "bmc": "192.0.2.11", "attributes": {"APP_SHA": "b2", "HOSTNAME": "web-1.dc1.example.net", "POOL": "SHOP", "PRIMARY_ROLE": "APP", "SECONDARY_ROLE": "A"}}
    "s12":
      ansible_host: "10.20.0.12"
      fqdn: "web-2.dc1.example.net"
      rackc: {"roles": ["APP"], "pool": "SHOP", "rack": null, "status": "allocated", "addresses": {"prod": "10.20.0.12"}, "bmc": "192.0.2.12", "attributes": {"APP_SHA": "a1", "HOSTNAME": "web-2.dc1.example.net", "POOL": "SHOP", "PRIMARY_ROLE": "APP", "SECONDARY_ROLE": "A"}}
    "s13":
      ansible_host: "10.20.0.13"
      fqdn: "web-3.dc1.example.net"
      rackc: {"roles": ["APP"], "pool": "SHOP", "rack": null, "status": "maintenance", "addresses": {"prod": "10.20.0.13"}, "bmc": "192.0.2.13", "attributes": {"APP_SHA": "b2", "HOSTNAME": "web-3.dc1.example.net", "POOL": "SHOP", "PRIMARY_ROLE": "APP", "SECONDARY_ROLE": "A"}}
    "s14":
      ansible_host: "10.20.0.14"
      fqdn: "web-4.dc1.example.net"
      rackc: {"roles": ["APP"], "pool": "SHOP", "rack": null, "status": "provisioning", "addresses": {"prod": "10.20.0.14"}, "bmc": "192.0.2.14", "attributes": {"APP_SHA": "", "HOSTNAME": "web-4.dc1.example.net", "POOL": "SHOP", "PRIMARY_ROLE": "APP", "SECONDARY_ROLE": "A"}}
    "s21":
      ansible_host: "10.20.0.21"
      fqdn: "db-1.dc1.example.net"
      rackc: {"roles": ["DATABASE"], "pool": "ORDERS", "rack": null, "status": "allocated", "addresses": {"prod": "10.20.0.21"}, "bmc": "192.0.2.21", "attributes": {"HOSTNAME": "db-1.dc1.example.net", "POOL": "ORDERS", "PRIMARY_ROLE": "DATABASE", "SECONDARY_ROLE": "MASTER"}}
    "s22":
      ansible_host: "10.20.0.22"
      fqdn: "db-2.dc1.example.net"
      rackc: {"roles": ["DATABASE"], "pool": null, "rack": null, "status": "provisioned", "addresses": {"prod": "10.20.0.22"}, "bmc": "192.0.2.22", "attributes": {"HOSTNAME": "db-2.dc1.example.net", "PRIMARY_ROLE": "DATABASE"}}
  children:
    "pool_orders":
      hosts:
        "s21":
    "pool_shop":
      hosts:
        "s11":
        "s12":
        "s13":
        "s14":
    "role_app":
      hosts:
        "s11":
        "s12":
        "s13":
        "s14":
    "role_database":
      hosts:
        "s21":
        "s22":
    "status_allocated":
      hosts:
        "s11":
        "s12":
        "s21":
    "status_maintenance":
      hosts:
        "s13":
    "status_provisioned":
      hosts:
        "s22":
    "status_provisioning":
      hosts:
        "s14":
