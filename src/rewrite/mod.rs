//! Changes a model's own text: `rackc rewrite` and `rackc check --fix`.
//!
//! Nothing here writes. Edits collect in a [`Workspace`], and count only once the model has been
//! compiled through it and found to mean what was intended.

mod ardana;
mod devops;
mod editor;
pub mod fix;
mod plugin;
mod step;
mod workspace;

pub use editor::{Data, Editor, Revision};
pub use workspace::Workspace;

use crate::compile::{Compilation, Options, compile};
use crate::diagnostic::{Diagnostic, Levels, codes};
use crate::failure::Failure;
use crate::normalize;
use crate::source::Span;
use step::State;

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

/// Rewrites the model in `workspace`, which must not be written if any report has an error.
/// The reports hold the model's errors, or else only what the rewrite has to say.
pub fn rewrite(
    workspace: &mut Workspace<'_>,
    options: &Options,
    moves_root_volumes: bool,
) -> Result<Vec<Compilation>, Failure> {
    if let Some(folder) = plugin::folder_of(&options.model, workspace)? {
        if moves_root_volumes {
            return Err(Failure::new("`--move-root-volumes` is for Ardana models")
                .help("this is a plugin, so leave the option out"));
        }
        return Ok(vec![plugin::migrate(workspace, &folder, options)]);
    }
    let deny_warnings = options.deny_warnings;
    let mut options = Options { deny_warnings: false, ..options.clone() };
    options.targets = Some(vec!["heat".into()]);
    let mut current = compile(workspace, &options)?;
    let broken = Some(&current).filter(|current| current.has_errors());
    if let Some(model) =
        broken.and_then(|it| it.analysis.model_of_type::<normalize::ardana::Model>())
    {
        let mut editor = Editor::new(&current.sources);
        ardana::complete_mappings(model, &mut editor);
        // If this cannot be done, the model's own error says what is missing.
        workspace.add(editor.revisions().unwrap_or_default());
        current = compile(workspace, &options)?;
    }
    let is_ardana = current.analysis.model_of_type::<normalize::ardana::Model>().is_some();
    let is_devops = current.analysis.model_of_type::<normalize::devops::Model>().is_some();
    let steps = match (is_ardana, is_devops) {
        (true, _) if moves_root_volumes => &[ardana::ADAPT, ardana::MOVE_ROOT][..],
        (true, _) => &[ardana::ADAPT],
        (_, true) if moves_root_volumes => {
            return Err(Failure::new("`--move-root-volumes` is for Ardana models")
                .help("this is a devops template, so leave the option out"));
        }
        (_, true) => {
            options.targets = None;
            current = compile(workspace, &options)?;
            &[devops::MODERNIZE]
        }
        _ if current.has_errors() => &[],
        _ => {
            return Err(Failure::new(
                "only Ardana models, devops templates and plugins can be rewritten",
            )
            .help("`rackc check --fix` corrects misspellings in any model"));
        }
    };
    let mut reports = Vec::new();
    for step in steps {
        let before = workspace.clone();
        let Some(state) = State::of(&current, &before) else { break };
        let mut editor = Editor::new(&current.sources);
        let next = step.apply(state, &mut editor, workspace, &options)?;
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

fn levels(compilation: &Compilation, deny_warnings: bool) -> Levels {
    let project = compilation.analysis.project.as_ref();
    project.map(|project| project.lint.levels(deny_warnings)).unwrap_or_default()
}
