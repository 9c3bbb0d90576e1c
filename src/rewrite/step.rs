//! Edits that count only if the model then compiles to what was intended.

use super::editor::Editor;
use super::{Workspace, refusal};
use crate::compile::{Compilation, Options, compile};
use crate::diagnostic::Severity;
use crate::failure::Failure;
use crate::ir::Site;
use crate::normalize::Model;
use crate::source::{Inputs, Span};

/// A model that compiles, before or after a step.
#[derive(Clone, Copy)]
pub struct State<'c> {
    pub compilation: &'c Compilation,
    pub model: &'c dyn Model,
    pub site: &'c Site,
    pub inputs: &'c dyn Inputs,
}

impl<'c> State<'c> {
    pub fn of(compilation: &'c Compilation, inputs: &'c dyn Inputs) -> Option<Self> {
        let analysis = Some(&compilation.analysis).filter(|_| !compilation.has_errors())?;
        let (model, site) = (analysis.model.as_deref()?, analysis.site.as_ref()?);
        Some(State { compilation, model, site, inputs })
    }
}

/// One set of edits, and what must hold afterwards besides that nothing is left to edit.
pub struct Step {
    pub edit: fn(State<'_>, &mut Editor<'_>),
    pub verify: fn(State<'_>, State<'_>) -> Result<(), String>,
}

impl Step {
    /// Makes the step's edits. Gives the compilation of the result, if there is one and it is right.
    pub fn apply(
        &self,
        old: State<'_>,
        editor: &mut Editor<'_>,
        workspace: &mut Workspace<'_>,
        options: &Options,
    ) -> Result<Option<Compilation>, Failure> {
        (self.edit)(old, editor);
        let Some(at) = editor.first_change() else { return Ok(None) };
        let refusal = match editor.revisions() {
            Ok(revisions) => {
                workspace.add(revisions);
                let result = compile(workspace, options)?;
                match self.check(old, &result, workspace) {
                    Ok(()) => return Ok(Some(result)),
                    Err(reason) => refusal(Span::new(at.file, 0..0), reason),
                }
            }
            Err(refusal) => refusal,
        };
        editor.diagnostics.push(*refusal);
        Ok(None)
    }

    fn check(
        &self,
        old: State<'_>,
        result: &Compilation,
        inputs: &dyn Inputs,
    ) -> Result<(), String> {
        let Some(new) = State::of(result, inputs) else {
            let first = result.diagnostics.iter().find(|it| it.severity == Severity::Error);
            let message = first.map(|it| it.message.as_str()).unwrap_or_default();
            return Err(format!("it would no longer compile ({message})"));
        };
        (self.verify)(old, new)?;
        let mut again = Editor::new(&result.sources);
        (self.edit)(new, &mut again);
        again.first_change().map_or(Ok(()), |at| {
            let path = result.sources.file(at.file).path.display();
            Err(format!("an edit in `{path}` would not take effect"))
        })
    }
}

pub fn same_output(old: State<'_>, new: State<'_>) -> Result<(), String> {
    let (old, new) = (old.compilation.files(), new.compilation.files());
    let differing = old.iter().zip(new).find(|(old, new)| old != new).map(|(old, _)| old);
    match differing.or(old.get(new.len())).or(new.get(old.len())) {
        Some(file) => Err(format!("the output `{}` would change", file.path.display())),
        None => Ok(()),
    }
}
