//! Hides secrets in text that is about to be shown.
//!
//! The decoder knows which values are secret, but a file with a syntax error never reaches it.
//! So anything under a key that sounds secret is hidden as well, as is the password in a URL.

use std::ops::Range;

use super::credential::{is_credential, url_credentials};

/// Whether the value of this key is never shown.
pub fn is_secret_key(key: &str) -> bool {
    is_credential(key) || key.to_ascii_lowercase().replace('-', "_").contains("user_data")
}

/// Whether any word of the text is such a key, or any URL in it has a credential.
pub fn mentions_secret(text: &str) -> bool {
    text.split(|letter| !is_in_key(letter)).any(is_secret_key) || !url_credentials(text).is_empty()
}

fn is_in_key(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-".contains(letter)
}

pub fn masked(text: &str, known: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let known = known.map(|range| past_tag(text, range));
    for range in known.chain(suspected(text)).chain(url_credentials(text)) {
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        for byte in bytes.get_mut(range).unwrap_or_default() {
            if !matches!(byte, b'\n' | b'\r') {
                *byte = b'*';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A variable's name and a file's path are no secret, but a variable's default is.
fn past_tag(text: &str, range: Range<usize>) -> Range<usize> {
    let value = text.get(range.clone()).unwrap_or_default();
    if value.starts_with("!os_env") || value.starts_with("!include") {
        value.find(',').map_or(range.end, |comma| range.start + comma + 1)..range.end
    } else {
        range
    }
}

fn suspected(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut secret_below: Option<usize> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        let end = start + line.trim_end().len();
        if line.trim().is_empty() {
            // A blank line does not end a block scalar.
        } else if secret_below.is_some_and(|key_column| indent > key_column) {
            ranges.push(start + indent..end);
        } else {
            secret_below = None;
            if let Some(value) = secret_value_start(line) {
                secret_below = Some(line.len() - line.trim_start_matches([' ', '\t', '-']).len());
                ranges.push(past_tag(text, (start + value).min(end)..end));
            }
        }
        start += line.len();
    }
    ranges
}

fn secret_value_start(line: &str) -> Option<usize> {
    let mut rest = line.trim_start_matches([' ', '\t', '-']);
    let first_word_end = line.len() - rest.len() + rest.find(' ').unwrap_or(rest.len());
    loop {
        rest = &rest[rest.find(is_in_key)?..];
        let key;
        (key, rest) = rest.split_at(rest.find(|letter| !is_in_key(letter)).unwrap_or(rest.len()));
        let after_key = rest.trim_start_matches(['"', '\'', '\\']);
        let is_first_word = line.len() - after_key.len() <= first_word_end;
        let value = after_key.trim_start_matches(' ').strip_prefix([':', '=']);
        // A forgotten colon is just the kind of mistake that puts the line on show.
        let value = value.or(after_key.strip_prefix(' ').filter(|_| is_first_word));
        if let Some(value) = value.filter(|_| is_secret_key(key)) {
            return Some(line.len() - value.trim_start_matches(' ').len());
        }
    }
}
