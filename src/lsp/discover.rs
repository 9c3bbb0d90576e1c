//! Guesses which models a file may belong to. Compiling one settles whether it reads the file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use walkdir::{DirEntry, WalkDir};

use super::formats::{self, Outlined};
use super::overlay::Overlay;
use super::syntax::Outline;
use crate::normalize::format::{FolderReader, Format, Part};
use crate::normalize::plugins::find_file;
use crate::normalize::plugins::format::METADATA;
use crate::output::OUTPUT_MANIFEST;
use crate::project::{FILE_NAMES, is_named_project};
use crate::source::Inputs;

/// An editor may be opened on a home folder, so the search is bounded.
const MOST_ENTRIES: usize = 20_000;
const LARGEST_SEARCHED_FILE: u64 = 4 << 20;
const MOST_INCLUDERS: usize = 32;
/// How many folders above a file the top of its model's folder may be.
const MODEL_DEPTH: usize = 4;
const BUILD_FOLDERS: [&str; 2] = ["node_modules", "target"];

pub struct Search<'a> {
    inputs: &'a Overlay,
    folders: &'a [PathBuf],
    file: &'a Path,
    /// The project files and the files with an `!include` in the workspace, with their text.
    linking: OnceCell<Vec<(PathBuf, String)>>,
}

impl<'a> Search<'a> {
    pub fn new(inputs: &'a Overlay, folders: &'a [PathBuf], file: &'a Path) -> Self {
        Search { inputs, folders, file, linking: OnceCell::new() }
    }

    /// The likeliest first. A project comes before the model that it names, as it adds settings.
    pub fn candidates(&self) -> impl Iterator<Item = PathBuf> {
        let mut files = vec![self.file.to_owned()];
        let mut next = 0;
        let outwards = std::iter::from_fn(move || {
            if next > 0 {
                let includers = self.includers(files.get(next - 1)?);
                let new: Vec<_> = includers.filter(|it| !files.contains(it)).collect();
                files.extend(new);
            }
            next += 1;
            files.get(next - 1).filter(|_| next <= MOST_INCLUDERS).cloned()
        });
        outwards.flat_map(move |file| {
            let above = self.projects_above(&file);
            let others = std::iter::once_with(move || {
                let mut others = self.projects_naming(&file);
                others.extend(self.own_model(&file));
                others
            });
            above.into_iter().chain(others.flatten())
        })
    }

    /// The model that the file's own content makes it a part of.
    fn own_model(&self, file: &Path) -> Option<PathBuf> {
        let text = self.inputs.text(file)?;
        match formats::kind_of(file, &Outline::new(&text)).map(|kind| kind.part) {
            Some(Part::Project | Part::Model) => Some(file.to_owned()),
            Some(Part::OfPlugin) => find_file(file.parent()?, METADATA, self.inputs),
            part => Format::folder_readers().find_map(|(_, reader)| {
                self.model_folder(file, reader, part == Some(Part::OfFolder))
            }),
        }
    }

    /// A main file of an unusual name is looked for only if `file` is surely part of a model.
    fn model_folder(&self, file: &Path, reader: &FolderReader, is_sure: bool) -> Option<PathBuf> {
        let folders = || file.ancestors().skip(1).take(MODEL_DEPTH);
        let has_usual_file =
            |folder: &&Path| reader.main_files(folder).any(|main| self.inputs.kind(&main).is_ok());
        let unusual = || folders().find(|folder| is_sure && self.has_main_file(folder, reader));
        let top = folders().find(has_usual_file).or_else(unusual);
        top.filter(|_| formats::is_yaml(file)).map(Path::to_owned)
    }

    fn has_main_file(&self, folder: &Path, reader: &FolderReader) -> bool {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files = entries.map(|entry| entry.path()).filter(|path| formats::is_yaml(path));
        files.any(|path| {
            let text = self.inputs.text(&path).unwrap_or_default();
            (reader.is_main)(&Outlined { path: &path, outline: &Outline::new(&text) })
        })
    }

    fn projects_above(&self, file: &Path) -> Vec<PathBuf> {
        let folders = file.ancestors().skip(1);
        let paths = folders.flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
        paths.filter(|path| self.inputs.kind(path).is_ok()).collect()
    }

    /// The projects in which some value is the path of the file, or of a folder above it.
    fn projects_naming(&self, file: &Path) -> Vec<PathBuf> {
        let names_file = |project: &Path, text: &str| {
            let outline = Outline::new(text);
            let values = outline.ids().filter_map(|slot| outline.scalar(slot));
            let mut paths = values.filter(|value| value.contains('/'));
            paths.any(|path| file.starts_with(self.inputs.locate(&project.with_file_name(path))))
        };
        let projects = self.linking().iter().filter(|(path, _)| is_named_project(path));
        projects.filter(|(path, text)| names_file(path, text)).map(|it| it.0.clone()).collect()
    }

    /// The files that include one of this name, nearest first.
    fn includers(&self, file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let includes_it = |line: &str| line.contains("!include") && line.contains(&*name);
        let found = self.linking().iter().filter(|(_, text)| text.lines().any(includes_it));
        let mut found: Vec<PathBuf> = found.map(|(path, _)| self.inputs.locate(path)).collect();
        found.sort_by_key(|path| file.ancestors().position(|folder| path.starts_with(folder)));
        found.into_iter()
    }

    fn linking(&self) -> &[(PathBuf, String)] {
        self.linking.get_or_init(|| {
            let mut files: IndexSet<PathBuf> = self.inputs.buffers.keys().cloned().collect();
            files.extend(self.yaml_nearby());
            let read = files.into_iter().filter_map(|path| {
                let text = self.inputs.text(&path)?;
                (is_named_project(&path) || text.contains("!include")).then_some((path, text))
            });
            read.collect()
        })
    }

    /// From the file outwards, so that the bound cuts off what is far away.
    fn yaml_nearby(&self) -> impl Iterator<Item = PathBuf> {
        let workspace = self.folders.iter().find(|folder| self.file.starts_with(folder));
        let nearby = self.file.ancestors().take(3).filter(|it| it.parent().is_some()).last();
        let top = workspace.map(PathBuf::as_path).or(nearby).unwrap_or(self.file);
        let folders = self.file.ancestors().skip(1).take_while(move |it| it.starts_with(top));
        let entries = folders.zip(self.file.ancestors()).flat_map(|(folder, searched)| {
            let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
            walk.filter_entry(move |entry| entry.path() != searched && is_source(entry))
        });
        let entries = entries.take(MOST_ENTRIES).flatten();
        let yaml = entries.filter(|entry| formats::is_yaml(entry.path()) && is_small(entry));
        yaml.map(DirEntry::into_path)
    }
}

fn is_small(entry: &DirEntry) -> bool {
    entry.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_SEARCHED_FILE)
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_built =
        || BUILD_FOLDERS.contains(&&*name) || entry.path().join(OUTPUT_MANIFEST).exists();
    entry.depth() == 0 || !(name.starts_with('.') || (entry.file_type().is_dir() && is_built()))
}
