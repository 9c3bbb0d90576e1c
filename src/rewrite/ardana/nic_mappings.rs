//! A NIC mapping for each interface model, with the PCI addresses that a cloud's guests get.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::sections;
use crate::ir::{self, PciAddress};
use crate::load::Node;
use crate::normalize::ardana::Model;
use crate::normalize::ardana::format::{InterfaceModel, NicMapping, PhysicalPort, Server};
use crate::rewrite::editor::{Data, Editor};
use crate::rewrite::step::State;
use crate::source::Span;

const PREFIX: &str = "HEAT-";
const REFERENCE: &str = "nic-mapping";
const SECTION: &str = "nic-mappings";
const PORTS: &str = "physical-ports";
/// The slots before it belong to the guest's bridges and video card.
const FIRST_SLOT: u8 = 3;
const HEADING: &str =
    "The PCI addresses of the virtual servers. `rackc rewrite` keeps them up to date.";

pub fn edit(model: &Model, state: State<'_>, editor: &mut Editor<'_>) {
    let sections = &model.sections;
    let roles = interface_models(model);
    let existing: FxHashMap<&str, &NicMapping> =
        sections.nic_mappings.iter().map(|it| (&*it.name, it)).collect();
    let mut mappings: IndexMap<String, Data> = IndexMap::new();
    let mut references = Vec::new();
    for server in &sections.servers {
        let (Some(node), Some(interfaces)) =
            (state.site.nodes.get(&server.id), roles.get(&*server.role))
        else {
            continue;
        };
        let old = server.nic_mapping.as_deref().and_then(|name| existing.get(name));
        let ports = ports(node, old.map_or(&[], |it| &it.physical_ports));
        let interfaces = &interfaces.name;
        // Servers of one interface model differ if their racks put another port first.
        let further = (2..).map(|number| format!("{PREFIX}{interfaces}-{number}"));
        let mut names = std::iter::once(format!("{PREFIX}{interfaces}")).chain(further);
        let name = names.find(|name| mappings.get(name).is_none_or(|it| *it == ports));
        let name = name.unwrap_or_default();
        mappings.entry(name.clone()).or_insert(ports);
        references.push((server, name));
    }
    define(model, mappings, state, editor);
    refer(model, &references, editor);
}

/// The node's ports are in the order in which the cloud attaches them.
fn ports(node: &ir::Node, old: &[PhysicalPort]) -> Data {
    let ports = node.ports.iter().zip(FIRST_SLOT..=u8::MAX).map(|(port, slot)| {
        // SR-IOV and pass-through need a device type, which in turn decides the port's type.
        let card = old.iter().find(|it| it.logical_name.value == port.name);
        let card = card.filter(|it| !port.features.is_empty() && it.nic_device_type.is_some());
        port_entry(&port.name, slot, card)
    });
    Data::List(ports.collect())
}

fn port_entry(name: &str, slot: u8, card: Option<&PhysicalPort>) -> Data {
    let mut entries = vec![
        ("logical-name", Data::text(name)),
        ("type", Data::text(card.map_or("simple-port", |it| &it.kind))),
        ("bus-address", Data::text(PciAddress { domain: 0, bus: 0, slot, function: 0 })),
    ];
    let device_type = card.and_then(|it| it.nic_device_type.as_ref());
    entries.extend(device_type.map(|it| ("nic-device-type", Data::text(it))));
    let number = card.and_then(|it| it.port_attributes.port_num);
    let number = number.map(|it| vec![("port-num", Data::Number(it.value.into()))]);
    entries.extend(number.map(|it| ("port-attributes", Data::Map(it))));
    Data::Map(entries)
}

/// An interface model that gained a port since the last run does not compile, and only a model
/// that compiles tells the order of its ports. So the new ports are first added in any order.
pub fn complete(model: &Model, editor: &mut Editor<'_>) {
    let interfaces = interface_models(model);
    let uses = model.sections.servers.iter().filter_map(|server| {
        Some((server.nic_mapping.as_deref().filter(|it| it.starts_with(PREFIX))?, &*server.role))
    });
    let uses: IndexSet<_> = uses.collect();
    for written in sections(model, SECTION).flat_map(Node::items) {
        let mapping = model.sections.nic_mappings.iter().find(|it| *it.name == *name_of(written));
        let (Some(mapping), Some(list)) = (mapping, written.get(PORTS)) else { continue };
        let roles = uses.iter().filter(|(name, _)| **name == *mapping.name);
        let models = roles.filter_map(|(_, role)| interfaces.get(role));
        let needed = models.flat_map(|it| it.network_interfaces.iter()).flat_map(|it| it.ports());
        let mut missing: IndexSet<&str> = needed.map(|name| name.as_str()).collect();
        missing
            .retain(|name| mapping.physical_ports.iter().all(|it| it.logical_name.value != *name));
        let slots = mapping.physical_ports.iter().map(|it| it.bus_address.slot + 1);
        let slots = slots.max().unwrap_or(FIRST_SLOT)..=u8::MAX;
        let added = missing.iter().zip(slots).map(|(name, slot)| port_entry(name, slot, None));
        if !missing.is_empty() {
            editor.push(list.span, &added.collect::<Vec<_>>());
        }
    }
}

/// By role.
fn interface_models(model: &Model) -> FxHashMap<&str, &InterfaceModel> {
    let sections = &model.sections;
    let by_name: FxHashMap<&str, &InterfaceModel> =
        sections.interface_models.iter().map(|it| (&*it.name, it)).collect();
    let roles = sections.server_roles.iter();
    roles.filter_map(|it| Some((&*it.name, *by_name.get(&*it.interface_model)?))).collect()
}

fn name_of(mapping: &Node) -> &str {
    mapping.get("name").and_then(Node::text).unwrap_or_default()
}

/// Brings the mappings of an earlier run up to date, and puts the missing ones beside them.
fn define(
    model: &Model,
    mut mappings: IndexMap<String, Data>,
    state: State<'_>,
    editor: &mut Editor<'_>,
) {
    for written in sections(model, SECTION).flat_map(Node::items) {
        if let Some(ports) = mappings.shift_remove(name_of(written)) {
            editor.assign(written, PORTS, &ports);
        }
    }
    let mapping = |(name, ports)| Data::Map(vec![("name", Data::Text(name)), (PORTS, ports)]);
    let missing: Vec<_> = mappings.into_iter().map(mapping).collect();
    let is_ours = |list: &&Node| list.items().iter().any(|it| name_of(it).starts_with(PREFIX));
    let home = sections(model, SECTION).filter(is_ours).find(|list| editor.can_edit(list.span));
    let cloud = model.files.iter().find(|(_, root)| root.get("cloud").is_some());
    match (home, cloud) {
        _ if missing.is_empty() => {}
        (Some(list), _) => editor.push(list.span, &missing),
        (None, Some((cloud, _))) => {
            let product = Data::Map(vec![("version", Data::Number(2))]);
            let file = Data::Map(vec![("product", product), (SECTION, Data::List(missing))]);
            let path = new_path(model, &editor.sources.file(*cloud).path, state);
            editor.create(path, HEADING, &file, Span::new(*cloud, 0..0));
        }
        (None, None) => {}
    }
}

/// A free name in `data/` if the model has that folder, or else beside the `cloud` section.
fn new_path(model: &Model, cloud: &Path, state: State<'_>) -> PathBuf {
    let data = cloud.with_file_name("data");
    let mut paths = model.files.iter().map(|(id, _)| &state.compilation.sources.file(*id).path);
    let has_data = paths.any(|path| path.starts_with(&data));
    let folder = if has_data { &data } else { cloud.parent().unwrap_or(Path::new("")) };
    let suffixes = std::iter::once(String::new()).chain((2..).map(|number| format!("_{number}")));
    let mut paths = suffixes.map(|suffix| folder.join(format!("virtual_nic_mappings{suffix}.yml")));
    paths.find(|path| state.inputs.kind(path).is_err()).unwrap_or_default()
}

/// Servers that share one value through an anchor go on sharing it if they need the same mapping.
fn refer(model: &Model, references: &[(&Server, String)], editor: &mut Editor<'_>) {
    let definitions: FxHashMap<Span, &NicMapping> =
        model.sections.nic_mappings.iter().map(|it| (it.name.span.direct(), it)).collect();
    let mut sharers: IndexMap<Span, Vec<(&Server, &str)>> = IndexMap::new();
    for (server, name) in references {
        match &server.nic_mapping {
            Some(old) => sharers.entry(old.span.direct()).or_default().push((server, name)),
            None => editor.set(server.span, REFERENCE, &Data::text(name)),
        }
    }
    for (span, users) in sharers {
        let is_done =
            |(server, name): &(&Server, &str)| server.nic_mapping.as_deref() == Some(name);
        let Some((_, wanted)) = users.iter().find(|user| !is_done(user)) else { continue };
        // A mapping whose own name is an alias of this value must keep that name.
        let definition = definitions.get(&span);
        definition.inspect(|it| editor.set(it.span, "name", &Data::text(&it.name)));
        let is_agreed = definition.is_none() && users.iter().all(|(_, name)| name == wanted);
        if is_agreed || !editor.can_edit(span) {
            editor.replace(span, wanted);
        } else {
            users.iter().for_each(|(it, name)| editor.set(it.span, REFERENCE, &Data::text(name)));
        }
    }
}
