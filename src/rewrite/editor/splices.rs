//! Applies a file's splices, and reads the result back before anyone trusts it.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;

use super::file::{FileEditor, Splice};
use super::syntax::Syntax;
use crate::source::{Encoding, FileId, SourceFile, Sources, encode};

/// A text, and the same lines with their secrets hidden.
#[derive(Clone, Default)]
pub struct Version {
    pub text: String,
    pub masked: String,
}

impl Version {
    fn of(text: String) -> Version {
        let mut sources = Sources::default();
        let file = sources.add_text("", &text);
        Version { masked: sources.masked_text(file), text }
    }
}

/// New content for one file.
#[derive(Clone)]
pub struct Revision {
    pub path: PathBuf,
    /// A file that does not exist yet has none.
    pub old: Option<Version>,
    pub new: Version,
    /// The file is to be deleted.
    pub is_removal: bool,
    encoding: Encoding,
}

impl Revision {
    pub fn of_new(path: PathBuf, text: String) -> Revision {
        let new = Version::of(text);
        Revision { path, old: None, new, is_removal: false, encoding: None }
    }

    /// Gives the file a whole new text, or without one removes it.
    pub fn replacing(file: &SourceFile, text: Option<String>) -> Revision {
        Revision {
            path: file.path.clone(),
            old: Some(Version::of(file.text.to_string())),
            is_removal: text.is_none(),
            new: Version::of(text.unwrap_or_default()),
            encoding: file.encoding,
        }
    }

    /// The new content, in the encoding that the file has.
    pub fn bytes(&self) -> Vec<u8> {
        encode(&self.new.text, self.encoding)
    }
}

type Fault = (Range<usize>, &'static str);

/// Gives nothing if the text stays as it is.
pub fn apply(file: FileEditor, id: FileId, sources: &Sources) -> Result<Option<Revision>, Fault> {
    let FileEditor { syntax, mut splices, .. } = file;
    splices.sort_by_key(|it| (it.range.start, it.range.end, Reverse(it.holder_start)));
    // Each user of a shared value asks for the same edit.
    let mut seen = rustc_hash::FxHashSet::default();
    splices.retain(|it| seen.insert((it.range.clone(), it.text.clone())));
    if let Some(pair) = splices.windows(2).find(|it| it[1].range.start < it[0].range.end) {
        return Err((
            pair[1].range.clone(),
            "this text is shared, and its users need different edits",
        ));
    }
    let text = spliced(&syntax.text, &splices);
    if text == *syntax.text {
        return Ok(None);
    }
    check(&syntax, &text, &splices)?;
    let source = sources.file(id);
    let old = Version { text: source.text.to_string(), masked: sources.masked_text(id) };
    let new = Version { text, masked: spliced(&old.masked, &splices) };
    Ok(Some(Revision {
        path: source.path.clone(),
        old: Some(old),
        new,
        is_removal: false,
        encoding: source.encoding,
    }))
}

fn spliced(old: &str, splices: &[Splice]) -> String {
    let (mut text, mut from) = (String::with_capacity(old.len()), 0);
    for splice in splices {
        text += old.get(from..splice.range.start).unwrap_or_default();
        text += &splice.text;
        from = splice.range.end;
    }
    text + old.get(from..).unwrap_or_default()
}

fn check(old: &Syntax, text: &str, splices: &[Splice]) -> Result<(), Fault> {
    let first = splices.first().map(|it| it.range.clone()).unwrap_or_default();
    if old.is_opaque {
        return Ok(());
    }
    let new =
        Syntax::parse(text.into()).ok_or((first.clone(), "the file would not be valid YAML"))?;
    let (mut added, mut removed) = (0, 0);
    for splice in splices {
        let start = splice.range.start + added - removed;
        let found = new.leaf(&(start..start + splice.text.len())).and_then(|leaf| leaf.text());
        if splice.reads_as.as_deref().is_some_and(|meant| found != Some(meant)) {
            return Err((splice.range.clone(), "the new value would be read as something else"));
        }
        (added, removed) = (added + splice.text.len(), removed + splice.range.len());
    }
    // New values can bring comments of their own.
    let mut kept = sorted_comments(&new).into_iter();
    if !sorted_comments(old).into_iter().all(|comment| kept.any(|other| other == comment)) {
        return Err((first, "a comment in this file would be lost"));
    }
    Ok(())
}

/// A comment may move with its entry.
fn sorted_comments(syntax: &Syntax) -> Vec<&str> {
    let mut comments = syntax.comments(0..syntax.text.len());
    comments.sort_unstable();
    comments
}
