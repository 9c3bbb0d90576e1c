//! Connects a row's node to the networks that hold its addresses.
//!
//! What a profile says under `interfaces` stays as it is. `networks` says nothing of the cards, so
//! there the inventory's own interfaces take the place of `eth0` and so on.

use std::net::IpAddr;

use super::subnets::Subnets;
use crate::decode::{At, Decode, OneOrMany, Ref, Short};
use crate::diagnostic::{Diagnostics, cause};
use crate::ir::{AddressRequest, BondMode, Place};
use crate::normalize::netbox::UNTIDY_EXPORT;
use crate::normalize::spreadsheet::{Attachment, Card, Interface, Row};
use crate::project::site::{InterfaceSpec, NetworkName, NodeSpec};
use crate::source::{Span, Text};

/// One interface of the node.
struct Slot {
    name: At<Text>,
    spec: InterfaceSpec,
    origin: Origin,
    /// What the inventory calls it.
    alias: Option<Text>,
    /// The addresses that it has been given, each with its network.
    held: Vec<(Text, At<IpAddr>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Networks,
    Interfaces,
    Inventory,
}

impl Slot {
    fn new(name: At<Text>, origin: Origin) -> Option<Slot> {
        Some(Slot { name, spec: InterfaceSpec::absent()?, origin, alias: None, held: Vec::new() })
    }

    fn carries(&self, network: &str) -> bool {
        self.spec.network.iter().chain(&self.spec.vlans).any(|own| **own == *network)
    }

    fn has_room(&self, network: &str, address: IpAddr) -> bool {
        let is_rival = |(own, held): &(Text, At<IpAddr>)| {
            own == network && held.is_ipv4() == address.is_ipv4()
        };
        self.carries(network) && !self.held.iter().any(is_rival)
    }

    fn ports(&self) -> &[At<Text>] {
        if self.spec.ports.is_empty() { std::slice::from_ref(&self.name) } else { &self.spec.ports }
    }
}

pub struct Joiner<'p> {
    pub subnets: Subnets<'p>,
    pub defaults: &'p NodeSpec,
}

impl Joiner<'_> {
    /// The node's keys with the row's wiring, unless they say it all already.
    pub fn join(
        &self,
        row: &Row,
        spec: &NodeSpec,
        diagnostics: &mut Diagnostics,
    ) -> Option<NodeSpec> {
        let mut slots = slots(spec);
        let is_carried = |own: &Attachment| self.carried(own, &slots).is_some();
        if !row.is_exported && row.attachments.iter().all(is_carried) {
            return None;
        }
        self.replace_default(row, spec, &mut slots);
        let position = self.make_room(row, &mut slots);
        let mut macs = Vec::new();
        for attachment in &row.attachments {
            let any = || self.subnets.holders(attachment.address.addr()).next();
            let network = self.carried(attachment, &slots).or_else(any);
            match network.and_then(|network| attach(attachment, &network, &mut slots)) {
                Some(slot) => macs
                    .extend(attachment.interface.iter().flat_map(|own| macs_by_order(own, slot))),
                None if attachment.is_further => report_surplus(attachment, row, diagnostics),
                // Fixing the address says what is wrong with it.
                None => {}
            }
        }
        let added: Vec<_> = slots.extract_if(.., |slot| slot.origin == Origin::Inventory).collect();
        let position = position.unwrap_or(slots.len());
        slots.splice(position..position, added);
        Some(with_wiring(spec, row, slots, macs))
    }

    fn carried(&self, attachment: &Attachment, slots: &[Slot]) -> Option<Ref<NetworkName>> {
        let mut holders = self.subnets.holders(attachment.address.addr());
        holders.find(|network| slots.iter().any(|slot| slot.carries(network)))
    }

    /// The first network of `defaults` is for nodes that have no address elsewhere.
    fn replace_default(&self, row: &Row, spec: &NodeSpec, slots: &mut Vec<Slot>) -> Option<()> {
        let first = row.attachments.first()?;
        let defaults = self::slots(self.defaults);
        let is_default = |slot: &Slot| defaults.iter().any(|own| own.name.span == slot.name.span);
        if spec.appliance == Some(true) {
            slots.retain(|slot| !is_default(slot));
        }
        let holder = self.subnets.holders(first.address.addr()).next()?;
        let is_tagged = first.interface.as_ref().is_some_and(|interface| interface.vlan.is_some());
        if self.carried(first, slots).is_none() && !is_tagged {
            let leading = slots.iter_mut().find(|slot| slot.spec.network.is_some());
            leading.filter(|slot| is_default(slot))?.spec.network = Some(holder);
        }
        Some(())
    }

    /// Removes the `networks` that the inventory has interfaces for, and tells where the first was.
    fn make_room(&self, row: &Row, slots: &mut Vec<Slot>) -> Option<usize> {
        let named = row.attachments.iter().filter(|own| own.interface.is_some());
        let wired: Vec<_> = named.filter_map(|own| self.carried(own, slots)).collect();
        let is_replaced = |slot: &Slot| {
            slot.origin == Origin::Networks && wired.iter().any(|network| slot.carries(network))
        };
        let position = slots.iter().position(is_replaced);
        slots.retain(|slot| !is_replaced(slot));
        let interfaces = row.attachments.iter().filter_map(|own| own.interface.as_ref());
        let cards = interfaces.flat_map(|own| own.members.iter().chain([&own.card]));
        let taken: Vec<&Text> = cards.map(|card| &card.name.value).collect();
        for index in 0..slots.len() {
            if slots[index].origin == Origin::Networks && taken.contains(&&slots[index].name.value)
            {
                slots[index].name.value = free_name(slots, &taken);
            }
        }
        position
    }
}

/// `networks`, and then `interfaces`.
fn slots(spec: &NodeSpec) -> Vec<Slot> {
    let numbered = spec.networks.iter().flatten().enumerate().filter_map(|(index, network)| {
        let name = At::new(Text::from(format!("eth{index}")), network.span);
        let mut slot = Slot::new(name, Origin::Networks)
            .filter(|slot| spec.interfaces.find(&slot.name).is_none())?;
        slot.spec.network = Some(network.clone());
        Some(slot)
    });
    let named = spec.interfaces.iter().map(|(name, Short(spec))| Slot {
        name: name.clone(),
        spec: spec.clone(),
        origin: Origin::Interfaces,
        alias: None,
        held: Vec::new(),
    });
    numbered.chain(named).collect()
}

fn free_name(slots: &[Slot], taken: &[&Text]) -> Text {
    let is_used = |name: &Text| {
        taken.contains(&name)
            || slots.iter().any(|slot| {
                slot.name.value == *name || slot.ports().iter().any(|port| port.value == *name)
            })
    };
    (0..)
        .map(|number| Text::from(format!("eth{number}")))
        .find(|name| !is_used(name))
        .unwrap_or_default()
}

/// Gives the address to an interface. There is none if its own has such an address already.
fn attach<'s>(
    attachment: &Attachment,
    network: &Ref<NetworkName>,
    slots: &'s mut Vec<Slot>,
) -> Option<&'s Slot> {
    let (address, interface) =
        (attachment.address.map(|own| own.addr()), attachment.interface.as_ref());
    let is_its_own = |slot: &Slot| {
        interface.is_some_and(|own| {
            let is_named = |name: &At<Text>| {
                own.members.iter().chain([&own.card]).any(|card| card.name.value == name.value)
            };
            slot.alias.as_ref() == Some(&own.card.name.value)
                || is_named(&slot.name)
                || slot.ports().iter().any(is_named)
        })
    };
    let may_stand_in = |slot: &Slot| interface.is_none() || slot.origin != Origin::Inventory;
    let has_room = |slot: &Slot| slot.has_room(network, address.value);
    let own = slots.iter().position(is_its_own);
    let ready = own
        .filter(|own| has_room(&slots[*own]))
        .or(slots.iter().position(|slot| has_room(slot) && may_stand_in(slot)));
    let position = match (ready, own) {
        (Some(position), _) | (None, Some(position)) => position,
        (None, None) if interface.is_none() && slots.iter().any(|slot| slot.carries(network)) => {
            return None;
        }
        (None, None) => {
            slots.push(new_slot(interface, address.span, slots)?);
            slots.len() - 1
        }
    };
    let slot = &mut slots[position];
    match interface.and_then(|own| own.vlan) {
        _ if ready.is_some() => {}
        Some(_) if !slot.carries(network) => slot.spec.vlans.push(network.clone()),
        None if slot.spec.network.is_none() => slot.spec.network = Some(network.clone()),
        _ => return None,
    }
    slot.alias = interface.map(|own| own.card.name.value.clone()).or(slot.alias.take());
    slot.held.push((network.name.clone(), address));
    Some(slot)
}

/// NetBox does not record a bond's mode, but calls it a link aggregation group.
fn new_slot(interface: Option<&Interface>, at: Span, slots: &[Slot]) -> Option<Slot> {
    let Some(Interface { card, members, .. }) = interface else {
        return Slot::new(At::new(free_name(slots, &[]), at), Origin::Inventory);
    };
    let mut slot = Slot::new(card.name.clone(), Origin::Inventory)?;
    slot.spec.ports = members.iter().map(|member| member.name.clone()).collect();
    slot.spec.mode = members.first().map(|_| At::new(BondMode::Lacp, card.name.span));
    Some(slot)
}

/// Each port of the slot with the card that stands in its place, whatever the two are called.
fn macs_by_order(interface: &Interface, slot: &Slot) -> Vec<(At<Text>, Card)> {
    let cards = if interface.members.is_empty() {
        std::slice::from_ref(&interface.card)
    } else {
        &interface.members
    };
    slot.ports().iter().cloned().zip(cards.iter().cloned()).collect()
}

/// What the row and the project say themselves comes later, and so counts.
fn with_wiring(
    spec: &NodeSpec,
    row: &Row,
    slots: Vec<Slot>,
    by_order: Vec<(At<Text>, Card)>,
) -> NodeSpec {
    let mut spec = spec.clone();
    let ports = || slots.iter().flat_map(Slot::ports);
    let is_port = |card: &Card| ports().any(|port| port.value == card.name.value);
    let by_order =
        by_order.iter().filter(|(_, card)| !is_port(card)).map(|(port, card)| (port, card));
    let by_name = row.cards.iter().filter(|card| is_port(card)).map(|card| (&card.name, card));
    spec.macs.0.splice(
        ..0,
        by_order.chain(by_name).filter_map(|(port, card)| Some((port.clone(), card.mac?))),
    );
    let mut addresses: Vec<(At<Text>, OneOrMany<At<Place>>)> = Vec::new();
    for (network, address) in slots.iter().flat_map(|slot| &slot.held) {
        match addresses.iter_mut().find(|(known, _)| known.value == *network) {
            Some((_, places)) => places.0.push(address.map(Place::Address)),
            None => addresses.push((
                At::new(network.clone(), address.span),
                OneOrMany(vec![address.map(Place::Address)]),
            )),
        }
    }
    let is_placed = |place: &At<Place>| {
        addresses.iter().any(|(_, placed)| placed.iter().any(|own| own.value == place.value))
    };
    spec.addresses.0.retain(|(key, places)| {
        !key.starts_with(super::ANY_NETWORK) || !places.iter().all(is_placed)
    });
    spec.addresses.0.splice(..0, addresses);
    spec.networks = None;
    spec.interfaces.0 = slots.into_iter().map(|slot| (slot.name, Short(slot.spec))).collect();
    spec
}

fn report_surplus(attachment: &Attachment, row: &Row, diagnostics: &mut Diagnostics) {
    let address = attachment.address;
    diagnostics.push_shared(cause!(UNTIDY_EXPORT, "surplus-address"), (), |code| {
        code.at(address.span, format!("{} of `{}` is left out", address.addr(), row.name))
            .note("an interface has one address of each family, on a network of the project")
            .help("give it the role VIP in NetBox; either way, no other node gets it")
    });
}

/// The host name stands for the row's first address, and the others have the names that it gives.
pub fn name_addresses(row: &Row, requests: &mut [AddressRequest]) {
    let holds = |request: &AddressRequest, own: &Attachment| {
        request.fixed.is_some_and(|place| place.value == Place::Address(own.address.addr()))
    };
    let first = row
        .attachments
        .first()
        .filter(|first| requests.iter().any(|request| holds(request, first)));
    for request in requests {
        request.is_primary = first.map_or(request.is_primary, |first| holds(request, first));
        let own = row.attachments.iter().find(|own| holds(request, own));
        request.address.names.extend(own.and_then(|own| own.dns_name.clone()));
    }
}
