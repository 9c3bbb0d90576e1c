//! Which names of the project are full ones, and what the others are relative to.

use std::net::IpAddr;

use crate::decode::At;
use crate::diagnostic::{INVALID_VALUE, words};
use crate::ir::zone_syntax::{full_name, is_absolute, punycode};
use crate::ir::{names, reverse};
use crate::session::Session;
use crate::source::Text;

/// Where a name is written.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub domain: &'a str,
    /// The origin, for a name under `dns.zones`.
    pub zone: Option<&'a str>,
}

/// As in a zone file. A character that needs an escape there is a slip here.
pub fn in_full(written: &str, origin: &str) -> Option<Text> {
    let name = punycode(written)?;
    let mut is_escaped = false;
    let is_clean = name.chars().all(|letter| {
        let is_allowed =
            is_escaped || letter.is_ascii_alphanumeric() || "-_*/+=.\\".contains(letter);
        is_escaped = !is_escaped && letter == '\\';
        is_allowed
    });
    let is_name = name == "@" || (is_clean && !name.is_empty());
    is_name.then(|| full_name(&name, origin))?.map(Text::from)
}

/// Whether a record's name ends as only a full name would.
pub fn looks_full(name: &str) -> bool {
    [".com", ".net", ".org", ".edu", ".gov", ".arpa"].iter().any(|ending| name.ends_with(ending))
}

fn refuse(name: &At<Text>, help: &str, session: &mut Session<'_>) {
    let message = format!("`{}` cannot be a name in DNS", words::excerpt(name));
    session.report(INVALID_VALUE.at(name.span, message).help(help));
}

const NAME_HELP: &str = "use letters, digits, `-` and `_`, up to 63 between two dots";

impl Scope<'_> {
    pub fn origin(&self) -> &str {
        self.zone.unwrap_or(self.domain)
    }

    /// What a bare label in a value is relative to. A reverse zone has no hosts of its own.
    fn home(&self) -> &str {
        self.zone.filter(|origin| !reverse::is_reverse(origin)).unwrap_or(self.domain)
    }

    /// The name of a record. Only one that ends with a dot is outside the origin, but one that
    /// already ends with the origin is taken as it is, since nobody means to repeat that.
    pub fn owner(
        &self,
        name: &At<Text>,
        can_be_address: bool,
        session: &mut Session<'_>,
    ) -> Option<Text> {
        if let Some(ip) = name.parse::<IpAddr>().ok().filter(|_| can_be_address) {
            return Some(reverse::name(ip));
        }
        let is_full =
            |name: &Text| names::is_within(name, self.origin()) || reverse::is_reverse(name);
        let full = in_full(name, "").filter(is_full).or_else(|| in_full(name, self.origin()));
        full.filter(|full| !full.is_empty()).or_else(|| {
            refuse(name, NAME_HELP, session);
            None
        })
    }

    /// A name in a value, with whether it was taken for a full one only because it has a dot inside.
    pub fn target(&self, word: &str) -> Option<(Text, bool)> {
        let is_assumed_full = word.contains('.') && !is_absolute(word);
        Some((in_full(word, if is_assumed_full { "" } else { self.home() })?, is_assumed_full))
    }

    /// A bare label is a host of the site, except for the one that every resolver knows.
    pub fn server_named(&self, name: &str) -> Text {
        if name == "localhost" { name.into() } else { names::qualified(name, self.home()).into() }
    }

    pub fn server(&self, name: &At<Text>, session: &mut Session<'_>) -> Option<Text> {
        let full = match name.as_str() {
            "localhost" => Some(name.value.clone()),
            other => self.target(other).map(|(full, _)| full),
        };
        full.or_else(|| {
            refuse(name, NAME_HELP, session);
            None
        })
    }

    /// `first.last@example.net`, or the same as an SOA record has it.
    pub fn mailbox(&self, written: &At<Text>, session: &mut Session<'_>) -> Option<Text> {
        let name = match written.split_once('@') {
            Some((user, domain)) => format!("{}.{domain}", user.replace('.', "\\.")).into(),
            // Outside a zone's own settings, a bare label has always been in the domain.
            None if self.zone.is_none() && written.len() > 1 => {
                written.trim_end_matches('.').into()
            }
            None => written.value.clone(),
        };
        self.server(&At::new(name, written.span), session)
    }
}
