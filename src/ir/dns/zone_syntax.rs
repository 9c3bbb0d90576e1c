//! The words, names and times of zone files, in which the values of records are written too.

use std::fmt::Write;
use std::ops::Range;

use domain::base::Name;
use domain::base::scan::Symbols;

/// Starts a value that is given as its length and bytes, as RFC 3597 describes.
pub const GENERIC_MARKER: &str = r"\#";

/// One line, or the lines that parentheses hold together.
#[derive(Default)]
pub struct Entry<'t> {
    /// As they are written, with their quotes and escapes.
    pub words: Vec<&'t str>,
    /// From the first word to the last.
    pub range: Range<usize>,
    pub is_indented: bool,
    /// The last one, without its `;`.
    pub comment: Option<&'t str>,
    pub fault: Option<&'static str>,
}

/// The entries that have a word or a fault.
pub fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let mut position = 0;
    let all =
        std::iter::from_fn(move || (position < text.len()).then(|| entry(text, &mut position)));
    all.filter(|entry| !entry.words.is_empty() || entry.fault.is_some())
}

fn entry<'t>(text: &'t str, position: &mut usize) -> Entry<'t> {
    let is_indented = text[*position..].starts_with([' ', '\t']);
    let mut entry = Entry { is_indented, range: *position..*position, ..Entry::default() };
    let mut depth = 0_usize;
    while let Some(byte) = text.as_bytes().get(*position) {
        let rest = &text[*position..];
        let mut length = 1;
        match byte {
            b'\n' if depth == 0 => {
                *position += 1;
                break;
            }
            b' ' | b'\t' | b'\r' | b'\n' => {}
            b'(' => depth += 1,
            b')' if depth == 0 => entry.fault = Some("a `)` has no `(`"),
            b')' => depth -= 1,
            b';' => {
                length = rest.find('\n').unwrap_or(rest.len());
                entry.comment = (depth == 0).then(|| rest[1..length].trim()).or(entry.comment);
            }
            _ => {
                let is_closed;
                (length, is_closed) = word_length(rest);
                entry.fault = entry.fault.or((!is_closed).then_some("a quote is not closed"));
                let start = if entry.words.is_empty() { *position } else { entry.range.start };
                entry.range = start..*position + length;
                entry.words.push(&rest[..length]);
            }
        }
        *position += length;
    }
    entry.fault = entry.fault.or((depth > 0).then_some("a `(` is not closed"));
    entry
}

/// With whether its quotes are closed. They can open inside a word, as in `alpn="h2,h3"`.
fn word_length(text: &str) -> (usize, bool) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => return (at, !is_quoted),
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' if is_quoted => return (at + 1, true),
            b'"' if at == 0 || text[..at].ends_with('=') => is_quoted = true,
            b' ' | b'\t' | b'\r' | b'(' | b')' | b';' | b'"' if !is_quoted => return (at, true),
            _ => {}
        }
    }
    (text.len(), !is_quoted)
}

/// The same word with an escape for each byte that is no printable ASCII.
pub fn escaped(word: &str) -> String {
    let mut is_escaped = false;
    word.bytes().fold(String::new(), |mut text, byte| {
        _ = match byte {
            b' '..=b'~' => write!(text, "{}", char::from(byte)),
            _ => write!(text, "{}{byte:03}", if is_escaped { "" } else { "\\" }),
        };
        is_escaped = !is_escaped && byte == b'\\';
        text
    })
}

/// The bytes that a word stands for.
pub fn unquoted(word: &str) -> Option<Vec<u8>> {
    let word = escaped(word);
    let inner = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(&word);
    let mut symbols = Symbols::new(inner.chars());
    let bytes = symbols.by_ref().map(|symbol| symbol.into_octet().ok()).collect();
    symbols.ok().ok().and(bytes)
}

/// Whether the name ends with a dot that is not part of a label.
pub fn is_absolute(name: &str) -> bool {
    let before = name.strip_suffix('.');
    before.is_some_and(|rest| (rest.len() - rest.trim_end_matches('\\').len()) % 2 == 0)
}

/// A name of a zone file in the one spelling that rackc compares: in full, in lower case, without
/// the final dot, and with `\DDD` for any odd byte. So each dot in it ends a label.
pub fn full_name(written: &str, origin: &str) -> Option<String> {
    let full = match written {
        "." => return Some(String::new()),
        "@" => return Some(origin.to_owned()),
        _ if is_absolute(written) || origin.is_empty() => escaped(written),
        _ => format!("{}.{origin}", escaped(written)),
    };
    let name: Name<Vec<u8>> = full.parse().ok()?;
    let labels = name.iter().filter(|label| !label.is_root()).map(|label| {
        label.iter().fold(String::new(), |mut text, byte| {
            _ = match byte.is_ascii_alphanumeric() || b"-_*/+=".contains(&byte) {
                true => write!(text, "{}", char::from(byte.to_ascii_lowercase())),
                false => write!(text, "\\{byte:03}"),
            };
            text
        })
    });
    Some(labels.collect::<Vec<_>>().join("."))
}

/// The name as a zone file with this origin writes it, if it is inside.
pub fn relative_name<'n>(name: &'n str, origin: &str) -> Option<&'n str> {
    match name.strip_suffix(origin)? {
        "" => Some("@"),
        labels => labels.strip_suffix('.'),
    }
}

/// The name itself, then each name above it.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1))
}

/// An internationalised name as DNS holds it, with `xn--` labels.
pub fn punycode(name: &str) -> Option<String> {
    if name.is_ascii() { Some(name.to_owned()) } else { idna::domain_to_ascii(name).ok() }
}

const UNITS: [(char, u32); 5] = [('w', 604_800), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// `90`, or BIND's `1h30m`.
pub fn seconds(word: &str) -> Option<u32> {
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
    if let Some(plain) = number(word) {
        return Some(plain);
    }
    let word = Some(word.to_ascii_lowercase()).filter(|word| !word.is_empty())?;
    word.split_inclusive(|letter: char| !letter.is_ascii_digit()).try_fold(0_u32, |sum, part| {
        let (unit, length) = UNITS.into_iter().find(|(unit, _)| part.ends_with(*unit))?;
        sum.checked_add(number(part.strip_suffix(unit)?)?.checked_mul(length)?)
    })
}

/// The time in the largest unit that holds it whole.
pub fn with_unit(seconds: u32) -> Option<String> {
    let whole =
        UNITS[..4].iter().find(|(_, length)| seconds > 0 && seconds.is_multiple_of(*length));
    whole.map(|(unit, length)| format!("{}{unit}", seconds / length))
}
