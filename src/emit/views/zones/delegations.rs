//! What a zone says of the site's own zones below it.

use smol_str::format_smolstr;

use super::builder::{Builder, OWN_RECORD};
use super::{Head, Record};
use crate::ir::zone_syntax::relative_name;
use crate::ir::{DnsZone, RecordType, names, reverse};
use crate::source::{Span, Text};

impl Builder<'_, '_> {
    pub fn add_delegations(&mut self) {
        for child in &self.site.dns.zones {
            let parent = self.parent_of(&child.origin).filter(|name| self.zones.contains_key(name));
            let Some(parent) = parent else { continue };
            if !self.omitted.contains(child.origin.as_str()) {
                self.delegate(child, &parent);
                self.add_aliases(child, &parent);
            }
        }
    }

    fn delegate(&mut self, child: &DnsZone, parent: &Text) {
        let DnsZone { origin, span, .. } = child;
        let is_written = self.kinds(parent, origin).contains(&RecordType::Ns);
        let servers = match is_written {
            false => Head::new(origin.clone(), self.site).nameservers,
            true => {
                let written = self.site.dns.records.iter().filter(|record| record.name == *origin);
                let servers = written.filter(|record| record.kind == RecordType::Ns);
                servers.filter_map(|record| record.target().map(Text::new)).collect()
            }
        };
        for server in servers {
            if !is_written {
                let value = format_smolstr!("{server}.");
                let record = Record { kind: RecordType::Ns, value, ..Record::default() };
                self.add(Some(parent.clone()), origin, record, OWN_RECORD, *span);
            }
            if names::is_within(&server, origin) {
                self.add_glue(&server, origin, parent, *span);
            }
        }
    }

    /// A server inside the zone that it serves can be found only if the parent has its address.
    fn add_glue(&mut self, server: &Text, child: &str, parent: &Text, span: Span) {
        if self.kinds(parent, server).iter().any(|kind| kind.is_address()) {
            return;
        }
        let own_name = relative_name(server, child);
        let records = self.zones[child].records.iter();
        let addresses =
            records.filter(|record| record.kind.is_address() && Some(&*record.name) == own_name);
        for address in addresses.cloned().collect::<Vec<_>>() {
            let glue = Record { is_written: false, ..address };
            self.add(Some(parent.clone()), server, glue, OWN_RECORD, span);
        }
    }

    /// The usual name of each pointer in an RFC 2317 zone leads to it.
    fn add_aliases(&mut self, child: &DnsZone, parent: &Text) {
        if reverse::classless_subnet(&child.origin).is_none() {
            return;
        }
        let records = self.zones[&child.origin].records.iter();
        let pointers = records.filter(|record| record.kind == RecordType::Ptr);
        let names: Vec<_> =
            pointers.map(|record| format!("{}.{}", record.name, child.origin)).collect();
        for name in names {
            let Some(usual) = reverse::address(&name).map(reverse::name) else { continue };
            if self.kinds(parent, &usual).is_empty() && !self.gives_way(&usual, |_| true) {
                let value = format_smolstr!("{name}.");
                let alias = Record { kind: RecordType::Cname, value, ..Record::default() };
                self.add(Some(parent.clone()), &usual, alias, OWN_RECORD, child.span);
            }
        }
    }
}
