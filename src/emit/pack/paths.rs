//! Keeps each target's files inside its folder.

use std::path::{Component, Path};

use super::Pack;
use crate::diagnostic::{Diagnostics, codes};
use crate::output::OutputFile;
use crate::source::Span;

codes! {
    /// A target would write a file outside its own folder, or two files at one path. Pass names
    /// through the `file_name` filter, and make the path differ for each node, network or zone.
    INVALID_OUTPUT_PATH: Error = "invalid-output-path" => Project("
        nodes: {web: {count: 2}}
        targets: [motd]
        #> motd/target.yaml
        files: [{template: motd.tera, path: motd, for: node}]
        #> motd/motd.tera
        {{ node.name }}
    ");
}

/// No name in a model may place a file outside its target's folder. `files` is sorted by path.
pub fn check_paths(
    target: &str,
    files: &[OutputFile],
    pack: Option<&Pack>,
    diagnostics: &mut Diagnostics,
) {
    let at = pack.map_or(Span::NONE, |pack| pack.manifest.span);
    let is_name =
        |part: Component<'_>| matches!(part, Component::Normal(name) if name.len() <= 255);
    let is_inside = |path: &Path| {
        let text = path.to_string_lossy();
        let is_tidy = !text.contains(char::is_control)
            && text.split('/').all(|part| !matches!(part, "" | "."));
        is_tidy && path.components().all(is_name)
    };
    let folders: rustc_hash::FxHashSet<_> = files
        .iter()
        .filter_map(|file| file.path.parent())
        .flat_map(Path::ancestors)
        .map(Path::as_os_str)
        .collect();
    for (index, file) in files.iter().enumerate() {
        let is_repeated =
            files.get(index + 1).is_some_and(|next| next.path.as_os_str() == file.path.as_os_str());
        let (problem, help) = if !is_inside(&file.path) {
            ("is not a file inside its folder", "pass names through the `file_name` filter")
        } else if is_repeated || folders.contains(file.path.as_os_str()) {
            ("is written twice", "make the path differ for each item, or rename one of them")
        } else {
            continue;
        };
        let shown = crate::diagnostic::words::excerpt(&file.path.to_string_lossy());
        diagnostics
            .push(INVALID_OUTPUT_PATH.at(at, format!("{target}: `{shown}` {problem}")).help(help));
        return;
    }
}
