//! Reads packs: the built-in ones, and the folders that a project names.

use std::path::Path;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

use super::manifest::FileRule;
use super::settings::Values;
use super::{MANIFEST, Manifest, Pack, Scope, identifier, tags};
use crate::decode::{self, At, FilePath};
use crate::diagnostic::{INVALID_VALUE, NO_EFFECT, Reported, cause, words};
use crate::ir::names::file_name;
use crate::load::Node;
use crate::resolve;
use crate::session::{Session, UNREADABLE_FILE, model_files};
use crate::source::{FileId, Span, Text};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/targets");

pub fn built_in(session: &mut Session<'_>) -> Vec<(String, Pack)> {
    let packs = BUILT_IN.dirs().filter_map(|folder| {
        let target = folder.path().to_str()?;
        let files = built_in_files(target).map(|(name, text)| {
            let file = session.sources.add_text(&format!("built-in {target}/{name}"), text);
            (name, file)
        });
        let mut templates: IndexMap<_, _> = files.collect();
        let root = resolve::document(session, templates.shift_remove(MANIFEST)?);
        Some((target.to_owned(), Pack::new(&root, templates, session).ok()?))
    });
    packs.collect()
}

/// The names and texts of a built-in target's files, for users to start from.
pub fn built_in_files(target: &str) -> impl Iterator<Item = (String, &'static str)> {
    let files = BUILT_IN.get_dir(target).into_iter().flat_map(Dir::files);
    files.filter_map(|file| {
        Some((file.path().file_name()?.to_string_lossy().into_owned(), file.contents_utf8()?))
    })
}

/// The causes that the built-in templates report.
pub fn built_in_causes() -> Vec<Text> {
    let texts = BUILT_IN.dirs().flat_map(Dir::files).filter_map(|file| file.contents_utf8());
    texts.flat_map(tags::causes_in).map(Text::new).collect()
}

/// A target has the name of its folder.
pub fn name_of(folder: &FilePath, session: &mut Session<'_>) -> Result<String, Reported> {
    let (path, at) = (folder.resolve(&session.sources), folder.0.span);
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if file_name(&name) != name || name.contains(',') {
        let diagnostic = INVALID_VALUE.at(at, format!("`{name}` cannot be the name of a target"));
        return Err(
            session.report(diagnostic.help("name its folder with letters, digits, `-` and `_`"))
        );
    }
    if session.is_missing(&path) {
        let diagnostic = UNREADABLE_FILE.at(at, format!("there is no folder `{}`", path.display()));
        let help = "`targets` names folders of your own templates; `emit` chooses what to write";
        return Err(session.report(diagnostic.help(help)));
    }
    Ok(name)
}

impl Pack {
    fn new(
        manifest: &Node,
        templates: IndexMap<String, FileId>,
        session: &mut Session<'_>,
    ) -> Result<Pack, Reported> {
        let manifest: Manifest = decode::document(manifest, session)?;
        for (name, _) in manifest.views.iter().filter(|(name, _)| identifier(name) != name.as_str())
        {
            let diagnostic =
                INVALID_VALUE.at(name.span, format!("`{name}` cannot be the name of a variable"));
            session.report(diagnostic.help("use letters, digits and `_`, starting with a letter"));
        }
        let files = manifest.files.clone().unwrap_or_default();
        Ok(Pack { defaults: Values::defaults(&manifest, session), files, manifest, templates })
    }

    /// The folder replaces the templates of the pack `below`, and its manifest if it has one.
    pub fn read(
        target: &str,
        folder: &FilePath,
        below: Option<Pack>,
        session: &mut Session<'_>,
    ) -> Result<Pack, Reported> {
        let (path, at) = (folder.resolve(&session.sources), folder.0.span);
        let listed = model_files(session.inputs, &path, &["tera"]).map_err(|error| {
            let message = format!("cannot list `{}`: {error}", path.display());
            session.report(UNREADABLE_FILE.at(at, message).help("name the target's folder"))
        })?;
        let manifest = path.join(MANIFEST);
        let mut pack = match below {
            Some(below) if session.is_missing(&manifest) => {
                if listed.is_empty() {
                    warn_of_empty_folder(target, &path, at, session);
                }
                below
            }
            _ => {
                let root = resolve::file(session, &manifest, at);
                let (templates, files) =
                    below.map(|below| (below.templates, below.files)).unwrap_or_default();
                let pack = Pack::new(&root, templates, session)?;
                if pack.manifest.files.is_some() { pack } else { Pack { files, ..pack } }
            }
        };
        for template in listed {
            let name = template.strip_prefix(&path).unwrap_or(&template).to_string_lossy();
            pack.templates
                .extend(session.read_file(&template, at, false).map(|file| (name.into(), file)));
        }
        if pack.manifest.files.is_none() && pack.files.is_empty() {
            pack.files =
                pack.templates.iter().map(|(name, file)| whole_site_rule(name, *file)).collect();
        }
        pack.match_editions(target, session)?;
        pack.warn_of_unused_templates(session);
        Ok(pack)
    }

    fn warn_of_unused_templates(&self, session: &mut Session<'_>) {
        let Session { sources, diagnostics, .. } = session;
        for (name, &file) in
            self.templates.iter().filter(|(_, file)| sources.file(**file).location.is_some())
        {
            // A file of components is used without being named.
            let is_rendered = self.files.iter().any(|rule| rule.template.value == *name);
            if is_rendered
                || self.mentions(name, sources)
                || sources.file(file).text.contains("endcomponent")
            {
                continue;
            }
            let help = match words::closest(name, self.templates.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean to override `{}`?", meant.word),
                None => "list it in `target.yaml`".into(),
            };
            let diagnostic = cause!(NO_EFFECT, "unused-template")
                .at(Span::new(file, 0..0), format!("nothing uses the template `{name}`"));
            diagnostics.push(diagnostic.help(help));
        }
    }
}

fn whole_site_rule(template: &str, file: FileId) -> FileRule {
    let span = Span::new(file, 0..0);
    let path = At::new(template.strip_suffix(".tera").unwrap_or(template).into(), span);
    FileRule {
        span,
        template: At::new(template.into(), span),
        path,
        scope: Scope::Site,
        when: None,
        executable: false,
    }
}

fn warn_of_empty_folder(target: &str, folder: &Path, at: Span, session: &mut Session<'_>) {
    let message = format!("`{}` holds no `.tera` file", folder.display());
    let help = format!("`rackc targets {target}` lists the templates that it can override");
    session.report(cause!(NO_EFFECT, "empty-override").at(at, message).help(help));
}
