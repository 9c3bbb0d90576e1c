//! A VM's NICs and routes. The compute node tags and bonds, so each link is one plain NIC.

use std::net::IpAddr;

use indexmap::IndexMap;

use super::payload::{Brand, Flat, Nic, NicModel};
use super::vm::Builder;
use crate::decode::Scalar;
use crate::emit::gap;
use crate::ir::{Address, Link, Network, Port, derive};
use crate::source::Text;

const MOST_ADDRESSES: usize = 20;
const MOST_ALLOWED_ADDRESSES: usize = 13;
const MTUS: std::ops::RangeInclusive<u32> = 576..=9000;
pub const DEFAULT_MTU: u32 = 1500;

impl Builder<'_, '_> {
    pub fn nics(&mut self) -> Option<Vec<Nic>> {
        let node = self.node;
        // The halves of a dual stack are two links with one name.
        let mut links: IndexMap<&Text, &Link> = IndexMap::new();
        for link in &node.links {
            links.entry(&link.name).or_insert(link);
        }
        let mut nics: Vec<Nic> = links.values().map(|it| self.nic(it)).collect::<Option<_>>()?;
        for bond in &node.bonds {
            let problem = format!("gets one NIC in place of its bond `{}`", bond.name);
            self.warn(
                gap!("triton-bond"),
                &problem,
                "put the NIC tag on an aggregation of the compute node",
            );
        }
        for port in node.ports.iter().filter(|port| node.links_of(port).next().is_none()) {
            let problem = format!("gets no NIC for `{}`, which carries no network", port.name);
            self.warn(
                gap!("triton-idle-port"),
                &problem,
                "a NIC needs a NIC tag, which follows from its network",
            );
        }
        let primary = nics.iter().position(|nic| !nic.gateways.is_empty()).unwrap_or(0);
        if let Some(nic) = nics.get_mut(primary) {
            nic.primary = true;
        }
        Some(nics)
    }

    fn nic(&mut self, link: &Link) -> Option<Nic> {
        let (site, node) = (self.placed.site, self.node);
        let network = &site.networks[&link.network];
        let port = node.leading_port(&link.device)?;
        let nic_tag = self.nic_tag(network)?;
        let held: Vec<&Address> =
            node.addresses.iter().filter(|it| it.link.as_ref() == Some(&link.name)).collect();
        let defaults =
            node.routes.iter().filter(|it| it.link == link.name && it.to.prefix_len() == 0);
        let mut allowed_ips = self.floating_addresses(link);
        // A gateway forwards packets from addresses that are not its own.
        let is_gateway = held.iter().any(|it| site.networks[&it.network].gateway == Some(it.ip.0));
        let allow_ip_spoofing = is_gateway || allowed_ips.len() > MOST_ALLOWED_ADDRESSES;
        allowed_ips.retain(|_| !allow_ip_spoofing);
        Some(Nic {
            mac: match link.vlan.is_tagged() {
                true => derive::mac(&[&site.name, node.identity(), &link.name]),
                false => port.mac,
            },
            nic_tag,
            model: self.nic_model(port),
            vlan_id: if link.vlan.is_tagged() { link.vlan } else { network.vlan },
            primary: false,
            ips: match held.is_empty() && link.configured && network.dhcp {
                true => vec!["dhcp".into()],
                false => self.ips(link, &held),
            },
            gateways: defaults.map(|route| route.via.0).filter(IpAddr::is_ipv4).take(1).collect(),
            mtu: network.mtu.and_then(|mtu| self.mtu(network, mtu)),
            allowed_ips,
            allow_ip_spoofing,
        })
    }

    fn nic_tag(&mut self, network: &Network) -> Option<Text> {
        let settings = self.placed.settings;
        let names = [Some(&network.name.0), Some(&network.domain().0), network.group.as_ref()];
        let tag_of = |name: &Text| settings.nic_tags.iter().find(|(key, _)| key.value == *name);
        let named = names.into_iter().flatten().find_map(tag_of);
        match named.map(|(_, tag)| tag).or(settings.default_nic_tag.as_ref()) {
            Some(tag) => Some(tag.0.clone()),
            None => self.refuse(
                gap!("triton-no-nic-tag"),
                &format!("its network `{}` has no NIC tag", network.name),
                "add the network to `triton.nic_tags`, or set `triton.default_nic_tag`",
            ),
        }
    }

    fn nic_model(&mut self, port: &Port) -> NicModel {
        let is_offered = |model: &NicModel| *model == NicModel::Virtio || self.brand == Brand::Kvm;
        NicModel::parse(&port.model).filter(is_offered).unwrap_or_else(|| {
            let problem =
                format!("gets virtio NICs, because {} has no `{}`", self.brand, port.model);
            self.warn(
                gap!("triton-nic-model"),
                &problem,
                "bhyve has only virtio; kvm also has e1000 and rtl8139",
            );
            NicModel::Virtio
        })
    }

    fn ips(&mut self, link: &Link, held: &[&Address]) -> Vec<String> {
        let (mut ips, mut has_ipv4) = (Vec::new(), false);
        for Address { ip, prefix, .. } in held {
            let is_second_ipv4 = ip.0.is_ipv4() && std::mem::replace(&mut has_ipv4, true);
            if ips.len() == MOST_ADDRESSES || (is_second_ipv4 && self.brand == Brand::Kvm) {
                let problem = format!("does not get every address of `{}`", link.name);
                self.warn(
                    gap!("triton-addresses"),
                    &problem,
                    "a NIC holds 20 addresses, and under kvm only one of IPv4",
                );
            } else {
                ips.push(format!("{ip}/{prefix}"));
            }
        }
        ips
    }

    fn mtu(&mut self, network: &Network, mtu: u32) -> Option<u32> {
        let name = &network.name;
        if !MTUS.contains(&mtu) {
            let problem = format!("keeps the default MTU on `{name}`, not {mtu}");
            self.warn(
                gap!("triton-mtu-range"),
                &problem,
                "the agent takes an MTU from 576 to 9000",
            );
            return None;
        }
        if mtu < DEFAULT_MTU {
            let problem = format!("has an MTU of {mtu} on `{name}`, which a physical NIC refuses");
            self.warn(
                gap!("triton-small-mtu"),
                &problem,
                "use at least 1500, unless the NIC tag is that of an overlay",
            );
        }
        Some(mtu)
    }

    /// The VIPs that the node may come to hold on the link.
    fn floating_addresses(&self, link: &Link) -> Vec<IpAddr> {
        let (site, node) = (self.placed.site, self.node);
        let halves = || node.links.iter().filter(|other| other.name == link.name);
        let is_here = |ip: &IpAddr| halves().any(|half| site.networks[&half.network].holds(*ip));
        let is_own = |ip: &IpAddr| node.addresses.iter().any(|own| own.ip.0 == *ip);
        let bound = self.placed.floating.get(&*node.name).into_iter().flatten().copied();
        let mut addresses: Vec<_> = bound.filter(|ip| is_here(ip) && !is_own(ip)).collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// The default route is the gateway of the primary NIC, and is not among these.
    pub fn routes(&mut self) -> Flat {
        let (ipv4, ipv6): (Vec<_>, Vec<_>) =
            self.node.routes.iter().partition(|it| it.via.0.is_ipv4());
        if !ipv6.is_empty() {
            self.warn(
                gap!("triton-ipv6-routes"),
                "gets no IPv6 routes",
                "the agent's gateways are IPv4; let a router advertise",
            );
        }
        let specific = ipv4.into_iter().filter(|route| route.to.prefix_len() > 0);
        specific.map(|route| (route.to.to_string().into(), route.via.to_string())).collect()
    }
}
