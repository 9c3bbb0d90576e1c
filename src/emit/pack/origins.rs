//! Puts each mistake in a template where it was written.

use rustc_hash::FxHashMap;
use tera::ErrorKind;

use super::TEMPLATE_ERROR;
use crate::diagnostic::{Diagnostic, words};
use crate::emit::views::Views;
use crate::session::Session;
use crate::source::Span;

/// The text that each template name stands for, and whether positions in it carry over.
#[derive(Default)]
pub struct Origins(pub FxHashMap<String, (Span, bool)>);

impl Origins {
    pub fn locate(&self, error: &tera::Error, fallback: Span, session: &Session<'_>) -> Diagnostic {
        let (message, span) = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let at = report.span();
                (
                    report.message().to_owned(),
                    self.span(
                        report.filename(),
                        at.start_line,
                        at.start_col,
                        at.range.len(),
                        session,
                    ),
                )
            }
            // Unknown filters and includes come as a finished report, with the place in its text.
            _ => {
                let report = error.to_string();
                let place = report.lines().find_map(|line| {
                    let mut parts = line.trim().strip_prefix("--> ")?.rsplitn(3, ':');
                    let (column, line) =
                        (parts.next()?.parse::<usize>().ok()?, parts.next()?.parse().ok()?);
                    self.span(parts.next()?, line, column.saturating_sub(1), 1, session)
                });
                (
                    report
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                        .to_owned(),
                    place,
                )
            }
        };
        // Tera ends with a list of what does exist, which reads better as help.
        let (problem, known) = message
            .split_once(" Available ")
            .map_or((&*message, None), |(problem, rest)| (problem, rest.split_once(": ")));
        let diagnostic = TEMPLATE_ERROR.at(span.unwrap_or(fallback), problem.trim_end_matches('.'));
        let missing = problem.split('`').nth(1).unwrap_or_default();
        let known = known.into_iter().flat_map(|(_, list)| list.split(", ")).chain(
            Views::names().map(|name| -> &str { name }).filter(|_| problem.starts_with("Variable")),
        );
        match words::did_you_mean(missing, known) {
            Some(question) => diagnostic.help(question),
            None => diagnostic.help(
                "`docs/own-targets.md` lists the variables and filters, and `-t ir` shows their fields",
            ),
        }
    }

    /// `line` counts from 1, and `column` characters from 0.
    fn span(
        &self,
        template: &str,
        line: usize,
        column: usize,
        length: usize,
        session: &Session<'_>,
    ) -> Option<Span> {
        let &(origin, is_file) = self.0.get(template)?;
        if !is_file {
            return Some(origin);
        }
        let file = session.sources.file(origin.file);
        let line = file.line_range(line.saturating_sub(1));
        let start =
            line.start + file.text[line.clone()].char_indices().nth(column).map_or(0, |(at, _)| at);
        Some(Span::new(origin.file, start..file.text.floor_char_boundary(start + length)))
    }
}
