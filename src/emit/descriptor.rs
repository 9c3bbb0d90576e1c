//! What a target declares about itself, and what it is given.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tera::Value;

use super::Targets;
use super::installer::Installer;
use super::settings::{Settings, SettingsType, TargetSettings};
use super::views::Zone;
use crate::decode::FilePath;
use crate::diagnostic::Diagnostics;
use crate::diff::Loss;
use crate::ir::{Node, Planned, Secret, Site};
use crate::lock::Lock;
use crate::output::{Destination, OutputFile};
use crate::source::Span;

/// The part of a target that is code. A template pack of the same name adds files, and gives
/// whatever is `None` here.
pub struct Descriptor {
    pub name: &'static str,
    pub summary: Option<&'static str>,
    /// Whether it runs when the user names no targets.
    pub is_default: Option<fn(Job<'_>) -> bool>,
    pub settings: Option<SettingsType>,
    /// For this target's templates, these beat shared views of the same name. Other targets see
    /// those whose name is not taken.
    pub views: &'static [View],
    /// The secret that one of its views puts together for a node, so that `reveal` knows it.
    pub secret_of_node: fn(&Node, &Site) -> Option<Secret>,
    /// The installer that reads this target's files.
    pub installer: Option<Installer>,
    /// What it would destroy on the way from one site to another, given each one's settings.
    pub losses: fn([(&Site, &Settings); 2]) -> Vec<Loss>,
    /// Makes the files that are serialized from typed values, and gives each to [`Job::write`].
    pub files: fn(Job<'_>, &mut Diagnostics),
}

impl Descriptor {
    /// What a descriptor starts from, so that it names only what it has.
    pub const BLANK: Descriptor = Descriptor {
        name: "",
        summary: None,
        is_default: None,
        settings: None,
        views: &[],
        secret_of_node: |_, _| None,
        installer: None,
        losses: |_| Vec::new(),
        files: |_, _| {},
    };
}

/// A variable of templates, by its name.
pub enum View {
    OfSite(&'static str, fn(Job<'_>, &mut Diagnostics) -> Value),
    /// Nodes are many, so this is worked out only while its node is rendered.
    OfNode(&'static str, fn(&Node, &Site) -> Value),
}

impl View {
    pub fn name(&self) -> &'static str {
        let (View::OfSite(name, _) | View::OfNode(name, _)) = self;
        name
    }
}

/// A second site, which a setting names. Its spans point into text that this compilation does not
/// have, so none may reach a diagnostic.
pub struct OtherSite {
    pub site: Planned,
    pub settings: Settings,
}

/// What the compiler hands to the targets.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub site: &'a Planned,
    pub lock: &'a Lock,
    pub settings: &'a Settings,
    /// By where the project names each.
    pub others: &'a FxHashMap<Span, OtherSite>,
}

/// One target's run.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The target that is running, which a warning names.
    pub target: &'a str,
    pub given: Given<'a>,
    /// Every target, so that one can read another's settings.
    pub targets: &'a Targets,
    /// The targets that the user asks for by name, or by giving them settings.
    pub asked_for: &'a [String],
    /// Worked out once for all targets, because the lock records them.
    pub zones: &'a OnceLock<Vec<Zone>>,
    pub destination: &'a dyn Destination,
}

impl<'a> std::ops::Deref for Job<'a> {
    type Target = Given<'a>;

    fn deref(&self) -> &Given<'a> {
        &self.given
    }
}

impl<'a> Job<'a> {
    /// The file's path starts inside the target's own folder.
    pub fn write(self, file: OutputFile) {
        self.destination.take(file);
    }

    /// What the project says to the target whose settings have this type, if anything.
    pub fn own_settings<T: TargetSettings>(self) -> Option<&'a T> {
        self.given.settings.of_type()
    }

    /// The secrets that the running target's views put together.
    pub fn composed_secrets(self) -> Vec<Secret> {
        let own = super::DESCRIPTORS.iter().filter(|descriptor| descriptor.name == self.target);
        let of_nodes = |own: &&'static Descriptor| {
            let compose = own.secret_of_node;
            self.given.site.nodes.iter().filter_map(move |node| compose(node, self.given.site))
        };
        own.flat_map(of_nodes).collect()
    }

    /// Nothing if it could not be read, which has been reported.
    pub fn other_site(self, path: &FilePath) -> Option<&'a OtherSite> {
        self.given.others.get(&path.0.span)
    }
}
