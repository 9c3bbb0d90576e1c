//! A node's packages, files and commands.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::decode::{At, span_of};
use crate::ir::{File, Node, Secret, Site};
use crate::project::setup::{FileSpec, GuestPath};
use crate::project::site::NodeSpec;
use crate::source::Text;

const ROOT: Text = Text::new_static("root");

/// Adds to what the node has. A file replaces an earlier one with its path.
pub fn apply(spec: &NodeSpec, node: &mut Node) {
    if !spec.packages.is_empty() {
        let added = spec.packages.iter().map(|package| &package.0);
        let unique: IndexSet<_> = node.packages.iter().chain(added).cloned().collect();
        node.packages = unique.into_iter().collect();
    }
    if !spec.files.is_empty() {
        let kept = node.files.iter().filter(|old| spec.files.find(&old.path).is_none()).cloned();
        let added = spec.files.iter().map(|(path, spec)| file(path, spec, node));
        node.files = kept.chain(added).collect();
    }
    if !spec.run.is_empty() {
        // A node of a `count` can name a profile that the count has too.
        let once: IndexSet<_> = spec.run.iter().map(|command| (command.span, &command.0)).collect();
        let added = once.into_iter().map(|(_, command)| command);
        node.run = node.run.iter().chain(added).cloned().collect();
    }
}

fn file(path: &At<GuestPath>, spec: &FileSpec, node: &Node) -> File {
    let name = format_args!("{} of {}", path.0, node.name);
    let default_mode = if spec.is_secret { "0600" } else { "0644" };
    File {
        path: path.0.clone(),
        content: (!spec.is_secret && spec.generated.is_none()).then(|| spec.content.clone()),
        generated: spec.generated.as_deref().cloned(),
        secret: spec.is_secret.then(|| Secret::new(name, spec.content.clone())),
        mode: spec.mode.as_ref().map_or(default_mode.into(), |mode| mode.0.clone()),
        owner: spec.owner.as_ref().map_or(ROOT, |owner| owner.user.clone()),
        group: spec.owner.as_ref().and_then(|owner| owner.group.clone()).unwrap_or(ROOT),
        span: span_of(&spec.generated).or(path.span),
    }
}

/// Lets nodes with equal lists hold one copy of each.
pub fn share(site: &mut Site) {
    let (mut packages, mut files, mut run) = Default::default();
    for node in site.nodes.iter_mut() {
        share_list(&mut node.packages, &mut packages, Text::clone);
        share_list(&mut node.files, &mut files, |file| file.span);
        share_list(&mut node.run, &mut run, |command| command.as_ptr());
    }
}

/// `key` stands for an item without reading a long text.
fn share_list<T: PartialEq, K: Hash + Eq>(
    list: &mut Arc<[T]>,
    known: &mut FxHashMap<Vec<K>, Arc<[T]>>,
    key: impl Fn(&T) -> K,
) {
    if list.is_empty() {
        return;
    }
    let first = known.entry(list.iter().map(key).collect()).or_insert_with(|| list.clone());
    if first == list {
        *list = first.clone();
    }
}
