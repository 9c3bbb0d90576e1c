//! What the current format asks of `metadata.yaml`.

use super::{NEEDS_REVIEW, Written};
use crate::diagnostic::words;
use crate::normalize::plugins::format::PackageVersion::{V1, V5};
use crate::normalize::plugins::validate::{missing_keys, outdated_fuel};
use crate::rewrite::editor::{Data, Editor};

pub fn edit(old: &Written, editor: &mut Editor<'_>) {
    let (metadata, tree) = (&old.package.metadata, &old.metadata);
    let format = metadata.package_version;
    editor.replace(format.span, V5.word());
    let missing = missing_keys(metadata, V5);
    for key in &missing {
        let blank = match *key {
            "homepage" => Data::text(""),
            "is_hotpluggable" => Data::Flag(false),
            _ => Data::List(Vec::new()),
        };
        editor.set(tree.span, key, &blank);
    }
    let blanks: Vec<_> = missing.into_iter().filter(|key| *key != "is_hotpluggable").collect();
    if !blanks.is_empty() {
        let message =
            format!("format {V5} needs {}, for which rackc has no values", words::listed(&blanks));
        editor
            .diagnostics
            .push(NEEDS_REVIEW.at(format.span, message).help("fill in what is left empty"));
    }
    if format.value == V1 && metadata.version.split('.').count() > 2 {
        let message =
            format!("the plugin is no longer unpacked to `{}`", old.package.folder_on_nodes());
        let help =
            "the folder's name now has two parts of the version; correct any script that names it";
        editor.diagnostics.push(NEEDS_REVIEW.at(format.span, message).help(help));
    }
    drop_old_fuel(old, editor);
}

fn drop_old_fuel(old: &Written, editor: &mut Editor<'_>) {
    let metadata = &old.package.metadata;
    let outdated = outdated_fuel(metadata, V5);
    let Some(first) = outdated.first() else { return };
    let [major, minor] = V5.first_fuel();
    let oldest = format!("{major}.{minor}");
    let kept = metadata
        .fuel_version
        .iter()
        .filter(|version| outdated.iter().all(|old| old.span != version.span));
    let mut kept: Vec<&str> = kept.map(|version| version.as_str()).collect();
    kept.extend(kept.is_empty().then_some(oldest.as_str()));
    editor.set(old.metadata.span, "fuel_version", &Data::texts(kept));
    let message = format!(
        "Fuel {} cannot read format {V5}, and is no longer listed",
        words::listed(&outdated)
    );
    let help =
        format!("try the plugin on Fuel {oldest} or later, and add that release under `releases`");
    editor.diagnostics.push(NEEDS_REVIEW.at(first.span, message).help(help));
}
