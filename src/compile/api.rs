//! The types that go into and come out of [`super::compile`].

use std::fmt;
use std::path::PathBuf;

use super::Analysis;
use crate::diagnostic::render::{self, Findings, Format};
use crate::diagnostic::{self, Levels, Severity};
use crate::output::OutputFile;
use crate::session::Session;
use crate::source::{Sources, Span};

/// What to compile. Start from `Options::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A model, a project file, or a folder that holds `rackc.yaml`. Empty means `.`.
    pub model: PathBuf,
    /// Build the model from fuel-devops's legacy variables, in place of `model`.
    pub legacy_env: bool,
    /// The targets to emit. `None` means every default target that has something to say.
    pub targets: Option<Vec<String>>,
    /// Folders in which `!include` also looks.
    pub include_dirs: Vec<PathBuf>,
    /// A virtual configuration for an Ardana model.
    pub virt_config: Option<PathBuf>,
    /// A folder of Ardana service definitions.
    pub services: Option<PathBuf>,
    /// Settings as dotted keys and YAML values, which beat those in files.
    pub settings: Vec<(String, String)>,
    /// Where the files will be written, so that they are never read as part of the model.
    pub output_dir: Option<PathBuf>,
    /// Report an error if the lock file would change.
    pub locked: bool,
    /// Turn warnings into errors.
    pub deny_warnings: bool,
    /// Refuse to read files outside the model's folder and the folders named here.
    pub confine: bool,
    /// The caller is an editor, in which an unset variable is only a note.
    pub(crate) in_editor: bool,
}

/// One thing that the compiler has to say about a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The stable name that `rackc explain` takes.
    pub code: &'static str,
    /// Which of the code's causes this is, if it has several. `lint` takes it as `CODE/CAUSE`.
    pub cause: Option<String>,
    /// How much it matters.
    pub severity: Severity,
    /// The problem, in one line.
    pub message: String,
    /// The file that it is about.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1 in UTF-16 units.
    pub column: u32,
}

/// The result of compiling a model, with or without errors in it.
pub struct Compilation {
    pub(crate) files: Vec<OutputFile>,
    /// The targets that ran.
    pub(crate) targets: Vec<String>,
    pub(crate) lock_file: Option<OutputFile>,
    pub(crate) diagnostics: Vec<diagnostic::Diagnostic>,
    pub(crate) sources: Sources,
    pub(crate) analysis: Analysis,
}

impl Compilation {
    /// What a session found when it checked files that are no model, such as a plugin's.
    pub(crate) fn of_checks(session: Session<'_>, deny_warnings: bool) -> Compilation {
        let Session { diagnostics, sources, symbols, .. } = session;
        let levels = Levels { deny_warnings, ..Levels::default() };
        Compilation {
            diagnostics: diagnostics.finish(&sources, &levels, Span::NONE),
            analysis: Analysis { symbols, ..Analysis::default() },
            sources,
            files: Vec::new(),
            targets: Vec::new(),
            lock_file: None,
        }
    }

    /// The targets' files, sorted by path. There are none after an error.
    pub fn files(&self) -> &[OutputFile] {
        &self.files
    }

    /// The project's lock file, if it needs to be written.
    pub fn lock_file(&self) -> Option<&OutputFile> {
        self.lock_file.as_ref()
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The diagnostics, in the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let located = self.diagnostics.iter().map(|found| {
            let file = self.sources.file(found.primary.span.file);
            let start = file.position(found.primary.span.start as usize);
            Diagnostic {
                code: found.code.name,
                cause: found.cause.as_deref().map(String::from),
                severity: found.severity,
                message: found.message.clone(),
                path: file.path.clone(),
                line: start.line + 1,
                column: start.character + 1,
            }
        });
        located.collect()
    }

    /// The diagnostics in full, as the command line prints them without colour.
    pub fn render(&self, format: Format) -> String {
        render::render(format, &[self.findings()], false)
    }

    pub(crate) fn findings(&self) -> Findings<'_> {
        Findings { diagnostics: &self.diagnostics, sources: &self.sources }
    }
}

impl fmt::Debug for Compilation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Compilation");
        fields.field("files", &self.files.len()).field("diagnostics", &self.diagnostics()).finish()
    }
}
