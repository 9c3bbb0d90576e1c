//! Adapts an Ardana model to the virtual site that its Heat template builds.

mod disks;
mod nic_mappings;

use serde_json::Value;

pub(super) use nic_mappings::complete as complete_mappings;

use super::editor::{Data, Editor};
use super::step::{State, Step, same_output};
use crate::load::{Kind, Node};
use crate::normalize::ardana::Model;

pub(super) const ADAPT: Step = Step { edit: adapt, verify: only_adapted };
pub(super) const MOVE_ROOT: Step = Step { edit: disks::move_root, verify: disks::only_added };

/// The keys whose values are replaced. The step's second run shows that they are right.
const ADAPTED_KEYS: [&str; 4] = ["nic-mapping", "nic-mappings", "nameservers", "ntp-servers"];

fn model_of(state: State<'_>) -> Option<&Model> {
    state.model.of_type()
}

/// What each file has under this key.
fn sections<'m>(model: &'m Model, key: &'m str) -> impl Iterator<Item = &'m Node> {
    model.files.iter().filter_map(move |(_, root)| root.get(key))
}

fn adapt(state: State<'_>, editor: &mut Editor<'_>) {
    let Some(model) = model_of(state) else { return };
    nic_mappings::edit(model, state, editor);
    model.files.iter().for_each(|(_, root)| disks::rename(root, editor));
    let Some(cloud) = sections(model, "cloud").find(|it| !it.is_null()) else { return };
    // The site has the configured servers, from the project file or the virtual configuration.
    let (site, project) = (state.site, state.compilation.analysis.project.as_ref());
    if !model.virt.dns_servers.is_empty() || project.is_some_and(|it| !it.resolvers.is_empty()) {
        let servers = Data::texts(&site.resolvers);
        match cloud.get("dns-settings").filter(|it| !it.is_null()) {
            Some(settings) => editor.assign(settings, "nameservers", &servers),
            None => {
                editor.assign(cloud, "dns-settings", &Data::Map(vec![("nameservers", servers)]))
            }
        }
    }
    if !model.virt.ntp_servers.is_empty() || project.is_some_and(|it| !it.ntp_servers.is_empty()) {
        editor.assign(cloud, "ntp-servers", &Data::texts(&site.ntp_servers));
    }
}

fn only_adapted(old: State<'_>, new: State<'_>) -> Result<(), String> {
    same_output(old, new)
        .map_err(|reason| model_of(old).and_then(disks::stale_size).unwrap_or(reason))?;
    let files = |state| {
        let files = model_of(state).into_iter().flat_map(|model| &model.files);
        files.map(move |(id, root)| (&state.compilation.sources.file(*id).path, root))
    };
    let mut rewritten = files(new);
    for (path, root) in files(old) {
        let result = rewritten.find(|(other, _)| *other == path);
        if result.is_none_or(|(_, result)| unadapted(result) != unadapted(root)) {
            return Err(format!("another value in `{}` would change too", path.display()));
        }
    }
    Ok(())
}

/// All that the node says, apart from what adapting is meant to change.
fn unadapted(node: &Node) -> Value {
    match &node.kind {
        Kind::Map(entries) => {
            let kept = entries.iter().filter(|it| !ADAPTED_KEYS.contains(&it.name()));
            let kept = kept.map(|it| (it.name().to_owned(), unadapted(&it.value)));
            // `dns-settings` may be new, with nothing in it but the servers.
            let kept: serde_json::Map<_, _> = kept.filter(|(_, it)| !it.is_null()).collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        Kind::List(items) => items.iter().map(unadapted).collect(),
        Kind::Scalar(text, _) if !node.is_null() => text.replace(disks::SCSI, disks::VIRTIO).into(),
        _ => Value::Null,
    }
}
