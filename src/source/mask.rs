//! Hides secrets in text that is about to be shown.
//!
//! The decoder knows which values are secret, but a file with a syntax error never reaches it.
//! So anything under a key that sounds secret is hidden as well.

use std::ops::Range;

pub const SECRET_WORDS: [&str; 6] =
    ["password", "passwd", "secret", "token", "user_data", "user-data"];

pub fn masked(text: &str, known: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let known = known.map(|range| past_tag(text, range));
    for range in known.chain(suspected(text)) {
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
    let lower = line.to_ascii_lowercase();
    let starts = SECRET_WORDS.iter().flat_map(|word| lower.match_indices(word));
    starts
        .filter_map(|(at, _)| {
            let after_key = lower[at..]
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-\"'".contains(c));
            let value = after_key.trim_start_matches(' ').strip_prefix([':', '=']);
            let is_first_word =
                lower[..at].trim_start_matches([' ', '\t', '-']).find(' ').is_none();
            // A forgotten colon is just the kind of mistake that puts the line on show.
            let value = value.or(after_key.strip_prefix(' ').filter(|_| is_first_word))?;
            Some(line.len() - value.trim_start_matches(' ').len())
        })
        .min()
}
