//! The rules by which a model's names are adapted to what a target can hold.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::derive;

const LONGEST_LABEL: usize = 63;
const LONGEST_DOMAIN_NAME: usize = 253;
const LONGEST_FILE_NAME: usize = 200;

/// Lower case; each run of other characters than letters, digits and hyphens becomes one hyphen;
/// hyphens at the ends are dropped; at most 63 characters.
pub fn dns_label(name: &str) -> String {
    let pieces = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut label = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("-");
    label.make_ascii_lowercase();
    label.truncate(LONGEST_LABEL);
    match label.trim_matches('-') {
        "" => format!("x-{}", derive::hex(&[name], 8)),
        trimmed if trimmed.len() == label.len() => label,
        trimmed => trimmed.to_owned(),
    }
}

/// Each label of a dotted name, adapted.
pub fn dns_name(name: &str) -> String {
    let labels: Vec<_> = name.split('.').filter(|label| !label.is_empty()).map(dns_label).collect();
    if labels.is_empty() { dns_label(name) } else { labels.join(".") }
}

/// A name with a dot is already a full domain name.
pub fn qualified(name: &str, domain: &str) -> String {
    let name = dns_name(name);
    if name.contains('.') { name } else { format!("{name}.{domain}") }
}

/// Whether DNS takes the name as a host name without any adapting, case aside.
pub fn is_dns_name(name: &str) -> bool {
    name.len() <= LONGEST_DOMAIN_NAME && dns_name(name).eq_ignore_ascii_case(name)
}

/// Anything but ASCII letters, digits, `.`, `_`, `+` and `-` becomes `_`, as does a leading `.` or
/// `-`. A changed name gains a hash of the original, so that two names stay two.
pub fn file_name(name: &str) -> Cow<'_, str> {
    let is_kept = |(at, c): (usize, char)| {
        c.is_ascii_alphanumeric() || c == '_' || (at > 0 && matches!(c, '.' | '+' | '-'))
    };
    if (1..=LONGEST_FILE_NAME).contains(&name.len()) && name.char_indices().all(is_kept) {
        return name.into();
    }
    let letters = name.char_indices().take(LONGEST_FILE_NAME - 9);
    let safe: String = letters.map(|letter| if is_kept(letter) { letter.1 } else { '_' }).collect();
    format!("{safe}-{}", derive::hex(&[name], 8)).into()
}

/// Lower case, with anything but letters, digits and `.` turned into `_`.
pub fn slug(name: &str) -> String {
    let kept =
        |c: char| if c.is_ascii_alphanumeric() || c == '.' { c.to_ascii_lowercase() } else { '_' };
    name.chars().map(kept).collect()
}

/// Keeps adapted names apart.
#[derive(Default)]
pub struct Distinct(FxHashSet<String>);

impl Distinct {
    /// `wanted` if it is free. Otherwise it gains a hash of `original`.
    pub fn claim(&mut self, wanted: String, original: &str) -> String {
        let mut name = wanted;
        while self.0.contains(&name) {
            name = format!("{name}_{}", derive::hex(&[original], 4));
        }
        self.0.insert(name.clone());
        name
    }
}

/// Whether `name` is `domain` or a name below it.
pub fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub fn first_label(name: &str) -> &str {
    name.split_once('.').map_or(name, |(label, _)| label)
}

/// The host that a URL names, without its login, port or brackets.
pub fn host_in(url: &str) -> Option<&str> {
    host_at_start(url.split_once("://")?.1)
}

/// The host of a URL whose scheme has been cut off.
pub fn host_at_start(text: &str) -> Option<&str> {
    let authority = text.split('/').next()?.rsplit('@').next()?;
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None if authority.parse::<std::net::Ipv6Addr>().is_ok() => Some(authority),
        None => authority.split(':').next(),
    };
    host.filter(|host| !host.is_empty())
}
