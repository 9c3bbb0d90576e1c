heat_template_version: "2016-10-14"
description: "Template for deploying Ardana planes"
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
    default: "2001::/64"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "planes-cloud_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "planes-cloud_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "planes-cloud_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 6
      enable_dhcp: false
  management_network:
    type: "OS::Neutron::Net"
    properties:
      name: "planes-cloud_management_net"
      port_security_enabled: false
  management_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "planes-cloud_management_subnet"
      network: {get_resource: "management_network"}
      cidr: "fd00:10::/64"
      ip_version: 6
      enable_dhcp: true
      gateway_ip: "fd00:10::1"
      allocation_pools: [{start: "fd00:10::ffff:ffff:ffff:fff7", end: "fd00:10::ffff:ffff:ffff:fffe"}]
      ipv6_ra_mode: "dhcpv6-stateful"
      ipv6_address_mode: "dhcpv6-stateful"
  bmc_network:
    type: "OS::Neutron::Net"
    properties:
      name: "planes-cloud_bmc_net"
      port_security_enabled: false
  bmc_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "planes-cloud_bmc_subnet"
      network: {get_resource: "bmc_network"}
      cidr: "fd00:90::/64"
      ip_version: 6
      enable_dhcp: true
      gateway_ip: "fd00:90::1"
      allocation_pools: [{start: "fd00:90::ffff:ffff:ffff:fff7", end: "fd00:90::ffff:ffff:ffff:fffe"}]
  router_ext_management_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "management_subnet"}
  router_ext_bmc_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "bmc_subnet"}
  core1_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "planes-cloud_core1_hed1_port"
      network: {get_resource: "management_network"}
      fixed_ips: [{subnet: {get_resource: "management_subnet"}, ip_address: "fd00:10::11"}]
  core1_server:
    type: "OS::Nova::Server"
    properties:
      name: "planes-cloud_core1_server"
      image: "cleanvm-jeos-lvm-SLE12SP4"
      flavor: "cloud-ardana-job-controller"
      availability_zone: "nova-east"
      networks: [{port: {get_resource: "core1_hed1_port"}}]
      tags: ["soc-admin-node"]
  core2_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "planes-cloud_core2_hed1_port"
      network: {get_resource: "management_network"}
      mac_address: "52:54:00:10:00:12"
      fixed_ips: [{subnet: {get_resource: "management_subnet"}, ip_address: "fd00:10::12"}]
  core2_server:
    type: "OS::Nova::Server"
    properties:
      name: "planes-cloud_core2_server"
      image: "ipxe"
      flavor: "cloud-ardana-job-controller"
      availability_zone: "nova-west"
      networks: [{port: {get_resource: "core2_hed1_port"}}]
      tags: ["soc-controller-node"]
  core2_osbmc_port:
    type: "OS::Neutron::Port"
    properties:
      name: "planes-cloud_core2_osbmc_port"
      network: {get_resource: "bmc_network"}
      fixed_ips: [{subnet: {get_resource: "bmc_subnet"}, ip_address: "fd00:90::12"}]
  core2_osbmc_server:
    type: "OS::Nova::Server"
    properties:
      name: "planes-cloud_core2_osbmc_server"
      image: "osbmc"
      flavor: "m1.smaller"
      networks: [{port: {get_resource: "core2_osbmc_port"}}]
  edge1_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "planes-cloud_edge1_hed1_port"
      network: {get_resource: "management_network"}
      mac_address: "52:54:00:10:00:21"
      fixed_ips: [{subnet: {get_resource: "management_subnet"}, ip_address: "fd00:10::21"}]
  edge1_server:
    type: "OS::Nova::Server"
    properties:
      name: "planes-cloud_edge1_server"
      image: "ipxe"
      flavor: "cloud-ardana-job-controller"
      availability_zone: "nova-west"
      networks: [{port: {get_resource: "edge1_hed1_port"}}]
      tags: ["soc-controller-node"]
  edge1_osbmc_port:
    type: "OS::Neutron::Port"
    properties:
      name: "planes-cloud_edge1_osbmc_port"
      network: {get_resource: "bmc_network"}
      fixed_ips: [{subnet: {get_resource: "bmc_subnet"}, ip_address: "fd00:90::21"}]
  edge1_osbmc_server:
    type: "OS::Nova::Server"
    properties:
      name: "planes-cloud_edge1_osbmc_server"
      image: "osbmc"
      flavor: "m1.smaller"
      networks: [{port: {get_resource: "edge1_osbmc_port"}}]
outputs:
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["core1_hed1_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: [{get_attr: ["core1_hed1_port", "fixed_ips", 0, "ip_address"]}, {get_attr: ["core2_hed1_port", "fixed_ips", 0, "ip_address"]}, {get_attr: ["edge1_hed1_port", "fixed_ips", 0, "ip_address"]}]
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: []
  osbmc-server-ips:
    description: "The addresses of the emulated BMCs"
    value: [{get_attr: ["core2_osbmc_port", "fixed_ips", 0, "ip_address"]}, {get_attr: ["edge1_osbmc_port", "fixed_ips", 0, "ip_address"]}]
  osbmc-managed-servers:
    description: "The server that each of those BMCs manages"
    value: [{get_resource: "core2_server"}, {get_resource: "edge1_server"}]
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      core1: {MANAGEMENT-NET: ["fd00:10::11"]}
      core2: {MANAGEMENT-NET: ["fd00:10::12"]}
      edge1: {MANAGEMENT-NET: ["fd00:10::21"]}
