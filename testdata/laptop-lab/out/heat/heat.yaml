heat_template_version: "2016-10-14"
description: "The site demo"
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
  image_rocky9:
    type: "string"
    label: "Image"
    description: "The Glance image made from rocky9.qcow2"
    default: "rocky9"
  flavor_2c_2048m_20g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 2 CPUs, 2048 MiB of memory and 20 GiB of disk"
    default: "m1.medium"
  flavor_2c_8192m_20g:
    type: "string"
    label: "Flavor"
    description: "A flavor with at least 2 CPUs, 8192 MiB of memory and 20 GiB of disk"
    default: "m1.large"
resources:
  router_ext:
    type: "OS::Neutron::Router"
    properties:
      name: "demo_router_ext"
      external_gateway_info: {network: {get_param: "floating_network"}}
  default_network:
    type: "OS::Neutron::Net"
    properties:
      name: "demo_dummy_net"
      port_security_enabled: true
  default_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "demo_dummy_subnet"
      network: {get_resource: "default_network"}
      cidr: {get_param: "default_subnet_cidr"}
      ip_version: 4
      enable_dhcp: false
  lan_network:
    type: "OS::Neutron::Net"
    properties:
      name: "demo_lan_net"
      port_security_enabled: false
  lan_subnet:
    type: "OS::Neutron::Subnet"
    properties:
      name: "demo_lan_subnet"
      network: {get_resource: "lan_network"}
      cidr: "10.77.0.0/24"
      ip_version: 4
      enable_dhcp: true
      gateway_ip: "10.77.0.1"
      allocation_pools: [{start: "10.77.0.247", end: "10.77.0.254"}]
  router_ext_lan_interface:
    type: "OS::Neutron::RouterInterface"
    properties:
      router: {get_resource: "router_ext"}
      subnet: {get_resource: "lan_subnet"}
  web_1_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "demo_web_1_eth0_port"
      network: {get_resource: "lan_network"}
      mac_address: "52:2d:90:02:f6:e7"
      fixed_ips: [{subnet: {get_resource: "lan_subnet"}, ip_address: "10.77.0.2"}]
  web_1_server:
    type: "OS::Nova::Server"
    properties:
      name: "demo_web_1_server"
      image: {get_param: "image_rocky9"}
      flavor: {get_param: "flavor_2c_2048m_20g"}
      networks: [{port: {get_resource: "web_1_eth0_port"}}]
      config_drive: true
      user_data_format: "RAW"
      user_data_update_policy: "IGNORE"
      user_data: "#cloud-config\nhostname: web-1\nfqdn: web-1.demo.internal\nssh_pwauth: false\nuser:\n  name: rackc\n  lock_passwd: true\n  sudo: ALL=(ALL) NOPASSWD:ALL\ngrowpart:\n  mode: auto\n  devices:\n  - /\n"
  web_2_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "demo_web_2_eth0_port"
      network: {get_resource: "lan_network"}
      mac_address: "52:06:7f:16:de:b7"
      fixed_ips: [{subnet: {get_resource: "lan_subnet"}, ip_address: "10.77.0.3"}]
  web_2_server:
    type: "OS::Nova::Server"
    properties:
      name: "demo_web_2_server"
      image: {get_param: "image_rocky9"}
      flavor: {get_param: "flavor_2c_2048m_20g"}
      networks: [{port: {get_resource: "web_2_eth0_port"}}]
      config_drive: true
      user_data_format: "RAW"
      user_data_update_policy: "IGNORE"
      user_data: "#cloud-config\nhostname: web-2\nfqdn: web-2.demo.internal\nssh_pwauth: false\nuser:\n  name: rackc\n  lock_passwd: true\n  sudo: ALL=(ALL) NOPASSWD:ALL\ngrowpart:\n  mode: auto\n  devices:\n  - /\n"
  web_3_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "demo_web_3_eth0_port"
      network: {get_resource: "lan_network"}
      mac_address: "52:f6:49:ad:99:fd"
      fixed_ips: [{subnet: {get_resource: "lan_subnet"}, ip_address: "10.77.0.4"}]
  web_3_server:
    type: "OS::Nova::Server"
    properties:
      name: "demo_web_3_server"
      image: {get_param: "image_rocky9"}
      flavor: {get_param: "flavor_2c_2048m_20g"}
      networks: [{port: {get_resource: "web_3_eth0_port"}}]
      config_drive: true
      user_data_format: "RAW"
      user_data_update_policy: "IGNORE"
      user_data: "#cloud-config\nhostname: web-3\nfqdn: web-3.demo.internal\nssh_pwauth: false\nuser:\n  name: rackc\n  lock_passwd: true\n  sudo: ALL=(ALL) NOPASSWD:ALL\ngrowpart:\n  mode: auto\n  devices:\n  - /\n"
  db_eth0_port:
    type: "OS::Neutron::Port"
    properties:
      name: "demo_db_eth0_port"
      network: {get_resource: "lan_network"}
      mac_address: "52:11:5c:1c:9a:93"
      fixed_ips: [{subnet: {get_resource: "lan_subnet"}, ip_address: "10.77.0.5"}]
  db_server:
    type: "OS::Nova::Server"
    properties:
      name: "demo_db_server"
      image: {get_param: "image_rocky9"}
      flavor: {get_param: "flavor_2c_8192m_20g"}
      networks: [{port: {get_resource: "db_eth0_port"}}]
      config_drive: true
      user_data_format: "RAW"
      user_data_update_policy: "IGNORE"
      user_data: "#cloud-config\nhostname: db\nfqdn: db.demo.internal\nssh_pwauth: false\nuser:\n  name: rackc\n  lock_passwd: true\n  sudo: ALL=(ALL) NOPASSWD:ALL\ngrowpart:\n  mode: auto\n  devices:\n  - /\n"
  admin_floating_ip:
    type: "OS::Neutron::FloatingIP"
    properties:
      floating_network: {get_param: "floating_network"}
  admin_floating_ip_assoc:
    type: "OS::Neutron::FloatingIPAssociation"
    properties:
      floatingip_id: {get_resource: "admin_floating_ip"}
      port_id: {get_resource: "web_1_eth0_port"}
      fixed_ip_address: "10.77.0.2"
outputs:
  admin-floating-ip:
    description: "The admin node's floating address"
    value:
      get_attr: ["admin_floating_ip", "floating_ip_address"]
  admin-conf-ip:
    description: "The admin node's address on the provisioning network"
    value:
      get_attr: ["web_1_eth0_port", "fixed_ips", 0, "ip_address"]
  controller-conf-ips:
    description: "The controllers' addresses on the provisioning network"
    value: []
  compute-conf-ips:
    description: "The compute nodes' addresses on the provisioning network"
    value: []
  node-addresses:
    description: "Each node's addresses, by network"
    value:
      web-1: {lan: ["10.77.0.2"]}
      web-2: {lan: ["10.77.0.3"]}
      web-3: {lan: ["10.77.0.4"]}
      db: {lan: ["10.77.0.5"]}
