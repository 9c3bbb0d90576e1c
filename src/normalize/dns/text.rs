//! The value of a TXT record, which is plain text unless it is quoted as in a zone file.

use crate::diagnostic::cause;
use crate::ir::{DOUBTFUL_RECORD, DnsRecord, zone_syntax};
use crate::session::Session;

/// The strings of a text that is nothing but quoted ones, or bytes in the generic form.
fn quoted_strings(text: &str) -> Option<Vec<&str>> {
    let entries: Vec<_> = zone_syntax::entries(text).collect();
    let words: Vec<&str> = entries.iter().flat_map(|entry| entry.words.clone()).collect();
    let is_quoted = words.iter().all(|word| word.starts_with('"'))
        && text.trim_start().starts_with(['"', '('])
        || words.first() == Some(&zone_syntax::GENERIC_MARKER);
    let is_whole = entries.iter().all(|entry| entry.fault.is_none());
    (is_quoted && is_whole && !words.is_empty()).then_some(words)
}

/// Why a plain text looks as if it had been pasted with its quoting.
fn doubt(text: &str) -> Option<&'static str> {
    let is_wrapped = text.trim().starts_with(['\'', '‘']) && text.trim().ends_with(['\'', '’']);
    if is_wrapped || text.trim().starts_with(['"', '“']) || text.contains("\" \"") {
        return Some("its quotes");
    }
    text.contains("\\;").then_some("the backslash before `;`")
}

/// Whether the text, written as it is, gives just that text and no warning.
pub fn can_be_plain(text: &str) -> bool {
    quoted_strings(text).is_none() && doubt(text).is_none()
}

/// Fills in the record's value. Fails with the form that it should have.
pub fn read(
    written: &str,
    record: &mut DnsRecord,
    session: &mut Session<'_>,
) -> Result<(), &'static str> {
    // A block scalar ends with a line break that nobody means to publish.
    let written = written.trim_end_matches('\n');
    let Some(words) = quoted_strings(written) else {
        if written.contains(char::is_control) {
            return Err("write the text on one line, or put each line in double quotes");
        }
        if let Some(surplus) = doubt(written) {
            let help = "remove them, or put the whole text in double quotes as a zone file does";
            let message = format!("this text is published with {surplus}");
            let diagnostic = cause!(DOUBTFUL_RECORD, "quoting").at(record.value_span, message);
            session.report(diagnostic.help(help));
        }
        record.value = written.into();
        return Ok(());
    };
    record.set_strings(&words).ok_or(r"write a backslash as `\\`, and a byte as in `\032`")
}
