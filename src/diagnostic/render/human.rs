//! Source excerpts for a terminal.

use std::collections::HashMap;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Chars, Config};

use super::{Findings, footer, place};
use crate::diagnostic::{Severity, words};
use crate::source::{Sources, Span};

const MOST_SHOWN: usize = 200;
/// Minified JSON is one line that no terminal can show.
const LONGEST_LINE: usize = 500;

pub fn render(Findings { diagnostics, sources }: Findings<'_>, colour: bool) -> String {
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
    let (mut files, mut ids) = (SimpleFiles::new(), HashMap::new());
    // Errors come last, where the eye lands, and are the last to be cut.
    let mut shown: Vec<_> = diagnostics.iter().collect();
    shown.sort_by_key(|diagnostic| diagnostic.severity as u8);
    shown.truncate(MOST_SHOWN);
    shown.sort_by_key(|diagnostic| diagnostic.severity == Severity::Error);
    for diagnostic in shown {
        let severity = match diagnostic.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Note => codespan::Severity::Note,
        };
        let mut report = codespan::Diagnostic::new(severity)
            .with_code(diagnostic.code.name)
            .with_message(&diagnostic.message);
        let primary = (codespan::LabelStyle::Primary, &diagnostic.primary);
        let others = diagnostic.secondary.iter().map(|it| (codespan::LabelStyle::Secondary, it));
        for (style, label) in std::iter::once(primary).chain(others) {
            let span = label.span;
            if let Some(range) = first_line(sources, span) {
                let id = *ids.entry(span.file).or_insert_with(|| {
                    let name = sources.file(span.file).path.display().to_string();
                    files.add(name, printable(&sources.masked_text(span.file)))
                });
                report
                    .labels
                    .push(codespan::Label::new(style, id, range).with_message(&label.message));
            } else if !span.is_none() {
                let note = format!("at {} {}", place(sources, span), label.message);
                report.notes.push(note.trim_end().to_owned());
            }
        }
        report.notes.extend(footer(diagnostic));
        // Spans come from these very files, and a buffer cannot fail.
        _ = term::emit_to_write_style(&mut buffer, &config, &files, &report);
    }
    let mut text = String::from_utf8_lossy(buffer.as_slice()).into_owned();
    if diagnostics.len() > MOST_SHOWN {
        let more = words::count(diagnostics.len() - MOST_SHOWN, "more diagnostic");
        text += &format!("{more} not shown; `--format short` lists them all\n\n");
    }
    text
}

/// A label on a whole mapping would print all of it, so labels stop at the end of their line.
fn first_line(sources: &Sources, span: Span) -> Option<std::ops::Range<usize>> {
    let file = sources.file(span.file);
    let line = file.line_range(file.line_index(span.start as usize));
    let line_end = line.start + file.text[line.clone()].trim_end().len();
    let start = file.text.floor_char_boundary(span.start as usize);
    let end = file.text.floor_char_boundary(line_end.min(span.end as usize)).max(start);
    (!span.is_none() && line.len() <= LONGEST_LINE).then_some(start..end)
}

/// A model must not be able to send escape sequences to the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_control() && !matches!(c, '\n' | '\r' | '\t'), "?")
}
