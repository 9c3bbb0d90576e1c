//! Which imported zones hold what rackc's checks would refuse.

use rustc_hash::FxHashSet;

use super::ZoneFile;
use crate::diagnostic::{Diagnostic, Diagnostics, Levels, Severity};
use crate::emit;
use crate::ir::{DnsZone, Site, names};
use crate::lock::Lock;
use crate::session::Session;
use crate::source::{Span, Text};

/// The zones that compile only when they are lenient. What no setting excuses is reported.
pub fn lenient_zones(
    files: &[ZoneFile],
    site: &mut Site,
    session: &mut Session<'_>,
) -> FxHashSet<Text> {
    let errors = |site: &Site, session: &Session<'_>| -> Vec<Diagnostic> {
        let mut diagnostics = Diagnostics::default();
        emit::zones(site, &Lock::default(), &mut diagnostics);
        let mut found = diagnostics.finish(&session.sources, &Levels::default(), Span::NONE);
        found.retain(|diagnostic| {
            diagnostic.severity == Severity::Error && !diagnostic.primary.span.is_none()
        });
        found
    };
    forget_places(files, site);
    let refused: FxHashSet<Span> =
        errors(site, session).iter().map(|error| error.primary.span).collect();
    let is_refused = |file: &&ZoneFile| {
        refused.contains(&file.head.span)
            || !file.head.nameservers.iter().all(|name| name.is_empty() || names::is_dns_name(name))
            || file
                .records
                .iter()
                .any(|line| line.record.flaw().is_some() || refused.contains(&line.record.span))
    };
    let lenient: FxHashSet<Text> =
        files.iter().filter(is_refused).map(|file| file.head.origin.clone()).collect();
    site.dns.zones.iter_mut().for_each(|zone| zone.lenient |= lenient.contains(&zone.origin));
    if !refused.is_empty() {
        errors(site, session).into_iter().for_each(|error| _ = session.report(error));
    }
    lenient
}

/// The project's own places are in text that this session does not have.
fn forget_places(files: &[ZoneFile], site: &mut Site) {
    let imported: FxHashSet<_> = files
        .iter()
        .flat_map(|file| &file.records)
        .map(|line| (&line.record.name, line.record.span))
        .collect();
    let dns = &mut site.dns;
    for record in
        dns.records.iter_mut().filter(|record| !imported.contains(&(&record.name, record.span)))
    {
        (record.span, record.value_span) = (Span::NONE, Span::NONE);
    }
    let is_imported = |zone: &DnsZone| files.iter().any(|file| file.head.origin == zone.origin);
    dns.zones.iter_mut().filter(|zone| !is_imported(zone)).for_each(|zone| zone.span = Span::NONE);
    (dns.span, dns.serial_span, site.span) = (Span::NONE, Span::NONE, Span::NONE);
    site.nodes.iter_mut().for_each(|node| node.span = Span::NONE);
    site.vips.iter_mut().for_each(|vip| vip.span = Span::NONE);
}
