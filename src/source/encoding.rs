//! Bytes to text and back. A byte order mark decides the encoding, and the rest is UTF-8.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE};

use super::{EntryKind, Inputs};

/// The encoding that a file's byte order mark names, if it has one.
pub type Encoding = Option<&'static encoding_rs::Encoding>;

pub struct Decoded<'b> {
    pub text: Cow<'b, str>,
    pub encoding: Encoding,
    /// Where `text` first stands for bytes that are no text.
    pub first_invalid: Option<usize>,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, has_errors) = UTF_8.decode(bytes);
    let replaced = has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let first_invalid = replaced.into_iter().chain(text.find('\0')).min();
    let encoding = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    Decoded { text, encoding, first_invalid }
}

/// `encoding_rs` writes no UTF-16, and an edited file must stay as it was saved.
pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    let Some(encoding) = encoding else { return text.into() };
    let marked = format!("\u{FEFF}{text}");
    if encoding == UTF_8 {
        return marked.into();
    }
    let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    marked.encode_utf16().flat_map(bytes).collect()
}

/// The text of a regular file, for a look that reports nothing.
pub fn text_of(path: &Path, inputs: &dyn Inputs) -> Option<String> {
    inputs.kind(path).ok().filter(|kind| *kind == EntryKind::File)?;
    Some(decode(&inputs.read(path).ok()?).text.into_owned())
}
