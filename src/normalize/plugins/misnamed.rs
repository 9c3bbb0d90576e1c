//! Files that were meant to be one of a plugin's own, but have another name and so are not read.

use std::path::Path;

use super::format::*;
use crate::diagnostic::{NO_EFFECT, cause, words};
use crate::session::{Session, model_files};
use crate::source::Span;

const READ_FILES: [&str; 10] = [
    ENVIRONMENT_CONFIG,
    LEGACY_TASKS,
    DEPLOYMENT_TASKS,
    NODE_ROLES,
    VOLUMES,
    NETWORK_ROLES,
    COMPONENTS,
    NODE_CONFIG,
    NIC_CONFIG,
    BOND_CONFIG,
];

pub fn check(folder: &Path, session: &mut Session<'_>) {
    // Whoever reads the plugin's files reports a folder that cannot be read.
    let mut files = model_files(session.inputs, folder, &["yaml", "yml"]).unwrap_or_default();
    files.retain(|path| path.parent() == Some(folder));
    let name_of = |path: &Path| {
        path.with_extension("yaml").file_name().unwrap_or_default().to_string_lossy().into_owned()
    };
    let present: Vec<String> = files.iter().map(|path| name_of(path)).collect();
    let stem = |name: &'static str| name.trim_end_matches(".yaml");
    let absent = READ_FILES.into_iter().filter(|name| present.iter().all(|own| own != name));
    for (path, name) in files.iter().zip(&present) {
        let meant = words::closest(name.trim_end_matches(".yaml"), absent.clone().map(stem));
        let is_read = READ_FILES.contains(&name.as_str());
        let Some(meant) = meant.filter(|meant| meant.is_clear && !is_read) else { continue };
        let Ok(file) = session.read_file(path, Span::NONE, false) else { continue };
        let message = format!("`{}` is not read, because of its name", path.display());
        session.report(
            cause!(NO_EFFECT, "misnamed-plugin-file")
                .at(Span::new(file, 0..0), message)
                .help(format!("rename it to `{}.yaml`", meant.word)),
        );
    }
}
