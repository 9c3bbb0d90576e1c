//! Targets made of a manifest and Tera templates. The built-in ones use nothing that a user's cannot.

mod ansible;
mod editions;
mod engine;
mod filters;
mod folder;
mod guard;
mod manifest;
mod node_fields;
mod origins;
mod paths;
mod render;
mod settings;
mod slips;
mod tags;

use indexmap::IndexMap;

pub use filters::identifier;
pub use filters::shell;
pub use folder::{built_in, built_in_causes, built_in_files, name_of};
pub use manifest::{Manifest, Scope};
pub use paths::TargetFolder;
pub use settings::settings_of_all;

use crate::decode::{At, Scalar};
use crate::diagnostic::{Severity, codes, unknown};
use crate::session::Session;
use crate::source::{FileId, Sources, Text};

codes! {
    /// A template cannot be parsed or rendered: a tag is not closed, or it uses a variable, field
    /// or filter that does not exist, or it runs without end. `docs/views.md` lists what templates can use.
    TEMPLATE_ERROR: Error = "template-error" => Project("
        nodes: {web: {}}
        targets: [motd]
        #> motd/target.yaml
        files: [{template: motd.tera, path: motd}]
        #> motd/motd.tera
        Welcome to {{ nmae }}
    ");
}

pub const MANIFEST: &str = "target.yaml";

#[derive(Clone)]
pub struct Pack {
    manifest: Manifest,
    files: Vec<manifest::FileRule>,
    defaults: settings::Values,
    /// By their path in the pack's folder.
    templates: IndexMap<String, FileId>,
}

impl Pack {
    pub fn summary(&self) -> &str {
        self.manifest.description.as_deref().unwrap_or_default()
    }

    /// The default rule, or else the expression that decides.
    fn default_rule(&self) -> Result<bool, &At<Text>> {
        self.manifest.default.as_ref().map_or(Ok(true), |rule| bool::parse(rule).ok_or(rule))
    }

    pub fn may_be_default(&self) -> bool {
        self.default_rule().unwrap_or(true)
    }

    /// The targets that may have to run with this one.
    pub fn requirements(&self) -> impl Iterator<Item = &str> {
        self.manifest.requires.iter().map(|requirement| requirement.target.as_str())
    }

    pub fn check_requirements(&self, known: Vec<&str>, session: &mut Session<'_>) {
        let required = self.manifest.requires.iter().map(|requirement| &requirement.target);
        for target in required.filter(|target| !known.contains(&target.as_str())) {
            let diagnostic = unknown("target", target, target.span, known.iter().copied());
            session.report(diagnostic.severity(Severity::Warning));
        }
    }

    fn texts<'s>(&self, sources: &'s Sources) -> impl Iterator<Item = &'s str> {
        let files = self.templates.values().copied().chain([self.manifest.span.file]);
        files.map(|file| &*sources.file(file).text)
    }

    /// Whether the pack may use this variable.
    pub fn mentions(&self, variable: &str, sources: &Sources) -> bool {
        self.texts(sources).any(|text| text.contains(variable))
    }

    /// The causes that its `warn` calls can have. A call that names none has the target's name.
    pub fn causes(&self, target: &str, sources: &Sources) -> Vec<Text> {
        let named = self.texts(sources).flat_map(tags::causes_in);
        named.chain([target]).map(Text::new).collect()
    }
}
