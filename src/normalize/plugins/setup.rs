//! The packages, files and commands that roles bring to their nodes.

use indexmap::IndexSet;

use super::catalogue::Catalogue;
use super::cohorts::Assignment;
use super::format::Role;
use crate::decode::Decode;
use crate::ir::{Node, Site};
use crate::normalize::site::setup;
use crate::project::site::NodeSpec;

pub fn apply(catalogue: &Catalogue<'_>, assignment: &Assignment<'_>, site: &mut Site) {
    let specs: Vec<_> = catalogue.roles.values().map(|role| spec_of(role.item)).collect();
    for (name, roles) in &assignment.nodes {
        let positions = roles.iter().filter_map(|role| catalogue.roles.get_index_of(role));
        let brought: Vec<_> = positions.filter_map(|position| specs[position].as_ref()).collect();
        if let Some(node) = site.nodes.get_mut(name).filter(|_| !brought.is_empty()) {
            lay_under(&brought, node);
        }
    }
    setup::share(site);
}

fn spec_of(role: &Role) -> Option<NodeSpec> {
    let spec = NodeSpec {
        packages: role.packages.items().to_vec(),
        files: role.files.get().cloned().unwrap_or_default(),
        run: role.run.items().to_vec(),
        ..NodeSpec::absent()?
    };
    (!spec.packages.is_empty() || !spec.files.is_empty() || !spec.run.is_empty()).then_some(spec)
}

/// The site has the last word: its commands run last, and its files replace a role's.
fn lay_under(specs: &[&NodeSpec], node: &mut Node) {
    use std::mem::take;
    let (packages, files, run) =
        (take(&mut node.packages), take(&mut node.files), take(&mut node.run));
    specs.iter().for_each(|spec| setup::apply(spec, node));
    let unique: IndexSet<_> = node.packages.iter().chain(&*packages).cloned().collect();
    node.packages = unique.into_iter().collect();
    let kept = node.files.iter().filter(|file| files.iter().all(|own| own.path != file.path));
    node.files = kept.chain(&*files).cloned().collect();
    node.run = node.run.iter().chain(&*run).cloned().collect();
}
