//! Where an export says less than NetBox knows, so that rackc would make up what a machine has.

use rustc_hash::FxHashMap;

use super::UNTIDY_EXPORT;
use super::hosts::Host;
use super::object::{OOB_COLUMN, Object};
use crate::decode::At;
use crate::diagnostic::{Diagnostics, cause};
use crate::normalize::spreadsheet::Row;
use crate::project::site::NodeSpec;
use crate::source::Text;

/// Such an entry would be a new node, with another address than the machine has.
pub fn report_unselected(
    machines: &[&Object],
    hosts: &[Host<'_>],
    mut entries: FxHashMap<&str, &(At<Text>, NodeSpec)>,
    diagnostics: &mut Diagnostics,
) {
    hosts.iter().for_each(|host| _ = entries.remove(&*host.name));
    for machine in machines {
        if let Some((name, _)) = machine.text("name").and_then(|name| entries.remove(name)) {
            diagnostics.push(
                cause!(UNTIDY_EXPORT, "entry-without-row")
                    .at(name.span, format!("`{name}` is a new node, and gets nothing from NetBox"))
                    .also(machine.span, "this row is not selected, or has another name in the site")
                    .help("select the row, or remove the entry"),
            );
        }
    }
}

/// `spec` has the node's keys without NetBox's wiring.
pub fn check_row(row: &Row, machine: &Object, spec: &NodeSpec, diagnostics: &mut Diagnostics) {
    let mut report = |cause, problem: &str, help: &str| {
        diagnostics.push_shared(cause, problem, |code| {
            code.at(machine.span, format!("the export does not say {problem} `{}`", row.name))
                .help(help)
        });
    };
    let all_data = "export \"All Data\", or add that column to the view";
    let has_address_column =
        machine.fields.iter().any(|(column, _)| column.is_address() && column.name != OOB_COLUMN);
    let is_wired = spec.networks.iter().flatten().next().is_some() || !spec.interfaces.is_empty();
    if is_wired && row.attachments.is_empty() && spec.addresses.is_empty() && !has_address_column {
        report(cause!(UNTIDY_EXPORT, "missing-column"), "the IP Address of", all_data);
    }
    let has_ipv4 = row.attachments.iter().any(|own| own.address.addr().is_ipv4());
    // The column `IP Address` shows only the IPv6 one of two.
    if !row.attachments.is_empty() && !has_ipv4 && !machine.has_column("ipv4_address") {
        report(cause!(UNTIDY_EXPORT, "missing-column"), "the IPv4 Address of", all_data);
    }
    let allocates_bmc = [spec, &row.spec].iter().all(|layer| layer.bmc.address.is_none())
        && row.spec.appliance != Some(true)
        && row
            .spec
            .bmc
            .network
            .as_ref()
            .or(spec.bmc.network.as_ref())
            .is_some_and(|all| !all.is_empty());
    if allocates_bmc && !machine.has_column(OOB_COLUMN) {
        report(cause!(UNTIDY_EXPORT, "missing-column"), "the OOB IP of", all_data);
    }
    let mut interfaces = row.attachments.iter().filter_map(|own| own.interface.as_ref());
    let describes_bond = spec.interfaces.iter().any(|(_, interface)| !interface.ports.is_empty());
    if !describes_bond && interfaces.any(|interface| interface.lacks_members) {
        let help = "describe the bond under `interfaces` in a profile, or save the API's pages";
        report(
            cause!(UNTIDY_EXPORT, "bond-without-members"),
            "which ports are in the LAG or bridge of",
            help,
        );
    }
}
