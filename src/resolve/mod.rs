//! Gives YAML its meaning: aliases, merge keys, `!include` and `!os_env`.

mod include;
mod mapping;
mod variable;

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, UNKNOWN_NAME, codes};
use crate::load::{self, Entry, Kind, Meaning, Measure, Node, Style};
use crate::session::{ANCHOR, Session};
use crate::source::{FileId, Span, Text};
pub use variable::{UNSET_VARIABLE, report_variables};

codes! {
    /// rackc understands `!include`, `!os_env` and YAML's own data tags such as `!!str`. It never
    /// builds objects from tags, as an unsafe YAML loader would.
    INVALID_TAG: Error = "invalid-tag" => Project("name: !env SITE");
}

/// What is being read on the way to the current text, to find loops and bombs.
#[derive(Default)]
struct Nesting {
    /// Outermost first.
    files: Vec<PathBuf>,
    variables: Vec<Text>,
    expansions_in_variables: usize,
}

/// Reads and resolves the file that the text at `named_at` asks for.
pub fn file(session: &mut Session<'_>, path: &Path, named_at: Span) -> Node {
    match session.read_file(path, named_at, false) {
        Ok(file) => document(session, file),
        Err(_) => Node::invalid(named_at),
    }
}

/// Resolves text that has no file: built-in data, or a value from the command line.
pub fn text(session: &mut Session<'_>, name: &str, text: &str) -> Node {
    let file = session.sources.add_text(name, text);
    document(session, file)
}

/// Resolves a file that has been read.
pub fn document(session: &mut Session<'_>, file: FileId) -> Node {
    measured_document(session, file, &mut Nesting::default()).0
}

/// Like [`document`], but JSON values that follow one another, as saved pages do, become a list.
pub fn documents(session: &mut Session<'_>, file: FileId) -> Node {
    let text = session.sources.file(file).text.clone();
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>();
    let mut ends = vec![0];
    while let Some(Ok(_)) = values.next() {
        ends.push(values.byte_offset());
    }
    if ends.len() < 3 || !text.trim_start().starts_with(['{', '[']) {
        return document(session, file);
    }
    // Whatever follows the last value stays with it, and so is reported.
    ends.pop();
    ends.push(text.len());
    let mut nesting = Nesting::default();
    let pages = ends.windows(2).map(|end| part(session, file, end[0]..end[1], &mut nesting).0);
    Node { span: Span::new(file, 0..text.len()), kind: Kind::List(pages.collect()) }
}

fn measured_document(
    session: &mut Session<'_>,
    file: FileId,
    nesting: &mut Nesting,
) -> (Node, Measure) {
    part(session, file, 0..session.sources.file(file).text.len(), nesting)
}

fn part(
    session: &mut Session<'_>,
    file: FileId,
    range: Range<usize>,
    nesting: &mut Nesting,
) -> (Node, Measure) {
    let source = session.sources.file(file);
    let text = source.text.clone();
    let folder = source.path.parent().map(Path::to_owned).unwrap_or_default();
    nesting.files.push(source.location.clone().unwrap_or_default());
    let mut resolver = Resolver {
        session,
        nesting,
        place: Place::File(file, range.start),
        folder,
        anchors: Vec::new(),
    };
    let parsed = load::parse(&text[range], &mut resolver);
    nesting.files.pop();
    parsed.unwrap_or_else(|diagnostic| {
        session.report(*diagnostic);
        (Node::invalid(Span::new(file, 0..0)), Measure::default())
    })
}

/// Where the text being parsed stands.
#[derive(Clone, Copy)]
enum Place {
    /// In this file, from this offset on.
    File(FileId, usize),
    /// It is a variable's value or default, and all of it is blamed on this tag.
    Tag(Span),
}

struct Resolver<'s, 'i> {
    session: &'s mut Session<'i>,
    nesting: &'s mut Nesting,
    place: Place,
    /// Where a relative `!include` starts.
    folder: PathBuf,
    anchors: Vec<Text>,
}

impl Resolver<'_, '_> {
    fn report(&mut self, diagnostic: Diagnostic) -> Node {
        let span = diagnostic.primary.span;
        match self.place {
            Place::File(..) => _ = self.session.report(diagnostic),
            Place::Tag(_) => self.session.doubts.push(diagnostic),
        }
        Node::invalid(span)
    }
}

impl Meaning for Resolver<'_, '_> {
    fn span(&self, range: Range<usize>) -> Span {
        match self.place {
            Place::File(file, start) => Span::new(file, start + range.start..start + range.end),
            Place::Tag(tag) => tag,
        }
    }

    fn anchor(&mut self, name: &str, at: Span) {
        self.anchors.push(name.into());
        self.session.symbols.define(&ANCHOR, name.into(), at);
    }

    fn alias(&mut self, name: &str, at: Span, anchored: Option<&Node>) -> Node {
        self.session.symbols.refer(&ANCHOR, name.into(), at);
        if let Some(anchored) = anchored {
            let mut node = anchored.clone();
            node.span.via = self.session.sources.add_alias(at);
            return node;
        }
        let diagnostic = if matches!(self.place, Place::Tag(_)) {
            UNKNOWN_NAME
                .at(at, "the variable's text starts with `*`, so it is read as an alias")
                .help("put quotes around the text, inside the variable")
        } else if self.anchors.iter().any(|anchor| anchor == name) {
            UNKNOWN_NAME
                .at(at, format!("the alias `*{name}` stands inside its own anchor"))
                .help("a value cannot contain itself")
        } else {
            let aliases: Vec<String> = self.anchors.iter().map(|it| format!("*{it}")).collect();
            UNKNOWN_NAME
                .at(at, format!("no anchor `&{name}` comes before this alias"))
                .help("define the anchor first; anchors do not cross files")
                .suggest(&format!("*{name}"), aliases.iter().map(String::as_str))
        };
        self.report(diagnostic)
    }

    fn tag(&mut self, tag: &str, at: Span, mut node: Node) -> (Node, Measure) {
        let problem = match (tag, &mut node.kind) {
            ("!include", Kind::Scalar(path, _)) => return self.include(path.trim(), at),
            ("!os_env", Kind::Scalar(argument, _)) => return self.variable(argument, at),
            ("!!str" | "!", Kind::Scalar(_, style)) => {
                *style = Style::Quoted;
                return (node, Measure::default());
            }
            ("!!int" | "!!float" | "!!bool" | "!!null" | "!!seq" | "!!map" | "!!timestamp", _) => {
                return (node, Measure::default());
            }
            ("!!pairs" | "!!omap", Kind::List(_)) => return (node, Measure::default()),
            ("!include" | "!os_env", _) => INVALID_TAG
                .at(at, format!("`{tag}` takes one line of text, not a list or mapping"))
                .help("write `!include PATH` or `!os_env NAME, default`"),
            _ if matches!(self.place, Place::Tag(_)) => INVALID_TAG
                .at(at, "the variable's text starts with `!`, so it is read as a tag")
                .help("put quotes around the text, inside the variable"),
            _ => INVALID_TAG
                .at(at, format!("unknown tag `{tag}`"))
                .help("the tags are `!include PATH` and `!os_env NAME, default`"),
        };
        (self.report(problem), Measure::default())
    }

    fn mapping(&mut self, entries: &mut Vec<Entry>) -> u64 {
        self.settle(entries)
    }

    /// `{{ name }}` is valid YAML: a mapping whose key is a mapping.
    fn refuses(&mut self, entries: &[Entry]) -> bool {
        let [Entry { key: key @ Node { kind: Kind::Map(_), .. }, .. }] = entries else {
            return false;
        };
        self.report(load::unrendered(key.span));
        true
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.report(warning);
    }
}
