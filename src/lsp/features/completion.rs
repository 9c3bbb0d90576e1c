//! Completion of keys, values, names, aliases and tags.

use std::ops::Range;

use gen_lsp_types::{self as lsp, CompletionItemKind as Kind};
use indexmap::IndexSet;

use super::{Context, hover, markdown, mentions};
use crate::decode::{Field, JsonType, Shape};
use crate::lsp::syntax::{SlotId, View};
use crate::lsp::text;
use crate::session::NameKind;
use crate::source::Text;

/// Typed at the cursor for the scanner, so that there is a word to find even on an empty line.
const PROBE: &str = "x";
const TAGS: [(&str, &str); 2] =
    [("!include", "the content of a file"), ("!os_env", "the value of a variable")];

pub fn items(context: &Context<'_>, cursor: usize) -> Option<Vec<lsp::CompletionItem>> {
    let (before, after) = context.file.text.split_at(cursor);
    let probed = [before, PROBE, after].concat();
    // The probe may spoil the very key that tells the format, so the buffer decides that.
    let view = context.view()?.with_text(&probed);
    let id = view.slot_at(cursor);
    let slot = &view.slots[id];
    let typed = |part: &Option<Range<usize>>| {
        part.clone().filter(|it| it.contains(&cursor) && !view.text[it.clone()].contains('\n'))
    };
    let mut offer = Offer { context, view: &view, items: Vec::new() };
    let word = if let Some(word) = typed(&slot.alias) {
        let anchors = view.slots[..id].iter().filter_map(|slot| view.part(&slot.anchor));
        let anchors: IndexSet<_> = anchors.collect();
        anchors.into_iter().for_each(|name| offer.add(name, Kind::Reference, "anchor"));
        word
    } else if let Some(word) = typed(&slot.tag) {
        TAGS.into_iter().for_each(|(tag, detail)| offer.add(tag, Kind::Keyword, detail));
        word
    } else if let Some(word) = typed(&slot.key) {
        let has_colon = view.text[word.end..].trim_start_matches([' ', '"', '\'']).starts_with(':');
        offer.keys(slot.parent?, has_colon);
        word
    } else {
        let word = typed(&slot.scalar).filter(|_| slot.tag.is_none())?;
        offer.values(id);
        // A mapping cannot start on the line of its own key.
        if slot.key.is_none() || view.text[slot.extent.start..word.start].contains('\n') {
            offer.keys(id, false);
        }
        word
    };
    let range = text::range(context.file, &(word.start..word.end - PROBE.len()));
    let mut seen = IndexSet::new();
    offer.items.retain(|item| seen.insert(item.label.clone()));
    for item in &mut offer.items {
        let new_text = item.insert_text.take().unwrap_or_else(|| item.label.clone());
        item.text_edit =
            Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit { range, new_text }));
    }
    Some(offer.items)
}

struct Offer<'a> {
    context: &'a Context<'a>,
    view: &'a View<'a>,
    items: Vec<lsp::CompletionItem>,
}

impl Offer<'_> {
    fn add(&mut self, label: &str, kind: Kind, detail: &str) {
        let (label, kind, detail) = (label.to_owned(), Some(kind), Some(detail.to_owned()));
        self.items.push(lsp::CompletionItem { label, kind, detail, ..Default::default() });
    }

    /// The keys that the mapping in `slot` does not have yet.
    fn keys(&mut self, slot: SlotId, has_colon: bool) {
        let (view, first) = (self.view, self.items.len());
        let shapes = view.shapes(slot);
        let records = shapes.iter().filter_map(|shape| match shape {
            Shape::Record(record) => Some(&**record),
            _ => None,
        });
        // Of several possible records, those that know the most of the keys already there.
        let fit = |record: &crate::decode::Record| {
            view.children(slot).filter_map(|child| record.field(view.key(child)?)).count()
        };
        let best = records.clone().map(fit).max();
        for record in records.filter(|record| Some(fit(record)) == best) {
            let is_missing =
                |it: &&Field| it.spellings().all(|key| view.child(slot, key).is_none());
            self.items.extend(record.fields.iter().filter(is_missing).map(key_item));
        }
        view.key_shapes(slot).iter().for_each(|shape| self.value(shape));
        if shapes.iter().any(|shape| matches!(shape, Shape::Map { .. })) {
            mentions::kinds_within(view, slot).iter().for_each(|kind| self.names(kind));
        }
        for item in self.items[first..].iter_mut().filter(|_| !has_colon) {
            item.insert_text =
                Some(format!("{}: ", item.insert_text.as_ref().unwrap_or(&item.label)));
        }
    }

    fn values(&mut self, slot: SlotId) {
        let (view, shapes) = (self.view, self.view.shapes(slot));
        shapes.iter().for_each(|shape| self.value(shape));
        let is_text = shapes.iter().any(|shape| matches!(shape, Shape::Scalar { .. }));
        if let Some((range, kinds)) = mentions::at(view, slot).filter(|_| is_text)
            && view.slots[slot].scalar == Some(range)
        {
            kinds.iter().for_each(|kind| self.names(kind));
        }
    }

    fn value(&mut self, shape: &Shape) {
        match shape {
            Shape::Choice(words) => words.iter().for_each(|it| self.add(it, Kind::EnumMember, "")),
            Shape::Scalar { json: JsonType::Boolean, .. } => {
                ["true", "false"].iter().for_each(|word| self.add(word, Kind::Value, ""));
            }
            Shape::Name { kind, defines: false } => self.names(kind),
            _ => {}
        }
    }

    /// The outline has the names of a file that has never parsed.
    fn names(&mut self, kind: &NameKind) {
        let (view, model) = (self.view, self.context.model);
        let own = view.ids().filter_map(|slot| view.definition(slot));
        let own = own.map(|(kind, name)| (kind, Text::from(name)));
        for (_, name) in
            model.into_iter().flat_map(|it| it.names()).chain(own).filter(|it| it.0 == kind)
        {
            let needs_quotes =
                name.contains(|c: char| !c.is_alphanumeric() && !"-_./ ".contains(c));
            self.add(&name, Kind::Reference, kind.noun);
            if let Some(item) = self.items.last_mut().filter(|_| needs_quotes) {
                item.insert_text = Some(serde_json::Value::from(name.as_str()).to_string());
            }
        }
    }
}

fn key_item(field: &Field) -> lsp::CompletionItem {
    let description = Some(field.description()).filter(|text| !text.is_empty());
    lsp::CompletionItem {
        label: field.key.clone(),
        kind: Some(Kind::Property),
        detail: Some(hover::summary(field).replace('`', "")),
        documentation: description.map(|it| lsp::Documentation::MarkupContent(markdown(it))),
        // Required keys come first.
        sort_text: Some(format!("{}{}", u8::from(!(field.is_required)()), field.key)),
        ..Default::default()
    }
}
