# Written by rackc for meadow. Change the model, not this file.
all:
  hosts:
    "master":
      ansible_host: "10.70.0.2"
      fqdn: "master.meadow.internal"
    "worker-1":
      ansible_host: "10.70.0.3"
      fqdn: "worker-1.meadow.internal"
    "worker-2":
      ansible_host: "10.70.0.4"
      fqdn: "worker-2.meadow.internal"
  children:
    rack_rack_a:
      hosts:
        "master":
        "worker-1":
        "worker-2":
    role_fuel_master:
      hosts:
        "master":
    role_fuel_slave:
      hosts:
        "worker-1":
        "worker-2":
    status_allocated:
      hosts:
        "master":
        "worker-1":
        "worker-2":
