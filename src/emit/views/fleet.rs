//! Nodes sorted by what they are for: deploy groups, database pools and monitoring.

use std::collections::BTreeMap;
use std::net::IpAddr;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::emit::pack::identifier;
use crate::emit::{Job, cannot_express, gap};
use crate::ir::{Ip, Node, NodeId, Protocol, Site, Status, names};
use crate::source::Text;

const DATABASE_ROLES: [&str; 5] = ["database", "db", "mysql", "mariadb", "postgres"];

/// A node, in brief.
#[derive(Clone, Serialize)]
pub struct Host<'a> {
    name: &'a NodeId,
    /// The name with only letters, digits, `.`, `_` and `-`.
    id: String,
    fqdn: Option<&'a Text>,
    address: IpAddr,
}

pub fn host_id(node: &Node) -> String {
    names::file_name(&node.name).replace('+', "_")
}

/// The kind and value of each group that a node is in by what it is.
pub fn memberships(node: &Node) -> impl Iterator<Item = (&'static str, &str)> {
    let roles = node.roles.iter().map(|role| ("role", Some(role.as_str())));
    let others = [
        ("pool", node.pool.as_deref()),
        ("rack", node.rack.as_deref()),
        ("status", Some(node.status.word())),
    ];
    roles.chain(others).filter_map(|(kind, value)| Some((kind, value?)))
}

pub fn group_name(kind: &str, value: &str) -> String {
    identifier(&format!("{kind}_{value}").to_lowercase())
}

fn host(node: &Node) -> Option<Host<'_>> {
    Some(Host {
        name: &node.name,
        id: host_id(node),
        fqdn: node.fqdn.as_ref(),
        address: node.address?,
    })
}

/// The allocated nodes with a role, or with a role and pool, or with those and a secondary role.
#[derive(Serialize)]
pub struct Group<'a> {
    /// Its parts in lower case, joined with `/`.
    pub name: String,
    role: &'a Text,
    pool: Option<&'a Text>,
    secondary_role: Option<&'a Text>,
    hosts: Vec<Host<'a>>,
}

pub fn groups(site: &Site) -> Vec<Group<'_>> {
    let mut groups: BTreeMap<String, Group<'_>> = BTreeMap::new();
    for (node, host) in site
        .nodes
        .iter()
        .filter(|it| it.status == Status::Allocated)
        .filter_map(|it| Some((it, host(it)?)))
    {
        let (pool, secondary) = (node.pool.as_ref(), node.secondary_role.as_ref());
        let levels =
            [Some((None, None)), pool.map(|_| (pool, None)), secondary.map(|_| (pool, secondary))];
        for (role, (pool, secondary_role)) in
            node.roles.iter().flat_map(|role| levels.iter().flatten().map(move |it| (role, *it)))
        {
            let part = |name: &str| names::file_name(&name.to_lowercase()).replace('.', "_");
            let pool_part = pool.map(|it| part(it)).or(secondary_role.map(|_| "_".into()));
            let parts: Vec<String> =
                [Some(part(role)), pool_part, secondary_role.map(|it| part(it))]
                    .into_iter()
                    .flatten()
                    .collect();
            let name = parts.join("/");
            let group = groups.entry(name.clone()).or_insert(Group {
                name,
                role,
                pool,
                secondary_role,
                hosts: Vec::new(),
            });
            group.hosts.push(host.clone());
        }
    }
    groups.into_values().collect()
}

#[derive(Default, Serialize)]
pub struct Databases<'a> {
    pools: BTreeMap<&'a str, DatabasePool<'a>>,
    /// Machines that are ready and belong to no pool.
    spares: Vec<Host<'a>>,
}

#[derive(Default, Serialize)]
struct DatabasePool<'a> {
    master: Option<Host<'a>>,
    slaves: Vec<Replica<'a>>,
    spares: Vec<Host<'a>>,
}

#[derive(Serialize)]
struct Replica<'a> {
    #[serde(flatten)]
    host: Host<'a>,
    secondary_role: Option<&'a Text>,
}

/// The secondary role says which is the master. A spare is provisioned, or is called one.
pub fn databases<'a>(job: Job<'a>, diagnostics: &mut Diagnostics) -> Databases<'a> {
    let site = job.given.site;
    let mut databases = Databases::default();
    let nodes = site.nodes.iter().filter(|node| {
        node.status.is_monitored() && DATABASE_ROLES.iter().any(|role| node.has_role(role))
    });
    for (node, host) in nodes.filter_map(|node| Some((node, host(node)?))) {
        let secondary_role = node.secondary_role.as_ref();
        let is = |word: &str| secondary_role.is_some_and(|role| role.eq_ignore_ascii_case(word));
        let Some(name) = &node.pool else {
            databases.spares.push(host);
            continue;
        };
        let pool = databases.pools.entry(name).or_default();
        if node.status == Status::Provisioned || is("spare") {
            pool.spares.push(host);
        } else if !is("master") && !is("primary") {
            pool.slaves.push(Replica { host, secondary_role });
        } else if let Some(first) = &pool.master {
            cannot_express(diagnostics, job.target, gap!("second-database-master"), name, || {
                (
                    node.span,
                    format!(
                        "`{}` is left out of the pool `{name}`, whose master is `{}`",
                        node.name, first.name
                    ),
                    "give the pool one master".into(),
                )
            });
        } else {
            pool.master = Some(host);
        }
    }
    databases
}

/// Hosts and the groups that they are in, as Ansible and Nagios both want them.
#[derive(Serialize)]
pub struct Roster<'a> {
    hosts: Vec<Entry<'a>>,
    /// The ids of each group's hosts, by a name such as `role_app`.
    groups: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    host: Host<'a>,
    user: Option<&'a Text>,
    /// It is a switch or the like, which has no login.
    appliance: bool,
    /// The ports that balancers send requests to.
    services: Vec<Service<'a>>,
}

#[derive(Clone, Serialize)]
struct Service<'a> {
    name: &'a Text,
    ip: Ip,
    port: u16,
    tls: bool,
    /// Set if the service answers HTTP checks on this port.
    path: Option<&'a str>,
}

pub fn roster(site: &Site, includes: fn(&Node) -> bool) -> Roster<'_> {
    let mut services: FxHashMap<&NodeId, Vec<Service<'_>>> = FxHashMap::default();
    for listener in site.balancers.iter().flat_map(|balancer| &balancer.listeners) {
        let is_http = listener.protocol == Protocol::Http && listener.check_port.is_none();
        let path = listener.check_path.as_deref().filter(|_| is_http);
        for backend in &listener.backends {
            let own = services.entry(&backend.node).or_default();
            if own.iter().all(|it| it.port != backend.port && *it.name != listener.name) {
                own.push(Service {
                    name: &listener.name,
                    ip: backend.ip,
                    port: backend.port,
                    tls: backend.tls || listener.check_tls,
                    path,
                });
            }
        }
    }
    let mut roster = Roster { hosts: Vec::new(), groups: BTreeMap::new() };
    let mut group_names: FxHashMap<(&str, &str), String> = FxHashMap::default();
    for (node, host) in
        site.nodes.iter().filter(|node| includes(node)).filter_map(|node| Some((node, host(node)?)))
    {
        for (kind, value) in memberships(node) {
            let name = group_names.entry((kind, value)).or_insert_with(|| group_name(kind, value));
            let members = roster.groups.entry(name.clone()).or_default();
            if members.last() != Some(&host.id) {
                members.push(host.id.clone());
            }
        }
        let user = node.users.first().map(|user| &user.name);
        roster.hosts.push(Entry {
            host,
            user,
            appliance: node.appliance,
            services: services.remove(&node.name).unwrap_or_default(),
        });
    }
    roster
}
