//! devops templates that are Jinja first, as tcp-qa writes them.

mod aliases;
mod engine;
mod host;

use crate::diagnostic::{Diagnostic, Levels, NO_EFFECT, Reported, Severity, cause};
use crate::load::{Node, UNRENDERED_TEMPLATE};
use crate::project::{Project, is_named_project};
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, MemoryInputs, SourceFile, Span};

/// The tree of what the template renders to.
pub fn tree(
    template: FileId,
    project: &Project,
    session: &mut Session<'_>,
) -> Result<Node, Reported> {
    let keys: Vec<&str> = project.ssh_keys.iter().map(|key| key.0.as_str()).collect();
    let rendered = host::render(template, &keys, session)?;
    Ok(resolve::document(session, rendered))
}

fn has_jinja(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening))
}

/// cloud-init text has braces of its own, so a file is Jinja only if they keep it from being read.
pub fn needs_rendering(file: &SourceFile) -> bool {
    const SIGNS: [&str; 5] =
        ["devops_settings", "devops_template", "env_name", "address_pools", "extends"];
    let text = &file.text;
    if !has_jinja(text)
        || is_named_project(&file.path)
        || !SIGNS.iter().any(|sign| text.contains(sign))
    {
        return false;
    }
    let inputs = MemoryInputs::default();
    let mut trial = Session::new(&inputs);
    let root = resolve::text(&mut trial, "trial", text);
    if super::is_template(&root) {
        _ = super::read(&root, &mut trial);
    }
    let is_due_to_jinja = |found: &Diagnostic| {
        let written = trial.sources.text(found.primary.span);
        found.code.name == UNRENDERED_TEMPLATE.name
            || (found.severity == Severity::Error && has_jinja(written) && !written.contains('\n'))
    };
    let found = trial.diagnostics.finish(&trial.sources, &Levels::default(), Span::NONE);
    found.iter().any(is_due_to_jinja)
}

/// Warns of Jinja that is valid YAML, and so is taken as it stands.
pub fn report_unrendered(node: &Node, session: &mut Session<'_>) {
    let is_call =
        |text: &str| text.contains("{{") && text.contains("os_env(") && !text.contains('\n');
    if node.text().is_some_and(is_call) {
        let diagnostic = cause!(NO_EFFECT, "jinja-as-text")
            .at(node.span, "this is taken as it stands, because the file is valid without Jinja");
        session.report(diagnostic.help("to have it rendered, start the file with `{# Jinja #}`"));
    }
    let values = node.entries().iter().map(|entry| &entry.value);
    node.items().iter().chain(values).for_each(|child| report_unrendered(child, session));
}
