//! Keeps each target's files inside its folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Pack;
use crate::diagnostic::words::excerpt;
use crate::diagnostic::{Diagnostics, codes};
use crate::output::{Destination, Gathered, OutputFile};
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

/// Passes a target's files on, below the target's name. No name in a model may place one elsewhere.
pub struct TargetFolder<'a> {
    target: &'a str,
    next: &'a dyn Destination,
    paths: Gathered<PathBuf>,
}

impl Destination for TargetFolder<'_> {
    fn take(&self, file: OutputFile) {
        let path = is_inside(&file.path).then(|| Path::new(self.target).join(&file.path));
        self.paths.push(file.path);
        if let Some(path) = path {
            self.next.take(OutputFile { path, ..file });
        }
    }

    fn wants_files(&self) -> bool {
        self.next.wants_files()
    }
}

impl<'a> TargetFolder<'a> {
    pub fn new(target: &'a str, next: &'a dyn Destination) -> Self {
        TargetFolder { target, next, paths: Gathered::default() }
    }

    /// Reports the first path that left the folder or was used twice.
    pub fn check(self, pack: Option<&Pack>, diagnostics: &mut Diagnostics) {
        let (target, paths) = (self.target, self.paths.sorted_by(|path| path));
        let texts = || paths.iter().map(|path| path.as_os_str().as_encoded_bytes());
        let folders: FxHashSet<_> = texts()
            .flat_map(|text| memchr::memchr_iter(b'/', text).map(|slash| &text[..slash]))
            .collect();
        let nexts = texts().skip(1).map(Some).chain([None]);
        for ((path, text), next) in paths.iter().zip(texts()).zip(nexts) {
            let (problem, help) = if !is_inside(path) {
                ("is not a file inside its folder", "pass names through the `file_name` filter")
            } else if next == Some(text) || folders.contains(text) {
                ("is written twice", "make the path differ for each item, or rename one of them")
            } else {
                continue;
            };
            let at = pack.map_or(Span::NONE, |pack| pack.manifest.span);
            let message = format!("{target}: `{}` {problem}", excerpt(&path.to_string_lossy()));
            diagnostics.push(INVALID_OUTPUT_PATH.at(at, message).help(help));
            return;
        }
    }
}

fn is_inside(path: &Path) -> bool {
    let is_name = |part: &str| !matches!(part, "" | "." | "..") && part.len() <= 255;
    path.to_str()
        .is_some_and(|text| !text.contains(char::is_control) && text.split('/').all(is_name))
}
