//! A second site, which the project names for a target to compare its own with.

use std::path::PathBuf;

use super::{Analysis, Options, compile};
use crate::decode::FilePath;
use crate::diagnostic::{Reported, Severity, codes};
use crate::emit::OtherSite;
use crate::session::Session;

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

/// Reads a model of any format. No target runs for it, so it cannot lead to a third.
/// `inputs` gains its files.
pub fn read(
    named: &FilePath,
    inputs: &mut Vec<PathBuf>,
    session: &mut Session<'_>,
) -> Result<OtherSite, Reported> {
    let (path, at) = (named.resolve(&session.sources), named.0.span);
    let location = session.inputs.locate(&path);
    let is_folder = session.is_folder(&path);
    if !is_folder || !session.access.permits(&location) {
        session.read_file(&path, at, false)?;
    }
    let confine = session.access.confined_to.is_some();
    let options = Options {
        // A link must not make its own folder readable.
        model: if confine { location } else { path.clone() },
        targets: Some(Vec::new()),
        confine,
        in_editor: session.access.tolerates_unset_variables,
        ..Options::default()
    };
    let problem = match compile(session.inputs, &options) {
        Err(failure) => failure.message,
        Ok(compilation) => {
            inputs.extend(compilation.sources.files().filter_map(|file| file.location.clone()));
            let mut found = compilation.diagnostics().into_iter();
            match (found.find(|it| it.severity == Severity::Error), compilation.analysis) {
                (Some(it), _) => {
                    format!("{}:{}:{}: {}", it.path.display(), it.line, it.column, it.message)
                }
                (None, Analysis { site: Some(site), settings, .. }) => {
                    return Ok(OtherSite { site, settings });
                }
                (None, _) => "it describes no site".into(),
            }
        }
    };
    let shown = path.display();
    let diagnostic = INVALID_OTHER_MODEL.at(at, format!("`{shown}` cannot be used: {problem}"));
    Err(session.report(diagnostic.help(format!("`rackc check {shown}` says more"))))
}
