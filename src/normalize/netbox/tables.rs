//! NetBox's CSV exports. Each user chooses their columns, so a table is known by a few of them.

use super::object::{Kind, Object};
use super::{Export, NETBOX_REPLY, WHAT_IS_READ};
use crate::decode::Scalar;
use crate::ir::Status;
use crate::normalize::spreadsheet::{self, Cell, Column, Header, folded};
use crate::session::Session;
use crate::source::{FileId, SourceFile, Span};

/// The columns of devices and virtual machines. A sheet that people keep seldom has the first four.
const OF_MACHINES: [&str; 16] = [
    "site",
    "tenant",
    "cluster",
    "manufacturer",
    "status",
    "role",
    "type",
    "platform",
    "location",
    "rack",
    "tags",
    "id",
    "ip_address",
    "ipv4_address",
    "oob_ip",
    "vcpus",
];
const OF_INTERFACES: [&str; 5] =
    ["enabled", "management_only", "ip_addresses", "primary_mac", "mtu"];
/// Headings that versions differ in, and the one that is used here.
const RENAMED: [(&str, &str); 3] =
    [("device_role", "role"), ("device_vm", "parent"), ("primary_mac", "mac_address")];
/// Columns of other tables, which share Name, Status and Tenant with that of devices.
const OF_OTHER_TABLES: [(&str, &str); 5] = [
    ("facility_id", "racks"),
    ("facility", "sites or locations"),
    ("vid", "VLANs"),
    ("vms", "clusters"),
    ("devices", "racks, locations or clusters"),
];

fn kind_of(header: &[Cell]) -> Option<Kind> {
    let names: Vec<String> = header.iter().map(|cell| folded(&cell.text)).collect();
    let has = |name: &&str| names.iter().any(|own| own == name);
    if !has(&"name") {
        let is_assigned = ["vrf", "dns_name", "assigned", "interface"].iter().any(has);
        let has_other_name =
            ["hostname", "host_name", "host", "node", "server", "device"].iter().any(has);
        return ((has(&"ip_address") || has(&"mac_address")) && is_assigned && !has_other_name)
            .then_some(Kind::Address);
    }
    if !has(&"status") && OF_INTERFACES.iter().any(has) {
        return [("device", Kind::DeviceInterface), ("virtual_machine", Kind::VirtualInterface)]
            .into_iter()
            .find_map(|(owner, kind)| has(&owner).then_some(kind));
    }
    let is_as_exported =
        ["Name", "Status"].iter().all(|name| header.iter().any(|cell| cell.text == *name));
    let is_export = (OF_MACHINES[..4].iter().any(has) || is_as_exported)
        && OF_MACHINES.into_iter().chain(["facility"]).filter(has).count() >= 3;
    let is_virtual =
        has(&"vcpus") || (has(&"cluster") && !["rack", "manufacturer"].iter().any(has));
    is_export.then_some(if is_virtual { Kind::VirtualMachine } else { Kind::Device })
}

/// The column that shows the table to be of something else than machines, and what that is.
fn other_table(header: &[Cell]) -> Option<(&Cell, &'static str)> {
    let find = |name: &str| header.iter().find(|cell| folded(&cell.text) == name);
    let has_machines = ["ip_address", "ipv4_address", "vcpus", "platform"]
        .into_iter()
        .any(|name| find(name).is_some());
    let of_macs =
        find("mac_address").filter(|_| find("name").is_none()).map(|cell| (cell, "MAC addresses"));
    OF_OTHER_TABLES
        .into_iter()
        .find_map(|(name, what)| Some((find(name)?, what)))
        .or(of_macs)
        .filter(|_| !has_machines)
}

fn header(text: &str, file: FileId) -> Option<(Kind, Header)> {
    let header = Header::first(text, file, |row| kind_of(row).is_some())?;
    Some((kind_of(&header.cells)?, header))
}

/// A sheet in which every status is one of rackc's own was written for rackc.
pub fn recognises(file: &SourceFile) -> bool {
    let text = &*file.text;
    if text.trim_start().starts_with(['{', '[']) || crate::source::is_yaml(&file.path) {
        return false;
    }
    header(text, Span::NONE.file).is_some_and(|(_, header)| {
        let column = header.cells.iter().position(|cell| folded(&cell.text) == "status");
        let rows = header.rows_below(text, Span::NONE.file).take_while(|_| column.is_some());
        let statuses = rows.filter_map(|row| Some(row.into_iter().nth(column?)?.text));
        let mut statuses = statuses.filter(|status| !status.is_empty()).peekable();
        statuses.peek().is_none() || statuses.any(|status| Status::parse(&status).is_none())
    })
}

pub fn read(file: FileId, export: &mut Export, session: &mut Session<'_>) {
    export.has_files = true;
    let text = session.sources.file(file).text.clone();
    let found = spreadsheet::refuse_merge_conflict(file, session).ok().and(header(&text, file));
    let found = found.filter(|(_, header)| header.refuse_stray_quote(session).is_ok());
    let Some((kind, header)) = found else { return session.lose_track() };
    if let Some((heading, what)) = other_table(&header.cells) {
        let diagnostic = NETBOX_REPLY.at(heading.span, format!("this is NetBox's table of {what}"));
        session.report(diagnostic.help(WHAT_IS_READ));
        return session.lose_track();
    }
    let column = |heading: &Cell| {
        let name = folded(&heading.text);
        let renamed = RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
        (!name.is_empty())
            .then(|| Column::of_export(renamed.unwrap_or(&heading.text), heading.span))
    };
    let columns: Vec<_> = header.cells.iter().map(column).collect();
    let table = spreadsheet::Table { header: &header, columns: &columns };
    for cells in header.rows_below(&text, file) {
        let Some(first) = cells.iter().find(|cell| !cell.text.is_empty()).map(|cell| cell.span)
        else {
            continue;
        };
        if table.admits(&cells, session) {
            let fields = columns
                .iter()
                .zip(cells)
                .filter_map(|(column, cell)| Some(field(column.clone()?, cell)));
            let object = Object {
                kind,
                span: first,
                fields: fields.collect(),
                slugs: Vec::new(),
                owner: None,
            };
            export.add(Object {
                span: object.cell("name").map_or(first, |name| name.span),
                ..object
            });
        }
    }
}

/// NetBox writes `None` for the role of a virtual machine that has none.
fn field(column: Column, mut cell: Cell) -> (Column, Cell) {
    if column.name == "role" && cell.text == "None" {
        cell.text.clear();
    }
    (column, cell)
}
