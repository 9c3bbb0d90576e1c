//! Finds the structure of YAML that is half typed, where the real parser stops at the first slip.
//!
//! Indentation always wins: an open bracket or quote ends with its block. Nothing here decides
//! what a model means.

use std::ops::Range;

use super::outline::{ROOT, Slot, SlotId};

/// The loader refuses far less, and the limit keeps walks of the outline off the end of the stack.
const DEEPEST: usize = 200;

pub fn scan(text: &str) -> Vec<Slot> {
    let root = Slot { extent: 0..text.len(), ..Slot::default() };
    let mut scanner = Scanner { text: text.as_bytes(), at: 0, slots: vec![root], open: Vec::new() };
    while scanner.at < text.len() && scanner.open.len() < DEEPEST {
        scanner.line();
        scanner.at = scanner.line_end(scanner.at) + 1;
    }
    let mut slots = scanner.slots;
    for index in (0..slots.len()).rev() {
        if let Some(parent) = slots[index].parent {
            slots[parent].extent.end = slots[parent].extent.end.max(slots[index].extent.end);
        }
    }
    slots
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    slots: Vec<Slot>,
    /// The block entries and items that the current line may belong to, with their columns.
    open: Vec<(SlotId, usize)>,
}

/// A scalar or an alias, with the anchor and tag before it. Any part may be missing.
#[derive(Default)]
struct Token {
    extent: Range<usize>,
    anchor: Option<Range<usize>>,
    tag: Option<Range<usize>>,
    alias: Option<Range<usize>>,
    scalar: Option<Range<usize>>,
}

impl Scanner<'_> {
    /// The end of the text reads as the end of a line.
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    fn first_from(&self, from: usize, is_wanted: impl Fn(usize) -> bool) -> usize {
        (from..self.text.len()).find(|&at| is_wanted(at)).unwrap_or(self.text.len())
    }

    fn line_end(&self, from: usize) -> usize {
        self.first_from(from, |at| self.byte(at) == b'\n')
    }

    fn past_spaces(&self, from: usize) -> usize {
        self.first_from(from, |at| !matches!(self.byte(at), b' ' | b'\t' | b'\r'))
    }

    /// Whether `sign` stands at `at` with white space after it.
    fn is_sign(&self, at: usize, sign: u8) -> bool {
        self.byte(at) == sign && self.byte(at + 1).is_ascii_whitespace()
    }

    fn owner(&self) -> SlotId {
        self.open.last().map_or(ROOT, |(slot, _)| *slot)
    }

    /// Whether the line that begins at `start` is blank or indented below the open block.
    fn continues_block(&self, start: usize) -> bool {
        let first = self.past_spaces(start);
        self.byte(first) == b'\n'
            || self.open.last().is_none_or(|(_, column)| first - start > *column)
    }

    fn add(&mut self, parent: SlotId, key: Option<Range<usize>>, extent: Range<usize>) -> SlotId {
        let slot = self.slots.len();
        self.slots.push(Slot { parent: Some(parent), key, extent, ..Slot::default() });
        self.slots[parent].children.push(slot);
        slot
    }

    fn fill(&mut self, slot: SlotId, token: Token) {
        let slot = &mut self.slots[slot];
        if !token.extent.is_empty() {
            slot.extent.end = slot.extent.end.max(token.extent.end);
        }
        slot.anchor = slot.anchor.take().or(token.anchor);
        slot.tag = slot.tag.take().or(token.tag);
        slot.alias = slot.alias.take().or(token.alias);
        slot.scalar = slot.scalar.take().or(token.scalar);
    }

    fn line(&mut self) {
        let start = self.at;
        if self.text[start..].starts_with(b"---") || self.byte(start) == b'%' {
            return;
        }
        self.at = self.past_spaces(start);
        while self.is_sign(self.at, b'-') && self.open.len() < DEEPEST {
            let column = self.at - start;
            // A list may stand in the column of its own key.
            while self.open.last().is_some_and(|&(slot, open)| {
                open > column || (open == column && self.slots[slot].key.is_none())
            }) {
                self.open.pop();
            }
            let item = self.add(self.owner(), None, self.at..self.at + 1);
            self.open.push((item, column));
            self.at = self.past_spaces(self.at + 1);
        }
        if !matches!(self.byte(self.at), b'\n' | b'#') {
            let column = self.at - start;
            self.open.retain(|(_, open)| *open < column);
            self.entry_or_value(column);
        }
    }

    fn entry_or_value(&mut self, column: usize) {
        let mut token = self.token(false);
        let has_colon = self.is_sign(self.at, b':');
        // A lone word among keys is a key whose colon has yet to be typed.
        let is_among_keys = !self.slots[self.owner()].children.is_empty();
        if token.scalar.is_some() && (has_colon || is_among_keys) {
            self.at += usize::from(has_colon);
            let end = if has_colon { self.at } else { token.extent.end };
            let entry = self.add(self.owner(), token.scalar, token.extent.start..end);
            self.open.push((entry, column));
            token = self.token(false);
        }
        let owner = self.owner();
        self.fill(owner, token);
        match self.byte(self.at) {
            b'[' | b'{' => self.flow(owner),
            b'|' | b'>' => self.block_scalar(owner),
            _ => {}
        }
    }

    fn block_scalar(&mut self, owner: SlotId) {
        let start = self.at;
        self.at = self.line_end(start);
        while self.at < self.text.len() && self.continues_block(self.at + 1) {
            self.at = self.line_end(self.at + 1);
        }
        let extent = self.trimmed(start..self.at);
        self.fill(owner, Token { scalar: Some(extent.clone()), extent, ..Token::default() });
    }

    fn flow(&mut self, owner: SlotId) {
        // The collections that are open, and whether each is a mapping.
        let mut brackets: Vec<(SlotId, bool)> = Vec::new();
        let mut awaiting = Some(owner);
        while brackets.len() < DEEPEST && self.next_in_flow() {
            let (start, byte) = (self.at, self.byte(self.at));
            let (container, is_map) = brackets.last().copied().unwrap_or((owner, false));
            match byte {
                b'[' | b'{' => {
                    let slot =
                        awaiting.take().unwrap_or_else(|| self.add(container, None, start..start));
                    brackets.push((slot, byte == b'{'));
                }
                b']' | b'}' => {
                    self.fill(container, Token { extent: start..start + 1, ..Token::default() });
                    brackets.pop();
                    awaiting = None;
                }
                b',' => awaiting = None,
                b':' => {}
                _ => awaiting = Some(self.flow_token(awaiting, container, is_map)),
            }
            self.at = self.at.max(start + 1);
            if brackets.is_empty() {
                return;
            }
        }
    }

    /// Returns the slot that whatever comes before the next comma belongs to.
    fn flow_token(&mut self, awaiting: Option<SlotId>, container: SlotId, is_map: bool) -> SlotId {
        let token = self.token(true);
        let extent = token.extent.clone();
        let slot = match awaiting {
            Some(slot) => slot,
            None if is_map => return self.add(container, token.scalar, extent),
            None => self.add(container, None, extent.clone()),
        };
        if awaiting.is_none() && self.byte(self.at) == b':' {
            return self.add(slot, token.scalar, extent);
        }
        self.fill(slot, token);
        slot
    }

    /// Moves to the next thing in a flow collection, unless the collection was never closed.
    fn next_in_flow(&mut self) -> bool {
        loop {
            self.at = self.past_spaces(self.at);
            if !matches!(self.byte(self.at), b'\n' | b'#') {
                return true;
            }
            self.at = self.line_end(self.at);
            let first = self.past_spaces(self.at + 1);
            let is_block =
                self.is_sign(first, b'-') || self.is_sign(self.plain_end(first, true), b':');
            if first == self.text.len() || (is_block && !self.continues_block(self.at + 1)) {
                return false;
            }
            self.at = first;
        }
    }

    /// Stops at the first thing after the token that is no space.
    fn token(&mut self, in_flow: bool) -> Token {
        self.at = self.past_spaces(self.at);
        let mut token = Token { extent: self.at..self.at, ..Token::default() };
        while token.scalar.is_none() && token.alias.is_none() {
            let start = self.at;
            let word_end = || {
                let ends = |byte: u8| byte.is_ascii_whitespace() || b",[]{}".contains(&byte);
                self.first_from(start, |at| ends(self.byte(at)))
            };
            let (part, range, end) = match self.byte(start) {
                b'\n' | b'#' | b'[' | b'{' | b'|' | b'>' => break,
                b'&' => (&mut token.anchor, start + 1..word_end(), word_end()),
                b'*' => (&mut token.alias, start + 1..word_end(), word_end()),
                b'!' => (&mut token.tag, start..word_end(), word_end()),
                b'"' | b'\'' => {
                    let (inside, end) = self.quoted(start);
                    (&mut token.scalar, inside, end)
                }
                _ => match self.trimmed(start..self.plain_end(start, in_flow)) {
                    plain if plain.is_empty() => break,
                    plain => (&mut token.scalar, plain.clone(), plain.end),
                },
            };
            (*part, token.extent.end) = (Some(range), end);
            self.at = self.past_spaces(end);
        }
        token
    }

    fn plain_end(&self, start: usize, in_flow: bool) -> usize {
        let is_flow_sign = |at| in_flow && b",[]{}".contains(&self.byte(at));
        self.first_from(start, |at| match self.byte(at) {
            b'\n' => true,
            b':' => self.is_sign(at, b':') || is_flow_sign(at + 1),
            b'#' => at == start || self.byte(at - 1).is_ascii_whitespace(),
            _ => is_flow_sign(at),
        })
    }

    /// The text between the quotes, and the end. Without a closing quote, both end with the line.
    fn quoted(&self, start: usize) -> (Range<usize>, usize) {
        let quote = self.byte(start);
        let mut at = start + 1;
        while at < self.text.len() {
            match self.byte(at) {
                b'\\' if quote == b'"' => at += 1,
                b'\'' if quote == b'\'' && self.byte(at + 1) == quote => at += 1,
                b'\n' if !self.continues_block(at + 1) => break,
                byte if byte == quote => return (start + 1..at, at + 1),
                _ => {}
            }
            at += 1;
        }
        let inside = self.trimmed(start + 1..self.line_end(start));
        (inside.clone(), inside.end)
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.text[range].trim_ascii_end().len()
    }
}
