//! Edits YAML where it stands, and leaves every other byte alone.
//!
//! Callers point with the spans of the resolved model, so an edit to an aliased value lands on its
//! anchor, and one to an included value lands in that file.

mod data;
mod file;
mod merge;
mod splices;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use data::Data;
pub use splices::Revision;

use super::{LEFT_UNCHANGED, refusal};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::load::{Kind, Node};
use crate::source::{FileId, Sources, Span};
use data::Manner;
use file::FileEditor;
use syntax::Syntax;

pub struct Editor<'s> {
    pub sources: &'s Sources,
    /// What could not be edited, and why.
    pub diagnostics: Diagnostics,
    /// By location, since a file that is both listed and included is read twice.
    files: BTreeMap<&'s Path, (FileId, FileEditor)>,
    created: Vec<Revision>,
    /// One place for each thing that was asked for.
    changes: Vec<Span>,
}

impl<'s> Editor<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Editor {
            sources,
            diagnostics: Diagnostics::default(),
            files: BTreeMap::new(),
            created: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Where the first edit is, if there is any.
    pub fn first_change(&self) -> Option<Span> {
        self.changes.first().copied()
    }

    /// Whether the text at `span` is in a file, and is the value itself.
    pub fn can_edit(&self, span: Span) -> bool {
        self.sources.variable_at(span).is_none() && self.sources.file(span.file).location.is_some()
    }

    /// Says that `subject` stays as it is, for the user to change.
    pub fn leave(&mut self, span: Span, subject: &str, reason: &str, help: &str) {
        let message = format!("{subject} is left as it is, because {reason}");
        self.diagnostics.push(LEFT_UNCHANGED.at(span, message).help(help));
    }

    /// Runs `edit` on the file that holds `span`. If that fails, `wish` tells the user what to do.
    fn edit(&mut self, span: Span, wish: &str, edit: impl FnOnce(&mut FileEditor) -> Option<()>) {
        if let Some(variable) = self.sources.variable_at(span) {
            let reason = format!("it comes from the variable `{}`", variable.name);
            let help = format!("in the variable and its default, {wish}");
            return self.leave(span, "this value", &reason, &help);
        }
        if self.sources.is_rendered(span.file) {
            let help = format!("in the template, {wish}");
            return self.leave(span, "this value", "it is rendered by Jinja", &help);
        }
        match self.file(span).and_then(edit) {
            Some(()) => self.changes.push(span),
            None => {
                self.leave(span, "this value", "of how it is written", &format!("{wish} by hand"))
            }
        }
    }

    fn file(&mut self, span: Span) -> Option<&mut FileEditor> {
        let source = self.sources.file(span.file);
        let (_, file) = self.files.entry(source.location.as_deref()?).or_insert_with(|| {
            let text = || source.text.clone();
            let syntax = Syntax::parse(text()).unwrap_or_else(|| Syntax::opaque(text()));
            (span.file, FileEditor { syntax, ..FileEditor::default() })
        });
        Some(file)
    }

    /// Whether the key is written in the mapping at `map`, and not merged into it.
    pub fn is_own_key(&mut self, map: Span, key: Span) -> bool {
        let holder = self.file(key).and_then(|file| file.syntax.holder(key));
        map.file == key.file && holder.is_some_and(|(it, _)| it.node.span.start == map.start)
    }

    /// Whether the key's value is written after it, and is no alias, variable or include.
    pub fn has_own_value(&mut self, key: Span) -> bool {
        let holder = self.file(key).and_then(|file| file.syntax.holder(key));
        holder.is_some_and(|(map, position)| !map.node.entries()[position].value.is_invalid())
    }

    /// Replaces a key or a scalar value.
    pub fn replace(&mut self, span: Span, new: &str) {
        self.edit(span, &format!("write `{new}`"), |file| {
            file.syntax.leaf(&span.range())?;
            file.replace_scalar(span.range(), new);
            Some(())
        });
    }

    /// Replaces `old` wherever it stands in a scalar. Neither text may need quoting.
    pub fn substitute(&mut self, span: Span, old: &str, new: &str) {
        let written = self.sources.text(span);
        self.edit(span, &format!("write `{new}` for `{old}`"), |file| {
            // One splice for each, so that a secret elsewhere in the scalar keeps its mask.
            for (offset, _) in written.match_indices(old) {
                let start = span.range().start + offset;
                file.splice(start..start + old.len(), new);
            }
            written.contains(old).then_some(())
        });
    }

    /// Replaces a word that a diagnostic points at, in a file of any format.
    /// Returns false if that would repeat a key or might break the text around it.
    pub fn correct(&mut self, span: Span, new: &str) -> bool {
        let (can_edit, old) = (self.can_edit(span), self.sources.text(span));
        let Some(file) = self.file(span).filter(|_| can_edit && old != new) else { return false };
        if let Some((map, _)) = file.syntax.holder(span) {
            let is_free = map.node.get(new).is_none();
            if !is_free || !file.new_keys.insert((map.node.span.start, new.to_owned())) {
                return false;
            }
        }
        let is_word =
            |text: &str| text.chars().all(|it| it.is_alphanumeric() || "*_-./".contains(it));
        match file.syntax.leaf(&span.range()).map(|leaf| &leaf.kind) {
            Some(Kind::Scalar(..)) => file.replace_scalar(span.range(), new),
            _ if is_word(old) && is_word(new) => file.splice(span.range(), new),
            _ => return false,
        }
        self.changes.push(span);
        true
    }

    /// Gives the mapping's own `key` this value. What it shares with others is not touched.
    pub fn set(&mut self, map: Span, key: &str, data: &Data) {
        self.edit(map, &format!("set `{key}` to `{}`", data.inline(Manner::default())), |file| {
            file.set(&file.syntax.map(map)?.clone(), key, data);
            Some(())
        });
    }

    /// Gives `key` this value where it is written, so that all who merge it get the new one.
    pub fn overwrite(&mut self, map: &Node, key: &str, data: &Data) {
        let wish = format!("set `{key}` to `{}`", data.inline(Manner::default()));
        for entry in map.entries().iter().filter(|entry| entry.name() == key) {
            self.edit(entry.key.span, &wish, |file| {
                file.set(&file.syntax.holder(entry.key.span)?.0.clone(), key, data);
                Some(())
            });
        }
    }

    /// Adds keys with values of one line at the start of a mapping.
    pub fn prepend(&mut self, map: Span, entries: &[(&'static str, Data)]) {
        let wish = format!("add `{}`", Data::Map(entries.to_vec()).inline(Manner::default()));
        self.edit(map, &wish, |file| {
            file.prepend_all(&file.syntax.map(map)?.clone(), entries);
            Some(())
        });
    }

    /// Makes `key` of the resolved mapping say `data`, wherever its value is written.
    pub fn assign(&mut self, map: &Node, key: &str, data: &Data) {
        let old = map.get(key);
        if old.is_some_and(|old| data.is(old)) {
            return;
        }
        match old.and_then(|old| self.variable_in(old)) {
            Some(variable) => {
                let wish = format!("make `{key}` say `{}`", data.inline(Manner::default()));
                self.edit(variable, &wish, |_| None);
            }
            None => self.set(map.span, key, data),
        }
    }

    fn variable_in(&self, node: &Node) -> Option<Span> {
        let mut children = node.items().iter().chain(node.entries().iter().map(|it| &it.value));
        let own = self.sources.variable_at(node.span).map(|_| node.span);
        own.or_else(|| children.find_map(|child| self.variable_in(child)))
    }

    pub fn push(&mut self, list: Span, items: &[Data]) {
        let wish = format!("add `{}`", Data::List(items.to_vec()).inline(Manner::default()));
        self.edit(list, &wish, |file| {
            file.push(&file.syntax.list(list)?.clone(), items);
            Some(())
        });
    }

    /// Removes the entry with this key.
    pub fn remove(&mut self, key: Span, name: &str) {
        self.edit(key, &format!("remove `{name}`"), |file| {
            let (map, position) = file.syntax.holder(key)?;
            file.remove(&map.clone(), position..position + 1);
            Some(())
        });
    }

    /// Moves the entry with this key into a new mapping, which takes its place under `outer`.
    pub fn nest(&mut self, key: Span, outer: &str) {
        self.edit(key, &format!("move the key into `{outer}`"), |file| {
            let (map, position) = file.syntax.holder(key)?;
            file.nest(&map.clone(), position, outer);
            Some(())
        });
    }

    /// Moves the entry with this key, which must fit on one line, to the start of another mapping.
    pub fn move_into(&mut self, key: Span, map: Span, outer: &str) {
        self.edit(key, &format!("move the key into `{outer}`"), |file| {
            let to = file.syntax.map(map).filter(|_| map.file == key.file)?.clone();
            let (from, position) = file.syntax.holder(key).map(|(map, at)| (map.clone(), at))?;
            file.move_entry(&from, position, &to)
        });
    }

    /// Turns a list into a mapping. An item with data beside its name is empty, and gets that.
    pub fn name_items(&mut self, list: Span, names: &[(&str, Option<Data>)]) {
        self.edit(list, "write a mapping with a name for each item", |file| {
            file.name_items(&file.syntax.list(list)?.clone(), names);
            Some(())
        });
    }

    /// Adds a file, with the line ends of the one that holds `reason`.
    pub fn create(&mut self, path: PathBuf, heading: &str, data: &Data, reason: Span) {
        let line_break = syntax::line_break(&self.sources.file(reason.file).text, 0);
        let body = data.block(Manner::default(), line_break);
        self.created
            .push(Revision::of_new(path, format!("# {heading}{line_break}{body}{line_break}")));
        self.changes.push(reason);
    }

    /// The new content of each file that changes, read back and checked.
    pub fn revisions(&mut self) -> Result<Vec<Revision>, Box<Diagnostic>> {
        let mut revisions = std::mem::take(&mut self.created);
        for (id, file) in std::mem::take(&mut self.files).into_values() {
            let revision = splices::apply(file, id, self.sources);
            revisions.extend(revision.map_err(|(range, why)| refusal(Span::new(id, range), why))?);
        }
        Ok(revisions)
    }
}
