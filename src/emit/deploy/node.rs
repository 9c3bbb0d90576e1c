//! `nodes/<node>.json`: all that one node receives.

use std::net::IpAddr;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value as Json;

use super::json_file;
use super::timetable::{Step, Timetable};
use crate::diagnostic::Diagnostics;
use crate::emit::{Job, revealed};
use crate::ir::{Ip, NetworkRole, Node, RoleVip, Setting, Site, names};
use crate::source::Text;

#[derive(Serialize)]
struct NodeFile<'a> {
    node: &'a str,
    fqdn: Option<&'a str>,
    address: Option<IpAddr>,
    roles: &'a [Text],
    tags: &'a [Text],
    steps: &'a [Step<'a>],
    network_roles: IndexMap<&'a str, Attachment<'a>>,
    vips: &'a [Vip<'a>],
    settings: &'a IndexMap<&'a str, IndexMap<&'a str, Json>>,
}

/// Where a kind of traffic reaches the node.
#[derive(Serialize)]
struct Attachment<'a> {
    network: &'a str,
    link: &'a str,
    ip: Option<Ip>,
}

#[derive(Serialize)]
struct Vip<'a> {
    #[serde(flatten)]
    held: &'a RoleVip,
    network_role: &'a str,
    network: &'a str,
    ip: Ip,
}

pub fn files(job: Job<'_>, timetable: &Timetable<'_>, diagnostics: &mut Diagnostics) {
    let (site, deployment) = (job.site, timetable.deployment);
    let holds_secret = deployment.secrets().next().is_some();
    let mut settings: IndexMap<&str, IndexMap<&str, Json>> = IndexMap::new();
    for (group, values) in &deployment.settings {
        for (name, setting) in values {
            let value = match setting {
                Setting::Plain(value) => value.clone(),
                Setting::Secret(secret) => revealed(secret, site.span, diagnostics).into(),
            };
            settings.entry(group).or_default().insert(name, value);
        }
    }
    let vips: Vec<_> = deployment.network_roles.iter().flat_map(|role| vips(role, site)).collect();
    let members = timetable.orders.iter().flat_map(|(cohort, steps)| {
        cohort.nodes.iter().filter_map(move |name| Some((site.nodes.get(name)?, cohort, steps)))
    });
    let members: Vec<_> = members.collect();
    let files = members.into_par_iter().map(|(node, cohort, steps)| {
        let attached = deployment
            .network_roles
            .iter()
            .filter_map(|it| Some((it.name.as_str(), attachment(it, node)?)));
        let content = NodeFile {
            node: &node.name,
            fqdn: node.fqdn.as_deref(),
            address: node.address,
            roles: &cohort.roles,
            tags: &cohort.tags,
            steps,
            network_roles: attached.collect(),
            vips: &vips,
            settings: &settings,
        };
        json_file(&format!("nodes/{}.json", names::file_name(&node.name)), &content)
            .private_if(holds_secret)
    });
    files.for_each(|file| job.write(file));
}

fn vips<'a>(role: &'a NetworkRole, site: &'a Site) -> impl Iterator<Item = Vip<'a>> {
    role.vips.iter().filter_map(|held| {
        let vip = site.vips.iter().find(|vip| vip.name == held.name)?;
        Some(Vip { held, network_role: &role.name, network: &vip.network, ip: vip.ip })
    })
}

fn attachment<'a>(role: &NetworkRole, node: &'a Node) -> Option<Attachment<'a>> {
    let link = node.links.iter().find(|link| role.networks.contains(&link.network))?;
    let ip = node.address_on(&link.network).map(|address| address.ip);
    Some(Attachment { network: &link.network, link: &link.name, ip })
}
