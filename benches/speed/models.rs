//! Models of any size. Each function writes one into `folder` and returns the path to compile.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

const NETWORKS: [&str; 5] = ["admin", "public", "storage", "management", "private"];

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

/// The last two bytes of an address, starting above those that the sites keep for themselves.
fn host(index: usize) -> String {
    format!("{}.{}", 1 + index / 256, index % 256)
}

fn mac(index: usize) -> String {
    format!("52:54:0a:00:{:02x}:{:02x}", index >> 8, index & 255)
}

/// Three controllers and `nodes - 3` compute servers, each with a bond of two trunks and an added disk.
pub fn ardana(folder: &Path, nodes: usize) -> PathBuf {
    write(folder, "cloudConfig.yml", include_str!("ardana.yml"));
    let mut servers = String::from("product:\n  version: 2\nservers:\n");
    for index in 0..nodes {
        let role = if index < 3 { "CONTROLLER" } else { "COMPUTE" };
        let (host, rack, mac) = (host(index), index % 3 + 1, mac(index));
        _ = write!(
            servers,
            "- id: server{index}\n  ip-addr: 172.16.{host}\n  role: {role}-ROLE\n  server-group: RACK{rack}\n  \
             nic-mapping: TWO-PORTS\n  mac-addr: {mac}\n  ilo-ip: 172.17.{host}\n  ilo-password: password\n  ilo-user: admin\n"
        );
    }
    write(folder, "servers.yml", &servers);
    folder.to_owned()
}

/// Each node has five NICs and three disks, through one alias.
pub fn devops(folder: &Path, nodes: usize) -> PathBuf {
    let each = |line: fn(usize, &str) -> String| {
        NETWORKS.iter().enumerate().map(|(at, name)| line(at, name)).collect::<String>()
    };
    let mut text = format!(
        "aliases:\n  params: &params\n    vcpu: 2\n    memory: 3072\n    boot: [network, hd]\n    \
         volumes: [{{name: system, capacity: 50}}, {{name: cinder, capacity: 50}}, {{name: swift, capacity: 50}}]\n    \
         interfaces:\n{}env_name: big\naddress_pools:\n{}groups:\n- name: default\n  driver: {{name: devops.driver.libvirt}}\n  \
         l2_network_devices:\n{}  nodes:\n",
        each(|at, name| format!("    - {{label: eth{at}, l2_network_device: {name}}}\n")),
        each(|_, name| format!("  {name}: {{net: '10.64.0.0/12:16'}}\n")),
        each(|_, name| format!("    {name}: {{address_pool: {name}}}\n")),
    );
    (0..nodes).for_each(|index| {
        _ = write!(text, "  - name: node-{index:05}\n    role: fuel_slave\n    params: *params\n")
    });
    write(folder, "lab.yaml", &text)
}

pub fn collins(folder: &Path, nodes: usize) -> PathBuf {
    let assets = (0..nodes).map(|index| {
        serde_json::json!({
            "ASSET": {"TAG": format!("srv{index:05}"), "STATUS": "Allocated", "TYPE": "SERVER_NODE"},
            "HARDWARE": {"CPU": [{"THREADS": 8}], "MEMORY": [{"SIZE": 1u64 << 34}], "NIC": [{"MAC_ADDRESS": mac(index)}], "DISK": [{"SIZE": 48e10}]},
            "ADDRESSES": [{"ADDRESS": format!("10.20.{}", host(index)), "NETMASK": "255.255.0.0", "GATEWAY": "10.20.0.1"}],
            "ATTRIBS": {"0": {"HOSTNAME": format!("app-{index:05}.dc1.example.net"), "PRIMARY_ROLE": "APP", "POOL": "SHOP"}},
        })
    });
    write(folder, "assets.json", &format!("{:#}", assets.collect::<serde_json::Value>()))
}

pub fn own_format(folder: &Path, nodes: usize) -> PathBuf {
    let site = format!(
        "networks: {{lan: {{cidr: 10.0.0.0/12, nat: true}}}}\nnodes: {{host: {{count: {nodes}, networks: [lan], image: linux.qcow2}}}}\n"
    );
    write(folder, "rackc.yaml", &site)
}

pub fn overfull(folder: &Path, nodes: usize) -> PathBuf {
    let site = format!(
        "networks: {{lan: {{cidr: 10.0.0.0/24}}}}\nnodes: {{host: {{count: {nodes}, networks: [lan]}}}}\n"
    );
    write(folder, "rackc.yaml", &site)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format!("  {}\n", line(index))).collect()
}

/// `[r0, r1, r2]`, for `r` and 3.
fn names(stem: &str, count: usize) -> String {
    format!("[{}]", (0..count).map(|index| format!("{stem}{index}")).collect::<Vec<_>>().join(", "))
}

/// Ten nodes, each with every VLAN on one port.
pub fn vlans(folder: &Path, vlans: usize) -> PathBuf {
    let networks = lines(vlans, |index| {
        format!("v{index}: {{cidr: 10.{}.0/24, vlan: {}}}", host(index), index + 2)
    });
    let node = format!(
        "{{count: 10, image: linux.qcow2, interfaces: {{eth0: {{vlans: {}}}}}}}",
        names("v", vlans)
    );
    write(folder, "rackc.yaml", &format!("networks:\n{networks}nodes:\n  host: {node}\n"))
}

/// Twenty nodes in each rack, on the rack's own subnet.
fn racks_of(network: &str, folder: &Path, racks: usize) -> PathBuf {
    let parts =
        lines(racks, |index| format!("r{index}: {{networks: {{lan: 10.{}.0/24}}}}", host(index)));
    let node = format!(
        "{{count: {}, image: linux.qcow2, networks: [lan], rack: {}}}",
        racks * 20,
        names("r", racks)
    );
    write(
        folder,
        "rackc.yaml",
        &format!("networks: {{lan: {network}}}\nracks:\n{parts}nodes:\n  host: {node}\n"),
    )
}

pub fn racks(folder: &Path, racks: usize) -> PathBuf {
    racks_of("{nat: true}", folder, racks)
}

pub fn inner_racks(folder: &Path, racks: usize) -> PathBuf {
    racks_of("{}", folder, racks)
}

/// Each subnet comes from one block, and has a node.
pub fn subnets(folder: &Path, subnets: usize) -> PathBuf {
    let networks =
        lines(subnets, |index| format!("n{index}: {{cidr: '10.0.0.0/8:24', nat: true}}"));
    let nodes = lines(subnets, |index| format!("host{index}: {{networks: [n{index}]}}"));
    write(folder, "rackc.yaml", &format!("networks:\n{networks}nodes:\n{nodes}"))
}

const LAN: &str = "networks: {lan: {cidr: 10.0.0.0/16, nat: true}}";

pub fn errors(folder: &Path, errors: usize) -> PathBuf {
    let nodes = lines(errors, |index| format!("host{index}: {{networks: [lan], memroy: 2GiB}}"));
    write(folder, "rackc.yaml", &format!("{LAN}\nnodes:\n{nodes}"))
}

/// Each proxy has a backend of its own.
fn proxies_with(keys: fn(usize) -> String, more: &str, folder: &Path, proxies: usize) -> PathBuf {
    let nodes = lines(proxies, |index| format!("host{index}: {{networks: [lan], role: r{index}}}"));
    let listed =
        lines(proxies, |index| format!("- {{name: p{index}, role: r{index}, {}}}", keys(index)));
    write(folder, "rackc.yaml", &format!("{LAN}\nproxies:\n{listed}nodes:\n{nodes}{more}"))
}

pub fn proxies(folder: &Path, proxies: usize) -> PathBuf {
    proxies_with(|index| format!("port: {}", 10_000 + index), "", folder, proxies)
}

pub fn virtual_hosts(folder: &Path, proxies: usize) -> PathBuf {
    let balancers = "  lb: {count: 2, networks: [lan], role: lb}\nfloating_addresses: {www: {network: lan, role: lb}}\n";
    proxies_with(
        |index| format!("bind: www, port: 80, hosts: site{index}"),
        balancers,
        folder,
        proxies,
    )
}

/// The same hosts on one LAN as [`own_format`], for netlab.
pub fn netlab(folder: &Path, nodes: usize) -> PathBuf {
    let names = (1..=nodes).map(|number| format!("host{number}")).collect::<Vec<_>>().join(", ");
    write(
        folder,
        "topology.yml",
        &format!(
            "provider: libvirt\ndefaults.device: linux\nnodes: [{names}]\nlinks:\n- interfaces: [{names}]\n"
        ),
    )
}
