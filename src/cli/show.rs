//! `rackc show`

use std::fmt::Display;
use std::path::PathBuf;

use super::args::ModelArgs;
use super::{Outcome, report, table};
use crate::compile::compile;
use crate::failure::Failure;
use crate::ir::{Address, Bmc, Network, Node, Site};

#[derive(clap::Args)]
pub struct Args {
    /// The model to show [default: .]
    model: Option<PathBuf>,
    #[command(flatten)]
    common: ModelArgs,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let mut options = args.common.input.options(args.model.as_deref())?;
    options.targets = Some(Vec::new());
    let compilation = compile(&args.common.input.inputs()?, &options)?;
    let is_accepted = report::accepted(args.common.format, &compilation)?;
    if let Some(site) = compilation.analysis.site.as_ref().filter(|_| is_accepted) {
        // A machine format owns standard output.
        if args.common.format.is_for_machines() {
            report::say(&tables(site))
        } else {
            report::print(&tables(site))?
        }
    }
    Ok(Outcome::refused_if(!is_accepted))
}

fn tables(site: &Site) -> String {
    let held = site.nodes.iter().flat_map(|node| {
        let own = node.addresses.iter().map(|address| address_row(node, address));
        own.chain(node.bmc.iter().map(|bmc| bmc_row(node, bmc, site)))
    });
    let vips = site.vips.iter().map(|vip| {
        [
            vip.name.to_string(),
            vip.network.to_string(),
            vip.ip.to_string(),
            "(VIP)".into(),
            cell(None::<u8>),
        ]
    });
    let tables = [
        table::with_header(
            ["NETWORK", "SUBNET", "VLAN", "GATEWAY", "TRAITS"],
            site.networks.iter().map(network_row),
        ),
        table::with_header(
            ["NODE", "HOST NAME", "ROLES", "RACK", "STATUS", "CPUS", "MEMORY", "DISKS"],
            site.nodes.iter().map(node_row),
        ),
        table::with_header(["HOLDER", "NETWORK", "ADDRESS", "INTERFACE", "MAC"], held.chain(vips)),
        table::with_header(
            ["MARKED FOR INSTALLATION", "SYSTEM", "MARK"],
            site.nodes.iter().filter(|node| node.install).map(marked_row),
        ),
    ];
    tables.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn address_row(node: &Node, address: &Address) -> [String; 5] {
    let port = address.port.as_ref().and_then(|port| node.port(port));
    let mac = port
        .map(|port| format!("{}{}", port.mac, if port.mac_is_derived { " (derived)" } else { "" }));
    [
        node.name.to_string(),
        address.network.to_string(),
        format!("{}/{}", address.ip, address.prefix),
        cell(address.link.as_ref()),
        cell(mac),
    ]
}

fn bmc_row(node: &Node, bmc: &Bmc, site: &Site) -> [String; 5] {
    let subnet = bmc.network.as_ref().and_then(|network| site.networks[network].cidr);
    let prefix = subnet.map_or(String::new(), |subnet| format!("/{}", subnet.prefix_len()));
    [
        node.name.to_string(),
        cell(bmc.network.as_ref()),
        format!("{}{prefix}", bmc.address),
        "(BMC)".into(),
        cell(bmc.mac),
    ]
}

fn network_row(network: &Network) -> [String; 5] {
    let purpose = Some(network.purpose.word()).filter(|_| network.purpose != Default::default());
    let traits = [purpose, network.external.then_some("external"), network.dhcp.then_some("dhcp")];
    let vlan = network.vlan.is_tagged().then_some(network.vlan);
    [
        network.name.to_string(),
        cell(network.cidr),
        cell(vlan),
        cell(network.gateway),
        list(traits.into_iter().flatten()),
    ]
}

fn node_row(node: &Node) -> [String; 8] {
    let machine = Some(&node.machine).filter(|_| !node.appliance);
    let disks = node
        .disks
        .iter()
        .filter(|disk| !node.is_seed(disk))
        .map(|disk| disk.volume.size.map_or("image".into(), |size| size.to_string()));
    [
        node.name.to_string(),
        cell(node.fqdn.as_ref()),
        list(&node.roles),
        cell(node.rack.as_ref()),
        node.status.to_string(),
        cell(machine.map(|machine| machine.cpus)),
        cell(machine.map(|machine| machine.memory)),
        if node.appliance { "(appliance)".into() } else { list(disks) },
    ]
}

fn marked_row(node: &Node) -> [String; 3] {
    [node.name.to_string(), cell(node.os.name.as_ref()), cell(node.mark)]
}

fn cell(value: Option<impl Display>) -> String {
    list(value)
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "-".into() } else { items.join(",") }
}
