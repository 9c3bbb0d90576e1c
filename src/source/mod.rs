//! The text that a model was read from, and positions in it.

mod credential;
mod encoding;
mod inputs;
mod mask;
mod memory;
mod position;
mod rendering;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub use credential::{REDACTED, is_credential, redact_urls, url_credentials};
pub use encoding::{Decoded, Encoding, decode, encode, text_of};
pub use inputs::{EntryKind, Inputs, is_yaml, tidy_path};
pub use mask::{is_secret_key, mentions_secret};
pub use memory::MemoryInputs;
pub use position::Position;
pub use rendering::Piece;

/// A short string that is cheap to clone.
pub type Text = smol_str::SmolStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// The alias through which a value was reached. The default is "none".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Via(u32);

impl Via {
    /// The outer alias tells the reader more: it names the user of a shared value.
    pub fn or(self, inner: Via) -> Via {
        if self == Via::default() { inner } else { self }
    }
}

/// A range of bytes in a file. The default points nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    pub via: Via,
}

impl Span {
    pub const NONE: Span = Span { file: FileId(0), start: 0, end: 0, via: Via(0) };

    pub fn new(file: FileId, range: Range<usize>) -> Span {
        let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        Span { file, start: offset(range.start), end: offset(range.end), via: Via::default() }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_none(self) -> bool {
        self.file == FileId::default()
    }

    pub fn or(self, fallback: Span) -> Span {
        if self.is_none() { fallback } else { self }
    }

    /// The same text, however it was reached.
    pub fn direct(self) -> Span {
        Span { via: Via::default(), ..self }
    }
}

#[derive(Debug)]
pub struct SourceFile {
    /// The path as the user would write it, or a name in angle brackets.
    pub path: PathBuf,
    /// The absolute path. Built-in data and command-line text have none.
    pub location: Option<PathBuf>,
    /// The decoded text, without a byte order mark.
    pub text: Arc<str>,
    pub encoding: Encoding,
    /// The `!include` that first brought this file in.
    pub included_at: Option<Span>,
    /// Only the text that a template gave has these.
    pieces: Option<Vec<Piece>>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: &Path, location: Option<PathBuf>, text: &str) -> SourceFile {
        SourceFile {
            path: path.to_owned(),
            location,
            text: text.into(),
            encoding: None,
            included_at: None,
            pieces: None,
            line_starts: OnceLock::new(),
        }
    }
}

/// One `!os_env` tag and what it found.
#[derive(Clone, Debug)]
pub struct VariableUse {
    pub name: Text,
    /// The variable's text, if it is set.
    pub value: Option<String>,
    pub has_default: bool,
}

/// Every file that one compilation has read.
#[derive(Debug)]
pub struct Sources {
    files: Vec<SourceFile>,
    aliases: Vec<Span>,
    variables: FxHashMap<Span, VariableUse>,
    secrets: FxHashSet<Span>,
}

impl Default for Sources {
    fn default() -> Self {
        let mut sources = Sources {
            files: Vec::new(),
            aliases: vec![Span::NONE],
            variables: FxHashMap::default(),
            secrets: FxHashSet::default(),
        };
        sources.add_text("nowhere", "");
        sources
    }
}

impl Sources {
    pub fn add_file(
        &mut self,
        path: &Path,
        location: Option<PathBuf>,
        text: &str,
        encoding: Encoding,
        included_at: Option<Span>,
    ) -> FileId {
        self.files.push(SourceFile {
            encoding,
            included_at,
            ..SourceFile::new(path, location, text)
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds text that has no file of its own.
    pub fn add_text(&mut self, name: &str, text: &str) -> FileId {
        self.add_file(Path::new(&format!("<{name}>")), None, text, None, None)
    }

    /// Makes the files after the first `count` ones that nobody can open or edit, as in an archive.
    pub fn drop_locations_after(&mut self, count: usize) {
        self.files.iter_mut().skip(count).for_each(|file| file.location = None);
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter()
    }

    pub fn variables(&self) -> impl Iterator<Item = (Span, &VariableUse)> {
        self.variables.iter().map(|(span, variable)| (*span, variable))
    }

    pub fn is_secret(&self, span: Span) -> bool {
        self.secrets.contains(&span.direct())
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }

    pub fn add_alias(&mut self, at: Span) -> Via {
        self.aliases.push(at);
        Via(self.aliases.len() as u32 - 1)
    }

    /// Where the alias that led to `span` is written.
    pub fn alias_of(&self, span: Span) -> Option<Span> {
        Some(self.aliases[span.via.0 as usize]).filter(|alias| !alias.is_none())
    }

    pub fn add_variable(&mut self, at: Span, variable: VariableUse) {
        self.variables.insert(at.direct(), variable);
    }

    /// Every value that an `!os_env` tag produced has the tag's span.
    pub fn variable_at(&self, span: Span) -> Option<&VariableUse> {
        self.variables.get(&span.direct())
    }

    /// Keeps the text at `span` out of every excerpt.
    pub fn mark_secret(&mut self, span: Span) {
        self.secrets.extend(self.in_template(span.direct()));
        self.secrets.insert(span.direct());
    }

    /// Every password or token that is written in a URL.
    pub fn url_credentials(&self) -> impl Iterator<Item = Span> {
        self.files.iter().zip(0..).flat_map(|(file, id)| {
            url_credentials(&file.text).into_iter().map(move |range| Span::new(FileId(id), range))
        })
    }

    /// The file's text with each byte of a secret replaced by `*`, so that offsets still hold.
    pub fn masked_text(&self, id: FileId) -> String {
        let known = self.secrets.iter().filter(|span| span.file == id).map(|span| span.range());
        mask::masked(&self.file(id).text, known)
    }
}
