//! Which server is which member of which cluster.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Cluster, ControlPlane, Policy, Server};
use super::index::Index;
use crate::diagnostic::{Diagnostics, INCONSISTENT, cause, codes, words};
use crate::lock::{LOCK_OVERRIDDEN, Lock};
use crate::source::Text;

codes! {
    /// A cluster or resource group cannot find as many servers as it needs. A server must have one
    /// of the group's roles and be in one of its failure zones. With the `strict` policy, each zone
    /// must also give a server before any gives a second.
    TOO_FEW_SERVERS: Error = "too-few-servers", whole_model => Ardana("
        control-planes:
          - name: second
            clusters: [{name: api, server-role: CONTROLLER-ROLE, member-count: 3}]
    ");
}

/// A cluster or resource group, and the servers that it got.
pub struct Group<'m> {
    pub plane: &'m ControlPlane,
    pub cluster: &'m Cluster,
    pub is_resource: bool,
    /// `<control plane>/<name>`
    pub key: Text,
    pub components: Arc<[Text]>,
    /// By rising number.
    pub members: Vec<Member<'m>>,
}

#[derive(Clone, Copy)]
pub struct Member<'m> {
    pub server: &'m Server,
    pub number: u32,
    pub zone: Option<&'m str>,
}

impl<'m> Group<'m> {
    pub fn runs(&self, component: &str) -> bool {
        self.components.iter().any(|it| it == component)
    }

    /// What each of the member's host names starts with.
    pub fn member_name(&self, number: u32, index: &Index<'_>) -> String {
        let (plane, own) = (index.name_prefix(self.plane), self.cluster.prefix());
        let naming = index.sections.cloud.first().and_then(|cloud| cloud.hostname_data.as_ref());
        match self.is_resource {
            true => format!("{plane}-{own}{number:04}"),
            false => format!(
                "{plane}-{own}{}{number}",
                naming.map_or("-m", |it| it.member_prefix.as_deref().unwrap_or(""))
            ),
        }
    }

    pub fn zones(&self) -> Vec<&'m str> {
        let own = &self.cluster.failure_zones;
        (if own.is_empty() { &self.plane.failure_zones } else { own })
            .iter()
            .map(|it| &**it)
            .collect()
    }

    fn limit(&self) -> usize {
        self.cluster
            .member_count
            .or(self.cluster.max_count)
            .map_or(usize::MAX, |it| it.value as usize)
    }
}

/// Control planes go in name order, and in each the clusters before the resources.
pub fn allocate<'m>(
    index: &Index<'m>,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) -> Vec<Group<'m>> {
    let mut planes: Vec<&ControlPlane> = index.sections.control_planes.iter().collect();
    planes.sort_by_key(|plane| &plane.name.name);
    let mut groups = Vec::new();
    for plane in planes {
        for (position, cluster) in plane.groups().enumerate() {
            groups.push(Group {
                plane,
                cluster,
                is_resource: position >= plane.clusters.len(),
                key: format!("{}/{}", plane.name, cluster.name).into(),
                components: index.components(plane, cluster).into_keys().cloned().collect(),
                members: Vec::new(),
            });
        }
    }
    let mut taken = restore(&mut groups, index, lock, diagnostics);
    let mut by_group: FxHashMap<Option<&str>, Vec<&Server>> = FxHashMap::default();
    for server in &index.sections.servers {
        by_group.entry(server.server_group.as_deref()).or_default().push(server);
    }
    by_group.values_mut().for_each(|servers| servers.sort_by_key(|it| !it.ardana_hypervisor));
    for group in &mut groups {
        fill(group, &by_group, &mut taken, index);
        check_size(group, diagnostics);
    }
    groups
}

/// Locked servers keep their places, as long as their role fits and the group has room.
fn restore<'m>(
    groups: &mut [Group<'m>],
    index: &Index<'m>,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) -> FxHashSet<&'m str> {
    for server in &index.sections.servers {
        let Some(locked) = lock.member(&server.id) else { continue };
        if let Some(group) =
            groups.iter_mut().find(|it| it.key == locked.group && it.cluster.takes(&server.role))
        {
            let zones = group.zones();
            let zone = index.ancestry(server.server_group.as_deref()).find(|it| zones.contains(it));
            if let Some(rack) =
                server.server_group.as_ref().filter(|_| zone.is_none() && !zones.is_empty())
            {
                diagnostics.push_shared(cause!(INCONSISTENT, "member-outside-zones"), (&group.key, &rack.name), |code| {
                    let (name, cluster) = (&server.id, &group.cluster.name);
                    let message = format!(
                        "`{name}` stays in `{cluster}`, though it is in none of its failure zones"
                    );
                    code.at(rack.span, message)
                        .also(cluster.span, format!("this takes from {}", words::listed(&zones)))
                        .help("move the server back, or remove its entry from `rackc.lock`")
                });
            }
            group.members.push(Member { server, number: locked.number, zone });
        }
    }
    for group in groups.iter_mut() {
        group.members.sort_by_key(|member| member.number);
        group.members.dedup_by_key(|member| member.number);
        let (kept, cluster) = (group.limit().min(group.members.len()), &group.cluster.name);
        let dropped: Vec<_> = group.members.drain(kept..).map(|it| &it.server.id).collect();
        if !dropped.is_empty() {
            let message = format!(
                "`{cluster}` now takes {}, so it loses {}",
                words::count(kept, "server"),
                words::listed(&dropped)
            );
            diagnostics.push(LOCK_OVERRIDDEN.at(cluster.span, message));
        }
    }
    groups.iter().flat_map(|group| &group.members).map(|member| &*member.server.id).collect()
}

type ByServerGroup<'m> = FxHashMap<Option<&'m str>, Vec<&'m Server>>;

/// A zone's own servers, then those of the groups below it, depth first.
fn servers_below<'m>(
    zone: &'m str,
    by_group: &ByServerGroup<'m>,
    index: &Index<'m>,
) -> Vec<&'m Server> {
    let (mut servers, mut waiting, mut seen) = (Vec::new(), vec![zone], FxHashSet::default());
    while let Some(name) = waiting.pop() {
        if seen.insert(name) {
            servers.extend(by_group.get(&Some(name)).into_iter().flatten());
            let children =
                index.server_groups.get(name).into_iter().flat_map(|it| &it.server_groups);
            waiting.extend(children.rev().map(|child| &**child));
        }
    }
    servers
}

fn fill<'m>(
    group: &mut Group<'m>,
    by_group: &ByServerGroup<'m>,
    taken: &mut FxHashSet<&'m str>,
    index: &Index<'m>,
) {
    let zones = group.zones();
    let policy = group.cluster.allocation_policy;
    let is_strict = policy.map_or(!group.is_resource, |policy| policy == Policy::Strict);
    let mut queues: Vec<_> = zones
        .iter()
        .map(|zone| (Some(*zone), servers_below(zone, by_group, index).into_iter()))
        .collect();
    let anywhere = if zones.is_empty() {
        index.sections.servers.iter().collect()
    } else {
        by_group.get(&None).cloned().unwrap_or_default()
    };
    queues.push((None, anywhere.into_iter()));

    let mut open = zones.clone();
    let close = |open: &mut Vec<&'m str>, used: Option<&str>| {
        open.retain(|zone| !is_strict || Some(*zone) != used);
        if open.is_empty() {
            open.clone_from(&zones);
        }
    };
    group.members.iter().for_each(|member| close(&mut open, member.zone));
    let locked: FxHashSet<u32> = group.members.iter().map(|member| member.number).collect();
    for number in (1..).filter(|number| !locked.contains(number)).take(group.limit() - locked.len())
    {
        let mut candidates =
            queues.iter_mut().filter(|(zone, _)| zone.is_none_or(|it| open.contains(&it)));
        let found = candidates.find_map(|(zone, queue)| {
            let server = queue.find(|it| group.cluster.takes(&it.role) && taken.insert(&it.id))?;
            Some(Member { server, number, zone: *zone })
        });
        let Some(member) = found else { break };
        close(&mut open, member.zone);
        group.members.push(member);
    }
    group.members.sort_by_key(|member| member.number);
}

fn check_size(group: &Group<'_>, diagnostics: &mut Diagnostics) {
    let (cluster, found) = (group.cluster, group.members.len());
    let stated = cluster.member_count.or(cluster.min_count);
    let needed = stated.map_or(u32::from(!group.is_resource), |count| count.value);
    // A minimum above the maximum is another mistake.
    if found < group.limit().min(needed as usize) {
        let message = format!(
            "`{}` needs {}, but gets {found}",
            cluster.name,
            words::count(needed, "server")
        );
        let (roles, zones) = (words::alternatives(&cluster.server_role), group.zones());
        let place = if zones.is_empty() {
            String::new()
        } else {
            format!(", spread over {}", words::listed(&zones))
        };
        let diagnostic =
            TOO_FEW_SERVERS.at(stated.map_or(cluster.name.span, |count| count.span), message);
        diagnostics.push(
            diagnostic
                .help(format!("add servers with the role {roles}{place}, or lower the count")),
        );
        diagnostics.mark_model_partial();
    }
}
