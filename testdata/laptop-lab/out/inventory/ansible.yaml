# Written by rackc for demo. Change the model, not this file.
all:
  hosts:
    "web-1":
      ansible_host: "10.77.0.2"
      ansible_user: !unsafe "rackc"
      fqdn: "web-1.demo.internal"
    "web-2":
      ansible_host: "10.77.0.3"
      ansible_user: !unsafe "rackc"
      fqdn: "web-2.demo.internal"
    "web-3":
      ansible_host: "10.77.0.4"
      ansible_user: !unsafe "rackc"
      fqdn: "web-3.demo.internal"
    "db":
      ansible_host: "10.77.0.5"
      ansible_user: !unsafe "rackc"
      fqdn: "db.demo.internal"
  children:
    role_database:
      hosts:
        "db":
    role_web:
      hosts:
        "web-1":
        "web-2":
        "web-3":
    status_allocated:
      hosts:
        "web-1":
        "web-2":
        "web-3":
        "db":
