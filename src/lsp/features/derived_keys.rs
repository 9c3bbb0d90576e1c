//! Keys that are made from a name and hold addresses in place. A rename that left them behind
//! would move those addresses, and the model would still compile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rename::Edit;
use super::{Context, Place};
use crate::compile::Compilation;
use crate::decode::{Named, Record};
use crate::lock::{LockFile, LockedNode};
use crate::normalize::devops;
use crate::normalize::devops::format::{GroupName, NodeName, PoolParams};
use crate::project::{LOCK_FILE_NAME, is_lock_file};
use crate::session::Symbol;

/// Each old key with its new spelling.
type Keys = FxHashMap<String, String>;

/// A devops pool pins a node's address with the reservation `<group>_<node>`.
pub fn pins<'a>(
    context: &Context<'a>,
    before: &Compilation,
    symbol: &Symbol,
    new: &str,
) -> Vec<Edit<'a>> {
    let Some(template) = before.analysis.model_of_type::<devops::Model>() else {
        return Vec::new();
    };
    let mut pins = Keys::default();
    for group in template.settings.groups.iter() {
        for node in group.nodes.iter() {
            let (group, node) = (&*group.name, &*node.name);
            if symbol.kind == GroupName::KIND && symbol.name == group {
                pins.insert(format!("{group}_{node}"), format!("{new}_{node}"));
            } else if symbol.kind == NodeName::KIND && symbol.name == node {
                pins.insert(format!("{group}_{node}"), format!("{group}_{new}"));
            }
        }
    }
    respelt(context, &symbol.name, &[(PoolParams::record(), "ip_reserved", &pins)])
}

/// The lock file has the IR's names, which a front end may derive. A rename keeps the order of
/// things, so the two sites tell which name became which.
pub fn lock_entries<'a>(
    context: &Context<'a>,
    [before, after]: [&Compilation; 2],
    old: &str,
) -> Result<Vec<Edit<'a>>, String> {
    let mut files = before.sources.files();
    if !files.any(|file| {
        is_lock_file(&file.path.file_name().unwrap_or_default().to_string_lossy())
            && file.text.contains(old)
    }) {
        return Ok(Vec::new());
    }
    let Some((before, after)) = before.analysis.site.as_ref().zip(after.analysis.site.as_ref())
    else {
        return Err(format!("mend the model's errors first, so that {LOCK_FILE_NAME} can follow"));
    };
    let networks = changed([before, after].map(|site| site.networks.names().collect()));
    let nodes = changed([before, after].map(|site| site.nodes.names().collect()));
    let vips = changed([before, after].map(|site| site.vips.iter().map(|it| &*it.name).collect()));
    let holders = [
        (LockFile::record(), "networks", &networks),
        (LockFile::record(), "nodes", &nodes),
        (LockFile::record(), "vips", &vips),
        (LockedNode::record(), "addresses", &networks),
    ];
    Ok(respelt(context, old, &holders))
}

fn changed([mut before, mut after]: [Vec<&str>; 2]) -> Keys {
    let remaining: rustc_hash::FxHashSet<&str> = after.iter().copied().collect();
    let earlier: rustc_hash::FxHashSet<&str> = before.iter().copied().collect();
    before.retain(|name| !remaining.contains(name));
    after.retain(|name| !earlier.contains(name));
    before.into_iter().map(String::from).zip(after.into_iter().map(String::from)).collect()
}

/// Edits the keys of the mappings that `holders` name by their record and key.
fn respelt<'a>(
    context: &Context<'a>,
    old: &str,
    holders: &[(&Arc<Record>, &str, &Keys)],
) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    for (file, view) in context.views_holding(old) {
        edits.extend(view.ids().filter_map(|slot| {
            let (record, field) = view.field(view.slots[slot].parent?)?;
            let mut holders = holders.iter();
            let (.., keys) = holders.find(|it| Arc::ptr_eq(it.0, &record) && it.1 == field.key)?;
            // A node's further addresses on a network are locked as `NETWORK@PORT`.
            let old = view.key(slot)?.split('@').next()?;
            let start = view.slots[slot].key.as_ref()?.start;
            Some((Place::new(file, start..start + old.len())?, keys.get(old)?.clone()))
        }));
    }
    edits
}
