//! fuel-devops's oldest interface: an environment described by variables alone.
//!
//! The variables are turned into a template, which then takes the usual road.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::format::Mode;
use super::pools;
use crate::decode::{self, Decode, Ranged};
use crate::diagnostic::{NO_EFFECT, OUT_OF_RANGE, cause};
use crate::ir::Subnet;
use crate::load::{Node, scalar};
use crate::resolve::{self, UNSET_VARIABLE};
use crate::session::Session;
use crate::source::{Span, Text};

/// The variable that names a template to use in place of all the others.
pub const TEMPLATE_VARIABLE: &str = "DEVOPS_SETTINGS_TEMPLATE";

const LARGEST: u32 = 1_000_000;

struct Variables<'s, 'i> {
    session: &'s mut Session<'i>,
    /// A variable that is read twice keeps one place, so that its mistake is reported once.
    lines: FxHashMap<String, Span>,
}

impl Variables<'_, '_> {
    fn text(&self, name: &str) -> Option<String> {
        self.session.inputs.variable(name).filter(|text| !text.is_empty())
    }

    fn text_or(&self, name: &str, default: &str) -> String {
        self.text(name).unwrap_or_else(|| default.to_owned())
    }

    /// Anything that is not clearly true or false means the default.
    fn flag(&self, name: &str, default: bool) -> bool {
        match self.text(name).map(|text| text.to_lowercase()).as_deref() {
            Some("1") => true,
            Some("0") => false,
            other => other.and_then(scalar::boolean).unwrap_or(default),
        }
    }

    /// Shows the variable as a line of its own, so that a diagnostic has something to point at.
    fn shown(&mut self, name: &str) -> Span {
        let line = format!("{name}={}", self.text_or(name, ""));
        *self.lines.entry(name.to_owned()).or_insert_with(|| {
            Span::new(
                self.session.sources.add_text("environment", &line),
                name.len() + 1..line.len(),
            )
        })
    }

    fn typed<T: Decode>(&mut self, name: &str) -> Option<T> {
        let text = self.text(name)?;
        self.decoded(name, &text)
    }

    fn decoded<T: Decode>(&mut self, name: &str, text: &str) -> Option<T> {
        let node = Node::string(self.shown(name), text);
        T::decode(decode::Value { key: name, ..decode::Value::root(&node) }, self.session).ok()
    }

    /// A number from `LOW` up. A leading zero does not make it octal, as it would in YAML.
    fn number<const LOW: u32>(&mut self, name: &str, default: u32) -> u32 {
        let Some(text) = self.text(name) else { return default };
        let decimal = text.parse::<u32>().map_or(text, |number| number.to_string());
        self.decoded::<Ranged<LOW, LARGEST>>(name, &decimal).map_or(default, |number| number.0)
    }
}

pub fn template(session: &mut Session<'_>) -> Node {
    let variables = &mut Variables { session, lines: FxHashMap::default() };
    let order = variables.text_or("INTERFACE_ORDER", "admin,public,management,private,storage");
    let ironic = variables.flag("IRONIC_ENABLED", false).then_some("ironic");
    let names = order.split(',').map(str::trim).filter(|name| !name.is_empty()).chain(ironic);
    let mut networks: Vec<String> =
        names.collect::<IndexSet<_>>().into_iter().map(String::from).collect();
    let first_rack = networks.len();
    if variables.flag("MULTIPLE_NETWORKS", false) {
        let second =
            networks.iter().filter(|name| *name != "ironic").map(|name| format!("{name}2"));
        networks.extend(second.collect::<Vec<_>>());
    }
    let is_bonded = variables.flag("BONDING", false);
    let has_device = |name: &&String| {
        !is_bonded || ["admin", "public", "ironic"].contains(&name.trim_end_matches('2'))
    };
    let is_routed = networks.len() > first_rack;
    let devices: Map<_, _> = networks
        .iter()
        .filter(has_device)
        .map(|name| (name.clone(), device(name, is_routed, variables)))
        .collect();
    let pools: Map<_, _> =
        networks.iter().map(|name| (name.clone(), pool(name, variables))).collect();
    let logical_names: Map<_, _> =
        networks.iter().map(|name| (logical_name(name), json!(name))).collect();
    let template = json!({
        "env_name": variables.text_or("ENV_NAME", "fuel_system_test"),
        "address_pools": pools,
        "groups": [{
            "name": "default",
            "driver": {"name": "devops.driver.libvirt", "params": {
                "connection_string": variables.text_or("CONNECTION_STRING", "qemu:///system"),
                "storage_pool_name": variables.text_or("STORAGE_POOL_NAME", "default"),
                "hpet": false,
                "use_host_cpu": variables.flag("DRIVER_USE_HOST_CPU", true),
                "enable_acpi": variables.flag("DRIVER_ENABLE_ACPI", false),
                "enable_nwfilters": variables.flag("ENABLE_LIBVIRT_NWFILTERS", false),
            }},
            "network_pools": logical_names,
            "l2_network_devices": devices,
            "nodes": nodes(networks.split_at(first_rack), is_bonded, variables),
        }],
    });
    resolve::text(session, "template made from the environment", &format!("{template:#}"))
}

fn logical_name(network: &str) -> String {
    if network.trim_end_matches('2') == "admin" {
        format!("fuelweb_{network}")
    } else {
        network.to_owned()
    }
}

fn pool(name: &str, variables: &mut Variables<'_, '_>) -> Value {
    let own = format!("POOL_{}", name.to_uppercase());
    let oldest = match name {
        "admin" | "public" => "PUBLIC_POOL",
        "management" => "PRIVATE_POOL",
        "private" => "INTERNAL_POOL",
        "storage" => "NAT_POOL",
        _ => &own,
    };
    let (shared, default) = if name.ends_with('2') {
        ("POOL_DEFAULT2", "10.108.0.0/16:24")
    } else {
        ("POOL_DEFAULT", "10.109.0.0/16:24")
    };
    let chosen = [oldest, &own, shared].into_iter().find(|it| variables.text(it).is_some());
    let subnet = chosen.and_then(|name| variables.typed::<Subnet>(name));
    let net = chosen.filter(|_| subnet.is_some()).and_then(|name| variables.text(name));
    let half = (subnet.as_ref().map_or(256, pools::subnet_size) / 2).min(1 << 62) as i64;
    let mut params = json!({
        "ip_reserved": {"gateway": 1, "l2_network_device": 1},
        "ip_ranges": {"default": [2, -2]},
    });
    match name.trim_end_matches('2') {
        "public" => params["ip_ranges"] = json!({"default": [2, half - 1], "floating": [half, -2]}),
        "private" => (params["vlan_start"], params["vlan_end"]) = (json!(900), json!(999)),
        _ => {}
    }
    json!({"net": net.as_deref().unwrap_or(default), "params": params})
}

fn device(name: &str, is_routed: bool, variables: &mut Variables<'_, '_>) -> Value {
    let kind = name.trim_end_matches('2');
    let own = format!(
        "{}_FORWARD",
        if kind == "management" { "MGMT".into() } else { kind.to_uppercase() }
    );
    let default = if is_routed {
        Some("route")
    } else {
        ["admin", "public"].contains(&kind).then_some("nat")
    };
    let mode = variables.typed::<Mode>(&own).or_else(|| variables.typed("FORWARD_DEFAULT"));
    let mode = mode.map(Mode::word).or(default);
    json!({"address_pool": name, "forward": {"mode": mode}})
}

fn nodes(
    (first, second): (&[String], &[String]),
    is_bonded: bool,
    variables: &mut Variables<'_, '_>,
) -> Vec<Value> {
    let iso = variables.typed::<Text>("ISO_PATH").unwrap_or_else(|| {
        let diagnostic =
            UNSET_VARIABLE.at(variables.shown("ISO_PATH"), "the variable `ISO_PATH` is not set");
        variables
            .session
            .report(diagnostic.help("set it to the image that the admin node installs from"));
        Text::new("unset")
    });
    let model = variables.text_or("INTERFACE_MODEL", "e1000");
    let size = variables.number::<1>("NODE_VOLUME_SIZE", 50);
    let paths = variables.number::<0>("SLAVE_MULTIPATH_DISKS_COUNT", 0);
    let mut disks = vec![json!({"name": "system", "capacity": size, "multipath_count": paths})];
    if variables.flag("USE_ALL_DISKS", true) {
        disks.push(json!({"name": "cinder", "capacity": size, "multipath_count": paths}));
        disks.push(json!({"name": "swift", "capacity": size}));
    }
    let node = |name: String,
                role: &str,
                machine: &Value,
                volumes: Value,
                networks: &[String],
                is_bonded| {
        let mut params = machine.clone();
        params["volumes"] = volumes;
        (params["interfaces"], params["network_config"]) = interfaces(networks, is_bonded, &model);
        json!({"name": name, "role": role, "params": params})
    };
    let admin = machine("ADMIN", json!(["hd", "cdrom"]), variables);
    let admin_disks = json!([
        {"name": "system", "capacity": variables.number::<1>("ADMIN_NODE_VOLUME_SIZE", 75)},
        {"name": "iso", "source_image": iso, "format": "raw", "device": "cdrom", "bus": "ide"},
    ]);
    let all = [first, second].concat();
    let mut nodes = vec![node("admin".into(), "fuel_master", &admin, admin_disks, &all, is_bonded)];
    let slave = machine("SLAVE", json!(["network", "hd"]), variables);
    for number in 1..variables.number::<1>("NODES_COUNT", 10) {
        let networks = if number % 2 == 0 && !second.is_empty() { second } else { first };
        let name = format!("slave-{number:02}");
        nodes.push(node(name, "fuel_slave", &slave, json!(disks), networks, is_bonded));
    }
    if let Some(ironic) = first.iter().position(|name| name == "ironic") {
        for number in 1..=variables.number::<0>("IRONIC_NODES_COUNT", 0) {
            let disk = json!([{"name": "system", "capacity": size}]);
            let name = format!("ironic-slave-{number:02}");
            nodes.push(node(name, "ironic_slave", &slave, disk, &first[ironic..=ironic], false));
        }
    } else if variables.number::<0>("IRONIC_NODES_COUNT", 0) > 0 {
        let at = variables.shown("IRONIC_NODES_COUNT");
        let diagnostic = cause!(NO_EFFECT, "no-ironic-network")
            .at(at, "there is no `ironic` network for these nodes");
        variables.session.report(diagnostic.help("set `IRONIC_ENABLED=true`"));
    }
    nodes
}

fn machine(kind: &str, boot: Value, variables: &mut Variables<'_, '_>) -> Value {
    let cpus = variables.number::<1>(&format!("{kind}_NODE_CPU"), 2);
    let memory = variables.number::<1>(&format!("{kind}_NODE_MEMORY"), 3072);
    let mut cells = variables.number::<0>("NUMA_NODES", 0);
    if cells > 0 && (cpus < cells || !cpus.is_multiple_of(cells) || !memory.is_multiple_of(cells)) {
        let message =
            format!("{cpus} CPUs and {memory} MiB cannot be split evenly into {cells} NUMA cells");
        let help =
            format!("make `{kind}_NODE_CPU` and `{kind}_NODE_MEMORY` multiples of `NUMA_NODES`");
        let diagnostic = OUT_OF_RANGE.at(variables.shown("NUMA_NODES"), message).help(help);
        variables.session.report(diagnostic);
        cells = 0;
    }
    let numa = (0..cells).map(|cell| {
        let own: Vec<String> =
            (cell * (cpus / cells)..(cell + 1) * (cpus / cells)).map(|it| it.to_string()).collect();
        json!({"cpus": own.join(","), "memory": memory / cells})
    });
    json!({"vcpu": cpus, "memory": memory, "boot": boot, "numa": numa.collect::<Value>()})
}

fn interfaces(networks: &[String], is_bonded: bool, model: &str) -> (Value, Value) {
    let copies = |name: &str| match name.trim_end_matches('2') {
        _ if !is_bonded => 1,
        "admin" => 2,
        "public" => 4,
        other => usize::from(other == "ironic"),
    };
    let prefix = if is_bonded { "eth" } else { "iface" };
    let cabled = networks.iter().flat_map(|name| std::iter::repeat_n(name, copies(name)));
    let (mut interfaces, mut config) = (Vec::new(), Map::new());
    for (index, network) in cabled.enumerate() {
        let label = format!("{prefix}{index}");
        interfaces
            .push(json!({"label": label, "l2_network_device": network, "interface_model": model}));
        config.insert(label, json!({"networks": [logical_name(network)]}));
    }
    (interfaces.into(), config.into())
}
