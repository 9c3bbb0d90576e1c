//! Imports run one way. The table in `docs/architecture.md` is the rule, so it cannot go stale.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::root;

/// The stages meet only in the IR, whatever their order.
const STAGES: [&str; 4] = ["normalize", "plan", "check", "emit"];

/// The modules of the table, lowest first.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    rows.map(String::from).collect()
}

/// The first word of each path that starts at the crate's root. `depth` is that of the module.
fn imports(text: &str, depth: usize) -> BTreeSet<&str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let to_root = "super::".repeat(depth);
    let paths =
        code.flat_map(|line| line.split("crate::").skip(1).chain(line.split(&to_root).skip(1)));
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let names = paths.flat_map(|path| match path.strip_prefix('{') {
        // A group that goes on over several lines gives an empty name, which no layer has.
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![path],
    });
    names.map(|name| name.trim().split(|letter| !is_in_word(letter)).next().unwrap()).collect()
}

fn wrong_way(path: &Path, text: &str, layers: &[String]) -> Vec<String> {
    let module = path.iter().next().map(Path::new).unwrap().file_stem().unwrap().to_str().unwrap();
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let is_allowed = |imported: &str| {
        let are_stages = STAGES.contains(&module) && STAGES.contains(&imported);
        imported == module
            || (rank(imported).is_some() && rank(imported) < rank(module) && !are_stages)
    };
    let wrong = imports(text, depth).into_iter().filter(|imported| !is_allowed(imported));
    wrong.map(|imported| format!("{} imports `{imported}`", path.display())).collect()
}

#[test]
fn each_module_imports_only_those_above_it_in_the_table() {
    let (source, layers) = (root().join("src"), layers());
    let mut wrong = Vec::new();
    for entry in walkdir::WalkDir::new(&source).sort_by_file_name() {
        let full = entry.unwrap().into_path();
        let path = full.strip_prefix(&source).unwrap();
        if full.is_file() && path != "lib.rs" && path != "main.rs" {
            wrong.extend(wrong_way(path, &std::fs::read_to_string(&full).unwrap(), &layers));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_table_lists_every_module() {
    let library = std::fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let modules = library.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    assert_eq!(modules.map(String::from).collect::<BTreeSet<_>>(), BTreeSet::from_iter(layers()));
}

#[test]
fn a_wrong_way_import_is_found_however_it_is_written() {
    for (path, line) in [
        ("ir/node.rs", "use crate::emit::Targets;"),
        ("ir/node.rs", "use crate::{emit, source};"),
        ("ir/node.rs", "let targets = super::super::emit::Targets::load();"),
        ("ir/mod.rs", "use super::plan;"),
        ("lock.rs", "use super::plan;"),
        ("emit/mod.rs", "use crate::normalize::Model;"),
        ("plan/mod.rs", "use crate::Options;"),
    ] {
        assert_eq!(wrong_way(Path::new(path), line, &layers()).len(), 1, "{path}: {line}");
    }
}
