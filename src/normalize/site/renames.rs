//! `renamed_from`

use rustc_hash::FxHashMap;

use super::wanted::numbered;
use crate::decode::At;
use crate::diagnostic::{Diagnostics, INVALID_VALUE};
use crate::ir::Site;
use crate::lock::Rename;
use crate::normalize::Inventory;
use crate::project::Project;
use crate::source::Text;

/// With `count`, each node had the same number under its former name.
pub fn all(project: &Project, inventory: &Inventory, diagnostics: &mut Diagnostics) -> Vec<Rename> {
    let shared = project.profiles.iter().map(|(_, spec)| spec).chain([&project.defaults]);
    for old in shared.filter_map(|spec| spec.renamed_from.as_ref()?.first()) {
        let diagnostic = INVALID_VALUE.at(old.span, "several nodes cannot share a former name");
        diagnostics.push(diagnostic.help("put `renamed_from` in the entry under `nodes`"));
    }
    let rows = inventory.rows.iter().map(|row| (&row.name, &row.spec));
    let mut renames = Vec::new();
    for (name, spec) in rows.chain(project.nodes.iter().map(|(name, spec)| (name, spec))) {
        let Some(former) = spec.renamed_from.as_ref().filter(|former| !former.is_empty()) else {
            continue;
        };
        let Some(count) = spec.count else {
            renames.push(Rename { name: name.value.clone(), former: former.0.clone() });
            continue;
        };
        renames.extend((0..count.0 as usize).map(|index| Rename {
            name: numbered(name, index),
            former: former.iter().map(|old| At::new(numbered(old, index), old.span)).collect(),
        }));
    }
    renames
}

/// Were a former name still in use, or claimed twice, nothing would say whose disks are whose.
pub fn check(renames: &[Rename], site: &Site, diagnostics: &mut Diagnostics) {
    let mut heirs: FxHashMap<&Text, (&Text, &At<Text>)> = FxHashMap::default();
    for Rename { name, former } in renames {
        for old in former {
            let (heir, first) = *heirs.entry(&old.value).or_insert((name, old));
            if let Some(holder) = site.nodes.get(old) {
                diagnostics.push_shared(&INVALID_VALUE, old.span, |code| {
                    code.at(old.span, format!("`{name}` cannot have been `{old}`, which is a node"))
                        .also(holder.span, "defined here")
                        .help(
                            "to use the name again, compile the rename alone, \
                             and then remove `renamed_from`",
                        )
                });
            } else if heir != name {
                diagnostics.push_shared(&INVALID_VALUE, old.span, |code| {
                    code.at(
                        old.span,
                        format!("`{name}` and `{heir}` cannot both have been `{old}`"),
                    )
                    .also(first.span, format!("`{heir}` claims it here"))
                    .help("remove `renamed_from` from one of them")
                });
            }
        }
    }
}
