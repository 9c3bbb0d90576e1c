//! Servers to nodes.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::format_smolstr;

use super::format::{Network, NetworkGroup, Server};
use super::index::Index;
use super::members::{Group, Member};
use super::networks::Cabling;
use super::virt::VirtConfig;
use super::{disks, interfaces};
use crate::decode::span_of;
use crate::ir::{self, AddressRequest, Bmc, Draft, Duty, Host, Link, Node, NodeId, Os, Place};
use crate::source::Text;

/// What all servers with the same role, rack, NIC mapping and cluster have in common.
pub struct Pattern<'a, 'm> {
    /// The first of `servers`.
    pub server: &'m Server,
    pub servers: Vec<&'m Server>,
    pub group: Option<&'a Group<'m>>,
    /// The network that holds their `ip-addr`.
    pub home: Option<&'m Network>,
    pub node: Node,
    pub addressed: Vec<(Link, &'m NetworkGroup)>,
}

pub fn add<'a, 'm>(
    index: &Index<'m>,
    cabling: &Cabling<'_>,
    groups: &'a [Group<'m>],
    draft: &mut Draft,
) -> Vec<Pattern<'a, 'm>> {
    let servers = &index.sections.servers;
    let members = groups
        .iter()
        .enumerate()
        .flat_map(|(at, group)| group.members.iter().map(move |it| (at, it)));
    let places: FxHashMap<&str, (usize, usize, &Member<'_>)> = members
        .enumerate()
        .map(|(rank, (group, member))| (&*member.server.id, (rank, group, member)))
        .collect();
    let needed: Vec<_> =
        groups.iter().map(|group| interfaces::needed_groups(group, index)).collect();
    let admin = admin(index);
    let mut patterns = IndexMap::<_, _, FxBuildHasher>::default();
    let mut requests = Vec::with_capacity(servers.len());
    for server in servers {
        let place = places.get(&*server.id);
        let home = index
            .networks
            .values()
            .position(|it| it.cidr.is_some_and(|it| it.contains(&server.ip_addr.value)));
        let group = place.map(|(_, group, _)| *group);
        let kept =
            index.departures.get(&server.id.name).into_iter().flat_map(|kept| &kept.network_groups);
        let kept: Vec<&str> = kept.map(|name| &**name).collect();
        let key = (
            &*server.role,
            server.server_group.as_deref(),
            server.nic_mapping.as_deref(),
            group,
            home,
            kept.clone(),
        );
        let pattern = patterns.entry(key).or_insert_with(|| {
            let mut node = common_node(server, index);
            node.components =
                group.map(|group| groups[group].components.clone()).unwrap_or_default();
            let needed = group.map(|group| needed[group].iter().copied().chain(kept).collect());
            let addressed = interfaces::connect(
                &mut node,
                server,
                needed.as_ref(),
                index,
                cabling,
                &draft.site.networks,
            );
            let (group, home) = (group.map(|it| &groups[it]), home.map(|it| index.networks[it]));
            Pattern { server, servers: Vec::new(), group, home, node, addressed }
        });
        pattern.servers.push(server);
        let mut node = own_node(pattern.node.clone(), server, admin == Some(&server.id), index);
        let member = place.map(|&(_, group, member)| (&groups[group], member));
        let addresses = name_and_address(&mut node, server, member, &pattern.addressed, index);
        if draft.site.nodes.insert(node.compacted()).is_some() {
            requests.push((place.map_or(usize::MAX, |(rank, ..)| *rank), addresses));
        }
    }
    requests.sort_by_key(|(rank, _)| *rank);
    draft.addresses.extend(requests.into_iter().flat_map(|(_, addresses)| addresses));
    patterns.into_values().collect()
}

/// The first server whose role is in a group with the lifecycle manager.
fn admin<'m>(index: &Index<'m>) -> Option<&'m str> {
    let clusters = index.sections.control_planes.iter().flat_map(|plane| plane.groups());
    let managing: Vec<_> = clusters
        .filter(|it| it.service_components.iter().any(|it| it.name.value == "lifecycle-manager"))
        .collect();
    let servers = &index.sections.servers;
    let first =
        servers.iter().find(|server| managing.iter().any(|cluster| cluster.takes(&server.role)));
    first.or(servers.iter().find(|server| server.is_deployer)).map(|server| &*server.id)
}

/// Duties go by role, so a spare server is ready for the job that it would be picked for.
fn duties(role: &str, index: &Index<'_>) -> Vec<Duty> {
    let clusters = index.sections.control_planes.iter().flat_map(|plane| plane.groups());
    let duties = clusters.filter(|cluster| cluster.takes(role)).filter_map(|cluster| {
        let names = || cluster.service_components.iter().map(|component| &component.name.value);
        let is_controller = names().any(|name| !index.virt.clm_service_components.contains(name));
        if names().any(|name| name == "nova-compute") {
            Some(Duty::Compute)
        } else {
            is_controller.then_some(Duty::Controller)
        }
    });
    duties.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn common_node(server: &Server, index: &Index<'_>) -> Node {
    let disk_model = index.disk_model(server);
    Node {
        roles: vec![server.role.name.clone()],
        duties: duties(&server.role, index),
        rack: server.server_group.as_ref().map(|group| group.name.clone()),
        host: Some(Host::local().name),
        disks: disk_model.map(|model| disks::disks(model, index.virt)).unwrap_or_default(),
        layout: disk_model.map(|model| Arc::new(disks::layout(model))),
        ..Node::default()
    }
}

fn own_node(mut node: Node, server: &Server, is_admin: bool, index: &Index<'_>) -> Node {
    let virt = index.virt;
    (node.name, node.span) = (NodeId(server.id.name.clone()), server.id.span);
    let by_duty = match node.duties.first() {
        Some(Duty::Compute) => &virt.compute_flavor,
        Some(Duty::Controller) => &virt.controller_flavor,
        _ => &virt.clm_flavor,
    };
    let flavor =
        virt.flavors.find(&server.id).or(virt.flavors.find(&server.role)).unwrap_or(by_duty);
    if is_admin {
        node.duties.insert(0, Duty::Admin);
    }
    let image = image(server, virt);
    let zones = || index.ancestry(server.server_group.as_deref());
    node.instance = ir::Instance {
        image: Some(image.clone()),
        flavor: Some(flavor.clone()),
        availability_zone: zones()
            .find_map(|zone| virt.availability_zones.iter().find(|it| *it.0 == zone))
            .map(|it| it.1.clone()),
        tags: Duty::tags(&node.duties),
    };
    if let Some(size) = virt.sizes.find(flavor).or(virt.sizes.find("default")) {
        node.machine.cpus = size.cpus.0;
        node.machine.set_memory(size.memory);
    }
    if let Some(size) = index.cpu_model(server).and_then(|model| model.vm_size.as_ref()) {
        node.machine.cpus = size.vcpus.0;
    }
    if let Some(size) = index.memory_model(server).and_then(|model| model.vm_size.as_ref()) {
        node.machine.set_memory(size.ram);
    }
    if let Some(disk) = node.disks.first_mut() {
        disk.volume.source = virt.image_files.find(image).cloned();
    }
    if let Some((port, mac)) = node.ports.first_mut().zip(server.mac_addr) {
        (port.mac, port.span) = (mac.value, mac.span);
    }
    node.bmc = server.ilo_ip.map(|address| {
        Box::new(Bmc {
            address: format_smolstr!("{address}"),
            user: server.ilo_user.clone(),
            password_variable: server.ilo_password.as_ref().and_then(|it| it.variable.clone()),
            span: address.span,
            ..Bmc::default()
        })
    });
    node.os = Os {
        kernel_arguments: server.kopt_extras.clone(),
        implied: server.distro_id.is_none().then(|| "SLES".into()),
        ..server.distro_id.as_ref().map(Os::named).unwrap_or_default()
    };
    node
}

fn image<'a>(server: &Server, virt: &'a VirtConfig) -> &'a Text {
    let distro = server.distro_id.as_deref().unwrap_or(&virt.sles_distro_id);
    let configured =
        [&*server.id, &*server.role].into_iter().find_map(|key| virt.images.find(key)?.get(distro));
    let is_rhel = *distro == virt.rhel_distro_id || distro.starts_with("rhel");
    configured.unwrap_or(if is_rhel { &virt.rhel_image } else { &virt.sles_image })
}

fn name_and_address(
    node: &mut Node,
    server: &Server,
    member: Option<(&Group<'_>, &Member<'_>)>,
    addressed: &[(Link, &NetworkGroup)],
    index: &Index<'_>,
) -> Vec<AddressRequest> {
    let kept_name = index.departures.get(&server.id.name).and_then(|kept| kept.name.as_ref());
    let member_name = member.map(|(group, member)| match kept_name {
        Some(kept) => kept.to_string(),
        None => group.member_name(member.number, index),
    });
    let name_on = |group: &NetworkGroup| {
        member_name.as_ref().map(|name| format_smolstr!("{name}-{}", group.suffix()))
    };
    let main = addressed.iter().position(|(_, group)| group.hostname);
    let own_name = server.hostname.as_ref().map(|name| name.value.clone());
    let generated = || {
        main.and_then(|main| name_on(addressed[main].1)).or(member_name.as_deref().map(Text::new))
    };
    node.hostname_span = span_of(&server.hostname);
    node.hostname = own_name.or_else(generated).or(Some(server.id.name.clone()));
    node.member = member
        .map(|(group, member)| ir::Member { group: group.key.clone(), number: member.number });
    node.zone = member.and_then(|(_, member)| member.zone).map(Text::new);
    node.pool = member.map(|(group, _)| group.cluster.name.value.clone());

    let mut own_address = Some(server.ip_addr);
    let mut requests = Vec::with_capacity(addressed.len());
    for (position, (link, group)) in addressed.iter().enumerate() {
        let mut request = AddressRequest::on(&node.name, link);
        let cidr = index.networks.get(&*link.network).and_then(|network| network.cidr);
        let home =
            own_address.take_if(|address| cidr.is_some_and(|it| it.contains(&address.value)));
        request.fixed = home.map(|address| address.map(Place::Address));
        request.is_primary = main.map_or(home.is_some(), |main| main == position);
        request.address.names.extend(name_on(group));
        if !link.vlan.is_tagged() {
            request.address.port = node.leading_port(&link.device).map(|port| port.name.clone());
        }
        requests.push(request);
    }
    requests.extend(component_addresses(
        &requests,
        member_name.as_deref(),
        &node.components,
        addressed,
        index,
    ));
    requests
}

/// The further address that a component with `needs-ip` has on each of its servers.
fn component_addresses(
    own: &[AddressRequest],
    member_name: Option<&str>,
    components: &[Text],
    addressed: &[(Link, &NetworkGroup)],
    index: &Index<'_>,
) -> Vec<AddressRequest> {
    let known = components.iter().filter_map(|name| index.catalogue.components.get_full(name));
    let mut needing: Vec<_> = known.filter(|(.., component)| component.needs_ip).collect();
    needing.sort_by_key(|(position, ..)| *position);
    let requests = needing.into_iter().filter_map(|(.., component)| {
        let (group, _) = index.endpoint_group(&component.name)?;
        let position = addressed.iter().position(|(_, it)| *it.name == *group.name)?;
        let mut request = AddressRequest::on(&own[position].node, &addressed[position].0);
        request.address.names.push(format_smolstr!(
            "{}-{}-{}",
            member_name?,
            component.mnemonic,
            group.suffix()
        ));
        Some(request)
    });
    requests.collect()
}
