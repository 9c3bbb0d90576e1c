//! Which machine an interface or an address is on.

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::UNTIDY_EXPORT;
use super::object::{Kind, Object};
use crate::decode::At;
use crate::diagnostic::{Diagnostics, cause, words};

/// The positions of machines, by whatever their parts know them by.
pub struct Owners<'m, 'e> {
    machines: &'m [&'e Object],
    by_id: FxHashMap<(Kind, &'e str), usize>,
    by_name: FxHashMap<&'e str, Vec<usize>>,
    by_address: FxHashMap<IpNet, Vec<usize>>,
}

impl<'m, 'e> Owners<'m, 'e> {
    pub fn new(machines: &'m [&'e Object]) -> Self {
        let (by_id, by_name, by_address) = Default::default();
        let mut owners = Owners { machines, by_id, by_name, by_address };
        for (position, machine) in machines.iter().enumerate() {
            owners.by_id.extend(machine.text("id").map(|id| ((machine.kind, id), position)));
            if let Some(name) = machine.text("name") {
                owners.by_name.entry(name).or_default().push(position);
            }
            for address in machine.addresses() {
                owners.by_address.entry(address.value).or_default().push(position);
            }
        }
        owners.by_address.values_mut().for_each(Vec::dedup);
        owners
    }

    /// `addresses` are those that the part has.
    pub fn find(
        &self,
        part: &Object,
        addresses: &[At<IpNet>],
        diagnostics: &mut Diagnostics,
    ) -> Option<usize> {
        // With ids on both sides, a machine of the same name is another one.
        if let Some((kind, id)) = part.owner.as_ref().filter(|_| !self.by_id.is_empty()) {
            return self.by_id.get(&(*kind, id.as_str())).copied();
        }
        let (kind, column) = match part.kind {
            Kind::DeviceInterface => (Some(Kind::Device), "device"),
            Kind::VirtualInterface => (Some(Kind::VirtualMachine), "virtual_machine"),
            _ => (None, "parent"),
        };
        let holders = || addresses.iter().filter_map(|address| self.by_address.get(&address.value));
        let by_address = || holders().find(|all| all.len() == 1).map(|all| all[0]);
        let Some(name) = part.text(column) else { return by_address() };
        let named =
            [name, without_label(name)].into_iter().find_map(|name| self.by_name.get(name))?;
        let mut candidates = named.iter().copied().filter(|&position| {
            let machine = self.machines[position];
            kind.is_none_or(|kind| machine.kind == kind)
                && part
                    .text("device_site")
                    .is_none_or(|site| !machine.has_column("site") || machine.has("site", site))
        });
        let first = candidates.next()?;
        let found = if candidates.next().is_none() { Some(first) } else { by_address() };
        if found.is_none() {
            diagnostics.push_shared(cause!(UNTIDY_EXPORT, "unclear-owner"), (), |code| {
                let (name, noun) = (words::excerpt(name), part.kind.noun());
                code.at(
                    part.span,
                    format!("several machines are named `{name}`, so this {noun} is left out"),
                )
                .help("export one site at a time, or save the API's pages")
            });
        }
        found
    }
}

/// A CSV export puts a device's asset tag, or an interface's label, after its name.
pub fn without_label(shown: &str) -> &str {
    shown.split_once(" (").filter(|_| shown.ends_with(')')).map_or(shown, |(name, _)| name)
}
