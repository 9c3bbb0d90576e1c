//! Single values. Each is typed by the field that reads it, from its source text.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::{Decode, JsonType, Shape, Value};
use crate::diagnostic::{INVALID_VALUE, Reported, words};
use crate::load::{Kind, scalar};
use crate::session::Session;
use crate::source::Text;

pub trait Scalar: Sized {
    /// What is expected, such as "an IP address".
    const WHAT: &'static str;
    const JSON: JsonType = JsonType::Text;
    /// Every value, if they can be listed.
    const CHOICES: &'static [&'static str] = &[];

    fn parse(text: &str) -> Option<Self>;

    /// [`Self::WHAT`], in as much detail as a message has room for.
    fn what() -> String {
        Self::WHAT.to_owned()
    }

    /// How to write a valid value.
    fn help() -> String;
}

impl<T: Scalar> Decode for T {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let text = match &value.node.kind {
            Kind::Scalar(text, _) if !value.node.is_null() => text,
            Kind::Invalid => return stand_in(value, session),
            _ => return Err(value.mismatch(T::WHAT, session)),
        };
        T::parse(text).ok_or_else(|| {
            let (subject, found) = (value.subject(), words::excerpt(text));
            let message = match T::CHOICES {
                [] => format!("{subject} needs {}, not `{found}`", T::what()),
                _ => format!("{subject} cannot be `{found}`"),
            };
            let diagnostic = INVALID_VALUE.at(value.span, message);
            session.report(match T::CHOICES {
                _ if text.contains("{{") => crate::load::unrendered(value.span),
                [] => diagnostic.help(T::help()),
                choices => diagnostic.suggest(text, choices.iter().copied()),
            })
        })
    }

    fn shape() -> Shape {
        match T::CHOICES {
            [] => Shape::Scalar { json: T::JSON, what: T::WHAT },
            choices => Shape::Choice(choices.iter().copied().map(Text::new_static).collect()),
        }
    }
}

/// In an editor an unset variable reads as its own name, or as 1, so that checking goes on.
fn stand_in<T: Scalar>(value: Value<'_>, session: &Session<'_>) -> Result<T, Reported> {
    let variable = session.sources.variable_at(value.span);
    let variable = variable.filter(|_| session.access.tolerates_unset_variables).ok_or(Reported)?;
    T::parse(&variable.name).or_else(|| T::parse("1")).ok_or(Reported)
}

/// Declares an enum whose values are words, in models and in the IR.
macro_rules! choice {
    ($(
        $(#[$meta:meta])*
        $vis:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $other:literal)*),+ $(,)?
        }
    )+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        $vis enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub fn word(self) -> &'static str {
                match self {
                    $($name::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.word())
            }
        }

        impl $crate::decode::Scalar for $name {
            const WHAT: &'static str = "one word";
            const CHOICES: &'static [&'static str] = &[$($word $(, $other)*),+];

            fn parse(text: &str) -> Option<Self> {
                let words = [$(($word, $name::$variant) $(, ($other, $name::$variant))*),+];
                words.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|it| it.1)
            }

            fn help() -> String {
                format!("expected {}", $crate::diagnostic::words::alternatives(Self::CHOICES))
            }
        }
    )+};
}
pub(crate) use choice;

/// Implements [`Scalar`] from a description, a help line and a parser.
macro_rules! scalars {
    ($($type:ty: $json:ident, $what:literal, $help:expr, $parse:expr;)+) => {$(
        impl $crate::decode::Scalar for $type {
            const WHAT: &'static str = $what;
            const JSON: $crate::decode::JsonType = $crate::decode::JsonType::$json;

            fn parse(text: &str) -> Option<Self> {
                let parse: fn(&str) -> Option<Self> = $parse;
                parse(text)
            }

            fn help() -> String {
                $help.into()
            }
        }
    )+};
}
pub(crate) use scalars;

/// Control characters are invalid in XML, and a line break would end a line in most outputs.
fn breaks_output(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}')
}

/// `08` is no octal number, but nobody means a string by it.
fn whole_number(text: &str) -> Option<i128> {
    scalar::integer(text.trim()).or_else(|| text.parse().ok())
}

scalars! {
    Text: Text, "one line of text", "remove the line breaks and control characters",
        |text| (!text.contains(breaks_output)).then(|| text.into());
    Lines: Text, "text", "remove the control characters",
        |text| (!text.contains(|c| breaks_output(c) && !"\t\n\r".contains(c))).then(|| Lines(text.into()));
    bool: Boolean, "true or false", "write `true` or `false`",
        |text| scalar::boolean(text).or(match text { "1" => Some(true), "0" => Some(false), _ => None });
    i128: Integer, "a whole number", "write digits only, without a unit", whole_number;
    u32: Integer, "a whole number", format!("write a number from 0 to {}, without a unit", u32::MAX),
        |text| whole_number(text)?.try_into().ok();
    f64: Number, "a number", "write a number such as 20 or 0.5, without a unit",
        |text| whole_number(text).map(|whole| whole as f64).or_else(|| scalar::float(text));
    IpAddr: Text, "an IP address", "write an address such as 192.0.2.7 or 2001:db8::7",
        |text| text.trim().parse().ok();
    IpNet: Text, "a subnet", "write an address and a prefix length, such as 192.0.2.0/24",
        |text| text.trim().parse().ok().map(|net: IpNet| net.trunc());
}

/// Text that may run over several lines.
#[derive(Clone, Debug)]
pub struct Lines(pub Arc<str>);

/// A whole number from `LOW` to `HIGH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranged<const LOW: u32, const HIGH: u32>(pub u32);

impl<const LOW: u32, const HIGH: u32> Scalar for Ranged<LOW, HIGH> {
    const WHAT: &'static str = "a whole number";
    const JSON: JsonType = JsonType::Integer;

    fn parse(text: &str) -> Option<Self> {
        u32::parse(text).filter(|number| (LOW..=HIGH).contains(number)).map(Ranged)
    }

    fn what() -> String {
        format!("a whole number from {LOW} to {HIGH}")
    }

    fn help() -> String {
        "write a number in that range, without a unit".to_owned()
    }
}

/// Secret text. A variable's value is taken as it is, not read as YAML.
#[derive(Clone)]
pub struct Verbatim(pub Arc<str>);

impl std::fmt::Debug for Verbatim {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Verbatim(..)")
    }
}

impl Decode for Verbatim {
    const IS_VERBATIM: bool = true;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        session.sources.mark_secret(value.span);
        let set = session.sources.variable_at(value.span).and_then(|found| found.value.clone());
        let text = match set.filter(|text| !text.starts_with("!include ")) {
            Some(text) => {
                session.excuse(value.span);
                text
            }
            None => value.node.text().ok_or_else(|| value.mismatch("text", session))?.to_owned(),
        };
        Lines::parse(&text).map(|lines| Verbatim(lines.0)).ok_or_else(|| {
            let message = format!("{} holds a control character", value.subject());
            session.report(INVALID_VALUE.at(value.span, message).help(Lines::help()))
        })
    }

    fn shape() -> Shape {
        Text::shape()
    }
}

/// A password that only a script will need. Compiling keeps the variable's name and never the text.
#[derive(Clone, Debug)]
pub struct Password {
    pub variable: Option<Text>,
}

impl Decode for Password {
    const IS_VERBATIM: bool = true;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        session.sources.mark_secret(value.span);
        session.excuse(value.span);
        let variable = session.sources.variable_at(value.span).map(|found| found.name.clone());
        Ok(Password { variable })
    }

    fn shape() -> Shape {
        Text::shape()
    }
}
