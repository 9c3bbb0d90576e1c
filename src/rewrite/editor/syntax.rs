//! A file as it is written, with aliases, merge keys and tags left standing.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::load::{self, Entry, Kind, Meaning, Measure, Node};
use crate::source::{FileId, Span};

/// Makes each alias, variable and include an opaque leaf.
struct AsWritten;

impl Meaning for AsWritten {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(FileId::default(), range)
    }

    fn anchor(&mut self, _: &str, _: Span) {}

    fn alias(&mut self, _: &str, at: Span, _: Option<&Node>) -> Node {
        Node::invalid(at)
    }

    fn tag(&mut self, tag: &str, at: Span, node: Node) -> (Node, Measure) {
        let is_data = tag == "!" || tag.starts_with("!!");
        (if is_data { node } else { Node::invalid(at) }, Measure::default())
    }

    fn mapping(&mut self, _: &mut Vec<Entry>) -> u64 {
        0
    }
}

/// A list or mapping, and where its own entries or items stand.
#[derive(Clone)]
pub struct Collection {
    pub node: Node,
    pub is_flow: bool,
    /// Where the key that it is the value of starts.
    pub key_start: usize,
    /// In a block list, each range starts at the item's `-`.
    pub children: Arc<[Range<usize>]>,
}

#[derive(Default)]
pub struct Syntax {
    pub text: Arc<str>,
    pub is_opaque: bool,
    /// Scalars, aliases and tagged values that have any text, in order.
    leaves: Vec<Node>,
    /// The outermost flow collections, in order.
    flows: Vec<Range<usize>>,
    maps: FxHashMap<u32, Collection>,
    /// Only the lists that are the value of a key.
    lists: FxHashMap<u32, Collection>,
    /// For the start of each key: the start of its mapping, and its place there.
    keys: FxHashMap<u32, (u32, usize)>,
}

impl Syntax {
    pub fn parse(text: Arc<str>) -> Option<Syntax> {
        let (root, _) = load::parse(&text, &mut AsWritten).ok()?;
        let mut syntax = Syntax { text, ..Syntax::default() };
        syntax.index(&root, None);
        Some(syntax)
    }

    /// For text that is not one YAML document, in which only bare words can be replaced.
    pub fn opaque(text: Arc<str>) -> Syntax {
        Syntax { text, is_opaque: true, ..Syntax::default() }
    }

    fn index(&mut self, node: &Node, key: Option<&Node>) {
        let range = node.span.range();
        let first = node.items().first().or(node.entries().first().map(|entry| &entry.key));
        // A block collection can start at its first child, which may itself be in brackets.
        let opens = self.text[range.clone()].starts_with(['[', '{'])
            && first.is_none_or(|first| first.span.start > node.span.start);
        let is_flow = opens || self.is_in_flow(range.start);
        let key_start = key.map_or(0, |key| key.span.range().start);
        let collection = |children: Vec<_>| Collection {
            node: node.clone(),
            is_flow,
            key_start,
            children: children.into(),
        };
        match &node.kind {
            Kind::Map(entries) => {
                let ranges = entries.iter().map(|it| it.key.span.range().start..self.end_of(it));
                self.maps.insert(node.span.start, collection(ranges.collect()));
            }
            Kind::List(items) => {
                let ranges = match key {
                    Some(_) if is_flow => Some(items.iter().map(|it| it.span.range()).collect()),
                    Some(key) => self.block_items(key, items),
                    None => None,
                };
                self.lists.extend(ranges.map(|it| (node.span.start, collection(it))));
            }
            _ => return self.leaves.extend((!range.is_empty()).then(|| node.clone())),
        }
        if opens && !self.is_in_flow(range.start) {
            self.flows.push(range);
        }
        node.items().iter().for_each(|item| self.index(item, None));
        for (position, entry) in node.entries().iter().enumerate() {
            self.keys.insert(entry.key.span.start, (node.span.start, position));
            self.index(&entry.key, None);
            self.index(&entry.value, Some(&entry.key));
        }
    }

    /// The parser reports no dashes, so they are found by their column.
    fn block_items(&self, key: &Node, items: &[Node]) -> Option<Vec<Range<usize>>> {
        let (mut dashes, mut column) = (Vec::new(), None);
        let mut start = self.line_end(key.span.range().end);
        for line in self.text[start..].split_inclusive('\n') {
            let rest = line.trim_start_matches(' ');
            let indent = line.len() - rest.len();
            let is_item = rest.split_whitespace().next() == Some("-");
            if is_item && *column.get_or_insert(indent) == indent {
                dashes.push(start + indent);
            }
            if dashes.len() == items.len() {
                let range = |(dash, item): (usize, &Node)| dash..self.node_end(item).max(dash + 1);
                return Some(dashes.into_iter().zip(items).map(range).collect());
            }
            start += line.len();
        }
        None
    }

    /// Where a node's last word ends. The span of an omitted value says little, so it gives 0.
    fn node_end(&self, node: &Node) -> usize {
        match node.entries().last() {
            _ if node.span.range().is_empty() => 0,
            Some(last) => self.end_of(last).max(node.span.range().end),
            None => node
                .items()
                .iter()
                .map(|it| self.node_end(it))
                .fold(node.span.range().end, usize::max),
        }
    }

    fn end_of(&self, entry: &Entry) -> usize {
        self.node_end(&entry.value).max(self.past_colon(&entry.key))
    }

    pub fn past_colon(&self, key: &Node) -> usize {
        let end = key.span.range().end;
        let rest = self.text[end..].trim_start_matches([' ', '\t']).strip_prefix(':');
        rest.map_or(end, |rest| self.text.len() - rest.len())
    }

    pub fn map(&self, span: Span) -> Option<&Collection> {
        self.maps.get(&span.start)
    }

    pub fn list(&self, span: Span) -> Option<&Collection> {
        self.lists.get(&span.start)
    }

    /// The mapping in which this key is written, and its place there.
    pub fn holder(&self, key: Span) -> Option<(&Collection, usize)> {
        let (map, position) = self.keys.get(&key.start)?;
        Some((self.maps.get(map)?, *position))
    }

    pub fn leaf(&self, range: &Range<usize>) -> Option<&Node> {
        let found = self.leaves.binary_search_by_key(&range.start, |it| it.span.range().start);
        self.leaves.get(found.ok()?).filter(|leaf| leaf.span.range() == *range)
    }

    pub fn is_in_flow(&self, at: usize) -> bool {
        let next = self.flows.partition_point(|flow| flow.end <= at);
        self.flows.get(next).is_some_and(|flow| flow.start < at)
    }

    /// The comments in a range that starts and ends between words.
    pub fn comments(&self, range: Range<usize>) -> Vec<&str> {
        let first = self.leaves.partition_point(|it| it.span.range().start < range.start);
        let inside = self.leaves[first..].iter().map(|it| it.span.range());
        let (mut comments, mut from) = (Vec::new(), range.start);
        let last = std::iter::once(range.end..range.end);
        for leaf in inside.take_while(|it| it.end <= range.end).chain(last) {
            let lines = self.text.get(from..leaf.start).unwrap_or_default().split(['\r', '\n']);
            comments.extend(lines.filter_map(|line| Some(&line[line.find('#')?..])));
            comments.extend(comments_after_tag(&self.text[leaf.clone()]));
            from = leaf.end;
        }
        comments
    }

    /// What stands before `at` on its line.
    fn before(&self, at: usize) -> &str {
        let text = &self.text[..at];
        &text[text.rfind(['\r', '\n']).map_or(0, |it| it + 1)..]
    }

    pub fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with(['\r', '\n'])
    }

    pub fn column(&self, at: usize) -> usize {
        self.before(at).chars().count()
    }

    /// Where the line break before the line that holds `at` starts.
    pub fn margin_start(&self, at: usize) -> usize {
        let before = &self.text[..at - self.before(at).len()];
        let before = before.strip_suffix('\n').unwrap_or(before);
        before.strip_suffix('\r').unwrap_or(before).len()
    }

    /// Where the line that holds `at` ends, before its line break.
    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }

    /// A line break and the indentation that leads to the column of `at`.
    pub fn aligned_with(&self, at: usize) -> String {
        format!("{}{}", line_break(&self.text, at), " ".repeat(self.column(at)))
    }
}

/// A tag and its scalar are one leaf, and comments can stand between them.
fn comments_after_tag(leaf: &str) -> Vec<&str> {
    let mut comments = Vec::new();
    for line in leaf.split(['\r', '\n']).take_while(|_| leaf.starts_with('!')) {
        let (mut rest, mut opens_block) = (line.trim_start(), false);
        while rest.starts_with(['!', '&', '|', '>']) {
            opens_block |= rest.starts_with(['|', '>']);
            rest = rest.trim_start_matches(|next: char| !next.is_whitespace()).trim_start();
        }
        let is_comment = rest.starts_with('#');
        comments.extend(is_comment.then_some(rest));
        if opens_block || !(is_comment || rest.is_empty()) {
            break;
        }
    }
    comments
}

/// The line break that ends the line before `at`, or else the first in the text.
pub fn line_break(text: &str, at: usize) -> &'static str {
    match text[..at].rfind('\n').or_else(|| text.find('\n')) {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
