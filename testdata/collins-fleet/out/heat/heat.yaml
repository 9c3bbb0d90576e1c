heat_template_version: "2016-10-14"
description: "The assets in Collins"
parameters:
  floating_network:
    type: "string"
    label: "Floating IP network"
    description: "The network that gives NAT and floating addresses"
    default: "floating"
  default_subnet_cidr:
    type: "string"
    label: "Default subnet"
    description: "The subnet of networks that have none in the model"
    default: "1.1.1.0/24"
  image_network_boot:
    type: "string"
    label: "Image"
    description: "A Glance image that boots from the network"
    default: "ipxe"
  flavor_8c_16384m_448g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 8 CPUs, 16384 MiB of memory and 448 GiB of disk"
    default: "m1.xlarge"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "dc1_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "dc1_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "dc1_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  prod_network:
    type: "OS::Neutron::Net"
    properties:
      name: "dc1_prod_net"
      port_security_enabled: false
  prod_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "dc1_prod_subnet"
      network: {get_resource: "prod_network"}
      cidr: "10.20.0.0/22"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.20.0.1"
      allocation_pools: [{start: "10.20.3.247", end: "10.20.3.254"}]
  router_ext_prod_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "prod_subnet"}
  s11_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s11_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:0b"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.11"}]
  s11_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s11_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s11_eth0_port"}}]
  s12_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s12_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:0c"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.12"}]
  s12_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s12_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s12_eth0_port"}}]
  s13_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s13_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:0d"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.13"}]
  s13_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s13_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s13_eth0_port"}}]
  s14_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s14_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:0e"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.14"}]
  s14_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s14_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s14_eth0_port"}}]
  s21_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s21_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:15"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.21"}]
  s21_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s21_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s21_eth0_port"}}]
  s22_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s22_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:16"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.22"}]
  s22_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s22_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s22_eth0_port"}}]
  s32_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "dc1_s32_eth0_port"
      network: {get_resource: "prod_network"}
      mac_address: "02:00:00:00:01:20"
      fixed_ips: [{subnet: {get_resource: "prod_subnet"}, ip_address: "10.20.0.32"}]
  s32_server:
    type: "OS::Nova::Server"
    properties:
      name: "dc1_s32_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_8c_16384m_448g"}
      networks: [{port: {get_resource: "s32_eth0_port"}}]
  admin_floating_ip:
    type: "OS::Neutron::FloatingIP"
    properties:
      floating_network: {get_param: "floating_network"}
  admin_floating_ip_assoc:
    type: "OS::Neutron::FloatingIPAssociation"
    properties:
      floatingip_id: {get_resource: "admin_floating_ip"}
      port_id: {get_resource: "s11_eth0_port"}
      fixed_ip_address: "10.20.0.11"
outputs:
  admin-floating-ip:
    description: "The admin node's floating address"
    value:
      get_attr: ["admin_floating_ip", "floating_ip_address"]
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["s11_eth0_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: []
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: []
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      s11: {prod: ["10.20.0.11"]}
      s12: {prod: ["10.20.0.12"]}
      s13: {prod: ["10.20.0.13"]}
      s14: {prod: ["10.20.0.14"]}
      s21: {prod: ["10.20.0.21"]}
      s22: {prod: ["10.20.0.22"]}
      s32: {prod: ["10.20.0.32"]}
