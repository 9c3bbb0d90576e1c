//! Ardana's `persistent_state` to the lock file: members, and the addresses of servers and VIPs.

mod files;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

pub use self::files::State;
use self::files::{Address, Member};
use super::draft::{Draft, Entries, Stop};
use super::{CANNOT_IMPORT, IMPORT_CHOICE, contradicted};
use crate::compile::Compilation;
use crate::ir::{Node, Site, Vip, names};
use crate::normalize::ardana::{Model, state};
use crate::rewrite::Data;
use crate::session::Session;
use crate::source::Text;

/// Who has an address in the model.
enum Holder<'s> {
    /// With the address's position.
    Node(&'s Node, usize),
    Vip(&'s Vip),
}

pub fn carry_over(
    state: &State,
    draft: &mut Draft<'_, '_>,
    session: &mut Session<'_>,
) -> Result<(), Stop> {
    let first = draft.compile()?;
    if first.analysis.project.as_ref().is_some_and(|project| project.model.is_none())
        || first.analysis.model.is_some() && first.analysis.model_of_type::<Model>().is_none()
    {
        let help = "name the model's folder too, or write `model: FOLDER` in `rackc.yaml`";
        session.report(
            CANNOT_IMPORT
                .at(state.start, "this is the state of an Ardana model, but the project has none")
                .help(help),
        );
        return Ok(());
    }
    // Which addresses a server needs follows from its cluster, so the members come first.
    let servers = first
        .analysis
        .model_of_type::<Model>()
        .into_iter()
        .flat_map(|model| &model.sections.servers);
    let known: FxHashSet<&str> = servers.map(|server| &*server.id).collect();
    draft.change_lock(|lock| {
        let taken: FxHashSet<_> = state
            .members
            .iter()
            .map(|member| (member.group.as_str(), member.number.to_string()))
            .collect();
        let places: FxHashMap<_, _> =
            state.members.iter().map(|member| (member.server.as_str(), member)).collect();
        for (name, node) in entries(lock, "nodes") {
            let place = node["group"].as_str().zip(node["member"].as_str().map(String::from));
            if !places.contains_key(name.as_str())
                && place.is_some_and(|place| taken.contains(&place))
            {
                *node = serde_json::json!({});
            }
        }
        for member in state.members.iter().filter(|member| known.contains(member.server.as_str())) {
            let node = &mut lock["nodes"][member.server.as_str()];
            (node["group"], node["member"]) =
                (member.group.as_str().into(), member.number.to_string().into());
        }
    })?;
    let departures = departures(state, &draft.compile_cleanly()?, session);
    if !departures.is_empty() {
        draft.add(&vec![(state::KEY.into(), Data::Table(departures))])?;
    }
    let placed = draft.compile_cleanly()?;
    let Some(site) = &placed.analysis.site else { return Ok(()) };
    let holders = holders(state, site);
    draft.change_lock(|lock| pin_addresses(state, &holders, site, lock))?;
    if let Some(site) = &draft.compile_cleanly()?.analysis.site {
        report_differences(state, site, session);
    }
    Ok(())
}

/// The names and networks that servers have, though the model would not give them those now.
fn departures(state: &State, placed: &Compilation, session: &mut Session<'_>) -> Entries {
    let analysis = &placed.analysis;
    let Some((site, model)) = analysis.site.as_ref().zip(analysis.model_of_type::<Model>()) else {
        return Entries::new();
    };
    let mut found: IndexMap<&str, (Option<&str>, Vec<&str>)> = IndexMap::new();
    let mut first = None;
    for (address, holder) in state.addresses.iter().zip(holders(state, site)) {
        let node = address.server.as_ref().and_then(|id| site.nodes.get(id));
        let Some(node) = node.filter(|node| address.user == "server" && node.member.is_some())
        else {
            continue;
        };
        let name = (!is_named(node, &address.host)).then_some(address.host.as_str());
        let link = node
            .links
            .iter()
            .find(|link| holder.is_none() && site.networks[&link.network].holds(address.ip));
        let network = link.and_then(|link| {
            model.sections.networks.iter().find(|network| *network.name == *link.network)
        });
        let is_kept = |group: &str| {
            model
                .departures
                .get(&*node.name)
                .is_some_and(|kept| kept.network_groups.iter().any(|own| **own == *group))
        };
        let group = network.map(|network| &*network.network_group).filter(|group| !is_kept(group));
        if name.is_some() || group.is_some() {
            let own = found.entry(&node.name).or_default();
            own.0 = own.0.or(name);
            own.1.extend(group);
            first.get_or_insert((&node.name, address.span));
        }
    }
    if let Some((server, at)) = first {
        let message = format!(
            "the model would rename `{server}` or take an address from it, so `{}` keeps what it has",
            state::KEY
        );
        session.report(
            IMPORT_CHOICE
                .at(at, message)
                .help("remove a server's entry to have it follow the model"),
        );
    }
    let entry = |(server, (name, groups)): (&str, (Option<&str>, Vec<&str>))| {
        let groups = (!groups.is_empty()).then(|| ("network_groups", Data::texts(groups)));
        let keys = name.map(|name| ("name", Data::text(name))).into_iter().chain(groups);
        (server.to_owned(), Data::Map(keys.collect()).on_one_line())
    };
    found.into_iter().map(entry).collect()
}

fn entries<'v>(
    tree: &'v mut Value,
    key: &str,
) -> impl Iterator<Item = (&'v String, &'v mut Value)> + use<'v> {
    tree.get_mut(key).and_then(Value::as_object_mut).into_iter().flatten()
}

/// For each address of the state, who needs one there in the model.
fn holders<'s>(state: &State, site: &'s Site) -> Vec<Option<Holder<'s>>> {
    let own = state
        .addresses
        .iter()
        .filter_map(|address| Some((address.host.as_str(), address.server.as_ref()?)));
    let servers: FxHashMap<_, _> = own.collect();
    let mut taken = FxHashSet::default();
    let holder = |address: &Address| {
        let is_near = |network| site.networks[network].holds(address.ip);
        if address.user.starts_with("vip ") || address.user.ends_with("--cluster") {
            let vips = site
                .vips
                .iter()
                .filter(|vip| is_near(&vip.network) && is_for(vip, address, &servers, site));
            let vip = vips
                .filter(|vip| !taken.contains(&vip.name))
                .max_by_key(|vip| likeness(vip, address))?;
            taken.insert(&vip.name);
            return Some(Holder::Vip(vip));
        }
        let by_name = || site.nodes.iter().find(|node| is_named(node, &address.host));
        let server = address.server.as_ref().or(servers.get(address.host.as_str()).copied());
        let node = server.map_or_else(by_name, |id| site.nodes.get(id))?;
        let mut near = (0..node.addresses.len()).filter(|at| is_near(&node.addresses[*at].network));
        // A component's address follows the server's own on that network.
        Some(Holder::Node(node, near.nth(usize::from(address.user != "server"))?))
    };
    state.addresses.iter().map(holder).collect()
}

/// Whether the node's addresses are named after this member name.
fn is_named(node: &Node, member: &str) -> bool {
    let mut names = node.addresses.iter().flat_map(|address| &address.names);
    names.any(|name| name.strip_prefix(member).is_some_and(|rest| rest.starts_with('-')))
}

/// VIPs are named `PLANE/BALANCER`, `PLANE/BALANCER/COMPONENT` and `PLANE/CLUSTER/COMPONENT`.
fn is_for(vip: &Vip, address: &Address, servers: &FxHashMap<&str, &Text>, site: &Site) -> bool {
    let Some((owner, last)) = vip.name.rsplit_once('/') else { return false };
    match address.user.strip_suffix("--cluster") {
        // Early releases recorded the cluster's first member in place of its name.
        Some(component) => {
            let first = servers
                .get(address.host.as_str())
                .and_then(|id| site.nodes.get(id)?.member.as_ref());
            last == component && first.is_none_or(|member| member.group == owner)
        }
        None => {
            address.user.strip_prefix("vip for ").or(address.user.strip_prefix("vip "))
                == Some(last)
        }
    }
}

/// Control planes can have balancers of one name on one network. Their prefixes tell them apart.
fn likeness(vip: &Vip, address: &Address) -> Option<usize> {
    let host = names::dns_label(&address.host);
    let common = |name: &Text| {
        names::dns_label(name)
            .bytes()
            .zip(host.bytes())
            .take_while(|(one, other)| one == other)
            .count()
    };
    vip.names.iter().map(common).max()
}

fn pin_addresses(state: &State, holders: &[Option<Holder<'_>>], site: &Site, lock: &mut Value) {
    let written = serde_json::to_value(crate::lock::Written::new(
        site,
        &Default::default(),
        &Default::default(),
        None,
    ));
    let written = written.unwrap_or_default();
    let mut wanted: Vec<(Vec<&str>, String)> = Vec::new();
    for (address, holder) in state.addresses.iter().zip(holders) {
        let path = match holder {
            Some(Holder::Vip(vip)) => vec!["vips", vip.name.as_str()],
            Some(Holder::Node(node, position)) => {
                let now = node.addresses[*position].ip.0.to_string();
                let mut keys =
                    written["nodes"][&*node.name]["addresses"].as_object().into_iter().flatten();
                let Some((key, _)) = keys.find(|(_, ip)| ip.as_str() == Some(&now)) else {
                    continue;
                };
                vec!["nodes", &*node.name, "addresses", key.as_str()]
            }
            None => continue,
        };
        wanted.push((path, address.ip.to_string()));
    }
    // An earlier compile may have given these addresses to others.
    let in_use: FxHashSet<String> =
        state.addresses.iter().map(|address| address.ip.to_string()).collect();
    let release = |held: Option<&mut Value>| {
        let held = held.and_then(Value::as_object_mut).into_iter();
        held.for_each(|held| {
            held.retain(|_, ip| ip.as_str().is_none_or(|ip| !in_use.contains(ip)))
        });
    };
    entries(lock, "nodes").for_each(|(_, node)| release(node.get_mut("addresses")));
    release(lock.get_mut("vips"));
    for (path, ip) in wanted {
        *path.into_iter().fold(&mut *lock, |tree, key| &mut tree[key]) = ip.into();
    }
    // The first of two addresses on a network is known by coming first.
    let lists = entries(lock, "nodes").filter_map(|(_, node)| node.get_mut("addresses"));
    lists.for_each(Value::sort_all_objects);
    // Something may still answer at the rest, so they are given out last.
    for (address, _) in state.addresses.iter().zip(holders).filter(|(_, holder)| holder.is_none()) {
        if site.networks.iter().any(|network| network.holds(address.ip)) {
            lock["freed"][address.ip.to_string()] = address.host.as_str().into();
        }
    }
}

/// Compares the result with the state, whatever the reason for a difference.
fn report_differences(state: &State, site: &Site, session: &mut Session<'_>) {
    const HELP: &str = "import with the model that was last deployed, and make changes afterwards";
    for Member { server, group, number, span } in &state.members {
        let member = site.nodes.get(server).map(|node| node.member.as_ref());
        let problem = match member {
            None => format!("the model has no server `{server}`"),
            Some(Some(member)) if member.group == *group && member.number == *number => continue,
            Some(_) => {
                format!("the model has no place for `{server}` as member {number} of `{group}`")
            }
        };
        contradicted(*span, problem, HELP, session);
    }
    for (address, holder) in state.addresses.iter().zip(holders(state, site)) {
        let (name, ip) = match holder {
            Some(Holder::Node(node, position)) => (&*node.name, node.addresses[position].ip.0),
            Some(Holder::Vip(vip)) => (vip.name.as_str(), vip.ip.0),
            None => {
                let problem = format!("the model needs no address here for `{}`", address.host);
                contradicted(
                    address.span,
                    problem,
                    "rackc gives it out only when the pool has no other",
                    session,
                );
                continue;
            }
        };
        if ip != address.ip {
            contradicted(address.span, format!("the model gives `{name}` {ip}"), HELP, session);
        }
    }
}
