//! What templates can call: an escaping filter for each format, `reveal` and `warn`.

use std::cell::RefCell;
use std::fmt::Write;
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use rustc_hash::FxHashMap;
use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::ansible;
use crate::ir::{Secret, names};
use crate::source::Text;

/// What a render did besides making text.
#[derive(Default)]
pub struct Effects {
    pub revealed: bool,
    /// A placeholder that `reveal` had no text for.
    pub redacted: Option<String>,
    pub warnings: Vec<Warning>,
    /// The value of a pack's own view.
    kept: Option<Value>,
}

pub struct Warning {
    pub message: String,
    pub help: String,
    pub cause: Option<Text>,
}

thread_local! {
    // Tera gives a filter no way back to its caller, and a render stays on one thread.
    static EFFECTS: RefCell<Effects> = RefCell::default();
}

pub fn take_effects() -> Effects {
    EFFECTS.take()
}

/// A view's value outlives the file that it was worked out for, so a view can have no other effect.
pub fn take_kept() -> TeraResult<Value> {
    match take_effects() {
        Effects { kept: Some(value), revealed: false, warnings, .. } if warnings.is_empty() => {
            Ok(value)
        }
        _ => Err(tera::Error::message("a view cannot use `reveal` or `warn`; a template can")),
    }
}

/// What Nagios or its shell would act on in a URL that is a command's argument.
const NAGIOS_SPECIAL: &percent_encoding::AsciiSet =
    &percent_encoding::CONTROLS.add(b'!').add(b'$').add(b';').add(b'\'').add(b'\\').add(b' ');

type Escape = fn(&str) -> Result<String, &'static str>;

const ESCAPES: &[(&str, Escape)] = &[
    ("shell", |text| Ok(shell(text))),
    ("kickstart", |text| one_line(text).map(shell)),
    ("haproxy", |text| one_line(text).map(shell)),
    ("vcl", vcl),
    ("nagios", |text| one_line(text).map(nagios)),
    ("nagios_argument", |text| {
        Ok(percent_encoding::utf8_percent_encode(text, NAGIOS_SPECIAL).to_string())
    }),
    ("lvm_name", |text| Ok(names::file_name(text).into_owned())),
    ("scalar", |text| {
        Ok(text
            .parse::<u64>()
            .map_or_else(|_| serde_json::Value::from(text).to_string(), |it| it.to_string()))
    }),
    ("zone_text", |text| Ok(zone_text(text))),
    ("dnsmasq", |text| one_line(text).map(dnsmasq)),
    ("comment", |text| Ok(text.replace(char::is_control, " ").trim_end_matches('\\').to_owned())),
    ("identifier", |text| Ok(identifier(text))),
    ("dns_name", |text| Ok(names::dns_name(text))),
    ("file_name", |text| Ok(names::file_name(text).into_owned())),
    ("hex", |text| match text.parse() {
        Ok(IpAddr::V4(address)) => Ok(format!("{:08x}", address.to_bits())),
        Ok(IpAddr::V6(address)) => Ok(format!("{:032x}", address.to_bits())),
        Err(_) => {
            let number =
                text.parse::<u16>().map_err(|_| "it is no address or number below 65536")?;
            Ok(format!("{number:04x}"))
        }
    }),
    ("stable_id", |text| {
        let digest = u128::from_be_bytes(crate::ir::derive::digest(&[text]));
        Ok((digest % i32::MAX as u128 + 1).to_string())
    }),
    ("with_brackets", |text| {
        Ok(if text.contains(':') { format!("[{text}]") } else { text.to_owned() })
    }),
    ("netmask", |text| {
        text.parse::<IpNet>().map(|it| it.netmask().to_string()).map_err(|_| "it is not a subnet")
    }),
];

pub fn register<'s>(tera: &mut Tera, secrets: impl Iterator<Item = &'s Secret>) {
    let known = secrets
        .filter_map(|secret| Some((secret.placeholder().to_owned(), secret.reveal()?.clone())));
    let secrets: Arc<Secrets> = Arc::new(known.collect());
    let for_ansible = secrets.clone();
    tera.register_filter(
        "ansible",
        move |value: &Value, arguments: Kwargs, _: &State| -> TeraResult<String> {
            let are_variables = arguments.get::<bool>("jinja")?.unwrap_or(false);
            let reveal = &|placeholder: &str| reveal(placeholder, &for_ansible);
            let value = serde_json::to_value(value).map_err(tera::Error::message)?;
            Ok(ansible::Writer { are_variables, reveal }.write(&value))
        },
    );
    tera.register_filter("rackc_keep", |value: &Value, _: Kwargs, _: &State| {
        EFFECTS.with_borrow_mut(|effects| effects.kept = Some(value.clone()));
        match value.is_undefined() {
            true => Err(tera::Error::message("this view names something that does not exist")),
            false => Ok(""),
        }
    });
    for (name, escape) in ESCAPES.iter().copied() {
        tera.register_filter(
            name,
            move |value: &Value, _: Kwargs, _: &State| -> TeraResult<String> {
                if value.is_undefined() || value.is_none() {
                    return Err(tera::Error::message(format!(
                        "the filter `{name}` was given no value"
                    )));
                }
                let escaped = value.as_str().map_or_else(|| escape(&value.to_string()), escape);
                escaped.map_err(|reason| {
                    tera::Error::message(format!(
                        "the filter `{name}` cannot take this value: {reason}"
                    ))
                })
            },
        );
    }
    // JSON is also YAML, and a quoted string is never read as another type.
    tera.register_filter(
        "json",
        |value: &Value, arguments: Kwargs, _: &State| -> TeraResult<String> {
            let is_pretty = arguments.get::<bool>("pretty")?.unwrap_or(false);
            let json = if is_pretty {
                serde_json::to_string_pretty(value)
            } else {
                serde_json::to_string(value)
            };
            json.map_err(tera::Error::message)
        },
    );
    tera.register_filter("addresses", |subnet: &str, _: Kwargs, _: &State| -> TeraResult<Value> {
        let is_small = |own: &IpNet| own.max_prefix_len() - own.prefix_len() <= 16;
        let subnet = subnet.parse().ok().filter(is_small).ok_or_else(|| {
            tera::Error::message("`addresses` takes a subnet of at most 65,536 addresses")
        })?;
        Ok(Value::from_serializable(&Vec::from_iter(subnet.hosts())))
    });
    tera.register_filter("yaml", |value: &Value, _: Kwargs, _: &State| {
        crate::output::yaml::to_string(value).trim_end().to_owned()
    });
    tera.register_filter(
        "reveal",
        move |placeholder: &str, _: Kwargs, _: &State| -> TeraResult<String> {
            if !placeholder.starts_with("<redacted: ") {
                // A URL is given whole, and makes its file private if it has a password.
                if placeholder.contains("://") {
                    return Ok(placeholder.to_owned());
                }
                return Err(tera::Error::message(
                    "`reveal` takes a secret, and this value is none",
                ));
            }
            Ok(reveal(placeholder, &secrets))
        },
    );
    tera.register_function("warn", |arguments: Kwargs, _: &State| -> TeraResult<String> {
        let warning = Warning {
            message: arguments.must_get("message")?,
            help: arguments.get("help")?.unwrap_or("see the target's templates".into()),
            cause: arguments.get::<&str>("cause")?.map(Text::new),
        };
        EFFECTS.with_borrow_mut(|effects| effects.warnings.push(warning));
        Ok(String::new())
    });
}

/// The texts by their placeholders.
type Secrets = FxHashMap<String, Arc<str>>;

fn reveal(placeholder: &str, secrets: &Secrets) -> String {
    let text = secrets.get(placeholder);
    EFFECTS.with_borrow_mut(|effects| {
        effects.revealed = true;
        if text.is_none() {
            effects.redacted = Some(placeholder.to_owned());
        }
    });
    text.map(|text| text.to_string()).unwrap_or_default()
}

fn one_line(text: &str) -> Result<&str, &'static str> {
    if text.contains(char::is_control) {
        Err("it has a line break or another control character")
    } else {
        Ok(text)
    }
}

fn is_bare(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:=,+@".contains(&byte))
}

/// One word for a POSIX shell. Kickstart, GRUB and HAProxy split their lines by the same rules.
pub fn shell(text: &str) -> String {
    if is_bare(text) { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// VCL strings have no escapes, so one with a quote needs the long form.
fn vcl(text: &str) -> Result<String, &'static str> {
    match one_line(text)? {
        text if !text.contains('"') => Ok(format!("\"{text}\"")),
        text if !text.contains("\"}") => Ok(format!("{{\"{text}\"}}")),
        _ => Err("VCL has no way to write `\"}`"),
    }
}

/// An object name or value. Nagios has no quoting, so what it would act on becomes `_`.
fn nagios(text: &str) -> String {
    text.trim().replace(
        [
            '`', '~', '!', '$', '%', '^', '&', '*', '|', '\'', '"', '<', '>', '?', ',', '(', ')',
            '=', ';', '\\', '{', '}',
        ],
        "_",
    )
}

/// The data of a TXT record, in quoted pieces of at most 255 bytes.
fn zone_text(text: &str) -> String {
    let pieces = text.as_bytes().chunks(255).map(|piece| {
        piece.iter().fold(String::new(), |mut quoted, &byte| {
            _ = match byte {
                b'"' | b'\\' => write!(quoted, "\\{}", char::from(byte)),
                b' '..=b'~' => write!(quoted, "{}", char::from(byte)),
                other => write!(quoted, "\\{other:03}"),
            };
            quoted
        })
    });
    format!("\"{}\"", pieces.collect::<Vec<_>>().join("\" \""))
}

fn dnsmasq(text: &str) -> String {
    if is_bare(text) && !text.contains(',') {
        text.to_owned()
    } else {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

/// Letters, digits and `_`, starting with a letter. A name that loses more than hyphens and dots
/// gains a hash, so that two names stay two.
pub fn identifier(text: &str) -> String {
    let mut name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert(0, 'x');
    }
    if text.contains(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)) {
        _ = write!(name, "_{}", crate::ir::derive::hex(&[text], 4));
    }
    name
}
