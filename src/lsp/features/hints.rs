//! Inlay hints: the subnets and addresses that were allocated, not written.

use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::Context;
use super::declared::Declared;
use crate::diagnostic::words;
use crate::lsp::syntax::{Outline, ROOT};
use crate::lsp::text;

const MOST_ADDRESSES: usize = 4;

pub fn within(context: &Context<'_>, asked: lsp::Range) -> Vec<Value> {
    let source = &*context.file.text;
    let (asked, outline) = (text::offsets(source, asked), Outline::new(source));
    let mut declared = Declared::in_file(context);
    declared.sort_keys();
    let visible = declared.iter().filter(|(span, _)| text::touches(&asked, span.end as usize));
    let hints = visible.filter_map(|(span, declared)| {
        let entry = match outline.entry_named_at(span.range()) {
            // The rows of a spreadsheet have no outline.
            ROOT => context.file.line_range(context.file.line_index(span.start as usize)),
            entry => outline.slots[entry].extent.clone(),
        };
        let label = label(declared, source.get(entry)?)?;
        let end = span.end as usize;
        let after_colon = end + usize::from(source.get(end..)?.starts_with(':'));
        let position = text::position(context.file, after_colon);
        Some(json!({"position": position, "label": label, "paddingLeft": true}))
    });
    hints.collect()
}

fn label(declared: &Declared<'_>, entry: &str) -> Option<String> {
    let written = || entry.split(|c: char| !c.is_ascii_hexdigit() && !".:/".contains(c));
    let subnets = declared.networks.iter().filter_map(|network| Some(network.cidr?.to_string()));
    let mut parts: Vec<String> = match declared.nodes[..] {
        [] => subnets.collect(),
        [only] => only.addresses.iter().map(|address| address.ip.to_string()).collect(),
        [first, .., last] => {
            let (first, last) = (first.addresses.first()?.ip, last.addresses.first()?.ip);
            let count = words::count(declared.nodes.len(), "node");
            return Some(format!("{count}, {first} … {last}"));
        }
    };
    parts.retain(|part| !written().any(|word| word == part));
    if parts.len() > MOST_ADDRESSES {
        let more = parts.split_off(MOST_ADDRESSES - 1).len();
        parts.push(format!("{more} more"));
    }
    Some(parts.join(", ")).filter(|label| !label.is_empty())
}
