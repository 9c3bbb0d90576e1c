//! Changes to the structure of one file, as the fewest bytes that make them.
//!
//! Every node here is one of the file's own [`Syntax`], so an alias is replaced, never followed.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::data::{Data, Manner};
use super::syntax::{Collection, Syntax};
use crate::load::{Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
    /// The scalar that the new text must read back as.
    pub reads_as: Option<String>,
    /// Where a mapping and one inside it grow at the same place, the inner one must come first.
    pub holder_start: usize,
}

#[derive(Default)]
pub struct FileEditor {
    pub syntax: Syntax,
    pub splices: Vec<Splice>,
    /// The keys that corrections have brought in, with the start of each one's mapping.
    pub new_keys: FxHashSet<(u32, String)>,
}

impl FileEditor {
    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        let holder_start = range.start;
        self.splices.push(Splice { range, text: text.into(), reads_as: None, holder_start });
    }

    fn manner(&self, neighbour: usize) -> Manner {
        Manner::like(&self.syntax.text[neighbour..], self.syntax.is_in_flow(neighbour))
    }

    /// Keeps the scalar's quotes, and adds some if the new text needs them.
    pub fn replace_scalar(&mut self, range: Range<usize>, new: &str) {
        let (text, holder_start) = (self.manner(range.start).scalar(new), range.start);
        self.splices.push(Splice { range, text, reads_as: Some(new.to_owned()), holder_start });
    }

    /// Gives the mapping's own key this value, or adds the key at its end.
    pub fn set(&mut self, map: &Collection, key: &str, data: &Data) {
        let Some(entry) = map.node.entries().iter().rfind(|entry| entry.name() == key) else {
            return self.append(map, 1, |_, manner, margin| data.under(key, manner, margin));
        };
        let manner = self.manner(entry.key.span.range().start);
        if entry.value.span.range().is_empty() {
            let at = self.syntax.past_colon(&entry.key);
            let colon = if self.syntax.text[..at].ends_with(':') { "" } else { ":" };
            self.splice(at..at, format!("{colon} {}", data.inline(manner)));
        } else {
            self.update(&entry.value, data, manner);
        }
    }

    /// Adds keys at the end of the mapping.
    pub fn extend(&mut self, map: &Collection, entries: &[(&str, &Data)]) {
        self.append(map, entries.len(), |index, manner, margin| {
            entries[index].1.under(entries[index].0, manner, margin)
        });
    }

    /// Like [`Self::set`], but a value that is empty gives way to one in block style where it can.
    pub fn set_in_block(&mut self, map: &Collection, key: &str, data: &Data) {
        let entry = map.node.entries().iter().rfind(|entry| entry.name() == key);
        let is_empty = |value: &Node| {
            value.is_null() || matches!(&self.syntax.text[value.span.range()], "{}" | "[]")
        };
        let Some(entry) = entry.filter(|entry| !map.is_flow && is_empty(&entry.value)) else {
            return self.set(map, key, data);
        };
        let (start, margin) = (
            self.syntax.past_colon(&entry.key),
            self.syntax.aligned_with(entry.key.span.range().start),
        );
        let old = entry.value.span.range();
        self.splice(
            start..if old.is_empty() { start } else { old.end },
            data.after_colon(self.manner_in(map), &margin),
        );
    }

    /// Changes only the parts of the node that differ.
    fn update(&mut self, node: &Node, data: &Data, manner: Manner) {
        let collection = match node.kind {
            Kind::Map(_) => self.syntax.map(node.span).cloned(),
            Kind::List(_) => self.syntax.list(node.span).cloned(),
            _ => None,
        };
        match (data, &node.kind, collection) {
            _ if data.is(node) => {}
            (Data::Text(text), Kind::Scalar(..), _) if !node.is_null() => {
                self.replace_scalar(node.span.range(), text);
            }
            (Data::List(items), Kind::List(old), Some(list)) => {
                let inner = Manner { in_flow: list.is_flow, ..manner };
                old.iter().zip(items).for_each(|(old, new)| self.update(old, new, inner));
                self.push(&list, items.get(old.len()..).unwrap_or_default());
                if old.len() > items.len() {
                    self.remove(&list, items.len()..old.len());
                }
            }
            (Data::Map(entries), Kind::Map(old), Some(map)) => {
                entries.iter().for_each(|(key, data)| self.set(&map, key, data));
                for (position, entry) in old.iter().enumerate() {
                    if entries.iter().all(|(key, _)| *key != entry.name()) {
                        self.remove(&map, position..position + 1);
                    }
                }
            }
            _ => self.replace_value(node.span.range(), &data.inline(manner)),
        }
    }

    /// The comments inside the old value go before the new one.
    fn replace_value(&mut self, range: Range<usize>, new: &str) {
        let margin = self.syntax.aligned_with(range.start);
        let comments = self.syntax.comments(range.clone()).into_iter();
        let comments: String = comments.map(|comment| format!("{comment}{margin}")).collect();
        self.splice(range, comments + new);
    }

    pub fn push(&mut self, list: &Collection, items: &[Data]) {
        self.append(list, items.len(), |index, manner, margin| items[index].item(manner, margin));
    }

    fn append(
        &mut self,
        holder: &Collection,
        count: usize,
        write: impl Fn(usize, Manner, &str) -> String,
    ) {
        let holder_start = holder.node.span.range().start;
        let (at, margin, separator) = match holder.children.last() {
            None => (holder_start + 1, String::new(), ", ".to_owned()),
            Some(last) if holder.is_flow => (last.end, String::new(), self.comma(last.start)),
            Some(last) => {
                let margin = self.syntax.aligned_with(self.margin_of(holder));
                (self.syntax.line_end(last.end), margin.clone(), margin)
            }
        };
        let manner = self.manner_in(holder);
        let mut text = String::new();
        for index in 0..count {
            let is_first = index == 0 && holder.children.is_empty();
            text = text + if is_first { "" } else { &separator } + &write(index, manner, &margin);
        }
        if count > 0 {
            self.splices.push(Splice { range: at..at, text, reads_as: None, holder_start });
        }
    }

    /// An anchor or tag can stand before a key, so the child that starts furthest left counts.
    fn margin_of(&self, holder: &Collection) -> usize {
        let starts = holder.children.iter().map(|child| child.start);
        starts.min_by_key(|&start| self.syntax.column(start)).unwrap_or_default()
    }

    /// What separates the children of a flow collection, of which one starts at `at`.
    fn comma(&self, at: usize) -> String {
        let gap =
            if self.syntax.starts_line(at) { self.syntax.aligned_with(at) } else { " ".into() };
        format!(",{gap}")
    }

    fn manner_in(&self, holder: &Collection) -> Manner {
        let node = holder.node.items().last().unwrap_or(&holder.node);
        let neighbour = node.entries().first().map_or(node, |entry| &entry.key);
        let start = neighbour.span.range().start;
        // An empty collection has only the key before it to go by.
        let is_json = || self.syntax.text[..start].trim_end().ends_with("\":");
        let quote = self.manner(start).quote;
        let quote = quote.or((holder.children.is_empty() && is_json()).then_some('"'));
        Manner { in_flow: holder.is_flow, quote }
    }

    /// Removes neighbouring children. The comments among them stay.
    pub fn remove(&mut self, holder: &Collection, positions: Range<usize>) {
        let (syntax, children) = (&self.syntax, &holder.children);
        let own = children[positions.start].start..children[positions.end - 1].end;
        let margin = syntax.aligned_with(own.start);
        let comments = |range: &Range<usize>, write: &dyn Fn(&str) -> String| -> String {
            syntax.comments(range.clone()).into_iter().map(write).collect()
        };
        let is_all = positions.len() == children.len();
        let (range, text) = if holder.is_flow {
            let range = match (positions.start.checked_sub(1), children.get(positions.end)) {
                (Some(previous), _) => children[previous].end..own.end,
                (None, Some(next)) => own.start..next.start,
                (None, None) => own.start..holder.node.span.range().end - 1,
            };
            (range.clone(), comments(&range, &|comment| format!(" {comment}{margin}")))
        } else if is_all && syntax.comments(holder.key_start..own.end).is_empty() {
            (syntax.text[..own.start].trim_end().len()..own.end, " {}".to_owned())
        } else if is_all || !syntax.starts_line(own.start) {
            let rest = if is_all { "{}" } else { "" };
            (own.clone(), comments(&own, &|comment| format!("{comment}{margin}")) + rest)
        } else {
            // Taking the line break before, not after, leaves the line's end free to append to.
            let range = syntax.margin_start(own.start)..syntax.line_end(own.end);
            (range.clone(), comments(&range, &|comment| format!("{margin}{comment}")))
        };
        self.splice(range, text);
    }

    /// Moves an entry of one line to the start of another mapping, with its comment if it can.
    pub fn move_entry(
        &mut self,
        from: &Collection,
        position: usize,
        to: &Collection,
    ) -> Option<()> {
        let mut range = from.children[position].clone();
        let entry = &self.syntax.text[range.clone()];
        if entry.contains('\n') || (to.is_flow && !from.is_flow && entry.contains(',')) {
            return None;
        }
        if to.is_flow || !self.syntax.starts_line(range.start) {
            self.remove(from, position..position + 1);
        } else {
            range.end = self.syntax.line_end(range.end);
            self.splice(self.syntax.margin_start(range.start)..range.end, "");
        }
        let entry = self.syntax.text[range].to_owned();
        self.prepend(to, &entry);
        Some(())
    }

    pub fn prepend_all(&mut self, map: &Collection, entries: &[(&str, Data)]) {
        let manner = self.manner_in(map);
        entries.iter().for_each(|(key, data)| self.prepend(map, &data.under(key, manner, "")));
    }

    fn prepend(&mut self, map: &Collection, entry: &str) {
        let (at, separator) = match map.children.first() {
            None => (map.node.span.range().start + 1, String::new()),
            Some(first) if map.is_flow => (first.start, self.comma(first.start)),
            Some(first) => (first.start, self.syntax.aligned_with(first.start)),
        };
        self.splice(at..at, format!("{entry}{separator}"));
    }

    /// Turns `key: value` into `outer: {key: value}`.
    pub fn nest(&mut self, map: &Collection, position: usize, outer: &str) {
        let Range { start, end } = map.children[position];
        let outer = self.manner(start).scalar(outer);
        if map.is_flow {
            self.splice(start..start, format!("{outer}: {{"));
            self.splice(end..end, "}");
        } else {
            self.splice(start..start, format!("{outer}:{}  ", self.syntax.aligned_with(start)));
        }
    }

    /// Turns a list into a mapping. An item with data beside its name is empty, and gets that.
    pub fn name_items(&mut self, list: &Collection, names: &[(&str, Option<Data>)]) {
        let Range { start, end } = list.node.span.range();
        let manner = self.manner_in(list);
        if list.is_flow {
            self.splice(start..start + 1, "{");
            self.splice(end - 1..end, "}");
        }
        let padding = if list.is_flow { String::new() } else { self.padding(list) };
        for (range, (name, filling)) in list.children.iter().zip(names) {
            let name = manner.scalar(name);
            let filling = filling.as_ref().map(|data| data.inline(manner));
            if list.is_flow {
                let at = self.past_separator(list, range.start);
                self.splice(at..at, format!("{name}: "));
                filling.into_iter().for_each(|it| self.splice(range.clone(), it));
                continue;
            }
            let mut text = format!("{padding}{name}:");
            let after_dash = self.syntax.text[range.start + 1..].trim_start_matches(' ');
            match filling {
                Some(filling) => self.splice(range.clone(), format!("{text} {filling}")),
                None => {
                    if after_dash.starts_with('-') {
                        text += &(self.syntax.aligned_with(range.start) + " ");
                    }
                    self.splice(range.start..range.start + 1, text);
                }
            }
        }
    }

    /// Where an item of a flow list starts, with its anchor.
    fn past_separator(&self, list: &Collection, item: usize) -> usize {
        let before = self.syntax.text[list.node.span.range().start..item].trim_end_matches(' ');
        let word = before.rsplit([' ', '\n', ',', '[']).next().unwrap_or_default();
        let anchor = list.node.span.range().start + before.len() - word.len();
        if word.starts_with('&') { anchor } else { item }
    }

    /// A list may be level with its key, but a mapping must be further in, though not past a list
    /// that stands below one of the dashes.
    fn padding(&self, list: &Collection) -> String {
        let dash = self.syntax.column(list.children.first().map_or(0, |first| first.start));
        let starts = list.node.items().iter().map(|item| item.span.range().start);
        let below = starts.filter(|&start| self.syntax.starts_line(start));
        let is_tight = below.map(|start| self.syntax.column(start)).any(|it| it == dash + 1);
        let is_level = dash <= self.syntax.column(list.key_start);
        " ".repeat(if is_level { 2 - usize::from(is_tight) } else { 0 })
    }
}
