//! Finds each machine's interfaces and addresses, and which card carries which address.

use ipnet::IpNet;

use super::Export;
use super::object::{INTERFACES, Kind, MACHINES, Object, parse_address};
use super::owners::{Owners, without_label};
use crate::decode::{At, Scalar};
use crate::diagnostic::Diagnostics;
use crate::ir::{Mac, Vlan};
use crate::normalize::spreadsheet::{Card, Interface, folded};
use crate::rules::LONGEST_INTERFACE_NAME;
use crate::source::Text;

/// The roles of addresses that move between machines.
const SHARED_ROLES: [&str; 6] = ["vip", "vrrp", "hsrp", "glbp", "carp", "anycast"];
const UNUSED_STATUSES: [&str; 2] = ["reserved", "deprecated"];
const BMC_NAMES: [&str; 7] = ["bmc", "ipmi", "ilo", "idrac", "cimc", "xcc", "imm"];

#[derive(Clone, Default)]
pub struct Wiring<'e> {
    interfaces: Vec<&'e Object>,
    pub addresses: Vec<Assigned<'e>>,
}

#[derive(Clone)]
pub struct Assigned<'e> {
    pub address: At<IpNet>,
    pub interface: Option<At<&'e str>>,
    pub dns_name: Option<At<&'e str>>,
    /// It is the machine's alone, and in use.
    pub is_own: bool,
}

/// One for each of the export's machines, in their order.
pub fn by_machine<'e>(export: &'e Export, diagnostics: &mut Diagnostics) -> Vec<Wiring<'e>> {
    let machines: Vec<&Object> = export.all(MACHINES).collect();
    let owners = Owners::new(&machines);
    let mut wirings = vec![Wiring::default(); machines.len()];
    for address in export.all(&[Kind::Address]) {
        let text = |column| address.cell(column).map(|cell| At::new(cell.text.as_str(), cell.span));
        let Some(ip) = address.address("ip_address") else { continue };
        let is_own = !SHARED_ROLES.iter().any(|role| address.has("role", role))
            && !UNUSED_STATUSES.iter().any(|status| address.has("status", status));
        if let Some(owner) = owners.find(address, &[ip], diagnostics) {
            let assigned = Assigned {
                address: ip,
                interface: text("interface").map(|shown| {
                    if address.owner.is_some() { shown } else { shown.map(without_label) }
                }),
                dns_name: text("dns_name"),
                is_own,
            };
            wirings[owner].addresses.push(assigned);
        }
    }
    for interface in export.all(INTERFACES) {
        let listed: Vec<_> = listed_addresses(interface).collect();
        let Some(wiring) =
            owners.find(interface, &listed, diagnostics).map(|owner| &mut wirings[owner])
        else {
            continue;
        };
        wiring.interfaces.push(interface);
        let name = interface.text("name").map(|name| At::new(name, interface.span));
        for address in listed {
            match wiring.addresses.iter_mut().find(|known| known.address.value == address.value) {
                Some(known) => known.interface = name.or(known.interface),
                None => wiring.addresses.push(Assigned {
                    address,
                    interface: name,
                    dns_name: None,
                    is_own: true,
                }),
            }
        }
    }
    wirings
}

/// A CSV export of interfaces lists their addresses itself.
pub fn listed_addresses(interface: &Object) -> impl Iterator<Item = At<IpNet>> {
    interface.cell("ip_addresses").into_iter().flat_map(|cell| {
        cell.text
            .split(',')
            .filter_map(|text| Some(At::new(parse_address(text.trim())?, cell.span)))
    })
}

impl<'e> Wiring<'e> {
    fn named(&self, name: &str) -> Option<&'e Object> {
        self.interfaces.iter().copied().find(|interface| interface.text("name") == Some(name))
    }

    /// The interfaces whose `column` names this one.
    fn members(&self, column: &str, name: &str) -> impl Iterator<Item = &'e Object> {
        self.interfaces.iter().copied().filter(move |member| member.text(column) == Some(name))
    }

    pub fn is_bmc(&self, name: &str) -> bool {
        let stem = folded(name);
        let stem = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
        BMC_NAMES.contains(&stem)
            || self.named(name).is_some_and(|interface| interface.is_set("management_only"))
    }

    pub fn mac(&self, name: &str) -> Option<At<Mac>> {
        mac(self.named(name)?)
    }

    pub fn cards(&self) -> impl Iterator<Item = Card> {
        self.interfaces
            .iter()
            .filter_map(|interface| card(interface))
            .filter(|card| card.mac.is_some())
    }

    pub fn names(&self) -> impl Iterator<Item = &'e str> {
        self.interfaces.iter().filter_map(|interface| interface.text("name"))
    }

    /// An appliance is not configured, so whatever has its address counts as a port.
    pub fn port(&self, name: At<&str>) -> Interface {
        let card = Card { name: name.map(port_name), mac: self.mac(name.value) };
        Interface { card, members: Vec::new(), lacks_members: false, vlan: None }
    }

    /// The card or bond below an interface. The model has no bridges, so a bridge's address goes
    /// on its first member.
    pub fn carrier(&self, written: At<&str>) -> Interface {
        let bridged =
            |name: &str| self.members("bridge", name).find_map(|member| member.text("name"));
        let name = bridged(written.value).unwrap_or(written.value);
        let own = self.named(name);
        let dotted =
            name.rsplit_once('.').and_then(|(parent, tag)| Some((parent, Vlan::parse(tag)?)));
        let vlan = dotted.map(|(_, vlan)| vlan).or_else(|| vlan_id(own?.text("untagged_vlan")?));
        let parent = own.and_then(|own| own.text("parent")).or(dotted.map(|(parent, _)| parent));
        let (name, vlan) = match parent.zip(vlan) {
            Some((parent, vlan)) => {
                (bridged(parent).unwrap_or(parent), Some(vlan).filter(|vlan| vlan.is_tagged()))
            }
            None => (name, None),
        };
        let members: Vec<Card> = self.members("lag", name).filter_map(card).collect();
        let kind = self.named(name).and_then(|own| own.text("type")).map(folded);
        Interface {
            lacks_members: members.is_empty()
                && kind.is_some_and(|kind| kind.ends_with("lag") || kind == "bridge"),
            card: Card { name: At::new(port_name(name), written.span), mac: self.mac(name) },
            members,
            vlan,
        }
    }
}

/// The API gives the number, and a CSV export `Storage (200)`.
fn vlan_id(text: &str) -> Option<Vlan> {
    Vlan::parse(text.trim_end_matches(')').rsplit('(').next()?)
}

fn mac(interface: &Object) -> Option<At<Mac>> {
    let cell = interface.cell("mac_address").or(interface.cell("mac_addresses"))?;
    Some(At::new(Mac::parse(cell.text.split(',').next()?)?, cell.span))
}

fn card(interface: &Object) -> Option<Card> {
    Some(Card {
        name: At::new(port_name(interface.text("name")?), interface.span),
        mac: mac(interface),
    })
}

/// `GigabitEthernet0/0/1` becomes `GigabitEth0-0-1`: what tells ports apart is at the end.
fn port_name(written: &str) -> Text {
    let is_kept = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut name: String =
        written.chars().map(|letter| if is_kept(letter) { letter } else { '-' }).collect();
    let surplus = name.len().saturating_sub(LONGEST_INTERFACE_NAME);
    let number = name.find(|letter: char| letter.is_ascii_digit()).unwrap_or(name.len());
    let start = number.saturating_sub(surplus).max(2).min(name.len());
    name.replace_range(start..start + surplus, "");
    name.into()
}
