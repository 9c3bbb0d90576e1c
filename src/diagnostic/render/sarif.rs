//! SARIF 2.1.0, for code scanning services.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Findings, encoded, full_message, lsp, positions};
use crate::diagnostic::{Code, Diagnostic, explain};
use crate::source::{Sources, Span};

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'static str,
    results: Results<'a>,
}

/// Each result is made as it is written, since a tree of all would be many times the text's size.
struct Results<'a> {
    all: &'a [Findings<'a>],
    rules: IndexMap<&'a str, &'a Code>,
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.all.iter().flat_map(|Findings { diagnostics, sources }| {
            diagnostics.iter().map(|diagnostic| {
                let rule_index = self.rules.get_index_of(diagnostic.code.name).unwrap_or_default();
                result(diagnostic, rule_index, sources)
            })
        }))
    }
}

pub fn log(all: &[Findings<'_>]) -> String {
    let mut rules: IndexMap<&str, &Code> = IndexMap::new();
    let diagnostics = all.iter().flat_map(|findings| findings.diagnostics);
    rules.extend(diagnostics.map(|diagnostic| (diagnostic.code.name, diagnostic.code)));
    let tool = json!({"driver": {
        "name": "rackc",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.values().map(|code| rule(code)).collect::<Value>(),
    }});
    let log = Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run { tool, column_kind: "utf16CodeUnits", results: Results { all, rules } }],
    };
    serde_json::to_string_pretty(&log).unwrap_or_default() + "\n"
}

fn rule(code: &Code) -> Value {
    let explanation = code.explanation.split_whitespace().collect::<Vec<_>>().join(" ");
    json!({
        "id": code.name,
        "shortDescription": {"text": explanation.split_inclusive(". ").next().map(str::trim_end)},
        "fullDescription": {"text": explanation},
        "help": {"text": explanation, "markdown": explain::section(code, &[])},
        "defaultConfiguration": {"level": code.severity.word()},
    })
}

fn result(diagnostic: &Diagnostic, rule_index: usize, sources: &Sources) -> Value {
    let related = diagnostic.secondary.iter().enumerate().map(|(id, label)| {
        let location = physical(sources, label.span);
        json!({"id": id, "physicalLocation": location, "message": {"text": label.message}})
    });
    let mut result = json!({
        "ruleId": diagnostic.code.name,
        "ruleIndex": rule_index,
        "level": diagnostic.severity.word(),
        "message": {"text": full_message(diagnostic)},
        "locations": [{"physicalLocation": physical(sources, diagnostic.primary.span)}],
        "relatedLocations": related.collect::<Value>(),
    });
    if let Some(cause) = &diagnostic.cause {
        result["properties"] = json!({"cause": cause});
    }
    if let Some(fix) = &diagnostic.fix {
        result["fixes"] = json!([{
            "description": {"text": fix.title},
            "artifactChanges": [{
                "artifactLocation": artifact(sources, fix.span),
                "replacements": [{
                    "deletedRegion": region(sources, fix.span),
                    "insertedContent": {"text": fix.replacement},
                }],
            }],
        }]);
    }
    result
}

fn physical(sources: &Sources, span: Span) -> Value {
    json!({"artifactLocation": artifact(sources, span), "region": region(sources, span)})
}

/// Relative paths stay relative, which is how scanning services match them to a checkout.
fn artifact(sources: &Sources, span: Span) -> Value {
    let file = sources.file(span.file);
    if file.location.is_some() && file.path.is_relative() {
        json!({"uri": encoded(&file.path)})
    } else {
        json!({"uri": lsp::uri(sources, span.file)})
    }
}

fn region(sources: &Sources, span: Span) -> Value {
    let (start, end) = positions(sources, span);
    json!({
        "startLine": start.line + 1, "startColumn": start.character + 1,
        "endLine": end.line + 1, "endColumn": end.character + 1,
    })
}
