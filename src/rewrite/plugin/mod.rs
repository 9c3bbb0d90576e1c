//! Moves a plugin to the current format.

mod metadata;
mod tasks;

use std::path::{Path, PathBuf};

use super::editor::Editor;
use super::{Workspace, refusal};
use crate::compile::{Compilation, Options, check_plugin};
use crate::diagnostic::{Diagnostics, Levels, Severity, codes};
use crate::failure::Failure;
use crate::ir::Site;
use crate::load::Node;
use crate::normalize::plugins::format::{self, PackageVersion};
use crate::normalize::plugins::{self, Package};
use crate::project::FILE_NAMES;
use crate::session::{Access, Session};
use crate::source::{EntryKind, Inputs, Span, Text, text_of, tidy_path};
use crate::{plan, resolve};

codes! {
    /// `rackc rewrite` has moved a plugin to the current format, and this is a part that only its
    /// author can settle, such as a licence or the releases that it works with.
    NEEDS_REVIEW: Warning = "needs-review" => Described;
}

/// A plugin as it is written.
struct Written {
    package: Package,
    metadata: Node,
    legacy_tasks: Option<Node>,
    graph_tasks: Option<Node>,
}

impl Written {
    fn read(folder: &Path, session: &mut Session<'_>) -> Option<Written> {
        let package = Package::read(folder, Span::NONE, session).ok()?;
        let mut tree = |name| {
            let path = plugins::find_file(folder, name, session.inputs)?;
            Some(resolve::file(session, &path, Span::NONE))
        };
        Some(Written {
            package,
            metadata: tree(format::METADATA)?,
            legacy_tasks: tree(format::LEGACY_TASKS),
            graph_tasks: tree(format::DEPLOYMENT_TASKS),
        })
    }
}

/// The plugin that the path stands for. A folder that also has a project file is the project.
pub fn folder_of(path: &Path, inputs: &dyn Inputs) -> Result<Option<PathBuf>, Failure> {
    let is_file = |path: &Path| inputs.kind(path).is_ok_and(|kind| kind == EntryKind::File);
    if is_file(path) && plugins::is_archive(path) {
        let failure =
            Failure::new(format!("`{}` is an archive, which is not edited", path.display()));
        return Err(failure.help("unpack it, rewrite the folder, and run `rackc plugin build`"));
    }
    let is_named = is_file(path) && format::is_metadata_file(path);
    let folder = tidy_path(path.parent().filter(|_| is_named).unwrap_or(path));
    let is_project = !is_named && FILE_NAMES.iter().any(|name| is_file(&folder.join(name)));
    let metadata = plugins::find_file(&folder, format::METADATA, inputs);
    let text = metadata.and_then(|path| text_of(&path, inputs)).unwrap_or_default();
    Ok((!is_project && text.contains("package_version")).then_some(folder))
}

/// The report holds the plugin's errors, or else only what the rewrite has to say.
pub fn migrate(workspace: &mut Workspace<'_>, folder: &Path, options: &Options) -> Compilation {
    let roots = options.include_dirs.iter().map(PathBuf::as_path).chain([folder]);
    let access = &Access {
        include_dirs: options.include_dirs.clone(),
        confined_to: options.confine.then(|| roots.map(|root| workspace.locate(root)).collect()),
        ..Access::default()
    };
    let before = workspace.clone();
    let checked = check_plugin(&before, folder, access.clone(), false);
    let mut session = Session { access: access.clone(), ..Session::new(&before) };
    let Some(old) = Written::read(folder, &mut session).filter(|_| !checked.has_errors()) else {
        return checked;
    };
    let mut editor = Editor::new(&session.sources);
    if let Err(reason) = edit(&old, access, &mut editor, workspace) {
        editor.diagnostics.push(*refusal(old.package.metadata.package_version.span, reason));
    }
    let mut report = checked;
    let levels = Levels { deny_warnings: options.deny_warnings, ..Levels::default() };
    report.diagnostics = editor.diagnostics.finish(&session.sources, &levels, Span::NONE);
    report.sources = session.sources;
    report
}

fn edit(
    old: &Written,
    access: &Access,
    editor: &mut Editor<'_>,
    workspace: &mut Workspace<'_>,
) -> Result<(), String> {
    let (before, folder) = (workspace.clone(), &old.package.folder);
    if let Some(name) = dormant_file(&old.package, &before) {
        return Err(format!(
            "`{name}` is not read now, and would be; remove it, or raise the format by hand"
        ));
    }
    if old.package.format() < PackageVersion::V5 {
        metadata::edit(old, editor);
    }
    let moved = tasks::convert(old, editor);
    if editor.first_change().is_none() {
        return Ok(());
    }
    match editor.revisions() {
        Ok(revisions) => {
            workspace.add(tasks::relocate(old, !moved.is_empty(), revisions, editor.sources))
        }
        Err(refusal) => {
            editor.diagnostics.push(*refusal);
            return Ok(());
        }
    }
    let result = check_plugin(workspace, folder, access.clone(), false);
    if let Some(error) = result.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        return Err(format!("it would no longer pass `rackc plugin check` ({})", error.message));
    }
    let renamed = |id: Text| moved.get(&id).cloned().unwrap_or(id);
    let expected = runs(&old.package, access, &before)
        .into_iter()
        .map(|(cohort, wave, id)| (cohort, wave, renamed(id)));
    let found = runs(&old.package, access, workspace);
    if expected.eq(found) { Ok(()) } else { Err("its tasks would run in another order".into()) }
}

/// A file with content that the plugin's present format has no use for.
fn dormant_file(package: &Package, inputs: &dyn Inputs) -> Option<&'static str> {
    let later =
        [format::DEPLOYMENT_TASKS, format::NODE_ROLES, format::VOLUMES, format::NETWORK_ROLES];
    later.into_iter().filter(|_| package.format() < PackageVersion::V3).find(|name| {
        plugins::find_file(&package.folder, name, inputs).is_some_and(|path| {
            let root = resolve::file(&mut Session::new(inputs), &path, Span::NONE);
            !root.items().is_empty() || !root.entries().is_empty()
        })
    })
}

/// Each task that runs in a rehearsal, with its cohort and wave. The nodes are those for `old`.
fn runs(old: &Package, access: &Access, inputs: &dyn Inputs) -> Vec<(usize, u32, Text)> {
    let mut site = Site::default();
    if let Some(request) =
        plugins::rehearse(old, &mut Session { access: access.clone(), ..Session::new(inputs) })
    {
        plan::deploy::order(&mut site, request, &mut Diagnostics::default());
    }
    let cohorts = site.deployment.into_iter().flat_map(|deployment| deployment.cohorts);
    let runs = cohorts.enumerate().flat_map(|(position, cohort)| {
        cohort.steps.into_iter().filter_map(move |step| Some((position, step.wave?, step.task)))
    });
    runs.collect()
}
