# Written by rackc for dc1. Change the model, not this file.
all:
  hosts:
    "s11":
      ansible_host: "10.20.0.11"
      fqdn: "web-1.dc1.example.net"
    "s12":
      ansible_host: "10.20.0.12"
      fqdn: "web-2.dc1.example.net"
    "s13":
      ansible_host: "10.20.0.13"
      fqdn: "web-3.dc1.example.net"
    "s14":
      ansible_host: "10.20.0.14"
      fqdn: "web-4.dc1.example.net"
    "s21":
      ansible_host: "10.20.0.21"
      fqdn: "db-1.dc1.example.net"
    "s22":
      ansible_host: "10.20.0.22"
      fqdn: "db-2.dc1.example.net"
  children:
    pool_orders:
      hosts:
        "s21":
    pool_shop:
      hosts:
        "s11":
        "s12":
        "s13":
        "s14":
    role_app:
      hosts:
        "s11":
        "s12":
        "s13":
        "s14":
    role_database:
      hosts:
        "s21":
        "s22":
    status_allocated:
      hosts:
        "s11":
        "s12":
        "s21":
    status_maintenance:
      hosts:
        "s13":
    status_provisioned:
      hosts:
        "s22":
    status_provisioning:
      hosts:
        "s14":
