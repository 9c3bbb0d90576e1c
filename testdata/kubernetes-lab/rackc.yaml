# Eight guests for Kubernetes, with one address for its API and one for every *.apps name. They need
# 23 GiB of memory in all. In a copy of this folder, run:
#
#   rackc compile
#   out/libvirt/lab.sh create
#   out/libvirt/lab.sh wait
#
# lab.sh gives the guests your own SSH key, and the balancers come up configured. To install Kubernetes
# on the others, run this in a clone of Kubespray. The inventory has the groups and variables that it reads.
#
#   ansible-playbook -i PATH/TO/out/inventory/ansible.yaml cluster.yml
name: k8s
domain: k8s.test

networks:
  lan: {cidr: 10.88.0.0/24, nat: true}

defaults:
  image: ubuntu24.04
  networks: [lan]
  vars:
    ansible_become: true
    apiserver_loadbalancer_domain_name: api.k8s.test
    loadbalancer_apiserver: {address: {jinja: "{{ rackc_site.floating_addresses.api }}"}, port: 6443}

nodes:
  lb:
    count: 2
    role: balancer
    memory: 1GiB
    packages: [haproxy, keepalived]
    files:
      /etc/haproxy/haproxy.cfg: {generated: haproxy/<node>/haproxy.cfg}
      /etc/keepalived/keepalived.conf: {generated: keepalived/<node>/keepalived.conf}
    run: [systemctl restart haproxy keepalived]
  control:
    count: 3
    role: control plane
    cpus: 2
    memory: 3GiB
    groups: [k8s_cluster, kube_control_plane, etcd]
  worker:
    count: 3
    role: worker
    cpus: 2
    memory: 4GiB
    disks: [40GiB]
    groups: [k8s_cluster, kube_node]

floating_addresses:
  api: {network: lan, role: balancer}
  ingress: {network: lan, role: balancer, names: [ingress, "*.apps"]}

proxies:
  - {name: api, bind: api, port: 6443, protocol: tcp, role: control plane, check: /readyz, check_tls: true}
  # TLS passes through to an ingress controller on each worker's port 443.
  - {name: ingress, bind: ingress, port: 443, protocol: tcp, hosts: "*.apps", redirect_from: 80, role: worker}

emit: [libvirt, haproxy, keepalived, dns, inventory, graph, ir]
