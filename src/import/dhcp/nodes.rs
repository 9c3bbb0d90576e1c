//! Reservations, joined with the names that DNS has for their addresses, to nodes.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Host;
use super::networks::Networks;
use crate::import::draft::{Entries, hardware_by_default};
use crate::import::{contradicted, unsupported};
use crate::ir::names::first_label;
use crate::ir::zone_syntax::relative_name;
use crate::ir::{DnsRecord, Mac, Node, RecordType, Site, names, reverse};
use crate::project::Project;
use crate::rewrite::Data;
use crate::session::Session;
use crate::source::Span;

/// What the imported zones and the project's own records say of addresses.
#[derive(Default)]
pub struct Directory<'r> {
    domain: &'r str,
    addresses: FxHashMap<&'r str, IpAddr>,
    names: FxHashMap<IpAddr, Vec<&'r str>>,
    pointers: FxHashMap<IpAddr, &'r str>,
}

impl<'r> Directory<'r> {
    pub fn new(records: impl Iterator<Item = &'r DnsRecord>, domain: &'r str) -> Self {
        let mut directory = Directory { domain, ..Directory::default() };
        for record in records {
            if let Some(ip) = record
                .value
                .parse()
                .ok()
                .filter(|_| record.kind.is_address() && names::is_dns_name(&record.name))
            {
                directory.addresses.entry(&record.name).or_insert(ip);
                directory.names.entry(ip).or_default().push(&record.name);
            } else if let Some(ip) =
                reverse::address(&record.name).filter(|_| record.kind == RecordType::Ptr)
            {
                directory.pointers.entry(ip).or_insert(record.value.trim_end_matches('.'));
            }
        }
        directory
    }

    /// An address itself, or that of a name.
    pub fn address(&self, written: &str) -> Option<IpAddr> {
        written.parse().ok().or_else(|| {
            self.addresses.get(names::qualified(written, self.domain).as_str()).copied()
        })
    }

    /// The full name of the machine at an address, which the DHCP server calls `given`.
    fn name(&self, ip: IpAddr, given: Option<&str>) -> String {
        let given = given
            .filter(|name| name.parse::<IpAddr>().is_err())
            .map(|name| names::qualified(name, self.domain));
        let known = || {
            self.names
                .get(&ip)
                .into_iter()
                .flatten()
                .copied()
                .filter(|name| *name != self.domain && name.contains('.'))
        };
        let pointer = self
            .pointers
            .get(&ip)
            .copied()
            .filter(|name| names::is_dns_name(name) && name.contains('.'));
        let agreed = known().find(|name| {
            given.as_deref().is_some_and(|given| first_label(given) == first_label(name))
        });
        let from_dns = agreed
            .or(known().find(|name| Some(*name) == pointer))
            .or(known().next())
            .map(String::from);
        let made_up = || names::qualified(&names::dns_label(&format!("host-{ip}")), self.domain);
        from_dns.or(given).or(pointer.map(String::from)).unwrap_or_else(made_up)
    }
}

pub struct Reservation<'h> {
    pub mac: Mac,
    pub ip: IpAddr,
    host: &'h Host,
}

pub fn resolved<'h>(
    hosts: &'h [Host],
    directory: &Directory<'_>,
    session: &mut Session<'_>,
) -> Vec<Reservation<'h>> {
    let resolve = |host: &'h Host| {
        let ip = directory.address(&host.address);
        if ip.is_none() {
            let what = format!("a reservation of `{}`, whose address is not known,", host.address);
            unsupported(host.span, what, "import the zone that has this name too", session);
        }
        Some(Reservation { mac: host.mac, ip: ip?, host })
    };
    hosts.iter().filter_map(resolve).collect()
}

struct Port<'n> {
    network: &'n str,
    mac: Mac,
    addresses: Vec<IpAddr>,
}

#[derive(Default)]
pub struct Added {
    pub defaults: Entries,
    pub entries: Entries,
    /// Those of the new nodes.
    pub addresses: FxHashSet<IpAddr>,
}

pub fn plan(
    hosts: &[Reservation<'_>],
    networks: &Networks,
    site: &Site,
    project: &Project,
    directory: &Directory<'_>,
    session: &mut Session<'_>,
) -> Added {
    let by_name: FxHashMap<&str, &Node> =
        site.nodes.iter().filter_map(|node| Some((node.fqdn.as_deref()?, node))).collect();
    let by_mac: FxHashMap<Mac, &Node> = site
        .nodes
        .iter()
        .flat_map(|node| node.ports.iter().map(move |port| (port.mac, node)))
        .collect();
    let (mut added, mut remarks) = (Added::default(), FxHashMap::default());
    let (mut holders, mut named): (FxHashMap<IpAddr, Mac>, FxHashMap<Mac, String>) =
        Default::default();
    let mut machines: IndexMap<String, Vec<Port<'_>>> = IndexMap::new();
    let mut changes: IndexMap<&str, [Entries; 2]> = IndexMap::new();
    for reservation @ Reservation { mac, ip, host } in hosts {
        let Some(network) = networks.holding(*ip) else {
            contradicted(
                host.span,
                format!("no network holds {ip}"),
                "import the subnet too, or add it under `networks`",
                session,
            );
            continue;
        };
        if let Some(first) = holders.get(ip) {
            if first != mac {
                contradicted(
                    host.span,
                    format!("{ip} is reserved for {first} already"),
                    "an address is reserved for one port",
                    session,
                );
            }
            continue;
        }
        holders.insert(*ip, *mac);
        let mut name =
            named.get(mac).cloned().unwrap_or_else(|| directory.name(*ip, host.name.as_deref()));
        if let Some(node) = by_mac.get(mac).or(by_name.get(name.as_str())) {
            let [addresses, macs] = changes.entry(&node.name).or_default();
            pin(reservation, network, node, project, [addresses, macs], session);
            continue;
        }
        if project.model.is_some() {
            contradicted(
                host.span,
                format!("the model has no node `{name}`"),
                "add it to the model",
                session,
            );
            continue;
        }
        // Two machines of one name on one network are two nodes.
        if machines.get(&name).is_some_and(|ports| {
            ports.iter().any(|port| port.network == network && port.mac != *mac)
        }) {
            name = names::qualified(
                &names::dns_label(&format!("{}-{ip}", first_label(&name))),
                &site.domain,
            );
        }
        let ports = machines.entry(name.clone()).or_default();
        match ports.iter_mut().find(|port| port.mac == *mac) {
            None => ports.push(Port { network, mac: *mac, addresses: vec![*ip] }),
            Some(port)
                if port.network == network
                    && port.addresses.iter().all(|own| own.is_ipv4() != ip.is_ipv4()) =>
            {
                port.addresses.push(*ip)
            }
            Some(port) => {
                contradicted(
                    host.span,
                    format!("{mac} has {} already", port.addresses[0]),
                    "a port is on one untagged network, with one address of each family",
                    session,
                );
                continue;
            }
        }
        if let Some(sent) = host.name.as_deref().filter(|sent| {
            host.is_name_sent && !first_label(sent).eq_ignore_ascii_case(first_label(&name))
        }) {
            unsupported(
                host.span,
                format!("the name `{sent}`, which this host is told,"),
                &format!("the node is `{name}`; rename it if that matters"),
                session,
            );
        }
        remarks.entry(name.clone()).or_insert_with(|| remark(host.span, session));
        named.insert(*mac, name);
        added.addresses.insert(*ip);
    }
    for (name, [addresses, macs]) in changes {
        let keys = [("addresses", addresses), ("macs", macs)]
            .into_iter()
            .filter(|(_, entries)| !entries.is_empty());
        let keys: Entries =
            keys.map(|(key, entries)| (key.into(), Data::Table(entries).on_one_line())).collect();
        added.entries.extend((!keys.is_empty()).then(|| (name.into(), Data::Table(keys))));
    }
    let is_first = site.nodes.is_empty()
        && project.inventory.is_none()
        && project.defaults.is_virtual.is_none();
    if is_first && !machines.is_empty() {
        added.defaults.push(hardware_by_default());
    }
    let is_said = is_first || project.defaults.is_virtual == Some(false);
    let mut taken: FxHashSet<String> = site.nodes.names().map(String::from).collect();
    for (full_name, ports) in &machines {
        let (name, keys) = node(full_name, ports, is_said, &site.domain, &mut taken);
        added.entries.push((name, Data::Line(keys.into(), remarks.remove(full_name).flatten())));
    }
    added
}

/// `is_said` is whether the defaults already make it hardware.
fn node(
    full_name: &str,
    ports: &[Port<'_>],
    is_said: bool,
    domain: &str,
    taken: &mut FxHashSet<String>,
) -> (String, Data) {
    let label = first_label(full_name);
    let name = if taken.insert(label.to_owned()) { label } else { full_name };
    let mut keys = Vec::new();
    keys.extend(
        (name == label && relative_name(full_name, domain) != Some(label))
            .then(|| ("hostname", Data::text(full_name))),
    );
    keys.push(("networks", Data::texts(ports.iter().map(|port| port.network))));
    let addresses = ports.iter().map(|port| match &port.addresses[..] {
        [only] => (port.network.into(), Data::text(only)),
        both => (port.network.into(), Data::texts(both)),
    });
    keys.push(("addresses", Data::Table(addresses.collect())));
    let macs =
        ports.iter().enumerate().map(|(index, port)| (format!("eth{index}"), Data::text(port.mac)));
    keys.push(("macs", Data::Table(macs.collect())));
    keys.extend((!is_said).then_some(("virtual", Data::Flag(false))));
    (name.to_owned(), Data::Map(keys))
}

/// The comment that ends the line on which a reservation starts.
fn remark(at: Span, session: &Session<'_>) -> Option<String> {
    let line = session.sources.file(at.file).text[at.range().start..].lines().next()?;
    let text = line.split_once('#')?.1.replace(char::is_control, " ");
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Gives a node of the project the address and MAC that it really has, unless it is written otherwise.
fn pin(
    Reservation { mac, ip, host }: &Reservation<'_>,
    network: &str,
    node: &Node,
    project: &Project,
    [addresses, macs]: [&mut Entries; 2],
    session: &mut Session<'_>,
) {
    const HELP: &str = "if the file is right, change the project";
    let name = &node.name;
    let is_near = |own: IpAddr, prefix| {
        ipnet::IpNet::new(own, prefix).is_ok_and(|subnet| subnet.contains(ip))
    };
    let Some(address) = node.addresses.iter().find(|address| is_near(address.ip.0, address.prefix))
    else {
        return contradicted(host.span, format!("`{name}` is not on `{network}`"), HELP, session);
    };
    let port = address.port.as_ref().and_then(|port| node.port(port));
    let is_fixed =
        project.nodes.find(name).is_some_and(|spec| spec.addresses.find(network).is_some());
    if address.ip.0 != *ip && (is_fixed || addresses.iter().any(|(key, _)| key == network)) {
        return contradicted(
            host.span,
            format!("the project gives `{name}` {}", address.ip.0),
            HELP,
            session,
        );
    }
    match port.filter(|port| port.mac != *mac) {
        Some(port) if !port.mac_is_derived => {
            return contradicted(
                host.span,
                format!("the project gives `{name}` the MAC {}", port.mac),
                HELP,
                session,
            );
        }
        Some(port) => macs.push((port.name.to_string(), Data::text(mac))),
        None => {}
    }
    addresses.extend((address.ip.0 != *ip).then(|| (network.to_owned(), Data::text(ip))));
}
