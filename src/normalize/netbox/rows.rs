//! Hosts to rows.

use rustc_hash::FxHashMap;

use super::hosts::{self, Host};
use super::interfaces::{self, Assigned, Wiring};
use super::object::{Kind, MACHINES, OOB_COLUMN, Object};
use super::{UNTIDY_EXPORT, gaps, networks, selection};
use crate::decode::{OneOrMany, Scalar};
use crate::diagnostic::{Diagnostics, NO_EFFECT, cause, words};
use crate::ir::{ByteSize, Status, names};
use crate::lock::Lock;
use crate::normalize::Inventory;
use crate::normalize::site::Profiles;
use crate::normalize::spreadsheet::{self, Attachment, Cell, Column, Row};
use crate::project::netbox::NetBox;
use crate::project::site::NodeSpec;
use crate::project::{DomainName, Project};
use crate::session::Session;

/// Turns the inventory's export into rows, which come before those of any spreadsheet.
pub fn add_to(
    inventory: &mut Inventory,
    project: &Project,
    lock: &Lock,
    session: &mut Session<'_>,
) {
    let (export, settings) = (std::mem::take(&mut inventory.netbox), &project.netbox);
    let machines: Vec<&Object> = export.all(MACHINES).collect();
    let diagnostics = &mut session.diagnostics;
    if !export.has_files {
        if !settings.span.is_none() && !diagnostics.has_errors() {
            let diagnostic = cause!(NO_EFFECT, "netbox-without-export")
                .at(settings.span, "no file of `inventory` is a NetBox export");
            diagnostics.push(
                diagnostic.help("a CSV export is known by its columns Name, Status, Site and Role"),
            );
        }
        return;
    }
    if let Some(part) =
        export.objects.values().next().filter(|_| machines.is_empty() && !diagnostics.has_errors())
    {
        let message = format!("this {} is on none of the inventory's machines", part.kind.noun());
        let diagnostic = cause!(UNTIDY_EXPORT, "no-machines").at(part.span, message);
        diagnostics
            .push(diagnostic.help("add the export of devices or virtual machines to `inventory`"));
    }
    export.check_complete(diagnostics);
    selection::check(&machines, settings, diagnostics);
    if !diagnostics.has_errors() {
        selection::check_outcome(&machines, settings, diagnostics);
    }
    let entries: FxHashMap<&str, _> =
        project.nodes.iter().map(|entry| (entry.0.as_str(), entry)).collect();
    let wired = machines.iter().copied().zip(interfaces::by_machine(&export, diagnostics));
    let hosts = hosts::among(
        wired.filter(|(machine, _)| selection::is_selected(machine, settings)),
        |host| {
            entries.contains_key(&*host.name)
                || selection::chosen(host.machine, "role", &settings.roles).is_some()
        },
        lock,
        diagnostics,
    );
    if project.model.is_none() {
        gaps::report_unselected(&machines, &hosts, entries.clone(), diagnostics);
    }
    let profiles = Profiles::new(project, session);
    let rows = hosts.iter().filter_map(|host| {
        let entry = entries.get(&*host.name).map(|(_, spec)| spec);
        row(host, entry, settings, &profiles, session)
    });
    let mut rows: Vec<Row> = rows.collect();
    if project.model.is_none() {
        inventory.networks = networks::undeclared(&mut rows, project, &mut session.diagnostics);
    }
    inventory.rows.splice(..0, rows);
    let all = export
        .objects
        .values()
        .flat_map(|object| object.addresses().chain(interfaces::listed_addresses(object)));
    inventory.addresses_in_use.extend(all.map(|address| address.addr()));
}

fn row(
    host: &Host<'_>,
    entry: Option<&NodeSpec>,
    settings: &NetBox,
    profiles: &Profiles<'_>,
    session: &mut Session<'_>,
) -> Option<Row> {
    let machine = host.machine;
    let cells = machine.filled().map(|(column, cell)| {
        let text = match column.name.as_str() {
            "name" => host.name.clone(),
            "status" => status(machine, cell, settings, &mut session.diagnostics).to_string(),
            "memory" | "memory_mb" => exact_memory(&cell.text).unwrap_or(cell.text.clone()),
            _ => cell.text.clone(),
        };
        (column, Cell { text, span: cell.span })
    });
    let cells: Vec<(&Column, Cell)> = cells.collect();
    let mut row =
        spreadsheet::read_row(cells.iter().map(|(column, cell)| (*column, cell)), session)?;
    row.is_exported = true;
    let mut chosen = selection::profiles(machine, settings);
    chosen.extend(row.spec.profile.take().unwrap_or_default().0);
    row.spec.profile = Some(OneOrMany(chosen));
    let layers: Vec<&NodeSpec> = [&row.spec].into_iter().chain(entry).collect();
    let merged = profiles.merge(&layers);
    let is_appliance = merged.appliance.unwrap_or(hosts::seems_appliance(machine));
    if is_appliance {
        // The port by which a switch is managed is its own.
        (row.spec.appliance, row.spec.bmc.0.address) = (Some(true), None);
        let oob = machine.address(OOB_COLUMN).filter(|oob| row.attachment(oob.addr()).is_none());
        row.attachments.extend(oob.map(Attachment::further));
    } else if machine.kind == Kind::VirtualMachine {
        row.spec.bmc.0.network = Some(OneOrMany::default());
    }
    let bmc_port = (!is_appliance).then(|| find_bmc(&mut row, &host.wiring)).flatten();
    attach(&mut row, &host.wiring, bmc_port);
    gaps::check_row(&row, machine, &merged, &mut session.diagnostics);
    Some(row)
}

fn status(
    machine: &Object,
    cell: &Cell,
    settings: &NetBox,
    diagnostics: &mut Diagnostics,
) -> Status {
    let chosen = selection::chosen(machine, "status", &settings.statuses).copied();
    chosen.or(Status::parse(spreadsheet::status(&cell.text))).unwrap_or_else(|| {
        diagnostics.push_shared(cause!(UNTIDY_EXPORT, "unknown-status"), &cell.text, |code| {
            let written = words::excerpt(&cell.text);
            code.at(cell.span, format!("the status `{written}` is taken for `maintenance`")).help(
                format!(
                    "say what it means, as in `netbox: {{statuses: {{{written}: allocated}}}}`"
                ),
            )
        });
        Status::Maintenance
    })
}

/// NetBox shows 4096 MB as `4 GB`, `4.10 GB` or `4.00 GiB`, by version and setting.
fn exact_memory(shown: &str) -> Option<String> {
    const STEP: f64 = 256.0;
    let (number, unit) = shown.split_once(' ')?;
    let power = ["MB", "GB", "TB"].iter().position(|known| *known == unit)?;
    let base: f64 = if number.contains('.') { 1000.0 } else { 1024.0 };
    let factor = base.powi(power as i32);
    let megabytes = number.parse::<f64>().ok()? * factor;
    let usual = (megabytes / STEP).round() * STEP;
    let exact = if (usual - megabytes).abs() <= factor / 200.0 { usual } else { megabytes.round() };
    Some(format!("{}B", ByteSize::of(exact, ByteSize::mib(1))?.0))
}

/// Gives the BMC its address and MAC. Returns the name of its interface.
fn find_bmc<'e>(row: &mut Row, wiring: &Wiring<'e>) -> Option<&'e str> {
    let oob = row.spec.bmc.address.as_ref().and_then(|given| given.parse().ok());
    let addresses_of = |name: &'e str| {
        wiring
            .addresses
            .iter()
            .filter(move |own| own.interface.is_some_and(|port| port.value == name))
    };
    let is_primary = |own: &Assigned<'_>| row.attachment(own.address.addr()).is_some();
    let addressed = wiring.addresses.iter().filter_map(|own| Some(own.interface?.value));
    let mut candidates =
        addressed.chain(wiring.names()).filter(|name| !addresses_of(name).any(is_primary));
    let holder =
        wiring.addresses.iter().find(|own| Some(own.address.addr()) == oob && !is_primary(own));
    let name = holder
        .and_then(|own| Some(own.interface?.value))
        .or_else(|| candidates.find(|name| wiring.is_bmc(name)))?;
    let bmc = &mut row.spec.bmc.0;
    let own = addresses_of(name)
        .next()
        .map(|own| own.address.map(|address| address.addr().to_string().into()));
    (bmc.address, bmc.mac) = (bmc.address.take().or(own), bmc.mac.or(wiring.mac(name)));
    Some(name)
}

fn attach(row: &mut Row, wiring: &Wiring<'_>, bmc_port: Option<&str>) {
    let bmc = row.spec.bmc.address.as_ref().and_then(|given| given.parse().ok());
    let carrier = if row.spec.appliance == Some(true) { Wiring::port } else { Wiring::carrier };
    for Assigned { address, interface, dns_name, is_own } in &wiring.addresses {
        let name = dns_name.map(|name| name.map(|name| name.trim_end_matches('.').to_lowercase()));
        let name = name.filter(|name| names::is_dns_name(name));
        if Some(address.addr()) == bmc && row.attachment(address.addr()).is_none() {
            row.bmc_name = name.as_ref().map(|name| name.as_str().into());
        }
        let is_bmcs = Some(address.addr()) == bmc
            || interface.is_some_and(|port| Some(port.value) == bmc_port);
        if *is_own && !is_bmcs && row.attachment(address.addr()).is_none() {
            row.attachments.push(Attachment::further(*address));
        }
        let Some(position) = row.attachment(address.addr()) else { continue };
        let attachment = &mut row.attachments[position];
        attachment.interface = interface.map(|name| carrier(wiring, name));
        let Some(name) = name else { continue };
        match position == 0 && row.spec.hostname.is_none() {
            true => row.spec.hostname = Some(name.map(|name| DomainName(name.into()))),
            false => attachment.dns_name = Some(name.value.into()),
        }
    }
    row.cards = wiring.cards().collect();
}
