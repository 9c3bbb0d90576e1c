//! Files that could not be written, which an installer would find out only after clearing the disks.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::diagnostic::{CONFLICT, Diagnostics, INCONSISTENT, cause};
use crate::ir::Node;

pub fn check(node: &Node, diagnostics: &mut Diagnostics) {
    let by_path: FxHashMap<_, _> =
        node.files.iter().map(|file| (Path::new(&file.path), file)).collect();
    for file in &*node.files {
        let (span, mut folders) = (file.span.or(node.span), Path::new(&file.path).ancestors());
        folders.next();
        if let Some(outer) = folders.find_map(|folder| by_path.get(folder)) {
            diagnostics.push_shared(&CONFLICT, (file.span.direct(), &outer.path), |code| {
                code.at(span, format!("`{}` is below `{}`, which is a file", file.path, outer.path))
                    .also(outer.span, "the file")
                    .help("remove that entry; folders are made as they are needed")
            });
        }
        let is_listed = node.users.iter().any(|user| user.name == file.owner);
        if !is_listed && node.run.iter().any(|command| makes_account(command, &file.owner)) {
            diagnostics.push_shared(cause!(INCONSISTENT, "late-owner"), &file.owner, |code| {
                code.at(span, format!("`{}` is written before `run` makes its owner", file.path))
                    .help(format!("list `{}` under `users`, or `chown` in `run`", file.owner))
            });
        }
    }
}

fn makes_account(command: &str, name: &str) -> bool {
    let mut words = command.split_whitespace();
    words.any(|word| word.ends_with("useradd") || word.ends_with("adduser"))
        && name != "root"
        && words.any(|word| word == name)
}
