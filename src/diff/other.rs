//! A second site, which the project names for a target to compare its own with.

use crate::compile::{Analysis, Options, compile};
use crate::diagnostic::{Reported, Severity, codes};
use crate::ir::Planned;
use crate::load;
use crate::project::{FilePath, Project};
use crate::session::Session;
use crate::source::EntryKind;

codes! {
    /// The project names a second model, as `triton.previous` or `lifecycle.provider`, and that
    /// model has an error. `rackc check` on it shows every error in full.
    INVALID_OTHER_MODEL: Error = "invalid-other-model" => Project("
        nodes: {web: {}}
        lifecycle: {provider: provider.yaml}
        #> provider.yaml
        todo: [order cables]
    ");
}

/// Its spans point into text that the session does not have, so none may reach a diagnostic.
pub struct OtherModel {
    pub site: Planned,
    pub project: Project,
}

/// Reads a model of any format. No target runs for it, so it cannot lead to a third.
pub fn read_other(named: &FilePath, session: &mut Session<'_>) -> Result<OtherModel, Reported> {
    let (path, at) = (named.resolve(&session.sources), named.0.span);
    let location = session.inputs.locate(&path);
    let is_folder = session.inputs.kind(&path).is_ok_and(|kind| kind == EntryKind::Folder);
    if !is_folder || !session.resolve.permits(&location) {
        load::read_file(session, &path, at, false)?;
    }
    let confine = session.resolve.confined_to.is_some();
    let options = Options {
        // A link must not make its own folder readable.
        model: if confine { location } else { path.clone() },
        targets: Some(Vec::new()),
        confine,
        in_editor: session.resolve.tolerates_unset_variables,
        ..Options::default()
    };
    let problem = match compile(session.inputs, &options) {
        Err(failure) => failure.message,
        Ok(compilation) => {
            let mut found = compilation.diagnostics().into_iter();
            match (found.find(|it| it.severity == Severity::Error), compilation.analysis) {
                (Some(it), _) => {
                    format!("{}:{}:{}: {}", it.path.display(), it.line, it.column, it.message)
                }
                (None, Analysis { site: Some(site), project: Some(project), .. }) => {
                    return Ok(OtherModel { site, project });
                }
                (None, _) => "it describes no site".into(),
            }
        }
    };
    let shown = path.display();
    let diagnostic = INVALID_OTHER_MODEL.at(at, format!("`{shown}` cannot be used: {problem}"));
    Err(session.report(diagnostic.help(format!("`rackc check {shown}` says more"))))
}
