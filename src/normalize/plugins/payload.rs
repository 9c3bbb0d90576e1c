//! What a plugin ships for the nodes of a release: scripts, and a repository of packages.

use std::path::{Component, Path};

use super::format::{Metadata, ReleaseEntry};
use crate::source::{EntryKind, Inputs, Text, text_of};

const USUAL_SCRIPTS: &str = "deployment_scripts";

#[derive(Clone, Default)]
pub struct Payload {
    /// The folder within the plugin, as the end of a URL. It is empty for the whole plugin.
    pub scripts: String,
    pub repository: Option<Repository>,
}

#[derive(Clone)]
pub struct Repository {
    /// The folder within the plugin, as the end of a URL.
    pub path: String,
    pub is_for_yum: bool,
    /// The label in its `Release` file, by which apt can prefer it.
    pub label: Option<Text>,
    /// Without the list of its packages, a node cannot use it.
    pub has_index: bool,
}

/// One for each of the plugin's releases.
pub fn find_all(metadata: &Metadata, folder: &Path, inputs: &dyn Inputs) -> Vec<Payload> {
    let has_usual =
        inputs.kind(&folder.join(USUAL_SCRIPTS)).is_ok_and(|kind| kind == EntryKind::Folder);
    let payloads = metadata.releases.iter().map(|release| {
        let written = release.deployment_scripts_path.as_ref().map(|path| path.as_str());
        let scripts = written.or(has_usual.then_some(USUAL_SCRIPTS)).and_then(within_plugin);
        Payload {
            scripts: scripts.unwrap_or_default(),
            repository: repository(release, folder, inputs),
        }
    });
    payloads.collect()
}

/// Each folder on the way with a slash after it, unless the path leaves the plugin.
pub fn within_plugin(path: &str) -> Option<String> {
    let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
    let with_slash = parts.map(|part| match part {
        Component::Normal(name) => Some(format!("{}/", name.to_string_lossy())),
        _ => None,
    });
    with_slash.collect()
}

/// A folder with neither packages nor their index is no repository.
fn repository(release: &ReleaseEntry, folder: &Path, inputs: &dyn Inputs) -> Option<Repository> {
    let path = within_plugin(release.repository_path.as_ref()?)?;
    let folder = folder.join(&path);
    let files = inputs.files_below(&folder).ok()?;
    let names = files.iter().filter_map(|file| file.strip_prefix(&folder).ok()?.to_str());
    let names: Vec<&str> = names.collect();
    let is_for_yum = release.os.as_ref().is_some_and(|os| os.as_str() == "centos");
    let index = if is_for_yum { "repodata/repomd.xml" } else { "Packages" };
    let described = text_of(&folder.join("Release"), inputs).unwrap_or_default();
    let label = described.lines().find_map(|line| line.strip_prefix("Label:"));
    let has_index = names.iter().any(|name| name.starts_with(index));
    let has_packages =
        names.iter().any(|name| name.ends_with(if is_for_yum { ".rpm" } else { ".deb" }));
    (has_index || has_packages).then(|| Repository {
        path,
        is_for_yum,
        label: label.map(|label| label.trim().into()),
        has_index,
    })
}
