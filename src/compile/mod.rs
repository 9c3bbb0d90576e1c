//! Runs the stages in order: load, resolve, normalize, plan, emit.

mod api;
mod discover;
mod settings;

use std::path::Path;

pub use api::{Compilation, Diagnostic, Failure, FileMode, Options, OutputFile};
pub use discover::OUTPUT_MANIFEST;

use crate::decode::Symbols;
use crate::emit::{self, Emitted};
use crate::ir::Planned;
use crate::normalize::{self, Additions, Model};
use crate::plan::lock::{self, LOCK_OUTDATED};
use crate::plan::{self, Lock};
use crate::project::Project;
use crate::session::Session;
use crate::source::{FileId, Inputs, Span};
use crate::{check, load, resolve};

/// What the stages found, for the commands that do more than write files.
#[derive(Default)]
pub struct Analysis {
    pub project: Option<Project>,
    pub model: Option<Model>,
    /// Missing after an error in the model.
    pub site: Option<Planned>,
    pub symbols: Symbols,
    /// The name and summary of every target, the project's own included.
    pub known_targets: Vec<(String, String)>,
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
    let mut session = Session::new(inputs);
    let found = discover::read(options, &mut session)?;
    let targets = emit::Targets::load(&found.project, &mut session);
    let targets = targets.select(options.targets.as_deref(), &session)?;
    let known_targets =
        targets.summaries().map(|(name, summary)| (name.into(), summary.into())).collect();
    let old_lock =
        found.lock_path.as_deref().and_then(|path| read_lock(path, found.start, &mut session));
    let no_lock = Lock::default();
    let lock = old_lock.as_ref().map_or(&no_lock, |(_, lock)| lock);

    let additions =
        found.model.as_ref().map(|model| Additions::read(&found.project, model, &mut session));
    resolve::report_variables(&mut session);
    session.symbols.check(&mut session.diagnostics);
    let site = found.model.as_ref().zip(additions).and_then(|(model, additions)| {
        planned(model, &found.project, &additions, lock, &mut session)
    });
    let emitted = site.as_ref().map(|site| targets.emit(site, &found.project, lock, &mut session));
    let Emitted { mut files, targets, zones } = emitted.unwrap_or_default();

    let mut lock_file = site.as_ref().zip(found.lock_path).and_then(|(site, path)| {
        let content = lock::text(site, zones.as_ref().unwrap_or(&lock.zones));
        let old = old_lock.as_ref().map(|(file, _)| *file);
        changed_lock(
            OutputFile { path, content, mode: FileMode::Plain },
            old,
            options,
            found.start,
            &mut session,
        )
    });
    let levels = found.project.lint.levels(options.deny_warnings);
    let diagnostics = session.diagnostics.finish(&session.sources, &levels, found.start);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == crate::Severity::Error) {
        (files, lock_file) = (Vec::new(), None);
    }
    let analysis = Analysis {
        project: Some(found.project),
        model: found.model,
        site,
        symbols: session.symbols,
        known_targets,
    };
    Ok(Compilation { files, targets, lock_file, diagnostics, sources: session.sources, analysis })
}

/// Planning and checking go on after an error, so that one run reports every mistake.
fn planned(
    model: &Model,
    project: &Project,
    additions: &Additions,
    lock: &Lock,
    session: &mut Session<'_>,
) -> Option<Planned> {
    let draft = normalize::normalize(model, project, additions, lock, session);
    let site = plan::plan(draft, lock, &mut session.diagnostics);
    check::run(&site, &mut session.diagnostics);
    if session.diagnostics.has_errors() {
        return None;
    }
    Planned::new(site, &mut session.diagnostics).ok()
}

fn read_lock(path: &Path, named_at: Span, session: &mut Session<'_>) -> Option<(FileId, Lock)> {
    if session.is_missing(path) {
        return None;
    }
    let file = load::read_file(session, path, named_at, false).ok()?;
    let root = resolve::document(session, file);
    Some((file, Lock::read(&root, session)))
}

/// The new lock file, unless it says what the old one does.
fn changed_lock(
    new: OutputFile,
    old: Option<FileId>,
    options: &Options,
    start: Span,
    session: &mut Session<'_>,
) -> Option<OutputFile> {
    let old_text = old.map(|file| session.sources.file(file).text.clone()).unwrap_or_default();
    let entries = |text| {
        str::lines(text)
            .map(str::trim_end)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
    };
    if entries(&old_text).eq(entries(&new.content)) {
        return None;
    }
    if options.locked && !session.diagnostics.has_errors() {
        let at = old.map_or(start, |file| Span::new(file, 0..0));
        let state = if old.is_some() { "is out of date" } else { "does not exist" };
        let mut diagnostic = LOCK_OUTDATED
            .at(at, format!("`{}` {state}, and `--locked` forbids writing it", new.path.display()));
        if let Some((_, line)) =
            entries(&old_text).chain([""]).zip(entries(&new.content)).find(|(old, new)| old != new)
        {
            diagnostic =
                diagnostic.note(format!("the first line to change would be `{}`", line.trim()));
        }
        session.report(
            diagnostic.help("run `rackc compile` without `--locked`, and commit the lock file"),
        );
    }
    Some(new)
}
