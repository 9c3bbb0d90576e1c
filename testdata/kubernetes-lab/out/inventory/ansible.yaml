# Written by rackc for k8s. Change the model, not this file.
all:
  vars:
    rackc_site: {"name": "k8s", "domain": "k8s.test", "subnets": {"lan": "10.88.0.0/24"}, "floating_addresses": {"api": "10.88.0.10", "ingress": "10.88.0.11"}}
    "ansible_become": true
    "apiserver_loadbalancer_domain_name": "api.k8s.test"
    "loadbalancer_apiserver": {"address": "{{ rackc_site.floating_addresses.api }}", "port": 6443}
  hosts:
    "lb-1":
      ansible_host: "10.88.0.2"
      ansible_user: "rackc"
      fqdn: "lb-1.k8s.test"
      rackc: {"roles": ["balancer"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.2"}, "bmc": null, "attributes": {}}
    "lb-2":
      ansible_host: "10.88.0.3"
      ansible_user: "rackc"
      fqdn: "lb-2.k8s.test"
      rackc: {"roles": ["balancer"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.3"}, "bmc": null, "attributes": {}}
    "control-1":
      ansible_host: "10.88.0.4"
      ansible_user: "rackc"
      fqdn: "control-1.k8s.test"
      rackc: {"roles": ["control plane"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.4"}, "bmc": null, "attributes": {}}
    "control-2":
      ansible_host: "10.88.0.5"
      ansible_user: "rackc"
      fqdn: "control-2.k8s.test"
      rackc: {"roles": ["control plane"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.5"}, "bmc": null, "attributes": {}}
    "control-3":
      ansible_host: "10.88.0.6"
      ansible_user: "rackc"
      fqdn: "control-3.k8s.test"
      rackc: {"roles": ["control plane"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.6"}, "bmc": null, "attributes": {}}
    "worker-1":
      ansible_host: "10.88.0.7"
      ansible_user: "rackc"
      fqdn: "worker-1.k8s.test"
      rackc: {"roles": ["worker"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.7"}, "bmc": null, "attributes": {}}
    "worker-2":
      ansible_host: "10.88.0.8"
      ansible_user: "rackc"
      fqdn: "worker-2.k8s.test"
      rackc: {"roles": ["worker"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.8"}, "bmc": null, "attributes": {}}
    "worker-3":
      ansible_host: "10.88.0.9"
      ansible_user: "rackc"
      fqdn: "worker-3.k8s.test"
      rackc: {"roles": ["worker"], "pool": null, "rack": null, "status": "allocated", "addresses": {"lan": "10.88.0.9"}, "bmc": null, "attributes": {}}
  children:
    "etcd":
      hosts:
        "control-1":
        "control-2":
        "control-3":
    "k8s_cluster":
      hosts:
        "control-1":
        "control-2":
        "control-3":
        "worker-1":
        "worker-2":
        "worker-3":
    "kube_control_plane":
      hosts:
        "control-1":
        "control-2":
        "control-3":
    "kube_node":
      hosts:
        "worker-1":
        "worker-2":
        "worker-3":
    "role_balancer":
      hosts:
        "lb-1":
        "lb-2":
    "role_control_plane":
      hosts:
        "control-1":
        "control-2":
        "control-3":
    "role_control_plane_d2a2":
      children:
        "role_control_plane":
    "role_worker":
      hosts:
        "worker-1":
        "worker-2":
        "worker-3":
    "status_allocated":
      hosts:
        "lb-1":
        "lb-2":
        "control-1":
        "control-2":
        "control-3":
        "worker-1":
        "worker-2":
        "worker-3":
