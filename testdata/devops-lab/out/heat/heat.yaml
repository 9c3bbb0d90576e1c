heat_template_version: "2016-10-14"
description: "The lab orchard"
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
  image_base:
    type: "string"
    label: "Image"
    description: "The Glance image made from base.qcow2"
    default: "base"
  flavor_2c_4096m_30g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 2 CPUs, 4096 MiB of memory and 30 GiB of disk"
    default: "m1.medium"
  image_network_boot:
    type: "string"
    label: "Image"
    description: "A Glance image that boots from the network"
    default: "ipxe"
  flavor_4c_4096m_20g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 4 CPUs, 4096 MiB of memory and 20 GiB of disk"
    default: "m1.large"
  flavor_1c_1024m_10g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 1 CPUs, 1024 MiB of memory and 10 GiB of disk"
    default: "m1.small"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "orchard_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "orchard_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "orchard_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  admin_network:
    type: "OS::Neutron::Net"
    properties:
      name: "orchard_admin_net"
      port_security_enabled: false
  admin_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "orchard_admin_subnet"
      network: {get_resource: "admin_network"}
      cidr: "10.60.1.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.60.1.1"
      allocation_pools: [{start: "10.60.1.247", end: "10.60.1.254"}]
  storage_network:
    type: "OS::Neutron::Net"
    properties:
      name: "orchard_storage_net"
      port_security_enabled: false
  storage_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "orchard_storage_subnet"
      network: {get_resource: "storage_network"}
      cidr: "10.60.2.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.60.2.1"
      allocation_pools: [{start: "10.60.2.247", end: "10.60.2.254"}]
  edge_network:
    type: "OS::Neutron::Net"
    properties:
      name: "orchard_edge_net"
      port_security_enabled: false
  edge_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "orchard_edge_subnet"
      network: {get_resource: "edge_network"}
      cidr: "10.60.3.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.60.3.1"
      allocation_pools: [{start: "10.60.3.247", end: "10.60.3.254"}]
  metal_network:
    type: "OS::Neutron::Net"
    properties:
      name: "orchard_metal_net"
      port_security_enabled: false
  metal_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "orchard_metal_subnet"
      network: {get_resource: "metal_network"}
      cidr: "192.0.2.64/26"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "192.0.2.126"
      allocation_pools: [{start: "192.0.2.119", end: "192.0.2.125"}]
  router_ext_admin_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "admin_subnet"}
  router_ext_edge_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "edge_subnet"}
  master_ens3_port:
    type: "OS::Neutron::Port"
    properties:
      name: "orchard_master_ens3_port"
      network: {get_resource: "admin_network"}
      mac_address: "52:75:fc:b0:b0:62"
      fixed_ips: [{subnet: {get_resource: "admin_subnet"}, ip_address: "10.60.1.10"}]
  master_ens3_vlan210_port:
    type: "OS::Neutron::Port"
    properties:
      name: "orchard_master_ens3_vlan210_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:75:fc:b0:b0:62"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}, ip_address: "10.60.2.3"}]
  master_ens3_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "master_ens3_port"}
      sub_ports: [{port: {get_resource: "master_ens3_vlan210_port"}, segmentation_type: "vlan", segmentation_id: 210}]
  master_server:
    type: "OS::Nova::Server"
    depends_on: ["master_ens3_trunk"]
    properties:
      name: "orchard_master_server"
      image: {get_param: "image_base"}
      flavor: {get_param: "flavor_2c_4096m_30g"}
      networks: [{port: {get_resource: "master_ens3_port"}}]
      config_drive: true
      user_data_format: "RAW"
      user_data_update_policy: "IGNORE"
      user_data: "#cloud-config\nruncmd:\n  - ip address replace 10.60.1.10/255.255.255.0 dev ens3\n  - echo \"master is on 10.60.1.0/24, behind 10.60.1.1\" > ${HOME}/where\n"
  store_ens3_port:
    type: "OS::Neutron::Port"
    properties:
      name: "orchard_store_ens3_port"
      network: {get_resource: "admin_network"}
      mac_address: "52:54:00:11:22:33"
      fixed_ips: [{subnet: {get_resource: "admin_subnet"}, ip_address: "10.60.1.100"}]
  store_ens4_port:
    type: "OS::Neutron::Port"
    properties:
      name: "orchard_store_ens4_port"
      network: {get_resource: "storage_network"}
      mac_address: "52:95:cc:4c:a5:d9"
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}, ip_address: "10.60.2.2"}]
  store_san_vol:
    type: "OS::Cinder::Volume"
    properties:
      name: "orchard_store_san_vol"
      size: 100
  store_server:
    type: "OS::Nova::Server"
    depends_on: ["store_san_vol"]
    properties:
      name: "orchard_store_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_4c_4096m_20g"}
      networks: [{port: {get_resource: "store_ens3_port"}}, {port: {get_resource: "store_ens4_port"}}]
  store_server_wait:
    type: "OS::Heat::TestResource"
    depends_on: ["store_server"]
    properties:
      action_wait_secs: {create: 30, update: 30}
  store_san_vol_att:
    type: "OS::Cinder::VolumeAttachment"
    depends_on: ["store_server_wait"]
    properties:
      instance_uuid: {get_resource: "store_server"}
      volume_id: {get_resource: "store_san_vol"}
      mountpoint: "/dev/vdb"
  proxy_ens3_port:
    type: "OS::Neutron::Port"
    properties:
      name: "orchard_proxy_ens3_port"
      network: {get_resource: "edge_network"}
      mac_address: "52:6a:1b:30:91:4a"
      fixed_ips: [{subnet: {get_resource: "edge_subnet"}, ip_address: "10.60.3.2"}]
  proxy_server:
    type: "OS::Nova::Server"
    properties:
      name: "orchard_proxy_server"
      image: {get_param: "image_network_boot"}
      flavor: {get_param: "flavor_1c_1024m_10g"}
      networks: [{port: {get_resource: "proxy_ens3_port"}}]
  admin_floating_ip:
    type: "OS::Neutron::FloatingIP"
    properties:
      floating_network: {get_param: "floating_network"}
  admin_floating_ip_assoc:
    type: "OS::Neutron::FloatingIPAssociation"
    properties:
      floatingip_id: {get_resource: "admin_floating_ip"}
      port_id: {get_resource: "master_ens3_port"}
      fixed_ip_address: "10.60.1.10"
outputs:
  admin-floating-ip:
    description: "The admin node's floating address"
    value:
      get_attr: ["admin_floating_ip", "floating_ip_address"]
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["master_ens3_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: []
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: []
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      master: {admin: ["10.60.1.10"], storage: ["10.60.2.3"]}
      store: {admin: ["10.60.1.100"], storage: ["10.60.2.2"]}
      proxy: {edge: ["10.60.3.2"]}
