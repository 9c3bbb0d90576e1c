//! Builds the tree from the YAML parser's events. No other module imports the parser.

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};

use super::syntax_error::{self, Fault};
use super::{Entry, Kind, Node, Style};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;

const DEEPEST: u32 = 128;
/// A model of 100,000 nodes that share one alias weighs about 8 million.
const HEAVIEST: u64 = 25_000_000;

/// How big a node would be with every alias and include written out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measure {
    pub weight: u64,
    pub depth: u32,
}

/// Gives meaning to the parts of YAML that are more than syntax.
pub trait Meaning {
    fn span(&self, range: Range<usize>) -> Span;
    fn anchor(&mut self, name: &str, at: Span);
    /// The node for an alias. Its anchor may be undefined or still open.
    fn alias(&mut self, name: &str, at: Span, anchored: Option<&Node>) -> Node;
    /// The node for a tagged one, and the measure of what the tag brought in.
    fn tag(&mut self, tag: &str, at: Span, node: Node) -> (Node, Measure);
    /// Settles merge keys and repeated keys. Returns the weight of what it had to copy.
    fn mapping(&mut self, entries: &mut Vec<Entry>) -> u64;
    /// Whether the text only happens to parse as a mapping. If so, this reports it.
    fn refuses(&mut self, _entries: &[Entry]) -> bool {
        false
    }
    /// Hears of text that is valid, but hardly what its writer meant.
    fn warn(&mut self, _warning: Diagnostic) {}
}

/// Parses one document. An empty text is null.
pub fn parse(text: &str, meaning: &mut dyn Meaning) -> Result<(Node, Measure), Box<Diagnostic>> {
    let mut builder = Builder {
        text,
        meaning,
        open: Vec::new(),
        children: Vec::new(),
        anchored: Vec::new(),
        weight: 0,
        depth: 0,
        swallowed_space: None,
    };
    builder.run().map_err(|(fault, at)| {
        let span = |range| builder.meaning.span(range);
        Box::new(syntax_error::diagnose(text, &fault, at, &span))
    })?;
    if let Some(start) = builder.swallowed_space {
        let diagnostic = syntax_error::no_break_space(start, &|range| builder.meaning.span(range));
        builder.meaning.warn(diagnostic.severity(Severity::Warning));
    }
    let root = builder.children.pop().unwrap_or_else(|| Node::null(builder.meaning.span(0..0)));
    Ok((root, Measure { weight: builder.weight, depth: builder.depth }))
}

type Outcome = Result<(), (Fault, Range<usize>)>;

/// A collection whose end has not come yet.
struct Open {
    range: Range<usize>,
    is_flow: bool,
    anchor: usize,
    tag: Option<(String, Range<usize>)>,
    first_child: usize,
    weight_before: u64,
    depth: u32,
}

struct Builder<'a> {
    text: &'a str,
    meaning: &'a mut dyn Meaning,
    open: Vec<Open>,
    /// The finished children of all open collections, innermost last.
    children: Vec<Node>,
    anchored: Vec<Option<(Node, Measure)>>,
    weight: u64,
    depth: u32,
    /// A pasted file has one on each line, so the first stands for all.
    swallowed_space: Option<usize>,
}

impl Builder<'_> {
    fn run(&mut self) -> Outcome {
        let options = granit_parser::options! {
            block_scalar_eof_without_line_feed: true,
            block_scalar_indent_at_least_one: true,
            emit_unresolved_aliases: true,
            emit_anchor_events: true,
            emit_comments: false,
        };
        for event in Parser::new_from_str_with_options(self.text, options) {
            let (event, span) = event.map_err(|error| self.fault(&error))?;
            let range = span.byte_range().unwrap_or_default();
            let named = |tag: Option<&Tag>| {
                let at = span.tag_span().and_then(|at| at.byte_range()).unwrap_or(range.clone());
                tag.map(|tag| (tag.original(), at))
            };
            match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    self.scalar(&value, style, range.clone(), anchor_id, named(tag.as_deref()))?;
                }
                Event::SequenceStart { style, anchor_id, tag, .. }
                | Event::MappingStart { style, anchor_id, tag, .. } => {
                    self.open.push(Open {
                        range: range.clone(),
                        is_flow: matches!(style, StructureStyle::Flow),
                        anchor: anchor_id,
                        tag: named(tag.as_deref()),
                        first_child: self.children.len(),
                        weight_before: self.weight,
                        depth: 0,
                    });
                    if self.open.len() > DEEPEST as usize {
                        return Err((Fault::TooDeep(DEEPEST), range));
                    }
                }
                Event::SequenceEnd { .. } => self.close(false, range)?,
                Event::MappingEnd { .. } => self.close(true, range)?,
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, range)?,
                Event::UnresolvedAlias { .. } => self.alias(0, range)?,
                Event::Anchor { name, .. } => {
                    let at = self.meaning.span(range);
                    self.meaning.anchor(&name, at);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        mut range: Range<usize>,
        anchor: usize,
        tag: Option<(String, Range<usize>)>,
    ) -> Outcome {
        let kind = if style.is_omitted() {
            Kind::Scalar("".into(), Style::Plain)
        } else if style.is_plain() {
            if !value.is_ascii() {
                if let Some(at) = syntax_error::space_before_secret(self.text, range.clone()) {
                    return Err((Fault::NoBreakSpace, at..at));
                }
                let found = || syntax_error::swallowed_space(self.text, range.clone());
                self.swallowed_space = self.swallowed_space.or_else(found);
            }
            Kind::Scalar(value.into(), Style::Plain)
        } else if style.is_literal() || style.is_folded() {
            // The parser's span takes in the blank lines and indentation that follow.
            range.end =
                range.start + self.text.get(range.clone()).map_or(0, |it| it.trim_end().len());
            Kind::Scalar(value.into(), Style::Block)
        } else {
            Kind::Scalar(value.into(), Style::Quoted)
        };
        let measure = Measure { weight: 1 + value.len() as u64 / 32, depth: 0 };
        self.weight += measure.weight;
        let node = Node { span: self.meaning.span(range.clone()), kind };
        self.finish(node, measure, range, anchor, tag)
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Outcome {
        let name = self.text.get(range.start + 1..range.end).unwrap_or_default();
        let anchored = self.anchored.get(anchor).and_then(Option::as_ref);
        let measure = anchored.map(|(_, measure)| *measure).unwrap_or_default();
        let at = self.meaning.span(range.clone());
        let node = self.meaning.alias(name, at, anchored.map(|(node, _)| node));
        self.weight += measure.weight;
        self.finish(node, measure, range, 0, None)
    }

    fn close(&mut self, is_map: bool, end: Range<usize>) -> Outcome {
        let Some(mut open) = self.open.pop() else { return Ok(()) };
        // A block collection's end event stands at the next token, past any comments.
        if open.is_flow {
            open.range.end = end.end.max(open.range.end);
        }
        let kind = if is_map {
            let mut entries = Vec::with_capacity((self.children.len() - open.first_child) / 2);
            let mut children = self.children.drain(open.first_child..);
            while let (Some(key), Some(value)) = (children.next(), children.next()) {
                entries.push(Entry { key, value });
            }
            drop(children);
            if self.meaning.refuses(&entries) {
                Kind::Invalid
            } else {
                self.weight += self.meaning.mapping(&mut entries);
                Kind::Map(entries.into())
            }
        } else {
            Kind::List(self.children.drain(open.first_child..).collect())
        };
        self.weight += 1;
        let measure = Measure { weight: self.weight - open.weight_before, depth: open.depth + 1 };
        let node = Node { span: self.meaning.span(open.range.clone()), kind };
        self.finish(node, measure, open.range, open.anchor, open.tag)
    }

    fn finish(
        &mut self,
        mut node: Node,
        mut measure: Measure,
        range: Range<usize>,
        anchor: usize,
        tag: Option<(String, Range<usize>)>,
    ) -> Outcome {
        if let Some((tag, tag_range)) = tag {
            let at = self.meaning.span(tag_range.start..range.end.max(tag_range.end));
            let brought;
            (node, brought) = self.meaning.tag(&tag, at, node);
            self.weight += brought.weight;
            measure.weight += brought.weight;
            measure.depth += brought.depth;
        }
        if self.weight > HEAVIEST {
            return Err((Fault::TooHeavy(HEAVIEST), range));
        }
        if measure.depth > DEEPEST {
            return Err((Fault::TooDeep(DEEPEST), range));
        }
        if anchor != 0 {
            if self.anchored.len() <= anchor {
                self.anchored.resize(anchor + 1, None);
            }
            self.anchored[anchor] = Some((node.clone(), measure));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.depth = parent.depth.max(measure.depth);
            parent.range.end = parent.range.end.max(range.end);
        } else if node.is_null() {
            // An empty document, as after a stray `---`, is no second document.
            return Ok(());
        } else if !self.children.is_empty() {
            return Err((Fault::SecondDocument, range));
        } else {
            self.depth = measure.depth;
        }
        self.children.push(node);
        Ok(())
    }

    fn fault(&self, error: &ScanError) -> (Fault, Range<usize>) {
        let at = error.marker().byte_offset().unwrap_or(0).min(self.text.len());
        let fault = match error.kind() {
            ErrorKind::RecursionLimitExceeded => Fault::TooDeep(DEEPEST),
            ErrorKind::ExpectedBlockMappingKey
            | ErrorKind::ExpectedBlockSequenceEntry
            | ErrorKind::InvalidIndentation
            | ErrorKind::BlockSequenceEntryNotAllowed => {
                let block = self.open.last().map(|open| open.range.start);
                Fault::Misaligned { reason: error.info(), block }
            }
            ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
                Fault::StrayColon
            }
            _ => Fault::Other(error.info()),
        };
        (fault, at..self.text.ceil_char_boundary(at + 1))
    }
}
