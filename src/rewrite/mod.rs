//! Changes a model's own text: `rackc rewrite` and `rackc check --fix`.
//!
//! Nothing here writes. Edits collect in a [`Workspace`], and count only once the model has been
//! compiled through it and found to mean what was intended.

mod ardana;
mod devops;
mod editor;
pub mod fix;
mod workspace;

pub use editor::Revision;
pub use workspace::Workspace;

use crate::compile::{Compilation, Failure, Options, compile};
use crate::diagnostic::{Diagnostic, Levels, Severity, codes};
use crate::ir::Site;
use crate::normalize::Model;
use crate::source::{Inputs, Span};
use editor::Editor;

codes! {
    /// `rackc rewrite` would change this value but cannot do so safely, most often because it
    /// comes from a variable. The rest of the model is rewritten. The help line says what to write.
    LEFT_UNCHANGED: Warning = "left-unchanged" => Described;

    /// `rackc rewrite` gave the empty items of `ip_ranges` the bounds that they have now. The size
    /// of the pool comes from a variable, and the bounds no longer follow it.
    RANGE_FROZEN: Note = "range-frozen" => Described;

    /// Before `rackc rewrite` or `rackc check --fix` writes, it reads its result back and compiles
    /// it. Here the result did not mean what was intended, so the edits were dropped. The usual
    /// cause is an anchor whose users need different values; give each its own copy. Others are a
    /// disk model with both `/dev/sdb` and `/dev/vdb`, and a disk size that is set for `sdb`.
    UNSAFE_EDIT: Error = "unsafe-edit" => Described;
}

fn refusal(at: Span, reason: impl std::fmt::Display) -> Box<Diagnostic> {
    let diagnostic = UNSAFE_EDIT.at(at, format!("the model cannot be edited safely: {reason}"));
    diagnostic.help("`rackc explain unsafe-edit` lists the usual causes and their remedies").into()
}

/// A model that compiles, before or after a step.
#[derive(Clone, Copy)]
struct State<'c> {
    compilation: &'c Compilation,
    model: &'c Model,
    site: &'c Site,
    inputs: &'c dyn Inputs,
}

impl<'c> State<'c> {
    fn of(compilation: &'c Compilation, inputs: &'c dyn Inputs) -> Option<Self> {
        let analysis = Some(&compilation.analysis).filter(|_| !compilation.has_errors())?;
        let (model, site) = (analysis.model.as_ref()?, analysis.site.as_ref()?);
        Some(State { compilation, model, site, inputs })
    }
}

/// One set of edits, and what must hold afterwards besides that nothing is left to edit.
struct Step {
    edit: fn(State<'_>, &mut Editor<'_>),
    verify: fn(State<'_>, State<'_>) -> Result<(), String>,
}

fn same_output(old: State<'_>, new: State<'_>) -> Result<(), String> {
    let (old, new) = (old.compilation.files(), new.compilation.files());
    let differing = old.iter().zip(new).find(|(old, new)| old != new).map(|(old, _)| old);
    match differing.or(old.get(new.len())).or(new.get(old.len())) {
        Some(file) => Err(format!("the output `{}` would change", file.path.display())),
        None => Ok(()),
    }
}

/// Rewrites the model in `workspace`, which must not be written if any report has an error.
/// The reports hold the model's errors, or else only what the rewrite has to say.
pub fn rewrite(
    workspace: &mut Workspace<'_>,
    options: &Options,
    moves_root_volumes: bool,
) -> Result<Vec<Compilation>, Failure> {
    let deny_warnings = options.deny_warnings;
    let mut options = Options { deny_warnings: false, ..options.clone() };
    options.targets = Some(vec!["heat".into()]);
    let mut current = compile(workspace, &options)?;
    if let (Some(Model::Ardana(model)), true) = (&current.analysis.model, current.has_errors()) {
        let mut editor = Editor::new(&current.sources);
        ardana::complete_mappings(model, &mut editor);
        // If this cannot be done, the model's own error says what is missing.
        workspace.add(editor.revisions().unwrap_or_default());
        current = compile(workspace, &options)?;
    }
    let steps = match &current.analysis.model {
        Some(Model::Ardana(_)) if moves_root_volumes => &[ardana::ADAPT, ardana::MOVE_ROOT][..],
        Some(Model::Ardana(_)) => &[ardana::ADAPT],
        Some(Model::Devops(_)) if moves_root_volumes => {
            return Err(Failure::new("`--move-root-volumes` is for Ardana models")
                .help("this is a devops template, so leave the option out"));
        }
        Some(Model::Devops(_)) => {
            options.targets = None;
            current = compile(workspace, &options)?;
            &[devops::MODERNIZE]
        }
        _ if current.has_errors() => &[],
        _ => {
            return Err(Failure::new("only Ardana models and devops templates can be rewritten")
                .help("`rackc check --fix` corrects misspellings in any model"));
        }
    };
    let mut reports = Vec::new();
    for step in steps {
        let before = workspace.clone();
        let Some(state) = State::of(&current, &before) else { break };
        let mut editor = Editor::new(&current.sources);
        let next = take(step, state, &mut editor, workspace, &options)?;
        let levels = levels(&current, deny_warnings);
        current.diagnostics = editor.diagnostics.finish(&current.sources, &levels, Span::NONE);
        let is_refused = current.has_errors();
        reports.push(current);
        current = match next {
            Some(next) => next,
            None if is_refused || reports.len() == steps.len() => return Ok(reports),
            None => compile(workspace, &options)?,
        };
    }
    reports.extend(Some(current).filter(Compilation::has_errors));
    Ok(reports)
}

/// Makes the step's edits. Gives the compilation of the result, if there is one and it is right.
fn take(
    step: &Step,
    old: State<'_>,
    editor: &mut Editor<'_>,
    workspace: &mut Workspace<'_>,
    options: &Options,
) -> Result<Option<Compilation>, Failure> {
    (step.edit)(old, editor);
    let Some(at) = editor.first_change() else { return Ok(None) };
    let refusal = match editor.revisions() {
        Ok(revisions) => {
            workspace.add(revisions);
            let result = compile(workspace, options)?;
            match verify(step, old, &result, workspace) {
                Ok(()) => return Ok(Some(result)),
                Err(reason) => refusal(Span::new(at.file, 0..0), reason),
            }
        }
        Err(refusal) => refusal,
    };
    editor.diagnostics.push(*refusal);
    Ok(None)
}

fn verify(
    step: &Step,
    old: State<'_>,
    result: &Compilation,
    inputs: &dyn Inputs,
) -> Result<(), String> {
    let Some(new) = State::of(result, inputs) else {
        let first = result.diagnostics.iter().find(|it| it.severity == Severity::Error);
        let message = first.map(|it| it.message.as_str()).unwrap_or_default();
        return Err(format!("it would no longer compile ({message})"));
    };
    (step.verify)(old, new)?;
    let mut again = Editor::new(&result.sources);
    (step.edit)(new, &mut again);
    again.first_change().map_or(Ok(()), |at| {
        Err(format!(
            "an edit in `{}` would not take effect",
            result.sources.file(at.file).path.display()
        ))
    })
}

fn levels(compilation: &Compilation, deny_warnings: bool) -> Levels {
    let project = compilation.analysis.project.as_ref();
    project.map(|project| project.lint.levels(deny_warnings)).unwrap_or_default()
}
