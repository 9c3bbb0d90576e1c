//! The syntax that `dhcpd.conf` and `named.conf` share: words that end with `;` or a block.

use super::{found, unreadable};
use crate::session::Session;
use crate::source::{FileId, Span};

pub struct Statement {
    /// Without quotes, and without the commas between them.
    pub words: Vec<String>,
    pub block: Vec<Statement>,
    /// Of the words.
    pub span: Span,
}

impl Statement {
    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    /// The first word after `keyword`, in the statement of the block that starts with that.
    pub fn setting(&self, keyword: &str) -> Option<&str> {
        let own = self
            .block
            .iter()
            .find(|inner| inner.words.first().is_some_and(|word| word == keyword))?;
        own.words.get(1).map(String::as_str)
    }
}

const DEEPEST: usize = 32;

/// The file's statements, with those of the files that it includes in their place.
pub fn read(file: FileId, session: &mut Session<'_>) -> Vec<Statement> {
    Reader::of(file, 0, session)
}

struct Reader<'t> {
    file: FileId,
    text: &'t str,
    position: usize,
}

impl<'t> Reader<'t> {
    fn of(file: FileId, depth: usize, session: &mut Session<'_>) -> Vec<Statement> {
        let text = session.sources.file(file).text.clone();
        Reader { file, text: &text, position: 0 }.block(depth, None, session)
    }

    /// The next word, quoted string, brace or `;`.
    fn token(&mut self) -> Option<(&'t str, Span)> {
        loop {
            let rest = self.text[self.position..]
                .trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
            let start = self.text.len() - rest.len();
            let past = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
            let (length, is_comment) = match rest.chars().next()? {
                '#' => (past("\n"), true),
                '/' if rest.starts_with("//") => (past("\n"), true),
                '/' if rest.starts_with("/*") => (past("*/"), true),
                '{' | '}' | ';' => (1, false),
                '"' => {
                    let mut quotes = rest.match_indices('"').skip(1);
                    let closing = quotes
                        .find(|(at, _)| (at - rest[..*at].trim_end_matches('\\').len()) % 2 == 0);
                    (closing.map_or(rest.len(), |(at, _)| at + 1), false)
                }
                _ => (
                    rest.find(|letter: char| letter.is_whitespace() || "{};,\"#".contains(letter))
                        .unwrap_or(rest.len()),
                    false,
                ),
            };
            self.position = start + length;
            if !is_comment {
                return Some((&rest[..length], Span::new(self.file, start..self.position)));
            }
        }
    }

    /// `opened` is the place of the block's brace.
    fn block(
        &mut self,
        depth: usize,
        opened: Option<Span>,
        session: &mut Session<'_>,
    ) -> Vec<Statement> {
        let mut statements = Vec::new();
        let mut open: Option<Statement> = None;
        loop {
            let token = self.token();
            match token {
                Some((";", _)) => statements.extend(
                    open.take().into_iter().flat_map(|done| expanded(done, depth, session)),
                ),
                Some(("{", span)) if depth < DEEPEST => {
                    let head = open.take().unwrap_or(Statement {
                        words: Vec::new(),
                        block: Vec::new(),
                        span,
                    });
                    statements.push(Statement {
                        block: self.block(depth + 1, Some(span), session),
                        ..head
                    });
                }
                Some(("}", span)) if opened.is_none() => {
                    unreadable(span, "this `}` has no `{`", "remove it", session)
                }
                Some(("}", _)) | None => {
                    if let Some(unended) = open {
                        unreadable(
                            unended.span,
                            "the `;` is missing",
                            "end the statement",
                            session,
                        );
                    }
                    if let Some(brace) = opened.filter(|_| token.is_none()) {
                        let diagnostic = super::CANNOT_IMPORT.at(brace, "this `{` is not closed");
                        session.report(diagnostic.help("check that the file is whole"));
                    }
                    return statements;
                }
                Some((word, span)) => {
                    let statement = open.get_or_insert(Statement {
                        words: Vec::new(),
                        block: Vec::new(),
                        span,
                    });
                    if statement.words.last().is_some_and(|last| last == "secret") {
                        session.sources.mark_secret(span);
                    }
                    statement.words.push(word.trim_matches('"').to_owned());
                    statement.span.end = span.end;
                }
            }
        }
    }
}

fn expanded(statement: Statement, depth: usize, session: &mut Session<'_>) -> Vec<Statement> {
    match statement.words()[..] {
        ["include", path] if depth < DEEPEST => {
            let file = found::open_named(path, statement.span, session);
            file.map(|file| Reader::of(file, depth + 1, session)).unwrap_or_default()
        }
        _ => vec![statement],
    }
}
