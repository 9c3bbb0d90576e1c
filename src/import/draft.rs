//! The project and its lock file, while the steps of an import add to them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::found::Found;
use super::zones;
use crate::compile::{Compilation, Options, compile};
use crate::diagnostic::{Levels, Severity};
use crate::failure::Failure;
use crate::ir::names;
use crate::load::{Kind, Node};
use crate::lock::LOCK_OVERRIDDEN;
use crate::project::{FILE_NAMES, LOCK_FILE_NAME, Project};
use crate::resolve;
use crate::rewrite::{Data, Editor, Revision, Workspace};
use crate::session::Session;
use crate::source::{Span, text_of};

/// Why an import ends early.
pub enum Stop {
    /// The project has these errors.
    Refused(Box<Compilation>),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Failed(failure)
    }
}

/// Keys to add to a mapping, or to the mappings and lists that it has under them.
pub type Entries = Vec<(String, Data)>;

/// Nothing is known of disks and systems, so the targets that install or emulate would guess.
pub fn targets_for_hardware() -> (String, Data) {
    let known = Data::texts(["dns", "dhcp", "nagios", "inventory", "ir"]);
    let remark = "remove this line to install or emulate the nodes too";
    ("emit".into(), Data::Line(known.into(), Some(remark.into())))
}

/// The machines of a running site exist, so rackc must not make up MACs for them.
pub fn hardware_by_default() -> (String, Data) {
    ("defaults".into(), Data::Map(vec![("virtual", Data::Flag(false))]).on_one_line())
}

pub struct Draft<'w, 'i> {
    workspace: &'w mut Workspace<'i>,
    options: Options,
    /// This run makes the project.
    pub is_new: bool,
}

impl<'w, 'i> Draft<'w, 'i> {
    pub fn open(workspace: &'w mut Workspace<'i>, options: &Options) -> Self {
        let existing =
            FILE_NAMES.into_iter().find(|name| text_of(Path::new(name), workspace).is_some());
        let options = Options {
            model: existing.unwrap_or(FILE_NAMES[0]).into(),
            targets: Some(Vec::new()),
            deny_warnings: false,
            ..options.clone()
        };
        Draft { workspace, options, is_new: existing.is_none() }
    }

    /// Makes the project if there is none, and has it name the model and the inventories.
    pub fn start(&mut self, found: &Found) -> Result<(), Stop> {
        let model =
            found.model.as_ref().or(found.state.as_ref().and_then(|state| state.model.as_ref()));
        if self.is_new {
            let mut entries = Entries::new();
            entries.extend(model.map(|path| ("model".into(), Data::text(path.display()))));
            let domain =
                zones::main_domain(&found.zones, found.dhcp.domain()).filter(|_| model.is_none());
            if model.is_none() {
                let label = domain.map(names::first_label);
                entries.push((
                    "name".into(),
                    Data::text(label.map_or("site".into(), names::dns_label)),
                ));
            }
            entries.extend(domain.map(|domain| ("domain".into(), Data::text(domain))));
            if model.is_none() && !found.inventories.is_empty() {
                entries.extend([targets_for_hardware(), hardware_by_default()]);
            }
            let text = format!("{}\n", Data::Table(entries).block(Default::default(), "\n"));
            self.workspace.add(vec![Revision::of_new(self.options.model.clone(), text)]);
        }
        let (is_new, inputs) = (self.is_new, self.workspace.clone());
        self.edit(|root, editor| {
            if let Some(model) = model
                .filter(|_| !is_new && root.get("model").is_none() && root.get("nodes").is_none())
            {
                editor.merge(root, &[("model".into(), Data::text(model.display()))]);
            }
            add_inventories(&found.inventories, root, editor, &inputs);
        })
    }

    /// Compiles the project as it now stands. One with an error has no site.
    pub fn compile(&self) -> Result<Compilation, Stop> {
        Ok(compile(self.workspace, &self.options)?)
    }

    /// Likewise, but an error ends the import, unless the project merely has no content yet.
    pub fn compile_cleanly(&self) -> Result<Compilation, Stop> {
        let compilation = self.compile()?;
        let errors =
            || compilation.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let is_blank = compilation
            .analysis
            .project
            .as_ref()
            .is_some_and(|project: &Project| project.model.is_none())
            && errors().all(|error| error.code.name == crate::normalize::UNKNOWN_MODEL.name);
        if compilation.has_errors() && !is_blank {
            Err(refusal(compilation))
        } else {
            Ok(compilation)
        }
    }

    pub fn add(&mut self, entries: &Entries) -> Result<(), Stop> {
        self.edit(|root, editor| editor.merge(root, entries))
    }

    /// `change` gets the project file's tree.
    pub fn edit(&mut self, change: impl FnOnce(&Node, &mut Editor<'_>)) -> Result<(), Stop> {
        let before = self.workspace.clone();
        let mut session = Session::new(&before);
        session.access.include_dirs.clone_from(&self.options.include_dirs);
        let root = resolve::file(&mut session, &self.options.model, Span::NONE);
        if root.is_invalid() {
            return Err(refusal(self.compile()?));
        }
        let mut editor = Editor::new(&session.sources);
        change(&root, &mut editor);
        match editor.revisions() {
            Ok(revisions) => self.workspace.add(revisions),
            Err(refusal) => _ = editor.diagnostics.push(*refusal),
        }
        // What the editor leaves undone would be missing from the import.
        let levels = Levels { deny_warnings: true, ..Levels::default() };
        let undone = editor.diagnostics.finish(&session.sources, &levels, Span::NONE);
        if undone.is_empty() {
            return Ok(());
        }
        let mut report = Compilation::of_checks(session, false);
        report.diagnostics = undone;
        Err(refusal(report))
    }

    fn lock_path(&self) -> PathBuf {
        let own = self.options.model.with_added_extension("lock");
        let shared = tree_of(Path::new(LOCK_FILE_NAME), self.workspace);
        let owner = shared.as_ref().and_then(|lock| lock["project"].as_str());
        let is_anothers =
            owner.is_some_and(|name| text_of(Path::new(name), self.workspace).is_some());
        if is_anothers || text_of(&own, self.workspace).is_some() {
            own
        } else {
            LOCK_FILE_NAME.into()
        }
    }

    /// `change` gets the lock's tree, in which every scalar is a string. What it makes of that is
    /// only a seed: [`Draft::finish`] has the compiler write the file anew.
    pub fn change_lock(&mut self, change: impl FnOnce(&mut Value)) -> Result<(), Stop> {
        let (path, current) = (self.lock_path(), self.compile()?);
        let is_in_lock = |span: Span| current.sources.file(span.file).path == path;
        if current
            .diagnostics
            .iter()
            .any(|found| found.severity == Severity::Error && is_in_lock(found.primary.span))
        {
            return Err(refusal(current));
        }
        let old =
            tree_of(&path, self.workspace).unwrap_or_else(|| serde_json::json!({"version": "1"}));
        let mut new = old.clone();
        change(&mut new);
        if new != old {
            self.replace(path, format!("{new}\n"));
        }
        Ok(())
    }

    fn replace(&mut self, path: PathBuf, text: String) {
        let before = self.workspace.clone();
        let mut session = Session::new(&before);
        let revision = match session.read_file(&path, Span::NONE, false) {
            Ok(file) => Revision::replacing(session.sources.file(file), Some(text)),
            Err(_) => Revision::of_new(path, text),
        };
        self.workspace.add(vec![revision]);
    }

    /// Compiles the result, with the one target that has a say in the lock file. The report
    /// has the addresses that move, since the next compile will not know of them, and what is wrong
    /// in the imported inventories.
    pub fn finish(mut self, inventories: &[PathBuf]) -> Result<Compilation, Stop> {
        self.options.targets = Some(vec!["dns".into()]);
        let mut compilation = self.compile()?;
        if compilation.has_errors() {
            return Err(refusal(compilation));
        }
        if let Some(lock) = compilation.lock_file() {
            self.replace(lock.path.clone(), lock.content.clone());
        }
        let is_imported =
            |span: Span| inventories.contains(&compilation.sources.file(span.file).path);
        compilation.diagnostics.retain(|found| {
            found.code.name == LOCK_OVERRIDDEN.name || is_imported(found.primary.span)
        });
        Ok(compilation)
    }
}

/// The warnings can wait for `rackc compile`.
fn refusal(mut compilation: Compilation) -> Stop {
    compilation.diagnostics.retain(|found| found.severity == Severity::Error);
    Stop::Refused(compilation.into())
}

fn add_inventories(
    paths: &[PathBuf],
    root: &Node,
    editor: &mut Editor<'_>,
    inputs: &Workspace<'_>,
) {
    use crate::source::Inputs;
    let under = |key| {
        let value = root.get(key).filter(|value| !value.is_null());
        value
            .into_iter()
            .flat_map(|value| value.items().iter().chain([value]))
            .filter_map(Node::text)
    };
    let is_named = |path: &Path| {
        under("inventory")
            .chain(under("model"))
            .any(|named| inputs.locate(Path::new(named)) == inputs.locate(path))
    };
    let new = paths.iter().filter(|path| !is_named(path)).map(|path| path.display().to_string());
    let all: Vec<String> = under("inventory").map(String::from).chain(new).collect();
    match &all[..] {
        _ if all.len() == under("inventory").count() => {}
        [only] => editor.set(root.span, "inventory", &Data::text(only)),
        _ => editor.set(root.span, "inventory", &Data::texts(&all)),
    }
}

fn tree_of(path: &Path, inputs: &Workspace<'_>) -> Option<Value> {
    let root = resolve::file(&mut Session::new(inputs), path, Span::NONE);
    Some(json(&root)).filter(Value::is_object)
}

fn json(node: &Node) -> Value {
    match &node.kind {
        Kind::Scalar(text, _) if !node.is_null() => text.as_str().into(),
        Kind::List(items) => items.iter().map(json).collect(),
        Kind::Map(entries) => {
            entries.iter().map(|entry| (entry.name(), json(&entry.value))).collect()
        }
        _ => Value::Null,
    }
}
