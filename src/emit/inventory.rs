//! What Ansible is told of the site. `targets/inventory` has the templates.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::descriptor::{Descriptor, View};
use super::pack::identifier;
use super::views::{fleet, value};
use crate::ir::{Node, Site, Variables};
use crate::source::Text;

pub static TARGET: Descriptor = Descriptor {
    name: "inventory",
    views: &[View::OfSite("ansible", |job, _| value(&ansible(job.site)))],
    ..Descriptor::BLANK
};

#[derive(Serialize)]
struct Inventory<'a> {
    /// rackc's own variables, without those that the model sets. None of them is an expression.
    facts: IndexMap<&'static str, Value>,
    variables: &'a Variables,
    /// Each is a [`Host`], converted at once so that a large site is not held in two forms.
    hosts: Vec<tera::Value>,
    groups: BTreeMap<String, Group>,
}

#[derive(Serialize)]
struct Host<'a> {
    id: String,
    facts: IndexMap<&'static str, Value>,
    variables: &'a Variables,
}

#[derive(Default, Serialize)]
struct Group {
    hosts: Vec<String>,
    /// The group for which this one is another name.
    same_as: Option<String>,
}

fn ansible(site: &Site) -> Inventory<'_> {
    let is_managed =
        |node: &&Node| node.status.is_in_dns() && node.address.is_some() && !node.appliance;
    let (mut hosts, mut groups) = (Vec::new(), BTreeMap::<String, Group>::new());
    let mut names: FxHashMap<(&str, &str), String> = FxHashMap::default();
    for node in site.nodes.iter().filter(is_managed) {
        let id = fleet::host_id(node);
        let derived = fleet::memberships(node).map(|(kind, value)| {
            names.entry((kind, value)).or_insert_with(|| fleet::group_name(kind, value)).clone()
        });
        for name in derived.chain(node.groups.iter().map(Text::to_string)) {
            let members = &mut groups.entry(name).or_default().hosts;
            if members.last() != Some(&id) {
                members.push(id.clone());
            }
        }
        let facts = unless_set(node_facts(node, site), &[&node.variables, &site.variables]);
        hosts.push(value(&Host { id, facts, variables: &node.variables }));
    }
    add_plain_names(&mut groups, &names);
    let facts = unless_set(site_facts(site), &[&site.variables]);
    Inventory { facts, variables: &site.variables, hosts, groups }
}

/// A group whose name has a hash moves to a name that a person can type, unless two would get the
/// same. Playbooks may use the name with the hash, so that stays as another name.
fn add_plain_names(groups: &mut BTreeMap<String, Group>, names: &FxHashMap<(&str, &str), String>) {
    let mut wanted: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for ((kind, value), name) in names {
        let text = format!("{kind}_{value}").to_lowercase();
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if identifier(&text).len() != text.len() && plain != *kind && !groups.contains_key(&plain) {
            wanted.entry(plain).or_default().push(name);
        }
    }
    for (plain, hashed) in wanted {
        if hashed.iter().all(|name| *name == hashed[0]) {
            let other_name = Group { hosts: Vec::new(), same_as: Some(plain.clone()) };
            let group = groups.insert(hashed[0].clone(), other_name);
            groups.extend(group.map(|group| (plain, group)));
        }
    }
}

type Facts = Vec<(&'static str, Value)>;

fn unless_set(facts: Facts, variables: &[&Variables]) -> IndexMap<&'static str, Value> {
    let is_open = |name: &str| variables.iter().all(|own| !own.contains_key(name));
    facts.into_iter().filter(|(name, value)| !value.is_null() && is_open(name)).collect()
}

fn site_facts(site: &Site) -> Facts {
    let floating: IndexMap<_, _> = site.vips.iter().map(|vip| (&vip.name, vip.ip)).collect();
    let subnets = site.networks.iter().filter_map(|own| Some((&own.name, own.cidr?)));
    let facts = json!({
        "name": site.name,
        "domain": site.domain,
        "subnets": subnets.collect::<IndexMap<_, _>>(),
        "floating_addresses": floating,
    });
    vec![("rackc_site", facts)]
}

fn node_facts(node: &Node, site: &Site) -> Facts {
    let mut addresses = IndexMap::new();
    for address in &node.addresses {
        let network = &site.networks[&address.network];
        // The parts of a network that is split by rack go by one name, so that a playbook can.
        let name = match (&network.group, &network.twin_of) {
            (Some(group), Some(_)) => format!("{group}-v6"),
            (Some(group), None) => group.to_string(),
            (None, _) => network.name.to_string(),
        };
        addresses.entry(name).or_insert(address.ip);
    }
    let attributes = node.attributes.iter().filter(|(name, _)| !crate::source::is_credential(name));
    let facts = json!({
        "roles": node.roles,
        "pool": node.pool,
        "rack": node.rack,
        "status": node.status,
        "addresses": addresses,
        "bmc": node.bmc.as_deref().map(|bmc| &bmc.address),
        "attributes": attributes.collect::<IndexMap<_, _>>(),
    });
    vec![
        ("ansible_host", json!(node.address)),
        ("ansible_user", json!(account(node))),
        ("fqdn", json!(node.fqdn)),
        ("rackc", facts),
    ]
}

/// The first account with a key, or else the first. Beside the model's own user data, one without a
/// key may not be made at all, and the key in the meta-data goes to the image's account.
fn account(node: &Node) -> Option<&Text> {
    let has_own_text = node.seed.as_ref().is_some_and(|seed| seed.user_data.is_some());
    let users = node.users.iter().filter(|user| !has_own_text || !user.ssh_keys.is_empty());
    Some(&users.min_by_key(|user| user.ssh_keys.is_empty())?.name)
}
