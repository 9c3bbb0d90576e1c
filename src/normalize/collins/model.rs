//! Collins assets as a whole site. Its networks are those that the assets' addresses are in.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::format::{Address, Hardware, SHUFFLED_FROM};
use super::{Asset, Assets, UNTIDY_ASSET};
use crate::decode::At;
use crate::diagnostic::{Code, Diagnostics, Severity, cause};
use crate::ir::{
    AddressRequest, Assigner, ByteSize, Cloud, Criteria, DeviceNames, Disk, Draft, Host, Ip,
    IpRange, Link, Network, NetworkId, NetworkRequest, Node, NodeId, Place, Port, Route, Site,
    Subnet, Vlan, names,
};
use crate::source::{Span, Text};

const SITE_NAME: &str = "collins";

/// An address that can be used, and its subnet.
struct Usable<'a> {
    ip: At<IpAddr>,
    subnet: IpNet,
    source: &'a Address,
}

impl Usable<'_> {
    fn is_private(&self) -> bool {
        matches!(self.ip.value, IpAddr::V4(ip) if ip.is_private())
    }
}

pub fn normalize(assets: &Assets, diagnostics: &mut Diagnostics) -> Draft {
    let mut site = Site {
        name: SITE_NAME.into(),
        description: "The assets in Collins".into(),
        cloud: Cloud { prefix: SITE_NAME.into(), keeps_macs: true, ..Cloud::default() },
        configurations: assets.configurations().collect(),
        span: assets.span,
        ..Site::default()
    };
    site.hosts.insert(Host::local());
    let mut draft = Draft { site, needs_segments: true, ..Draft::default() };
    // Racks and power strips are assets too, but nothing is built for them.
    let devices = assets.devices().filter(|it| it.is_server() || !it.record.addresses.is_empty());
    let mut devices: Vec<_> =
        devices.map(|asset| (asset, usable_addresses(asset, diagnostics))).collect();
    drop_stale_addresses(&mut devices, diagnostics);
    let networks = add_networks(devices.iter().flat_map(|(_, addresses)| addresses), &mut draft);
    for (asset, addresses) in &devices {
        check_gateways(asset, addresses, &networks, &draft, diagnostics);
        let mut node = node(asset, !addresses.is_empty(), diagnostics);
        connect(&mut node, addresses, &networks, &mut draft, diagnostics);
        if addresses.iter().any(Usable::is_private) {
            node.routes.extend(public_route(&node, addresses, &networks, &draft));
        }
        draft.site.nodes.insert(node.compacted());
    }
    draft.site.connect_routers();
    draft
}

fn untidy(
    cause: &'static Code,
    asset: &Asset,
    span: Span,
    problem: &str,
    help: &str,
    diagnostics: &mut Diagnostics,
) {
    diagnostics.push_shared(cause, problem, |code| {
        code.at(span, format!("`{}` {problem}", asset.tag())).help(help)
    });
}

fn usable_addresses<'a>(asset: &'a Asset, diagnostics: &mut Diagnostics) -> Vec<Usable<'a>> {
    let usable = asset.record.addresses.iter().filter_map(|source| {
        let ip = source.address.0?.map(IpAddr::V4);
        let subnet =
            source.netmask.get().and_then(|mask| IpNet::with_netmask(ip.value, mask.into()).ok());
        let subnet =
            subnet.map(|it| it.trunc()).filter(|it| IpRange::hosts(*it).contains(ip.value));
        if subnet.is_none() {
            let problem = "has an address that does not fit its netmask";
            let help = "correct it in Collins; the address is left out";
            untidy(
                cause!(UNTIDY_ASSET, "address-outside-netmask"),
                asset,
                ip.span,
                problem,
                help,
                diagnostics,
            );
        }
        Some(Usable { ip, subnet: subnet?, source })
    });
    usable.collect()
}

/// A retired asset may still list an address that has gone to another.
fn drop_stale_addresses(devices: &mut [(&Asset, Vec<Usable<'_>>)], diagnostics: &mut Diagnostics) {
    let mut taken: FxHashSet<IpAddr> = devices
        .iter()
        .filter(|(it, _)| it.is_live())
        .flat_map(|(_, it)| it)
        .map(|it| it.ip.value)
        .collect();
    for (asset, addresses) in devices.iter_mut().filter(|(asset, _)| !asset.is_live()) {
        addresses.retain(|address| {
            let is_free = taken.insert(address.ip.value);
            if !is_free {
                let problem = "is out of service and lists another asset's address";
                let help = "release the address in Collins";
                untidy(
                    cause!(UNTIDY_ASSET, "stale-address"),
                    asset,
                    address.ip.span,
                    problem,
                    help,
                    diagnostics,
                );
            }
            is_free
        });
    }
}

fn check_gateways(
    asset: &Asset,
    addresses: &[Usable<'_>],
    networks: &IndexMap<IpNet, NetworkId>,
    draft: &Draft,
    diagnostics: &mut Diagnostics,
) {
    for (address, own) in addresses.iter().filter_map(|it| Some((it, it.source.gateway.0?))) {
        let position = draft.site.networks.position(&networks[&address.subnet]);
        let shared = position.and_then(|at| draft.networks[at].gateway);
        if shared.map(|it| it.value) != Some(Place::Address(own.value.into())) {
            let problem = "has a gateway that is not its subnet's";
            let help = "a subnet has one gateway: the first usable one in the reply";
            untidy(
                cause!(UNTIDY_ASSET, "other-gateway"),
                asset,
                own.span,
                problem,
                help,
                diagnostics,
            );
        }
    }
}

/// A network is named for its IP pool, and for its subnet too if the pool has several.
fn add_networks<'a>(
    addresses: impl Iterator<Item = &'a Usable<'a>>,
    draft: &mut Draft,
) -> IndexMap<IpNet, NetworkId> {
    let mut subnets: IndexMap<IpNet, Vec<&Usable<'_>>> = IndexMap::new();
    addresses.for_each(|address| subnets.entry(address.subnet).or_default().push(address));
    subnets.sort_keys();
    let pool = |members: &[&Usable<'_>]| {
        names::dns_label(&members[0].source.pool.get().unwrap_or("default".into()))
    };
    let mut sizes: IndexMap<String, usize> = IndexMap::new();
    subnets.values().for_each(|members| *sizes.entry(pool(members)).or_default() += 1);
    let ids = subnets.iter().map(|(&subnet, members)| {
        let (pool, span) = (pool(members), members[0].ip.span);
        let name = NetworkId::new(&if sizes[&pool] == 1 {
            pool.clone()
        } else {
            names::dns_label(&format!("{pool}-{subnet}"))
        });
        let mut gateways =
            members.iter().filter_map(|it| it.source.gateway.0).map(|it| it.map(IpAddr::V4));
        let gateway = gateways.find(|it| IpRange::hosts(subnet).contains(it.value));
        let is_held =
            gateway.is_some_and(|gateway| members.iter().any(|it| it.ip.value == gateway.value));
        let gateway = gateway.map(|it| it.map(Place::Address));
        draft.site.networks.insert(Network {
            name: name.clone(),
            group: Some(pool.into()),
            assigned_by: Assigner::Platform,
            external: gateway.is_some(),
            default_route: gateway.is_some(),
            dhcp: true,
            span,
            ..Network::default()
        });
        draft.networks.push(NetworkRequest {
            network: name.clone(),
            subnet: Some(At::new(Subnet::Given(subnet), span)),
            gateway,
            gateway_is_free: is_held,
            router: gateway.filter(|_| !is_held),
            ..NetworkRequest::default()
        });
        (subnet, name)
    });
    ids.collect()
}

fn node(asset: &Asset, has_address: bool, diagnostics: &mut Diagnostics) -> Node {
    let (tag, hardware) = (asset.tag(), &asset.record.hardware);
    let mut node = Node {
        appliance: !asset.is_server(),
        name: NodeId(tag.value.clone()),
        hostname: asset.attribute("HOSTNAME"),
        span: tag.span,
        ..Node::default()
    };
    asset.describe(&mut node);
    // An asset is not expected to have either before it has been through intake.
    if asset.is_live() && node.hostname.is_none() {
        let problem = "has no `HOSTNAME`, so it gets no DNS record";
        let help = "set the attribute in Collins";
        untidy(cause!(UNTIDY_ASSET, "no-hostname"), asset, tag.span, problem, help, diagnostics);
    }
    if asset.is_live() && !has_address {
        let problem = "has no address, so nothing is built for it";
        let help = "allocate an address in Collins";
        untidy(cause!(UNTIDY_ASSET, "no-address"), asset, tag.span, problem, help, diagnostics);
    }
    if has_address && asset.is_server() {
        node.host = Some(Host::local().name);
    }
    let threads = hardware.cpu.iter().filter_map(|cpu| cpu.threads.get().or(cpu.cores.get()));
    node.machine.cpus = threads.fold(0, u32::saturating_add).clamp(1, 4096);
    let bytes = hardware.memory.iter().filter_map(|bank| bank.size.get()).sum();
    node.machine.memory = ByteSize::of(bytes, ByteSize(1)).unwrap_or(node.machine.memory);
    node.disks = disks(hardware, tag.span);
    let seen_names = asset.record.lldp.names();
    let are_names_usable = seen_names.len() == hardware.nic.len()
        && seen_names.iter().collect::<FxHashSet<_>>().len() == seen_names.len();
    for (index, nic) in hardware.nics().into_iter().enumerate() {
        let name =
            if are_names_usable { seen_names[index].clone() } else { format!("eth{index}").into() };
        let mac = nic.mac_address.0.unwrap_or(At::new(Default::default(), tag.span));
        node.ports.push(Port { mac: mac.value, ..Port::new(name, mac.span) });
    }
    node
}

/// CD drives and the members of a RAID set have size 0.
fn disks(hardware: &Hardware, span: Span) -> Vec<Disk> {
    let real = hardware.disk.iter().filter(|disk| disk.kind.as_deref() != Some("CD-ROM"));
    let sized = real.filter_map(|disk| {
        let name = disk.logicalname.get().filter(|name| name.starts_with("/dev/"));
        Some((name, ByteSize::of(disk.size.get()?, ByteSize(1))?))
    });
    let mut sized: Vec<_> = sized.collect();
    let is_shuffled = hardware.disk.len() >= SHUFFLED_FROM;
    put_system_disk_first(&mut sized, is_shuffled);
    let mut names = DeviceNames::default();
    let disks = sized.into_iter().map(|(name, size)| {
        let device = names.next(&Disk::blank("sd", None, span));
        // Names can change between boots, so the size must agree too.
        let criteria = Criteria { size: Some(size), has_device_name: true, ..Criteria::default() };
        Disk {
            selector: name.filter(|name| *name != device),
            criteria: Some(criteria),
            ..Disk::blank(&device, Some(size), span)
        }
    });
    disks.collect()
}

/// Disks go by name. Where that does not settle it, the system is on a small one.
fn put_system_disk_first(disks: &mut [(Option<Text>, ByteSize)], is_shuffled: bool) {
    if disks.iter().any(|(name, _)| name.is_none()) {
        if is_shuffled {
            disks.sort_by_key(|(name, size)| (name.as_deref() != Some("/dev/sda"), *size));
        }
        return;
    }
    let is_nvme = |name: &Option<Text>| name.as_ref().is_some_and(|name| name.contains("nvme"));
    disks.sort_by_key(|(name, _)| (is_nvme(name), name.as_ref().map(Text::len), name.clone()));
    if let Some(nvme) = disks.iter().position(|(name, _)| is_nvme(name))
        && disks[nvme].1 < disks[0].1
    {
        disks.rotate_left(nvme);
    }
}

/// A server with a public address answers from it, so its default route goes that way.
fn public_route(
    node: &Node,
    addresses: &[Usable<'_>],
    networks: &IndexMap<IpNet, NetworkId>,
    draft: &Draft,
) -> Option<Route> {
    addresses.iter().filter(|address| !address.is_private()).find_map(|address| {
        let network = &networks[&address.subnet];
        let gateway = draft.networks[draft.site.networks.position(network)?].gateway?;
        let Place::Address(via) = gateway.value else { return None };
        let link = node.links.iter().find(|link| link.network == *network)?;
        let route = Route { to: IpNet::default(), via: Ip(via), link: link.name.clone() };
        addresses.iter().all(|own| own.ip.value != via).then_some(route)
    })
}

/// Collins does not say which NIC has an address, so they are paired in order.
fn connect(
    node: &mut Node,
    addresses: &[Usable<'_>],
    networks: &IndexMap<IpNet, NetworkId>,
    draft: &mut Draft,
    diagnostics: &mut Diagnostics,
) {
    if node.ports.len() > 1 && !addresses.is_empty() {
        diagnostics.push_shared(cause!(UNTIDY_ASSET, "unknown-nic-order"), "pairing", |code| {
            let name = &node.name;
            let message =
                format!("`{name}` has several NICs, and its addresses are put on them in order");
            let help = "Collins does not record which NIC has an address; \
                        check the result before installing";
            code.at(node.span, message).severity(Severity::Note).help(help)
        });
    }
    let primary = addresses.iter().position(Usable::is_private).unwrap_or(0);
    for (position, address) in addresses.iter().enumerate() {
        let network = &networks[&address.subnet];
        let known = node.links.iter().position(|link| link.network == *network);
        let index = known.unwrap_or(node.links.len());
        if index == node.ports.len() {
            node.ports.push(Port::new(format!("net{index}").into(), address.ip.span));
        }
        node.ports[index].boot = index == 0;
        if known.is_none() {
            node.links.push(Link::new(
                &node.ports[index].name,
                Vlan::UNTAGGED,
                network,
                address.ip.span,
            ));
        }
        let mut request = AddressRequest::on(&node.name, &node.links[index]);
        request.address.port = known.is_none().then(|| node.ports[index].name.clone());
        (request.fixed, request.is_primary) =
            (Some(address.ip.map(Place::Address)), position == primary);
        draft.addresses.push(request);
    }
}
