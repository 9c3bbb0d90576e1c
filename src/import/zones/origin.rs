//! Which zone a file is for. BIND is told that from outside, so many files do not say.

use super::refuse;
use crate::import::IMPORT_CHOICE;
use crate::ir::reverse;
use crate::ir::zone_syntax::{self, full_name, is_absolute};
use crate::normalize::dns;
use crate::session::Session;
use crate::source::{FileId, Span};

pub fn find(file: FileId, fallback: Option<&str>, session: &mut Session<'_>) -> Option<String> {
    let source = session.sources.file(file);
    let (text, start) = (source.text.clone(), Span::new(file, 0..0));
    if let Some(origin) = stated(&text).or_else(|| Some(dns::origin(fallback?)?.into())) {
        return Some(origin);
    }
    let name = source.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(origin) = from_file_name(&name).filter(|origin| suits(origin, &text)) else {
        let help = "name it with `--origin`, add an `$ORIGIN` line, or import the `named.conf` that loads it";
        refuse(start, "neither this file nor its name says which zone it is", help, session);
        return None;
    };
    let message = format!("by its name, this file is the zone `{origin}`");
    session.report(
        IMPORT_CHOICE.at(start, message).help("if it is not, name the zone with `--origin`"),
    );
    Some(origin)
}

/// The owner of the SOA record, if the file gives it in full.
fn stated(text: &str) -> Option<String> {
    let (mut origin, mut owner) = (None, "@");
    for entry in zone_syntax::entries(text) {
        let in_full = |name: &str| match &origin {
            Some(origin) => full_name(name, String::as_str(origin)),
            None => is_absolute(name).then(|| full_name(name, ""))?,
        };
        match entry.words[..] {
            [directive, name] if directive.eq_ignore_ascii_case("$ORIGIN") => {
                origin = in_full(name)
            }
            [first, ..] if !first.starts_with('$') => {
                owner = if entry.is_indented { owner } else { first };
                if entry.words.iter().take(4).any(|word| word.eq_ignore_ascii_case("SOA")) {
                    return in_full(owner);
                }
            }
            _ => {}
        }
    }
    origin
}

/// `db.example.org`, `example.org.zone`, `db.192.0.2` and the like.
fn from_file_name(name: &str) -> Option<String> {
    const AFFIXES: [&str; 12] = [
        "db", "zone", "zn", "hosts", "named", "rev", "fwd", "forward", "reverse", "dns", "txt",
        "signed",
    ];
    let mut labels: &[&str] = &name.split('.').collect::<Vec<_>>();
    if let [rest @ .., last] = labels
        && AFFIXES.contains(last)
    {
        labels = rest;
    }
    if let ["db" | "zone" | "named" | "rev" | "fwd" | "forward" | "reverse" | "pri", rest @ ..] =
        labels
    {
        labels = rest;
    }
    let is_numeric = !labels.is_empty() && labels.iter().all(|label| label.parse::<u8>().is_ok());
    match is_numeric {
        true => Some(
            labels.iter().rev().fold(String::new(), |name, label| name + label + ".")
                + "in-addr.arpa",
        ),
        false => full_name(&labels.join("."), "").filter(|_| labels.len() > 1),
    }
}

/// In a reverse zone, the pointers must come to whole addresses.
fn suits(origin: &str, text: &str) -> bool {
    let is_pointer = |word: &&str| word.eq_ignore_ascii_case("PTR");
    let mut pointers = zone_syntax::entries(text)
        .filter(|entry| !entry.is_indented && entry.words.iter().any(is_pointer));
    !reverse::is_reverse(origin)
        || pointers.next().is_none_or(|entry| {
            full_name(entry.words[0], origin).and_then(|name| reverse::address(&name)).is_some()
        })
}
