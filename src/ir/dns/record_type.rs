//! The type of a DNS record: any that IANA has registered, or `TYPE` and a number.

use std::borrow::Cow;
use std::fmt;

use domain::base::Rtype;
use smol_str::format_smolstr;

use crate::decode::{Decode, Shape, Value};
use crate::diagnostic::{INVALID_VALUE, Reported, words};
use crate::session::Session;
use crate::source::Text;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(try_from = "Text", into = "Text")]
pub enum RecordType {
    #[default]
    A,
    Aaaa,
    Cname,
    Mx,
    Ns,
    Ptr,
    Srv,
    Txt,
    /// None of the above.
    Other(Rtype),
}

const NAMED: [(RecordType, Rtype); 8] = [
    (RecordType::A, Rtype::A),
    (RecordType::Aaaa, Rtype::AAAA),
    (RecordType::Cname, Rtype::CNAME),
    (RecordType::Mx, Rtype::MX),
    (RecordType::Ns, Rtype::NS),
    (RecordType::Ptr, Rtype::PTR),
    (RecordType::Srv, Rtype::SRV),
    (RecordType::Txt, Rtype::TXT),
];

/// What the editor offers, and a misspelling is compared with.
const COMMON: [&str; 19] = [
    "A", "AAAA", "CAA", "CNAME", "DNAME", "DS", "HINFO", "HTTPS", "LOC", "MX", "NAPTR", "NS",
    "PTR", "SRV", "SSHFP", "SVCB", "TLSA", "TXT", "URI",
];

/// The one word that zone files spell otherwise than the `domain` crate does.
const NSAP_PTR: &str = "NSAP-PTR";

impl RecordType {
    pub const SOA: RecordType = RecordType::Other(Rtype::SOA);
    pub const DNAME: RecordType = RecordType::Other(Rtype::DNAME);
    pub const DS: RecordType = RecordType::Other(Rtype::DS);
    pub const RRSIG: RecordType = RecordType::Other(Rtype::RRSIG);

    /// The types that only a question can have are none.
    pub fn parse(word: &str) -> Option<RecordType> {
        let is_word = word.chars().all(|letter| letter.is_ascii_alphanumeric());
        let number: Rtype = match word.eq_ignore_ascii_case(NSAP_PTR) {
            true => Rtype::NSAPPTR,
            false => is_word.then(|| word.parse().ok())??,
        };
        let named = NAMED.iter().find(|(_, own)| *own == number).map(|(kind, _)| *kind);
        let is_data = !matches!(number.to_int(), 0 | 41 | 128..=255);
        is_data.then(|| named.unwrap_or(RecordType::Other(number)))
    }

    pub fn number(self) -> Rtype {
        match self {
            RecordType::Other(number) => number,
            named => NAMED.iter().find(|(kind, _)| *kind == named).map_or(Rtype::A, |pair| pair.1),
        }
    }

    pub fn word(self) -> Text {
        match self.number() {
            Rtype::NSAPPTR => NSAP_PTR.into(),
            number => {
                number.to_mnemonic_str().map_or_else(|| format_smolstr!("{number}"), Text::new)
            }
        }
    }

    pub fn is_address(self) -> bool {
        matches!(self, RecordType::A | RecordType::Aaaa)
    }

    /// Whether it can share its name with an alias, as the records that sign the alias do.
    pub fn can_join_alias(self) -> bool {
        matches!(self.number(), Rtype::RRSIG | Rtype::NSEC | Rtype::KEY | Rtype::SIG | Rtype::NXT)
    }

    /// Whether the word at `position` of a value, whose first words are `words`, is a domain name.
    pub fn has_name_at(self, position: usize, words: &[&str]) -> bool {
        let is_of_kind_3 = |at: usize| words.get(at) == Some(&"3");
        if words.first() == Some(&super::zone_syntax::GENERIC_MARKER) {
            return false;
        }
        match self.word().as_str() {
            "CNAME" | "DNAME" | "NS" | "PTR" | NSAP_PTR | "NSEC" | "NXT" => position == 0,
            "MB" | "MD" | "MF" | "MG" | "MR" => position == 0,
            "MINFO" | "RP" | "SOA" | "TALINK" => position < 2,
            "AFSDB" | "HTTPS" | "KX" | "LP" | "MX" | "RT" | "SVCB" => position == 1,
            "PX" => position > 0,
            "A6" => position > 0 && !words[position].contains(':'),
            "DSYNC" | "SRV" => position == 3,
            "HIP" => position >= 3,
            "AMTRELAY" => position == 3 && is_of_kind_3(2),
            "IPSECKEY" => position == 3 && is_of_kind_3(1),
            "NAPTR" => position == 5,
            "RRSIG" | "SIG" => position == 7,
            _ => false,
        }
    }
}

impl fmt::Display for RecordType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.word())
    }
}

impl From<RecordType> for Text {
    fn from(kind: RecordType) -> Text {
        kind.word()
    }
}

impl TryFrom<Text> for RecordType {
    type Error = String;

    fn try_from(word: Text) -> Result<Self, String> {
        RecordType::parse(&word)
            .ok_or_else(|| format!("there is no record type `{}`", words::excerpt(&word)))
    }
}

impl schemars::JsonSchema for RecordType {
    fn schema_name() -> Cow<'static, str> {
        "RecordType".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "pattern": "^[A-Z][A-Z0-9-]*$"})
    }
}

impl Decode for RecordType {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let word = Text::decode(value, session)?;
        RecordType::try_from(word.clone()).map_err(|message| {
            session.report(INVALID_VALUE.at(value.span, message).suggest(&word, COMMON))
        })
    }

    fn shape() -> Shape {
        Shape::Either(vec![Shape::Choice(COMMON.map(Text::new_static).into()), Text::shape()])
    }
}
