//! Diagnostics in the shapes of the Language Server Protocol.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Findings, encoded, full_message, positions};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{FileId, Sources, Span};

/// An array of `PublishDiagnosticsParams`, one for each file that has diagnostics.
pub fn publish_all(all: &[Findings<'_>]) -> Value {
    let mut by_uri: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for Findings { diagnostics, sources } in all {
        for each in *diagnostics {
            let uri = uri(sources, each.primary.span.file);
            by_uri.entry(uri).or_default().push(diagnostic(each, sources));
        }
    }
    by_uri.into_iter().map(|(uri, found)| json!({"uri": uri, "diagnostics": found})).collect()
}

pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let severity = match diagnostic.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    let mut value = json!({
        "range": range(sources, diagnostic.primary.span),
        "severity": severity,
        "code": diagnostic.code.name,
        "source": "rackc",
        "message": full_message(diagnostic),
    });
    if !diagnostic.secondary.is_empty() {
        let related = diagnostic.secondary.iter().map(
            |label| json!({"location": location(sources, label.span), "message": label.message}),
        );
        value["relatedInformation"] = related.collect();
    }
    if let Some(fix) = &diagnostic.fix {
        let edit = json!({"range": range(sources, fix.span), "newText": fix.replacement});
        value["data"]["fix"] = json!({"title": fix.title, "safe": fix.safe, "edits": [edit]});
    }
    if let Some(cause) = &diagnostic.cause {
        value["data"]["cause"] = cause.as_str().into();
    }
    value
}

fn location(sources: &Sources, span: Span) -> Value {
    json!({"uri": uri(sources, span.file), "range": range(sources, span)})
}

fn range(sources: &Sources, span: Span) -> Value {
    let (start, end) = positions(sources, span);
    json!({"start": start, "end": end})
}

pub fn uri(sources: &Sources, file: FileId) -> String {
    let file = sources.file(file);
    match &file.location {
        Some(location) => file_uri(location),
        None => format!("rackc:{}", encoded(&file.path)),
    }
}

pub fn file_uri(location: &std::path::Path) -> String {
    format!("file://{}", encoded(location))
}
