//! Runs the stages in order: load, resolve, normalize, plan, emit.

mod api;
mod discover;
mod lock_file;
mod other;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::lock_file::LockFile;
pub use api::{Compilation, Diagnostic, Options};

use crate::decode::{FilePath, Record};
use crate::emit::{Emitted, Given, Settings};
use crate::failure::Failure;
use crate::ir::{Draft, Planned};
use crate::lock::Lock;
use crate::normalize::format::Format;
use crate::normalize::{self, Additions, Model, plugins};
use crate::output::{Destination, Gathered, Nowhere, OutputFile};
use crate::plan;
use crate::project::Project;
use crate::session::{Access, Session, Symbols};
use crate::source::Inputs;
use crate::{check, resolve};

/// What the stages found, for the commands that do more than write files.
#[derive(Default)]
pub struct Analysis {
    pub project: Option<Project>,
    /// For an editor, the project file's location and the keys that it may have.
    pub project_file: Option<(PathBuf, Arc<Record>)>,
    /// Otherwise `project` has only the defaults and `--set`.
    pub has_project_file: bool,
    /// What the project says to its targets.
    pub settings: Settings,
    pub model: Option<Box<dyn Model>>,
    pub format: Option<&'static Format>,
    /// Missing after an error in the model.
    pub site: Option<Planned>,
    pub symbols: Symbols,
    /// The files of the second sites that targets were given.
    pub other_inputs: Vec<PathBuf>,
    /// The name and summary of every target, the project's own included.
    pub known_targets: Vec<(String, String)>,
}

impl Analysis {
    pub fn model_of_type<T: Model>(&self) -> Option<&T> {
        self.model.as_deref()?.of_type()
    }
}

/// Reports what is wrong with the plugin in `folder`, without a site.
pub fn check_plugin(
    inputs: &dyn Inputs,
    folder: &Path,
    access: Access,
    deny_warnings: bool,
) -> Compilation {
    let mut session = Session { access, ..Session::new(inputs) };
    plugins::check_folder(folder, plan::deploy::cycles, &mut session);
    Compilation::of_checks(session, deny_warnings)
}

/// Compiles a model to files and diagnostics. It reads only through `inputs` and writes nothing.
///
/// A mistake in the model is a diagnostic in the [`Compilation`], not a [`Failure`].
///
/// ```
/// let mut inputs = rackc::MemoryInputs::default();
/// inputs.set_file("rackc.yaml", "{networks: {lan: {}}, nodes: {web: {networks: [lan]}}}");
/// let mut options = rackc::Options::default();
/// options.targets = Some(vec!["heat".into()]);
///
/// let compilation = rackc::compile(&inputs, &options)?;
/// assert!(!compilation.has_errors());
/// assert_eq!(compilation.files()[0].path.to_str(), Some("heat/heat.yaml"));
/// # Ok::<(), rackc::Failure>(())
/// ```
pub fn compile(inputs: &dyn Inputs, options: &Options) -> Result<Compilation, Failure> {
    let files = Gathered::<OutputFile>::default();
    let mut compilation = compile_to(inputs, options, &mut |_| &files)?;
    if !compilation.has_errors() {
        compilation.files = files.sorted_by(|file| &file.path);
    }
    Ok(compilation)
}

/// The same diagnostics as [`compile`] gives, and no files.
pub fn check(inputs: &dyn Inputs, options: &Options) -> Result<Compilation, Failure> {
    compile_to(inputs, options, &mut |_| &Nowhere)
}

/// Like [`compile`], but the files go to a destination, which is opened just before the targets run.
pub fn compile_to<'d>(
    inputs: &dyn Inputs,
    options: &Options,
    open: &mut dyn FnMut(&Project) -> &'d dyn Destination,
) -> Result<Compilation, Failure> {
    let mut session = Session::new(inputs);
    let found = discover::read(options, &mut session)?;
    let selection =
        found.targets.select(options.targets.as_deref(), &found.project.emit, &mut session)?;
    let known_targets =
        found.targets.summaries().map(|(name, summary)| (name.into(), summary.into())).collect();
    let mut locked = found.project_path.as_deref().map(|path| match found.project.extends {
        Some(_) => LockFile::of_variant(path, found.start, &mut session),
        None => LockFile::read(path, found.start, &mut session),
    });
    let no_lock = Lock::default();
    let mut additions = found.model.as_deref().map(|model| {
        let lock = locked.as_ref().map_or(&no_lock, |locked| &locked.lock);
        Additions::read(&found.project, model, lock, &mut session)
    });
    if let Some((locked, additions)) = locked.as_mut().zip(additions.as_mut()) {
        locked.lock.follow(&mut additions.renames, &mut session.diagnostics);
    }
    if locked.is_none() && found.project.openstack.nodes_per_stack.is_some() {
        lock_file::warn_of_unlocked_parts(found.start, &mut session);
    }
    let lock = locked.as_ref().map_or(&no_lock, |locked| &locked.lock);

    resolve::report_variables(&mut session);
    session.symbols.check(&mut session.diagnostics);
    let site = found.model.as_deref().zip(additions).and_then(|(model, additions)| {
        let mut draft = normalize::normalize(model, &found.project, &additions, lock, &mut session);
        draft.mentioned.extend(found.settings.addresses());
        planned(draft, lock, &mut session)
    });
    if let (Some(locked), Some(base), Some(site)) = (&locked, &found.project.extends, &site) {
        locked.check_against_base(base, site, &mut session);
    }
    let mut other_inputs = Vec::new();
    let emitted = site.as_ref().map(|site| {
        let named = found.targets.other_sites(&selection, &found.settings, &session.sources);
        let read = |path: &FilePath| {
            Some((path.0.span, other::read(path, &mut other_inputs, &mut session).ok()?))
        };
        let others = &named.into_iter().filter_map(read).collect();
        let given = Given { site, lock, settings: &found.settings, others };
        let destination = open(&found.project);
        found.targets.emit(
            &selection,
            given,
            destination,
            &session.sources,
            &mut session.diagnostics,
        )
    });
    let Emitted { targets, zones, site: filled } = emitted.unwrap_or_default();
    let site = filled.or(site);

    let mut lock_file = site.as_ref().zip(locked.as_ref()).and_then(|(site, locked)| {
        locked.update(
            site,
            zones.as_ref().unwrap_or(&lock.zones),
            options,
            found.start,
            &mut session,
        )
    });
    let levels = found.project.lint.levels(options.deny_warnings);
    let diagnostics = session.diagnostics.finish(&session.sources, &levels, found.start);
    if diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity == crate::diagnostic::Severity::Error)
    {
        lock_file = None;
    }
    let analysis = Analysis {
        project: Some(found.project),
        has_project_file: found.project_path.is_some(),
        project_file: found.project_file,
        settings: found.settings,
        model: found.model,
        format: found.format,
        site,
        symbols: session.symbols,
        other_inputs,
        known_targets,
    };
    Ok(Compilation {
        files: Vec::new(),
        targets,
        lock_file,
        diagnostics,
        sources: session.sources,
        analysis,
    })
}

/// Planning and checking go on after an error, so that one run reports every mistake.
fn planned(draft: Draft, lock: &Lock, session: &mut Session<'_>) -> Option<Planned> {
    let site = plan::plan(draft, lock, &mut session.diagnostics);
    check::run(&site, &mut session.diagnostics);
    if session.diagnostics.has_errors() {
        return None;
    }
    Planned::new(site, &mut session.diagnostics).ok()
}
