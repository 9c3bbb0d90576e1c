//! Document symbols: the sections of a file, and the named things in them.

use gen_lsp_types::{self as lsp, SymbolKind};
use serde_json::{Value, json};

use super::Context;
use crate::decode::Shape;
use crate::lsp::syntax::{ROOT, Slot, SlotId, View};
use crate::lsp::text;

/// The keys that name a list's item where the format defines no name.
const NAMING_KEYS: [&str; 3] = ["name", "id", "label"];

pub fn of(context: &Context<'_>, nested: bool) -> Option<Vec<Value>> {
    let symbols = below(context, &context.view()?, ROOT);
    if nested {
        return Some(symbols);
    }
    let mut flat = Vec::new();
    flatten(&symbols, &Value::Null, &context.workspace.uri(&context.path), &mut flat);
    Some(flat)
}

fn below(context: &Context<'_>, view: &View<'_>, parent: SlotId) -> Vec<Value> {
    let mut symbols = Vec::new();
    for slot in view.children(parent) {
        let children = below(context, view, slot);
        let Some((name, kind, noun)) = heading(view, slot, !children.is_empty()) else {
            symbols.extend(children);
            continue;
        };
        let mut symbol = json!({
            "name": view.text[name.clone()],
            "kind": kind,
            "range": text::range(context.file, &view.slots[slot].extent),
            "selectionRange": text::range(context.file, &name),
            "children": children,
        });
        if let Some(noun) = noun {
            symbol["detail"] = noun.into();
        }
        symbols.push(symbol);
    }
    symbols
}

/// Where the slot's name is, what it is, and the format's word for that.
fn heading(
    view: &View<'_>,
    slot: SlotId,
    holds_symbols: bool,
) -> Option<(std::ops::Range<usize>, SymbolKind, Option<&'static str>)> {
    let Slot { key, anchor, parent, .. } = &view.slots[slot];
    let noun = |slot| view.definition(slot).map(|(kind, _)| kind.noun);
    let defined_by_key = view.definition(slot).filter(|(_, name)| view.key(slot) == Some(name));
    let naming =
        view.children(slot).find(|&it| view.key(it).is_some_and(|key| NAMING_KEYS.contains(&key)));
    let named_item =
        naming.filter(|_| key.is_none()).and_then(|it| Some((it, view.slots[it].scalar.clone()?)));
    let is_named_by_user = || {
        parent.is_some_and(|parent| !view.key_shapes(parent).is_empty())
            && view.shapes(slot).iter().any(|shape| matches!(shape, Shape::Record(_)))
    };
    let heading = if let Some((kind, _)) = defined_by_key {
        (key.clone()?, SymbolKind::Object, Some(kind.noun))
    } else if let Some((naming, name)) = named_item {
        (name, SymbolKind::Object, noun(naming))
    } else if key.is_some() && is_named_by_user() {
        (key.clone()?, SymbolKind::Object, None)
    } else if key.is_some() && (holds_symbols || *parent == Some(ROOT)) {
        (key.clone()?, SymbolKind::Namespace, None)
    } else {
        (anchor.clone()?, SymbolKind::Variable, Some("anchor"))
    };
    // Editors refuse a symbol without a name.
    Some(heading).filter(|(name, ..)| !view.text[name.clone()].trim().is_empty())
}

fn flatten(symbols: &[Value], container: &Value, uri: &lsp::Uri, flat: &mut Vec<Value>) {
    for symbol in symbols {
        let location = json!({"uri": uri, "range": symbol["range"]});
        let mut entry =
            json!({"name": symbol["name"], "kind": symbol["kind"], "location": location});
        if !container.is_null() {
            entry["containerName"] = container.clone();
        }
        flat.push(entry);
        flatten(
            symbol["children"].as_array().map_or(&[], Vec::as_slice),
            &symbol["name"],
            uri,
            flat,
        );
    }
}
