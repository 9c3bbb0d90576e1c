//! Where imported records and the project's nodes may not be the machines that they seem.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ZoneFile, main_domain};
use crate::diagnostic::Severity;
use crate::import::IMPORT_CHOICE;
use crate::ir::{DnsRecord, Site};
use crate::project::Project;
use crate::session::Session;

/// `added` are the records that the project gains.
pub fn report(
    files: &[ZoneFile],
    added: &[&DnsRecord],
    project: &Project,
    site: &Site,
    session: &mut Session<'_>,
) {
    let address_of = |record: &DnsRecord| {
        record.value.parse::<IpAddr>().ok().filter(|_| record.kind.is_address())
    };
    let records = files.iter().flat_map(|file| &file.records).map(|line| &line.record);
    let named: FxHashSet<_> =
        records.filter_map(|record| Some((record.name.as_str(), address_of(record)?))).collect();
    let mut strangers = FxHashMap::default();
    for node in site.nodes.iter().filter(|node| !node.addresses.is_empty()) {
        let is_named = |ip| node.fqdn.as_deref().is_some_and(|name| named.contains(&(name, ip)));
        if !node.addresses.iter().any(|address| is_named(address.ip.0)) {
            strangers.extend(node.addresses.iter().map(|address| (address.ip.0, &node.name)));
        }
    }
    for record in added {
        if let Some((ip, node)) = address_of(record).and_then(|ip| strangers.remove_entry(&ip)) {
            let message =
                format!("`{}` has {ip}, and so has the project's node `{node}`", record.name);
            let help = "if they are one machine, give the node that `hostname` and address; \
                        if not, give it another address, or delete its entry from the lock file";
            session.report(
                IMPORT_CHOICE.at(record.span, message).severity(Severity::Warning).help(help),
            );
        }
    }
    let is_nameless = project.domain.is_none() && project.model.is_none() && !site.nodes.is_empty();
    if let Some((domain, first)) = main_domain(files, None)
        .zip(added.first())
        .filter(|(domain, _)| is_nameless && *domain != site.domain)
    {
        let message = format!("the project's nodes stay in `{}`", site.domain);
        let help =
            format!("if they belong in this zone, write `domain: {domain}` before you import it");
        session.report(IMPORT_CHOICE.at(first.span, message).help(help));
    }
}
