//! A heat model's servers to nodes.

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::format::{self, DiskModel, HeatModel, InterfaceModel, Server};
use crate::diagnostic::{CONFLICT, INCOMPLETE, duplicate};
use crate::ir::{
    AddressRequest, Bmc, Bond, ByteSize, Disk, Draft, Duty, Host, Instance, Link, Node, NodeId,
    Place, Port, Purpose, Site,
};
use crate::normalize::ardana::disks::whole_disk;
use crate::rules::repeats;
use crate::session::Session;

const SYSTEM_DISK: &str = "/dev/vda";
const SYSTEM_DISK_SIZE: ByteSize = ByteSize::gib(40);

pub fn add(model: &HeatModel, draft: &mut Draft, session: &mut Session<'_>) {
    let cabled = model.interface_models.iter();
    let cabled: FxHashMap<&str, Node> =
        cabled.map(|(name, ports)| (&**name, cable(ports, &draft.site, session))).collect();
    let disk_sets = model.disk_models.iter();
    let disk_sets: FxHashMap<&str, Vec<Disk>> =
        disk_sets.map(|(name, volumes)| (&**name, disks(volumes, session))).collect();
    for server in &model.servers {
        let Some(cabled) = cabled.get(&*server.interface_model) else { continue };
        let mut node = describe(server, cabled.clone());
        let own = server.disk_model.as_ref().and_then(|name| disk_sets.get(&**name).cloned());
        node.disks = own
            .unwrap_or_else(|| vec![Disk::blank(SYSTEM_DISK, Some(SYSTEM_DISK_SIZE), node.span)]);
        let request = address(server, &mut node, model, session);
        if draft.site.nodes.insert(node.compacted()).is_some() {
            draft.addresses.extend(request);
        }
    }
}

fn describe(server: &Server, cabled: Node) -> Node {
    let duties = [
        (Duty::Admin, server.is_admin),
        (Duty::Controller, server.is_controller),
        (Duty::Compute, server.is_compute),
    ];
    let duties: Vec<_> = duties.into_iter().filter_map(|(duty, has)| has.then_some(duty)).collect();
    Node {
        name: NodeId::new(&server.name),
        hostname: Some(server.name.name.clone()),
        roles: server.role.iter().cloned().collect(),
        host: Some(Host::local().name),
        bmc: server.ilo_ip.map(|ip| {
            Box::new(Bmc { address: format_smolstr!("{ip}"), span: ip.span, ..Bmc::default() })
        }),
        instance: Instance {
            image: server.image.clone(),
            flavor: server.flavor.clone(),
            tags: Duty::tags(&duties),
            ..Instance::default()
        },
        duties,
        span: server.name.span,
        ..cabled
    }
}

/// A node that has only the model's ports, bonds and links. Its guest decides what to bring up.
fn cable(model: &InterfaceModel, site: &Site, session: &mut Session<'_>) -> Node {
    let mut node = Node::default();
    for source in &model.ports {
        if let Some(first) = node.port(&source.name) {
            session.report(duplicate("port", &source.name, source.name.span, first.span));
            continue;
        }
        let mut port = Port::new(source.name.value.clone(), source.name.span);
        port.bond = source.bond.as_ref().map(|bond| bond.value.clone());
        let known =
            source.networks.iter().filter_map(|name| Some((name.span, site.networks.get(name)?)));
        for (span, network) in known {
            let rival = node.links_of(&port).find(|link| link.vlan == network.vlan);
            match rival {
                None => {
                    let link = Link::new(port.device(), network.vlan, &network.name, span);
                    node.links.push(Link {
                        configured: network.purpose == Purpose::Provisioning,
                        ..link
                    });
                }
                // Each member of a bond lists the bond's networks.
                Some(link) if link.network == network.name => {}
                Some(link) => {
                    let message = format!(
                        "`{}` cannot tell `{}` from `{}`",
                        port.device(),
                        network.name,
                        link.network
                    );
                    let diagnostic = CONFLICT
                        .at(span, message)
                        .also(link.span, "this has the same tag, or none either");
                    session.report(
                        diagnostic.help("give one of them another `vlan`, or another port"),
                    );
                }
            }
        }
        node.ports.push(port);
    }
    let leaders = model.ports.iter().filter_map(|port| port.bond.as_ref());
    for name in leaders {
        if let Some(port) = node.port(name) {
            session.report(duplicate("interface", name, name.span, port.span));
        } else if node.bond(name).is_none() {
            let members = || {
                model
                    .ports
                    .iter()
                    .filter(|port| port.bond.as_ref().is_some_and(|bond| bond.value == name.value))
            };
            let name_of = |port: &format::Port| port.name.value.clone();
            node.bonds.push(Bond {
                name: name.value.clone(),
                ports: members().map(name_of).collect(),
                // Where the bond prefers none, the generator marks them all.
                primary: members()
                    .find(|port| port.primary)
                    .filter(|_| members().any(|port| !port.primary))
                    .map(name_of),
                span: name.span,
                ..Bond::default()
            });
        }
    }
    node
}

fn disks(model: &DiskModel, session: &mut Session<'_>) -> Vec<Disk> {
    let mut disks = vec![Disk::blank(SYSTEM_DISK, Some(SYSTEM_DISK_SIZE), model.span)];
    for volume in &model.volumes {
        let size = Some(ByteSize::gib(volume.size.0.into()));
        let disk = Disk::blank(whole_disk(&volume.mountpoint), size, volume.name.span);
        if [SYSTEM_DISK, "/dev/sda"].contains(&&*disk.device) {
            disks[0] = disk;
        } else {
            disks.push(Disk { name: volume.name.value.clone(), ..disk });
        }
    }
    let (names, devices) =
        (repeats(disks.iter(), |disk| &disk.name), repeats(disks.iter(), |disk| &disk.device));
    if let Some((first, second)) = names.chain(devices).next() {
        let name = if first.name == second.name { &second.name } else { &second.device };
        session.report(duplicate("volume", name, second.span, first.span));
    }
    disks
}

/// Also marks the port that has the address as the one to boot from.
fn address(
    server: &Server,
    node: &mut Node,
    model: &HeatModel,
    session: &mut Session<'_>,
) -> Option<AddressRequest> {
    let holds_it = |link: &&Link| {
        let cidr = model.networks.find(&link.network).and_then(|network| network.cidr);
        cidr.zip(server.ip_addr).is_some_and(|(cidr, ip)| cidr.contains(&ip.value))
    };
    let conf = || node.links.iter().filter(|link| link.configured);
    let link = conf().find(holds_it).or(conf().next()).cloned();
    let boot =
        link.as_ref().and_then(|link| node.leading_port(&link.device)).or(node.ports.first());
    let boot = boot.map(|port| port.name.clone());
    if let Some(port) = node.ports.iter_mut().find(|port| Some(&port.name) == boot.as_ref()) {
        port.boot = true;
        (port.mac, port.span) =
            server.mac_addr.map_or((port.mac, port.span), |mac| (mac.value, mac.span));
    }
    let Some(link) = link else {
        let ip = server.ip_addr?;
        let model = &server.interface_model;
        session.diagnostics.push_shared(&INCOMPLETE, &model.name, |code| {
            code.at(ip.span, format!("`{}` has no port for {ip}", server.name))
                .help(format!("put a port of `{model}` on a network that has `is_conf: true`"))
        });
        return None;
    };
    let mut request = AddressRequest::on(&node.name, &link);
    request.fixed = server.ip_addr.map(|ip| ip.map(Place::Address));
    request.address.port = boot.filter(|_| !link.vlan.is_tagged());
    Some(request)
}
