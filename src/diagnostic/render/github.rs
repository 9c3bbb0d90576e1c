//! GitHub Actions workflow commands.

use std::fmt::Write;

use super::{Findings, full_message, place, positions};
use crate::diagnostic::Severity;

pub fn render(Findings { diagnostics, sources }: Findings<'_>) -> String {
    let mut text = String::new();
    for diagnostic in diagnostics {
        let command = match diagnostic.severity {
            Severity::Note => "notice",
            other => other.word(),
        };
        let file = sources.file(diagnostic.primary.span.file);
        let (start, end) = positions(sources, diagnostic.primary.span);
        _ = write!(text, "::{command} title={}", property(diagnostic.code.name));
        if file.location.is_some() {
            let path = property(&file.path.to_string_lossy());
            _ = write!(text, ",file={path},line={},endLine={}", start.line + 1, end.line + 1);
            // GitHub refuses columns on an annotation of several lines.
            if start.line == end.line {
                _ = write!(text, ",col={},endColumn={}", start.character + 1, end.character + 1);
            }
        }
        let mut message = full_message(diagnostic);
        for label in &diagnostic.secondary {
            _ = write!(message, "\n{}: {}", place(sources, label.span), label.message);
        }
        _ = writeln!(text, "::{}", data(&message));
    }
    text
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
