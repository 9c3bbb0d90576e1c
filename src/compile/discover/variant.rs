//! `extends`: a project that is another one with changes.

use std::path::PathBuf;

use crate::decode::{At, FilePath, Value};
use crate::diagnostic::{INCONSISTENT, INVALID_VALUE, Reported, cause, unknown};
use crate::load::Node;
use crate::normalize::format::Document;
use crate::resolve;
use crate::session::Session;
use crate::source::Text;

pub fn is_variant(project: &Node) -> bool {
    project.get("extends").is_some_and(|base| !base.is_null())
}

/// The project file's tree, laid over those that it extends.
pub fn whole(document: &Document, session: &mut Session<'_>) -> Node {
    let own = &document.root;
    if let Some(base) = own.get("extends").filter(|_| is_variant(own) && own.get("name").is_none())
    {
        let diagnostic = cause!(INCONSISTENT, "variant-without-name")
            .at(base.span, "this variant has the name of the site that it extends")
            .note("guests, volumes and stacks go by that name, so one would replace the other's");
        session.report(diagnostic.help("give it a `name` of its own"));
    }
    let mut seen = Vec::from_iter(session.sources.file(document.file).location.clone());
    extended(own, &mut seen, session).unwrap_or(Node::invalid(own.span))
}

fn extended(
    own: &Node,
    seen: &mut Vec<PathBuf>,
    session: &mut Session<'_>,
) -> Result<Node, Reported> {
    let removals =
        Value::root(own).get("without").map(|paths| paths.read::<Vec<At<Text>>>(session));
    let removals = removals.transpose()?.unwrap_or_default();
    let Some(named) = Value::root(own).get("extends").filter(|_| is_variant(own)) else {
        let Some(first) = removals.first() else { return Ok(own.clone()) };
        let diagnostic = INVALID_VALUE.at(first.span, "there is nothing to take this from");
        return Err(
            session.report(diagnostic.help("name a project under `extends`, or remove `without`"))
        );
    };
    let path = named.read::<FilePath>(session)?.resolve(&session.sources);
    let location = session.inputs.locate(&path);
    if seen.contains(&location) {
        let diagnostic = INVALID_VALUE.at(named.span, "the project ends up extending itself");
        return Err(session.report(diagnostic.help("remove this `extends`")));
    }
    seen.push(location);
    let file = session.read_file(&path, named.span, true)?;
    let base = resolve::document(session, file);
    if base.is_invalid() {
        return Err(Reported);
    }
    if !Value::root(&base).is_map() {
        return Err(Value::root(&base).mismatch("a mapping", session));
    }
    let mut base = extended(&base, seen, session)?;
    for path in &removals {
        base = without(&base, path, path, session).unwrap_or(base);
    }
    Ok(base.overlaid(own))
}

/// A key may have dots itself, as a node's name does.
fn without(
    tree: &Node,
    rest: &str,
    path: &At<Text>,
    session: &mut Session<'_>,
) -> Result<Node, Reported> {
    let mut entries = tree.entries().to_vec();
    let below = |key: &str| rest.strip_prefix(key)?.strip_prefix('.');
    if let Some(position) = entries.iter().position(|entry| entry.name() == rest) {
        entries.remove(position);
    } else {
        let steps = entries.iter_mut().filter_map(|entry| Some((below(entry.name())?, entry)));
        let Some((rest, entry)) = steps.min_by_key(|(rest, _)| rest.len()) else {
            let mut diagnostic =
                unknown("key", rest, path.span, tree.entries().iter().map(|entry| entry.name()));
            diagnostic.fix = None;
            return Err(session.report(diagnostic));
        };
        entry.value = without(&entry.value, rest, path, session)?;
    }
    Ok(Node::map(tree.span, entries))
}
