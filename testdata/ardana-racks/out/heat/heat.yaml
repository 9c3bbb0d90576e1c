heat_template_version: "2016-10-14"
description: "Template for deploying Ardana racks"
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
  key_name:
    type: "string"
    label: "Key pair"
    description: "The key pair to put on each server"
    default: "operators"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "racks-cloud_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  install_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_install_net"
      port_security_enabled: false
  install_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_install_subnet"
      network: {get_resource: "install_network"}
      cidr: "10.20.0.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.20.0.1"
      allocation_pools: [{start: "10.20.0.247", end: "10.20.0.254"}]
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  management_rack1_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_management_rack1_net"
      port_security_enabled: false
  management_rack1_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_management_rack1_subnet"
      network: {get_resource: "management_rack1_network"}
      cidr: "10.20.20.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.20.20.1"
      allocation_pools: [{start: "10.20.20.205", end: "10.20.20.254"}]
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  management_rack2_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_management_rack2_net"
      port_security_enabled: false
  management_rack2_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_management_rack2_subnet"
      network: {get_resource: "management_rack2_network"}
      cidr: "10.20.21.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.20.21.1"
      allocation_pools: [{start: "10.20.21.205", end: "10.20.21.254"}]
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  public_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_public_net"
      port_security_enabled: false
  public_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_public_subnet"
      network: {get_resource: "public_network"}
      cidr: "203.0.113.0/26"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "203.0.113.1"
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  outside_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_outside_net"
      port_security_enabled: false
  outside_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_outside_subnet"
      network: {get_resource: "outside_network"}
      cidr: "198.51.100.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "198.51.100.1"
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  tenant_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_tenant_net"
      port_security_enabled: false
  tenant_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_tenant_subnet"
      network: {get_resource: "tenant_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  storage_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_storage_net"
      port_security_enabled: false
  storage_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_storage_subnet"
      network: {get_resource: "storage_network"}
      cidr: "10.20.40.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.20.40.1"
  backup_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_backup_net"
      port_security_enabled: false
  backup_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_backup_subnet"
      network: {get_resource: "backup_network"}
      cidr: "10.200.0.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.200.0.1"
  appliance_network:
    type: "OS::Neutron::Net"
    properties:
      name: "racks-cloud_appliance_net"
      port_security_enabled: false
  appliance_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "racks-cloud_appliance_subnet"
      network: {get_resource: "appliance_network"}
      cidr: "10.20.60.0/24"
      ip_version: 4
      enable_dhcp: false
      gateway_ip: "10.20.60.254"
      dns_nameservers: ["192.0.2.53", "192.0.2.54"]
  router_ext_install_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "install_subnet"}
  router_ext_management_rack1_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "management_rack1_subnet"}
  router_ext_management_rack2_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "management_rack2_subnet"}
  router_ext_public_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "public_subnet"}
  router_ext_outside_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "outside_subnet"}
  router_ext_appliance_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "appliance_subnet"}
  router_storage_backup:
    type: "OS::Neutron::Router"
    properties:
      name: "racks-cloud_storage_backup_router"
  router_storage_backup_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_storage_backup"}
      subnet: {get_resource: "storage_subnet"}
  router_backup_storage_interface1:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_storage_backup"}
      subnet: {get_resource: "backup_subnet"}
  control1_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed1_port"
      network: {get_resource: "install_network"}
      fixed_ips: [{subnet: {get_resource: "install_subnet"}, ip_address: "10.20.0.11"}]
  control1_hed1_vlan20_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed1_vlan20_port"
      network: {get_resource: "management_rack1_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack1_subnet"}}]
  control1_hed1_vlan30_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed1_vlan30_port"
      network: {get_resource: "public_network"}
      fixed_ips: [{subnet: {get_resource: "public_subnet"}}]
  control1_hed1_vlan40_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed1_vlan40_port"
      network: {get_resource: "storage_network"}
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  control1_hed1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "control1_hed1_port"}
      sub_ports: [{port: {get_resource: "control1_hed1_vlan20_port"}, segmentation_type: "vlan", segmentation_id: 20}, {port: {get_resource: "control1_hed1_vlan30_port"}, segmentation_type: "vlan", segmentation_id: 30}, {port: {get_resource: "control1_hed1_vlan40_port"}, segmentation_type: "vlan", segmentation_id: 40}]
  control1_hed2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed2_port"
      network: {get_resource: "default_network"}
  control1_hed2_vlan20_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed2_vlan20_port"
      network: {get_resource: "management_rack1_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack1_subnet"}}]
  control1_hed2_vlan30_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed2_vlan30_port"
      network: {get_resource: "public_network"}
      fixed_ips: [{subnet: {get_resource: "public_subnet"}}]
  control1_hed2_vlan40_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed2_vlan40_port"
      network: {get_resource: "storage_network"}
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  control1_hed2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "control1_hed2_port"}
      sub_ports: [{port: {get_resource: "control1_hed2_vlan20_port"}, segmentation_type: "vlan", segmentation_id: 20}, {port: {get_resource: "control1_hed2_vlan30_port"}, segmentation_type: "vlan", segmentation_id: 30}, {port: {get_resource: "control1_hed2_vlan40_port"}, segmentation_type: "vlan", segmentation_id: 40}]
  control1_hed3_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control1_hed3_port"
      network: {get_resource: "outside_network"}
      fixed_ips: [{subnet: {get_resource: "outside_subnet"}}]
  control1_vdb_vol:
    type: "OS::Cinder::Volume"
    properties:
      name: "racks-cloud_control1_vdb_vol"
      size: 10
  control1_vdc_vol:
    type: "OS::Cinder::Volume"
    properties:
      name: "racks-cloud_control1_vdc_vol"
      size: 50
  control1_server:
    type: "OS::Nova::Server"
    depends_on: ["control1_hed1_trunk", "control1_hed2_trunk", "control1_vdb_vol", "control1_vdc_vol"]
    properties:
      name: "racks-cloud_control1_server"
      image: "sles-12-sp4"
      flavor: "large"
      key_name: {get_param: "key_name"}
      networks: [{port: {get_resource: "control1_hed1_port"}}, {port: {get_resource: "control1_hed2_port"}}, {port: {get_resource: "control1_hed3_port"}}]
      tags: ["soc-admin-node"]
  control1_server_wait:
    type: "OS::Heat::TestResource"
    depends_on: ["control1_server"]
    properties:
      action_wait_secs: {create: 30, update: 30}
  control1_vdb_vol_att:
    type: "OS::Cinder::VolumeAttachment"
    depends_on: ["control1_server_wait"]
    properties:
      instance_uuid: {get_resource: "control1_server"}
      volume_id: {get_resource: "control1_vdb_vol"}
      mountpoint: "/dev/vdb"
  control1_vdc_vol_att:
    type: "OS::Cinder::VolumeAttachment"
    depends_on: ["control1_vdb_vol_att"]
    properties:
      instance_uuid: {get_resource: "control1_server"}
      volume_id: {get_resource: "control1_vdc_vol"}
      mountpoint: "/dev/vdc"
  control2_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed1_port"
      network: {get_resource: "install_network"}
      fixed_ips: [{subnet: {get_resource: "install_subnet"}, ip_address: "10.20.0.12"}]
  control2_hed1_vlan20_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed1_vlan20_port"
      network: {get_resource: "management_rack1_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack1_subnet"}}]
  control2_hed1_vlan30_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed1_vlan30_port"
      network: {get_resource: "public_network"}
      fixed_ips: [{subnet: {get_resource: "public_subnet"}}]
  control2_hed1_vlan40_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed1_vlan40_port"
      network: {get_resource: "storage_network"}
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  control2_hed1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "control2_hed1_port"}
      sub_ports: [{port: {get_resource: "control2_hed1_vlan20_port"}, segmentation_type: "vlan", segmentation_id: 20}, {port: {get_resource: "control2_hed1_vlan30_port"}, segmentation_type: "vlan", segmentation_id: 30}, {port: {get_resource: "control2_hed1_vlan40_port"}, segmentation_type: "vlan", segmentation_id: 40}]
  control2_hed2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed2_port"
      network: {get_resource: "default_network"}
  control2_hed2_vlan20_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed2_vlan20_port"
      network: {get_resource: "management_rack1_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack1_subnet"}}]
  control2_hed2_vlan30_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed2_vlan30_port"
      network: {get_resource: "public_network"}
      fixed_ips: [{subnet: {get_resource: "public_subnet"}}]
  control2_hed2_vlan40_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed2_vlan40_port"
      network: {get_resource: "storage_network"}
      fixed_ips: [{subnet: {get_resource: "storage_subnet"}}]
  control2_hed2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "control2_hed2_port"}
      sub_ports: [{port: {get_resource: "control2_hed2_vlan20_port"}, segmentation_type: "vlan", segmentation_id: 20}, {port: {get_resource: "control2_hed2_vlan30_port"}, segmentation_type: "vlan", segmentation_id: 30}, {port: {get_resource: "control2_hed2_vlan40_port"}, segmentation_type: "vlan", segmentation_id: 40}]
  control2_hed3_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_control2_hed3_port"
      network: {get_resource: "outside_network"}
      fixed_ips: [{subnet: {get_resource: "outside_subnet"}}]
  control2_vdb_vol:
    type: "OS::Cinder::Volume"
    properties:
      name: "racks-cloud_control2_vdb_vol"
      size: 10
  control2_vdc_vol:
    type: "OS::Cinder::Volume"
    properties:
      name: "racks-cloud_control2_vdc_vol"
      size: 50
  control2_server:
    type: "OS::Nova::Server"
    depends_on: ["control2_hed1_trunk", "control2_hed2_trunk", "control2_vdb_vol", "control2_vdc_vol"]
    properties:
      name: "racks-cloud_control2_server"
      image: "sles-12-sp4"
      flavor: "large"
      key_name: {get_param: "key_name"}
      networks: [{port: {get_resource: "control2_hed1_port"}}, {port: {get_resource: "control2_hed2_port"}}, {port: {get_resource: "control2_hed3_port"}}]
      tags: ["soc-controller-node"]
  control2_server_wait:
    type: "OS::Heat::TestResource"
    depends_on: ["control2_server"]
    properties:
      action_wait_secs: {create: 30, update: 30}
  control2_vdb_vol_att:
    type: "OS::Cinder::VolumeAttachment"
    depends_on: ["control2_server_wait"]
    properties:
      instance_uuid: {get_resource: "control2_server"}
      volume_id: {get_resource: "control2_vdb_vol"}
      mountpoint: "/dev/vdb"
  control2_vdc_vol_att:
    type: "OS::Cinder::VolumeAttachment"
    depends_on: ["control2_vdb_vol_att"]
    properties:
      instance_uuid: {get_resource: "control2_server"}
      volume_id: {get_resource: "control2_vdc_vol"}
      mountpoint: "/dev/vdc"
  kvm1_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm1_hed1_port"
      network: {get_resource: "install_network"}
      fixed_ips: [{subnet: {get_resource: "install_subnet"}, ip_address: "10.20.0.21"}]
  kvm1_hed1_vlan20_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm1_hed1_vlan20_port"
      network: {get_resource: "management_rack1_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack1_subnet"}}]
  kvm1_hed1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "kvm1_hed1_port"}
      sub_ports: [{port: {get_resource: "kvm1_hed1_vlan20_port"}, segmentation_type: "vlan", segmentation_id: 20}]
  kvm1_hed2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm1_hed2_port"
      network: {get_resource: "tenant_network"}
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  kvm1_hed2_vlan60_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm1_hed2_vlan60_port"
      network: {get_resource: "appliance_network"}
      fixed_ips: [{subnet: {get_resource: "appliance_subnet"}}]
  kvm1_hed2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "kvm1_hed2_port"}
      sub_ports: [{port: {get_resource: "kvm1_hed2_vlan60_port"}, segmentation_type: "vlan", segmentation_id: 60}]
  kvm1_server:
    type: "OS::Nova::Server"
    depends_on: ["kvm1_hed1_trunk", "kvm1_hed2_trunk"]
    properties:
      name: "racks-cloud_kvm1_server"
      image: "sles-12-sp4"
      flavor: "nested"
      key_name: {get_param: "key_name"}
      networks: [{port: {get_resource: "kvm1_hed1_port"}}, {port: {get_resource: "kvm1_hed2_port"}}]
      tags: ["soc-compute-node", "uses-nested-virt"]
  kvm2_hed1_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm2_hed1_port"
      network: {get_resource: "install_network"}
      fixed_ips: [{subnet: {get_resource: "install_subnet"}, ip_address: "10.20.0.22"}]
  kvm2_hed1_vlan21_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm2_hed1_vlan21_port"
      network: {get_resource: "management_rack2_network"}
      fixed_ips: [{subnet: {get_resource: "management_rack2_subnet"}}]
  kvm2_hed1_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "kvm2_hed1_port"}
      sub_ports: [{port: {get_resource: "kvm2_hed1_vlan21_port"}, segmentation_type: "vlan", segmentation_id: 21}]
  kvm2_hed2_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm2_hed2_port"
      network: {get_resource: "tenant_network"}
      fixed_ips: [{subnet: {get_resource: "tenant_subnet"}}]
  kvm2_hed2_vlan60_port:
    type: "OS::Neutron::Port"
    properties:
      name: "racks-cloud_kvm2_hed2_vlan60_port"
      network: {get_resource: "appliance_network"}
      fixed_ips: [{subnet: {get_resource: "appliance_subnet"}}]
  kvm2_hed2_trunk:
    type: "OS::Neutron::Trunk"
    properties:
      port: {get_resource: "kvm2_hed2_port"}
      sub_ports: [{port: {get_resource: "kvm2_hed2_vlan60_port"}, segmentation_type: "vlan", segmentation_id: 60}]
  kvm2_server:
    type: "OS::Nova::Server"
    depends_on: ["kvm2_hed1_trunk", "kvm2_hed2_trunk"]
    properties:
      name: "racks-cloud_kvm2_server"
      image: "rhel-9"
      flavor: "nested-xl"
      key_name: {get_param: "key_name"}
      networks: [{port: {get_resource: "kvm2_hed1_port"}}, {port: {get_resource: "kvm2_hed2_port"}}]
      tags: ["soc-compute-node", "uses-nested-virt"]
  admin_floating_ip:
    type: "OS::Neutron::FloatingIP"
    properties:
      floating_network: {get_param: "floating_network"}
  admin_floating_ip_assoc:
    type: "OS::Neutron::FloatingIPAssociation"
    properties:
      floatingip_id: {get_resource: "admin_floating_ip"}
      port_id: {get_resource: "control1_hed1_port"}
outputs:
  admin-floating-ip:
    description: "The admin node's floating address"
    value:
      get_attr: ["admin_floating_ip", "floating_ip_address"]
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["control1_hed1_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: [{get_attr: ["control1_hed1_port", "fixed_ips", 0, "ip_address"]}, {get_attr: ["control2_hed1_port", "fixed_ips", 0, "ip_address"]}]
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: [{get_attr: ["kvm1_hed1_port", "fixed_ips", 0, "ip_address"]}, {get_attr: ["kvm2_hed1_port", "fixed_ips", 0, "ip_address"]}]
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      control1: {INSTALL-NET: ["10.20.0.11"], MANAGEMENT-RACK1: ["10.20.20.10"], PUBLIC-NET: ["203.0.113.2"], STORAGE-NET: ["10.20.40.2"]}
      control2: {INSTALL-NET: ["10.20.0.12"], MANAGEMENT-RACK1: ["10.20.20.11"], PUBLIC-NET: ["203.0.113.3"], STORAGE-NET: ["10.20.40.3"]}
      kvm1: {INSTALL-NET: ["10.20.0.21"], MANAGEMENT-RACK1: ["10.20.20.12"]}
      kvm2: {INSTALL-NET: ["10.20.0.22"], MANAGEMENT-RACK2: ["10.20.21.2"]}
