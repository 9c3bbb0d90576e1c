//! Quick fixes, from the diagnostics that the editor was sent.

use gen_lsp_types as lsp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Context;
use crate::lsp::publish::Published;

pub fn actions(context: &Context<'_>, published: &Published, asked: lsp::Range) -> Vec<Value> {
    let uri = context.workspace.uri(&context.path).0;
    // By line, because some editors ask about the cursor and expect the fixes of its whole line.
    let is_asked_about = |diagnostic: &&Value| {
        lsp::Range::deserialize(&diagnostic["range"])
            .is_ok_and(|it| it.start.line <= asked.end.line && asked.start.line <= it.end.line)
    };
    let action = |diagnostic: &Value| {
        let fix = diagnostic.pointer("/data/fix")?;
        Some(json!({
            "title": fix["title"],
            "kind": lsp::CodeActionKind::QuickFix,
            "diagnostics": [diagnostic],
            "isPreferred": fix["safe"],
            "edit": {"changes": {&uri: fix["edits"]}},
        }))
    };
    published.of(&context.path).iter().filter(is_asked_about).filter_map(action).collect()
}
