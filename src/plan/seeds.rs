//! Puts planned addresses into the cloud-init text that a model brings.

use std::fmt::Write;

use crate::decode::At;
use crate::diagnostic::Diagnostics;
use crate::ir::{Network, Node, Piece, Secret, SeedRequest, Site, Table};
use crate::rules::INVALID_PLACEHOLDER;

pub fn fill(site: &mut Site, requests: &[SeedRequest], diagnostics: &mut Diagnostics) {
    for request in requests {
        let Some(node) = site.nodes.get_mut(&request.node) else { continue };
        let mut filled = |text: &At<std::sync::Arc<[Piece]>>| {
            let filled = join(text, node, request.port.as_deref(), &site.networks);
            if filled.is_none() && !diagnostics.has_errors() {
                diagnostics.push_shared(&INVALID_PLACEHOLDER, text.span.direct(), |code| {
                    code.at(text.span, format!("this text asks for an address that `{}` does not have", node.name))
                        .help("set `cloud_init_iface_up` to an interface whose device has an address pool")
                });
            }
            filled
        };
        let user_data = request.user_data.as_ref().and_then(&mut filled);
        let meta_data = request.meta_data.as_ref().and_then(&mut filled);
        if let Some(seed) = &mut node.seed {
            let name = format_args!("user data of {}", node.name);
            seed.user_data = user_data.map(|text| Secret::new(name, text.into()));
            seed.meta_data = meta_data;
        }
    }
}

fn join(
    pieces: &[Piece],
    node: &Node,
    port: Option<&str>,
    networks: &Table<Network>,
) -> Option<String> {
    let address =
        node.addresses.iter().find(|address| port.is_some() && address.port.as_deref() == port);
    let network = address.and_then(|address| networks.get(&address.network));
    let mut text = String::new();
    for piece in pieces {
        _ = match piece {
            Piece::Text(literal) => text.write_str(literal),
            Piece::NodeName => text.write_str(&node.name),
            Piece::PortName => text.write_str(port?),
            Piece::Address => write!(text, "{}", address?.ip),
            Piece::Subnet => write!(text, "{}", network?.cidr?),
            Piece::Netmask => write!(text, "{}", network?.cidr?.netmask()),
            Piece::Gateway => write!(text, "{}", network?.gateway?),
        };
    }
    Some(text)
}
