//! The nodes that monitoring watches, with what it sorts them by.

use std::net::IpAddr;

use serde::Serialize;

use crate::ir::{Bmc, NodeId, Site, Status};
use crate::source::Text;

#[derive(Serialize)]
pub struct Watched<'a> {
    name: &'a NodeId,
    fqdn: Option<&'a Text>,
    address: Option<IpAddr>,
    appliance: bool,
    bmc: Option<&'a Bmc>,
    roles: &'a [Text],
    pool: Option<&'a Text>,
    rack: Option<&'a Text>,
    status: Status,
}

pub fn nodes(site: &Site) -> Vec<Watched<'_>> {
    let watched = site.nodes.iter().filter(|node| node.status.is_monitored()).map(|node| Watched {
        name: &node.name,
        fqdn: node.fqdn.as_ref(),
        address: node.address,
        appliance: node.appliance,
        bmc: node.bmc.as_deref(),
        roles: &node.roles,
        pool: node.pool.as_ref(),
        rack: node.rack.as_ref(),
        status: node.status,
    });
    watched.collect()
}
