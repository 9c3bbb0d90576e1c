//! What an input format declares about itself. Discovery, inventories, schemas and the language
//! server all work from this.

use std::any::Any;
use std::path::{Path, PathBuf};

use super::{FORMATS, Inventory};
use crate::decode::{Field, Record, Shape};
use crate::diagnostic::{Reported, words};
use crate::ir::Draft;
use crate::load::Node;
use crate::lock::Lock;
use crate::project::Project;
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, SourceFile, Span};

pub struct Format {
    /// What messages call it, such as "a devops template".
    pub title: &'static str,
    /// Whether a file is in this format before it is parsed. It is then not parsed as YAML.
    pub claims_text: fn(&SourceFile) -> bool,
    pub claims_tree: fn(&Node) -> Claim,
    pub reader: Reader,
    /// Reads a file that the project names under `inventory`.
    pub inventory: Option<fn(&Document, &mut Inventory, &mut Session<'_>)>,
    /// Its kinds of file, for schemas and the editor.
    pub file_kinds: fn() -> Vec<FileKind>,
    /// The keys that it adds to the project file.
    pub project_keys: fn() -> Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    No,
    /// A project file could look the same.
    Weak,
    Sure,
}

impl Claim {
    pub fn sure_if(is_sure: bool) -> Claim {
        if is_sure { Claim::Sure } else { Claim::No }
    }
}

pub type Outcome = Result<Box<dyn Model>, Reported>;

/// What a model in the format consists of, and how it is read.
pub enum Reader {
    File(fn(&Document, &mut Session<'_>) -> Outcome),
    /// One file, which may have to be rendered with values of the project.
    Template(fn(&Document, &Project, &mut Session<'_>) -> Outcome),
    /// One file or several.
    Pages(fn(&[Document], &mut Session<'_>) -> Outcome),
    Folder(FolderReader),
    /// The format can only be an inventory.
    None,
}

pub struct FolderReader {
    pub extensions: &'static [&'static str],
    /// The usual name of the file at the top of the folder, without its extension.
    pub main_file: &'static str,
    /// Whether a file of another name does that job.
    pub is_main: fn(&dyn Glimpse) -> bool,
    /// Text that each of the model's files holds.
    pub marker: &'static str,
    pub read: fn(&Path, &Surroundings<'_>, &mut Session<'_>) -> Outcome,
}

impl FolderReader {
    pub fn main_files(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let main = folder.join(self.main_file);
        self.extensions.iter().map(move |extension| main.with_extension(extension))
    }
}

/// What the project and the command line say to a format that reads a folder.
pub struct Surroundings<'a> {
    pub named_at: Span,
    /// The project file's tree, with `--set` laid over it.
    pub project: &'a Node,
    /// What `--set` says.
    pub overrides: &'a Node,
    pub virt_config: Option<&'a Path>,
    pub services: Option<&'a Path>,
    /// Files and folders that may lie in the model's folder, but are no part of the model.
    pub foreign: Vec<PathBuf>,
}

impl Format {
    /// What a format starts from, so that it names only what it has.
    pub const BLANK: Format = Format {
        title: "",
        claims_text: |_| false,
        claims_tree: |_| Claim::No,
        reader: Reader::None,
        inventory: None,
        file_kinds: Vec::new,
        project_keys: Vec::new,
    };

    pub fn folder_readers() -> impl Iterator<Item = (&'static Format, &'static FolderReader)> {
        FORMATS.iter().filter_map(|format| match &format.reader {
            Reader::Folder(reader) => Some((*format, reader)),
            _ => None,
        })
    }
}

/// A file, and the format that claims it most strongly.
#[derive(Clone)]
pub struct Document {
    pub file: FileId,
    /// Null if the format claimed the text.
    pub root: Node,
    pub format: Option<&'static Format>,
    pub claim: Claim,
}

impl Document {
    pub fn parse(file: FileId, session: &mut Session<'_>) -> Document {
        let source = session.sources.file(file);
        if let Some(format) = FORMATS.iter().find(|format| (format.claims_text)(source)) {
            return Document::unparsed(file, format);
        }
        Document::of_tree(file, session)
    }

    /// Parses the file, whatever its name says.
    pub fn of_tree(file: FileId, session: &mut Session<'_>) -> Document {
        let root = resolve::documents(session, file);
        let claims = FORMATS.iter().map(|format| ((format.claims_tree)(&root), *format));
        let claims = claims.filter(|(claim, _)| *claim > Claim::No);
        // Of equal claims, the earlier format's wins.
        let (claim, format) = claims.rev().max_by_key(|(claim, _)| *claim).unzip();
        Document { file, root, format, claim: claim.unwrap_or(Claim::No) }
    }

    pub fn unparsed(file: FileId, format: &'static Format) -> Document {
        let root = Node::null(Span::new(file, 0..0));
        Document { file, root, format: Some(format), claim: Claim::Sure }
    }

    /// What a file holds, for someone who has taken it for another.
    pub fn outline(&self) -> String {
        let first = self.root.items().first();
        let keys: Vec<_> = first
            .unwrap_or(&self.root)
            .entries()
            .iter()
            .map(|entry| words::excerpt(entry.name()))
            .collect();
        match (first, keys.is_empty()) {
            (_, true) => "it holds no mapping with keys".into(),
            (Some(_), _) => format!("it is a list, whose first item has {}", words::listed(&keys)),
            (None, _) => format!("it is a mapping with {}", words::listed(&keys)),
        }
    }

    pub fn start(&self) -> Span {
        Span::new(self.file, 0..0)
    }
}

/// A model that is read but not yet interpreted.
pub trait Model: Any + Send + Sync {
    fn draft(&self, context: Context<'_>, session: &mut Session<'_>) -> Draft;

    /// For a model of several files, where a diagnostic without a place of its own is put.
    fn start(&self) -> Option<Span> {
        None
    }
}

impl dyn Model {
    /// For the few features that are about one format.
    pub fn of_type<T: Model>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    pub inventory: &'a Inventory,
    pub lock: &'a Lock,
}

/// A kind of file that rackc reads.
pub struct FileKind {
    /// What `rackc schema` takes, and the schema's file name in `grammar/`.
    pub name: String,
    pub title: String,
    /// The IR has none, because serde reads it.
    pub shape: Option<Shape>,
    pub part: Part,
    /// An editor opens any YAML, so this is stricter than the format's claims.
    pub matches: Box<Test>,
}

type Test = dyn Fn(&dyn Glimpse) -> bool + Send + Sync;

/// How a file leads to what must be compiled to check it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Project,
    Model,
    OfFolder,
    OfPlugin,
    /// Only a project or the command line names it.
    Aside,
}

impl FileKind {
    pub fn new(
        name: &str,
        title: &str,
        shape: impl Into<Option<Shape>>,
        part: Part,
        matches: impl Fn(&dyn Glimpse) -> bool + Send + Sync + 'static,
    ) -> FileKind {
        let (name, title) = (name.into(), title.into());
        FileKind { name, title, shape: shape.into(), part, matches: Box::new(matches) }
    }
}

/// What an editor can tell of a file that may not parse.
pub trait Glimpse {
    fn file_name(&self) -> &str;

    /// Whether these keys stand one inside the other.
    fn has(&self, keys: &[&str]) -> bool;

    fn top_keys(&self) -> Vec<&str>;

    /// Whether the value of this top-level key is the path of something that exists.
    fn names_a_file(&self, key: &str) -> bool;

    /// Whether the file of this name in the same folder passes the test.
    fn neighbour(&self, name: &str, test: fn(&dyn Glimpse) -> bool) -> bool;

    fn keys_known_to(&self, record: &Record) -> usize {
        self.top_keys().into_iter().filter(|key| record.field(key).is_some()).count()
    }

    fn is_mostly(&self, record: &Record) -> bool {
        self.keys_known_to(record) * 3 > self.top_keys().len() * 2
    }
}
