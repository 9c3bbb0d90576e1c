//! The `cluster_template` of a devops template: how many nodes get which roles.

use super::format::captured;
use crate::decode::{self, At, Map, record};
use crate::diagnostic::{INCOMPLETE, Severity, words};
use crate::ir::Site;
use crate::load::Node;
use crate::normalize::{Model, devops};
use crate::session::Session;
use crate::source::Text;

/// The devops role of a node that waits for Fuel to give it one.
const UNASSIGNED: &str = "fuel_slave";

/// Each key of `settings.storages`, and the built-in setting that it stands for.
const STORAGE_KEYS: [(&str, &str); 6] = [
    ("volume-lvm", "volumes_lvm"),
    ("volume-ceph", "volumes_ceph"),
    ("image-ceph", "images_ceph"),
    ("rados-ceph", "objects_ceph"),
    ("ephemeral-ceph", "ephemeral_ceph"),
    ("replica-ceph", "osd_pool_size"),
];

type Values = Vec<(At<Text>, Node)>;

record! {
    pub struct ClusterTemplate(Kebab, Ignore) {
        nodes: Vec<NodeCount>,
        settings: TemplateSettings,
        network: TemplateNetwork,
    }

    pub struct NodeCount(Kebab, Ignore) {
        roles: Vec<Text>,
        count: u32 = 1,
        /// The group that the nodes are taken from.
        nodegroup: Option<Text>,
    }

    pub struct TemplateSettings(Kebab, Ignore) {
        components: Map<At<Text>, Node>,
        storages: Map<At<Text>, Node>,
    }

    pub struct TemplateNetwork(Kebab, Ignore) {
        provider: Option<Text>,
        segment_type: Option<Text>,
        pubip_to_all: Option<Node>,
    }
}

/// fuel-devops never read this section, so its mistakes count only where roles have a meaning.
pub fn read(
    model: &dyn Model,
    is_used: bool,
    session: &mut Session<'_>,
) -> Option<ClusterTemplate> {
    let root = model.of_type::<devops::Model>()?.cluster.as_ref()?;
    let read = |session: &mut Session<'_>| decode::document(root, session).ok();
    if is_used { read(session) } else { captured(session, read).0 }
}

impl ClusterTemplate {
    /// The built-in settings that the template gives, by group.
    pub fn settings(&self) -> Vec<(At<Text>, Values)> {
        let named = |name: &str, span| At::new(Text::from(name), span);
        let storage = self.settings.storages.iter().filter_map(|(key, value)| {
            let (_, setting) = STORAGE_KEYS.iter().find(|it| it.0 == key.value)?;
            Some((named(setting, key.span), value.clone()))
        });
        let public = self.network.pubip_to_all.iter();
        let public = public.map(|it| (named("assign_to_all_nodes", it.span), it.clone()));
        vec![
            (named("storage", self.span), storage.collect()),
            (named("additional_components", self.span), self.settings.components.to_vec()),
            (named("public_network_assignment", self.span), public.collect()),
        ]
    }

    /// Gives the roles to the nodes that have none yet, in the model's order.
    pub fn assign(&self, site: &mut Site, is_used: bool, session: &mut Session<'_>) {
        for wanted in self.nodes.iter().filter(|it| !it.roles.is_empty()) {
            let is_rack = |name: &&Text| site.nodes.iter().any(|it| it.rack.as_ref() == Some(name));
            let rack = wanted.nodegroup.as_ref().filter(is_rack);
            let free = site.nodes.iter_mut().filter(|node| {
                node.roles == [UNASSIGNED] && (rack.is_none() || node.rack.as_ref() == rack)
            });
            let mut found = 0;
            for node in free.take(wanted.count as usize) {
                node.roles.extend(wanted.roles.iter().cloned());
                found += 1;
            }
            if is_used && found < wanted.count {
                let message = format!(
                    "{} should be on {}, but only {found} can be had",
                    words::listed(&wanted.roles),
                    words::count(wanted.count, "node")
                );
                let help = format!("lower `count`, or add nodes with the role `{UNASSIGNED}`");
                let diagnostic = INCOMPLETE.at(wanted.span, message).help(help);
                session.report(diagnostic.severity(Severity::Warning));
            }
        }
    }
}
