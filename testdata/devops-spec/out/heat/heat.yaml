heat_template_version: "2016-10-14"
description: "The lab meadow"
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
  image_installer:
    type: "string"
    label: "Image"
    description: "The Glance image made from installer.iso"
    default: "installer"
  flavor_2c_3072m_60g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 2 CPUs, 3072 MiB of memory and 60 GiB of disk"
    default: "m1.large"
  image_network_boot:
    type: "string"
    label: "Image"
    description: "A Glance image that boots from the network"
    default: "ipxe"
  flavor_2c_4096m_40g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 2 CPUs, 4096 MiB of memory and 40 GiB of disk"
    default: "m1.medium"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "meadow_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  admin_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_admin_net"
      port_security_enabled: false
  admin_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_admin_subnet"
      network: {get_resource: "admin_network"}
      cidr: "10.70.0.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.70.0.1"
      allocation_pools: [{start: "10.70.0.247", end: "10.70.0.254"}]
  public_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_public_net"
      port_security_enabled: false
  public_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_public_subnet"
      network: {get_resource: "public_network"}
      cidr: "203.0.113.0/26"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "203.0.113.1"
      allocation_pools: [{start: "203.0.113.56", end: "203.0.113.62"}]
  storage_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_storage_net"
      port_security_enabled: false
  storage_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_storage_subnet"
      network: {get_resource: "storage_network"}
      cidr: "10.70.1.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.70.1.1"
  tenant_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_tenant_net"
      port_security_enabled: false
  tenant_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_tenant_subnet"
      network: {get_resource: "tenant_network"}
      cidr: "10.70.2.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.70.2.1"
  trunk_network:
    type: "OS::Neutron::Net"
    properties:
      name: "meadow_trunk_net"
      port_security_enabled: false
  trunk_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "meadow_trunk_subnet"
      network: {get_resource: "trunk_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  router_ext_admin_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "admin_subnet"}
  router_ext_public_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "public_subnet"}
  master_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_master_eth0_port"
      network: {get_resource: "admin_network"}
      mac_address: "52:1b:b7:65:02:96"
      fixed_ips: [{subnet: {get_resource: "admin_subnet"}, ip_address: "10.70.0.2"}]
  master_eth1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_master_eth1_port"
      network: {get_resource: "public_network"}
      mac_address: "52:1b:a8:cc:a6:10"
      fixed_ips: [{subnet: {get_resource: "public_subnet"}, ip_address: "203.0.113.2"}]
  master_server:
    type: "OS::Nova::Server"
    properties:
      name: "meadow_master_server"
      image: {get_param: "image_installer"}
      flavor: {get_param: "flavor_2c_3072m_60g"}
      networks: [{port: {get_resource: "master_eth0_port"}}, {port: {get_resource: "master_eth1_port"}}]
  worker_1_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth0_port"
      network: {get_resource: "admin_network"}
      mac_address: "52:79:26:16:4c:a8"
      fixed_ips: [{subnet: {get_resource: "admin_subnet"}, ip_address: "10.70.0.3"}]
  worker_1_eth1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth1_port"
      network: {get_resource: "trunk_network"}
      mac_address: "52:52:5f:b3:72:e4"
      fixed_ips: [{subnet: {get_resource: "trunk_subnet"}}]
  worker_1_eth1_vlan301_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth1_vlan301_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:52:5f:b3:72:e4"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  worker_1_eth1_vlan302_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth1_vlan302_port"
      network: {get_resource: "tenant_network"}
      mac_address: "52:52:5f:b3:72:e4"
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  worker_1_eth1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "worker_1_eth1_port"}
      sub_ports: [{port: {get_resource: "worker_1_eth1_vlan301_port"}, segmentation_type: "vlan", segmentation_id: 301}, {port: {get_resource: "worker_1_eth1_vlan302_port"}, segmentation_type: "vlan", segmentation_id: 302}]
  worker_1_eth2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth2_port"
      network: {get_resource: "trunk_network"}
      mac_address: "52:16:f8:0d:79:ed"
      fixed_ips: [{subnet: {get_resource: "trunk_subnet"}}]
  worker_1_eth2_vlan301_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth2_vlan301_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:16:f8:0d:79:ed"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  worker_1_eth2_vlan302_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_1_eth2_vlan302_port"
      network: {get_resource: "tenant_network"}
      mac_address: "52:16:f8:0d:79:ed"
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  worker_1_eth2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "worker_1_eth2_port"}
      sub_ports: [{port: {get_resource: "worker_1_eth2_vlan301_port"}, segmentation_type: "vlan", segmentation_id: 301}, {port: {get_resource: "worker_1_eth2_vlan302_port"}, segmentation_type: "vlan", segmentation_id: 302}]
  worker_1_server:
    type: "OS::Nova::Server"
    depends_on: ["worker_1_eth1_trunk", "worker_1_eth2_trunk"]
    properties:
      name: "meadow_worker_1_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_2c_4096m_40g"}
      networks: [{port: {get_resource: "worker_1_eth0_port"}}, {port: {get_resource: "worker_1_eth1_port"}}, {port: {get_resource: "worker_1_eth2_port"}}]
  worker_2_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth0_port"
      network: {get_resource: "admin_network"}
      mac_address: "52:5e:35:f2:34:85"
      fixed_ips: [{subnet: {get_resource: "admin_subnet"}, ip_address: "10.70.0.4"}]
  worker_2_eth1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth1_port"
      network: {get_resource: "trunk_network"}
      mac_address: "52:b3:ef:46:33:0a"
      fixed_ips: [{subnet: {get_resource: "trunk_subnet"}}]
  worker_2_eth1_vlan301_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth1_vlan301_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:b3:ef:46:33:0a"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  worker_2_eth1_vlan302_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth1_vlan302_port"
      network: {get_resource: "tenant_network"}
      mac_address: "52:b3:ef:46:33:0a"
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  worker_2_eth1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "worker_2_eth1_port"}
      sub_ports: [{port: {get_resource: "worker_2_eth1_vlan301_port"}, segmentation_type: "vlan", segmentation_id: 301}, {port: {get_resource: "worker_2_eth1_vlan302_port"}, segmentation_type: "vlan", segmentation_id: 302}]
  worker_2_eth2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth2_port"
      network: {get_resource: "trunk_network"}
      mac_address: "52:57:5b:c1:7d:ea"
      fixed_ips: [{subnet: {get_resource: "trunk_subnet"}}]
  worker_2_eth2_vlan301_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth2_vlan301_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:57:5b:c1:7d:ea"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  worker_2_eth2_vlan302_port:
    type: "OS::Neutron::Port"
    properties:
      name: "meadow_worker_2_eth2_vlan302_port"
      network: {get_resource: "tenant_network"}
      mac_address: "52:57:5b:c1:7d:ea"
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  worker_2_eth2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "worker_2_eth2_port"}
      sub_ports: [{port: {get_resource: "worker_2_eth2_vlan301_port"}, segmentation_type: "vlan", segmentation_id: 301}, {port: {get_resource: "worker_2_eth2_vlan302_port"}, segmentation_type: "vlan", segmentation_id: 302}]
  worker_2_server:
    type: "OS::Nova::Server"
    depends_on: ["worker_2_eth1_trunk", "worker_2_eth2_trunk"]
    properties:
      name: "meadow_worker_2_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_2c_4096m_40g"}
      networks: [{port: {get_resource: "worker_2_eth0_port"}}, {port: {get_resource: "worker_2_eth1_port"}}, {port: {get_resource: "worker_2_eth2_port"}}]
  admin_floating_ip:
    type: "OS::Neutron::FloatingIP"
    properties:
      floating_network: {get_param: "floating_network"}
  admin_floating_ip_assoc:
    type: "OS::Neutron::FloatingIPAssociation"
    properties:
      floatingip_id: {get_resource: "admin_floating_ip"}
      port_id: {get_resource: "master_eth0_port"}
outputs:
  admin-floating-ip:
    description: "The admin node's floating address"
    value:
      get_attr: ["admin_floating_ip", "floating_ip_address"]
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["master_eth0_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: []
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: []
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      master: {admin: ["10.70.0.2"], public: ["203.0.113.2"]}
      worker-1: {admin: ["10.70.0.3"], storage: ["10.70.1.2"], tenant: ["10.70.2.2"]}
      worker-2: {admin: ["10.70.0.4"], storage: ["10.70.1.3"], tenant: ["10.70.2.3"]}
