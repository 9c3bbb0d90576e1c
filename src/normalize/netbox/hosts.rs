//! Which of NetBox's machines are hosts, and what each is called.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::UNTIDY_EXPORT;
use super::interfaces::Wiring;
use super::object::{Kind, Object};
use crate::diagnostic::{Diagnostics, Severity, cause, duplicate, words};
use crate::ir::names;
use crate::lock::Lock;
use crate::normalize::spreadsheet::folded;

/// What a CSV export has in place of an empty name.
const UNNAMED: &str = "Unnamed device";
/// Words in the roles of things on which nothing is installed.
const APPLIANCE_WORDS: &str = "switch switches router routers firewall leaf spine tor access_point ap wap \
                               wlc wireless modem pdu pdus ups ats power_distribution printer camera \
                               phone sensor patch fiber_panel power_panel odf blank blanking cable \
                               shelf enclosure chassis";
const SERIAL_SERVERS: [&str; 2] = ["_console_server_", "_terminal_server_"];
/// A row that has one of these says for itself what it is.
const SERVER_COLUMNS: [&str; 4] = ["profile", "os", "image", "virtual"];

pub struct Host<'e> {
    pub name: String,
    pub machine: &'e Object,
    pub wiring: Wiring<'e>,
}

impl Host<'_> {
    fn has_address(&self) -> bool {
        let other_column = self.machine.filled().any(|(column, _)| column.is_address());
        other_column || !self.wiring.addresses.is_empty()
    }
}

pub fn seems_appliance(machine: &Object) -> bool {
    let role = format!("_{}_", folded(machine.text("role").unwrap_or_default()));
    // A firewall management server is a server.
    let has_word = !["_server_", "_host_", "_node_"].iter().any(|last| role.ends_with(last))
        && APPLIANCE_WORDS.split(' ').any(|word| role.contains(&format!("_{word}_")));
    machine.kind == Kind::Device
        && (has_word || SERIAL_SERVERS.iter().any(|words| role.contains(words)))
        && SERVER_COLUMNS.iter().all(|column| machine.cell(column).is_none())
}

/// `is_wanted` tells whether the project speaks of a machine, which then needs no address.
pub fn among<'e>(
    machines: impl Iterator<Item = (&'e Object, Wiring<'e>)>,
    is_wanted: impl Fn(&Host<'_>) -> bool,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) -> Vec<Host<'e>> {
    let (mut by_name, mut left_out) = (IndexMap::<String, Vec<Host<'e>>>::new(), Vec::new());
    for (machine, wiring) in machines {
        let Some(written) = machine.text("name").filter(|name| *name != UNNAMED) else {
            left_out.push((machine, "no name"));
            continue;
        };
        let is_valid = names::is_dns_name(written);
        let name = if is_valid { written.into() } else { names::dns_name(&unaccented(written)) };
        let host = Host { name, machine, wiring };
        if host.has_address() || (is_valid && !seems_appliance(machine)) || is_wanted(&host) {
            by_name.entry(host.name.to_lowercase()).or_default().push(host);
        } else {
            left_out.push((machine, "no address"));
        }
    }
    let taken: FxHashSet<String> = by_name.keys().cloned().collect();
    let mut hosts = Vec::new();
    for mut namesakes in by_name.into_values() {
        if namesakes.iter().any(Host::has_address) {
            let idle = namesakes.extract_if(.., |host| !host.has_address());
            left_out.extend(idle.map(|host| (host.machine, "no address")));
        }
        tell_apart(&mut namesakes, &taken, lock, diagnostics);
        hosts.extend(namesakes);
    }
    report_left_out(&left_out, diagnostics);
    hosts
}

/// A letter and its accent may be saved as one character or as two. Both give the bare letter.
fn unaccented(name: &str) -> String {
    name.nfd().filter(|letter| !is_combining_mark(*letter)).collect()
}

/// NetBox keeps names apart only within a site or cluster. The plain name stays only with a machine
/// that is locked under it, because the order of an export must not decide which one has it.
fn tell_apart(
    namesakes: &mut Vec<Host<'_>>,
    taken: &FxHashSet<String>,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) {
    let [first, second, ..] = &namesakes[..] else { return };
    let qualified = ["site", "cluster", "tenant", "id"].into_iter().find_map(|column| {
        let name = |host: &Host<'_>| {
            let (label, domain) =
                host.name.split_at(host.name.find('.').unwrap_or(host.name.len()));
            let place = host.machine.text(column).unwrap_or(host.machine.kind.noun());
            names::dns_label(&format!("{label}-{}", unaccented(place))) + domain
        };
        let all: Vec<String> = namesakes.iter().map(name).collect();
        let free: FxHashSet<_> = all.iter().filter(|name| !taken.contains(*name)).collect();
        (free.len() == all.len()).then_some(all)
    });
    let Some(mut qualified) = qualified else {
        diagnostics.push(duplicate("node", &first.name, second.machine.span, first.machine.span));
        return namesakes.truncate(1);
    };
    let is_locked = |host: &Host<'_>| {
        let is_its = |ip| host.machine.addresses().any(|own| own.addr() == ip);
        lock.addresses(&host.name).any(|entry| is_its(entry.ip.value))
    };
    if let Some(position) = namesakes.iter().position(is_locked) {
        qualified[position].clone_from(&namesakes[position].name);
    }
    diagnostics.push_shared(cause!(UNTIDY_EXPORT, "shared-name"), (), |code| {
        let message = format!(
            "several machines are named `{}`, and become {}",
            first.name,
            words::listed(&qualified)
        );
        code.at(second.machine.span, message)
            .also(first.machine.span, "the first")
            .help("rename them in NetBox, or take one site with `netbox.select`")
    });
    namesakes.iter_mut().zip(qualified).for_each(|(host, name)| host.name = name);
}

fn report_left_out(left_out: &[(&Object, &str)], diagnostics: &mut Diagnostics) {
    let Some((first, _)) = left_out.first() else { return };
    let mut roles = IndexMap::<&str, IndexMap<&str, usize>>::new();
    for (machine, reason) in left_out {
        *roles
            .entry(reason)
            .or_default()
            .entry(machine.text("role").unwrap_or("no role"))
            .or_default() += 1;
    }
    let message = match left_out.len() {
        1 => "1 row is no host, and is left out".into(),
        many => format!("{many} rows are no hosts, and are left out"),
    };
    let mut diagnostic =
        cause!(UNTIDY_EXPORT, "not-a-host").at(first.span, message).severity(Severity::Note);
    for (reason, mut counts) in roles {
        counts.sort_by(|_, one, _, other| other.cmp(one));
        let counts: Vec<_> = counts
            .iter()
            .map(|(role, count)| format!("{}: {count}", words::excerpt(role)))
            .collect();
        diagnostic.notes.push(format!("with {reason}: {}", words::listed(&counts)));
    }
    diagnostics.push(
        diagnostic.help("to keep one, give it a name and an address, or give its role a profile"),
    );
}
