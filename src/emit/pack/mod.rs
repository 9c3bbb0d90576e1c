//! Targets made of a manifest and Tera templates. The built-in ones use nothing that a user's cannot.

mod filters;
mod manifest;
mod origins;
mod render;

use std::path::{Component, Path};

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

pub use filters::{Secrets, identifier};
pub use manifest::{Manifest, Scope};

use crate::compile::OutputFile;
use crate::decode::{self, INVALID_VALUE};
use crate::diagnostic::{Diagnostics, codes};
use crate::ir::names::file_name;
use crate::load::{self, UNREADABLE_FILE};
use crate::project::{FilePath, Project};
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, Span};

codes! {
    /// A template cannot be parsed or rendered: a tag is not closed, or it uses a variable, field
    /// or filter that does not exist. `docs/own-targets.md` lists what templates can use.
    TEMPLATE_ERROR: Error = "template-error" => Project("
        nodes: {web: {}}
        targets: [motd]
        #> motd/target.yaml
        files: [{template: motd.tera, path: motd}]
        #> motd/motd.tera
        Welcome to {{ nmae }}
    ");

    /// A target would write a file outside its own folder, or two files at one path. Pass names
    /// through the `file_name` filter, and make the path differ for each node, network or zone.
    INVALID_OUTPUT_PATH: Error = "invalid-output-path" => Project("
        nodes: {web: {count: 2}}
        targets: [motd]
        #> motd/target.yaml
        files: [{template: motd.tera, path: motd, for: node}]
        #> motd/motd.tera
        {{ node.name }}
    ");
}

const MANIFEST: &str = "target.yaml";
static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/targets");

pub struct Pack {
    manifest: Manifest,
    /// By their path in the pack's folder.
    templates: IndexMap<String, FileId>,
}

impl Pack {
    pub fn summary(&self) -> &str {
        self.manifest.description.as_deref().unwrap_or_default()
    }

    pub fn is_default(&self) -> bool {
        self.manifest.default
    }
}

pub fn load_all(project: &Project, session: &mut Session<'_>) -> IndexMap<String, Pack> {
    let mut packs: IndexMap<String, Pack> =
        BUILT_IN.dirs().filter_map(|folder| built_in(folder, session)).collect();
    for folder in &project.targets {
        add_own(folder, &mut packs, session);
    }
    packs
}

fn built_in(folder: &Dir<'_>, session: &mut Session<'_>) -> Option<(String, Pack)> {
    let mut templates = IndexMap::new();
    for file in folder.files() {
        let id = session
            .sources
            .add_text(&format!("built-in {}", file.path().display()), file.contents_utf8()?);
        templates.insert(file.path().file_name()?.to_string_lossy().into_owned(), id);
    }
    let root = resolve::document(session, templates.shift_remove(MANIFEST)?);
    let manifest = decode::document(&root, session).ok()?;
    Some((folder.path().to_string_lossy().into_owned(), Pack { manifest, templates }))
}

/// A folder named like an existing target replaces its templates, and its manifest if it has one.
fn add_own(
    folder: &FilePath,
    packs: &mut IndexMap<String, Pack>,
    session: &mut Session<'_>,
) -> Option<()> {
    let (path, at) = (folder.resolve(&session.sources), folder.0.span);
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if file_name(&name) != name || name.contains(',') {
        let diagnostic = INVALID_VALUE.at(at, format!("`{name}` cannot be the name of a target"));
        session.report(diagnostic.help("name its folder with letters, digits, `-` and `_`"));
        return None;
    }
    if session.is_missing(&path) {
        let diagnostic = UNREADABLE_FILE.at(at, format!("there is no folder `{}`", path.display()));
        let help = "`targets` names folders of your own templates; `-t` chooses what to write";
        session.report(diagnostic.help(help));
        return None;
    }
    let listed = load::model_files(session.inputs, &path, &["tera"]).map_err(|error| {
        session.report(
            UNREADABLE_FILE
                .at(at, format!("cannot list `{}`: {error}", path.display()))
                .help("name the target's folder"),
        )
    });
    let listed = listed.ok()?;
    if !packs.contains_key(&name) || session.inputs.kind(&path.join(MANIFEST)).is_ok() {
        let root = resolve::file(session, &path.join(MANIFEST), at);
        let manifest = decode::document(&root, session).ok()?;
        let templates = packs.shift_remove(&name).map(|pack| pack.templates).unwrap_or_default();
        packs.insert(name.clone(), Pack { manifest, templates });
    } else if listed.is_empty() {
        let diagnostic =
            crate::check::NO_EFFECT.at(at, format!("`{}` holds no `.tera` file", path.display()));
        session.report(
            diagnostic
                .help(format!("`rackc targets {name}` lists the templates that it can override")),
        );
    }
    let pack = packs.get_mut(&name)?;
    for template in listed {
        let own_name =
            template.strip_prefix(&path).unwrap_or(&template).to_string_lossy().into_owned();
        if let Ok(file) = load::read_file(session, &template, at, false) {
            pack.templates.insert(own_name, file);
        }
    }
    for (name, &file) in &pack.templates {
        let is_included =
            pack.templates.values().any(|other| session.sources.file(*other).text.contains(name));
        let is_own = session.sources.file(file).location.is_some();
        let is_used =
            is_included || pack.manifest.files.iter().any(|rule| rule.template.value == *name);
        // A file of components is used without being named.
        if is_own && !is_used && !session.sources.file(file).text.contains("endcomponent") {
            let meant =
                crate::diagnostic::words::closest(name, pack.templates.keys().map(String::as_str));
            let help = meant.map_or("list it in `target.yaml`".into(), |it| {
                format!("did you mean to override `{}`?", it.word)
            });
            session.report(
                crate::check::NO_EFFECT
                    .at(Span::new(file, 0..0), format!("nothing uses the template `{name}`"))
                    .help(help),
            );
        }
    }
    Some(())
}

/// The names and texts of a built-in target's files, for users to start from.
pub fn built_in_files(target: &str) -> impl Iterator<Item = (String, &'static str)> {
    let files = BUILT_IN.get_dir(target).into_iter().flat_map(Dir::files);
    files.filter_map(|file| {
        Some((file.path().file_name()?.to_string_lossy().into_owned(), file.contents_utf8()?))
    })
}

/// No name in a model may place a file outside its target's folder. `files` is sorted by path.
pub fn check_paths(
    target: &str,
    files: &[OutputFile],
    pack: Option<&Pack>,
    diagnostics: &mut Diagnostics,
) {
    let at = pack.map_or(Span::NONE, |pack| pack.manifest.span);
    let is_name =
        |part: Component<'_>| matches!(part, Component::Normal(name) if name.len() <= 255);
    let is_inside = |path: &Path| {
        let text = path.to_string_lossy();
        let is_tidy = !text.contains(char::is_control)
            && text.split('/').all(|part| !matches!(part, "" | "."));
        is_tidy && path.components().all(is_name)
    };
    let folders: rustc_hash::FxHashSet<_> = files
        .iter()
        .filter_map(|file| file.path.parent())
        .flat_map(Path::ancestors)
        .map(Path::as_os_str)
        .collect();
    for (index, file) in files.iter().enumerate() {
        let is_repeated =
            files.get(index + 1).is_some_and(|next| next.path.as_os_str() == file.path.as_os_str());
        let (problem, help) = if !is_inside(&file.path) {
            ("is not a file inside its folder", "pass names through the `file_name` filter")
        } else if is_repeated || folders.contains(file.path.as_os_str()) {
            ("is written twice", "make the path differ for each item, or rename one of them")
        } else {
            continue;
        };
        let shown = crate::diagnostic::words::excerpt(&file.path.to_string_lossy());
        diagnostics
            .push(INVALID_OUTPUT_PATH.at(at, format!("{target}: `{shown}` {problem}")).help(help));
        return;
    }
}
