//! MACs, disk serials and domain names.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, NO_EFFECT, cause, codes};
use crate::ir::{Bmc, Mac, NetworkId, Node, NodeId, Site, derive, names};
use crate::source::{Span, Text};

codes! {
    /// Two ports have the same MAC, so a switch would send one's traffic to the other. The first
    /// keeps it. Each later one gets a MAC derived from its name, in every target; on real
    /// hardware that MAC matches nothing, so correct the model before installing from it.
    DUPLICATE_MAC: Warning = "duplicate-mac" => Project("
        networks: {lan: {}}
        nodes:
          web: {networks: [lan], macs: {eth0: 52:54:00:11:22:33}}
          db: {networks: [lan], macs: {eth0: 52:54:00:11:22:33}}
    ");
}

pub fn complete(
    site: &mut Site,
    hosted_bmcs: &[(NodeId, NetworkId)],
    diagnostics: &mut Diagnostics,
) {
    assign_macs(site, diagnostics);
    site.nodes.par_iter_mut().for_each(|node| name(node, &site.name, &site.domain));
    site.nodes.iter_mut().for_each(|node| name_bmc(node, &site.domain, diagnostics));
    for (node, network) in hosted_bmcs {
        let router = site.networks.get(network).and_then(|network| network.router);
        if let Some(node) = site.nodes.get_mut(node) {
            let bmc = node.bmc.take().zip(router);
            node.bmc =
                bmc.map(|(bmc, at)| Box::new(Bmc { address: at.to_string().into(), ..*bmc }));
        }
    }
}

fn name(node: &mut Node, site: &str, domain: &str) {
    if node.fqdn.is_none() {
        node.fqdn = node.hostname.as_ref().map(|name| names::qualified(name, domain).into());
    }
    let identity = Text::new(node.identity());
    for disk in node.disks.iter_mut() {
        let parts = [site, &identity, &disk.name];
        if disk.serial.is_empty() {
            // virtio cuts a serial at 20 characters.
            disk.serial = derive::hex(&parts, 20).into();
        }
        if let Some(multipath) = disk.multipath.as_mut().filter(|it| it.wwn.is_empty()) {
            multipath.wwn = format!("0{}", derive::hex(&parts, 15)).into();
        }
    }
}

/// A BMC keeps a name that it has already, if a zone of the site can hold that.
fn name_bmc(node: &mut Node, domain: &str, diagnostics: &mut Diagnostics) {
    let Some(bmc) = &mut node.bmc else { return };
    let given = bmc.fqdn.take();
    let Some(fqdn) = node.fqdn.as_deref().filter(|_| bmc.network.is_some()) else { return };
    let zones = [domain, fqdn.split_once('.').map_or(domain, |(_, own)| own)];
    bmc.fqdn = match given {
        Some(given) if zones.iter().any(|zone| names::is_within(&given, zone)) => Some(given),
        Some(given) => {
            diagnostics.push_shared(cause!(NO_EFFECT, "foreign-bmc-name"), (), |code| {
                code.at(bmc.span.or(node.span), format!("{given} is in none of the site's zones"))
                    .note(format!("the BMC of `{}` is named after its node instead", node.name))
                    .help("to keep the name, add a record to its zone")
            });
            bmc_name(fqdn)
        }
        None => bmc_name(fqdn),
    };
}

/// `web.example.net` has `web-bmc.example.net`.
fn bmc_name(fqdn: &str) -> Option<Text> {
    const LONGEST_STEM: usize = 63 - "-bmc".len();
    let (label, domain) = fqdn.split_once('.')?;
    let stem = match label.len() {
        ..=LONGEST_STEM => label.into(),
        _ => {
            label[..label.floor_char_boundary(LONGEST_STEM - 6)].to_owned()
                + &derive::hex(&[label], 6)
        }
    };
    Some(format!("{stem}-bmc.{domain}").into())
}

fn assign_macs(site: &mut Site, diagnostics: &mut Diagnostics) {
    let mut holders: FxHashMap<Mac, (Text, Span)> = FxHashMap::default();
    for node in site.nodes.iter_mut() {
        for port in node.ports.iter_mut().filter(|port| port.mac != Mac::default()) {
            if !port.mac.is_unicast() {
                let mac = std::mem::take(&mut port.mac);
                let diagnostic = crate::diagnostic::INVALID_VALUE
                    .at(port.span, format!("{mac} is a multicast address, which no port can have"));
                let diagnostic = diagnostic
                    .severity(crate::diagnostic::Severity::Warning)
                    .label(format!("`{}` gets a derived MAC in its place", node.name));
                diagnostics.push(diagnostic.help("a port's MAC has an even first byte"));
                continue;
            }
            let Some((first, first_span)) = holders.get(&port.mac) else {
                holders.insert(port.mac, (node.name.0.clone(), port.span));
                continue;
            };
            let mac = std::mem::take(&mut port.mac);
            diagnostics.push_shared(&DUPLICATE_MAC, mac, |code| {
                let message = match *first == node.name.0 {
                    true => format!("two ports of `{first}` have the MAC {mac}"),
                    false => format!("`{}` and `{first}` both have the MAC {mac}", node.name),
                };
                code.at(port.span, message)
                    .label(format!("`{}` gets a derived MAC in its place", node.name))
                    .also(*first_span, format!("`{first}` keeps it"))
                    .help("give each port its own MAC")
            });
        }
    }
    let mut taken: rustc_hash::FxHashSet<Mac> = holders.into_keys().collect();
    for node in site.nodes.iter_mut() {
        let identity = Text::new(node.identity());
        for port in node.ports.iter_mut().filter(|port| port.mac == Mac::default()) {
            port.mac = derive::mac(&[&site.name, &identity, &port.name]);
            while !taken.insert(port.mac) {
                port.mac = derive::mac(&[&identity, &port.name, &port.mac.to_string()]);
            }
            port.mac_is_derived = true;
        }
    }
}
