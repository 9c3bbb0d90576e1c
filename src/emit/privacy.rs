//! The last look at every file, so that no target or template can give a credential away.
//!
//! A URL is of no use without its password, so it reaches targets whole, and is escaped as any text
//! is. The file that holds it is then kept from other users.

use std::path::PathBuf;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{REDACTED_SECRET, redacted};
use crate::diagnostic::{Diagnostics, INCONSISTENT, cause, codes};
use crate::ir::ATTRIBUTE_PLACEHOLDER;
use crate::output::{Destination, Gathered, OutputFile};
use crate::source::{REDACTED, Sources, Span, url_credentials};

codes! {
    /// A URL in the model has a password or a token in it, so each file that needs the URL can be
    /// read only by its owner. A web or TFTP server that runs as another user cannot serve such a
    /// file until you give it access, and whoever can fetch the file can read the password.
    PRIVATE_OUTPUT: Note = "private-output" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan], image: 'https://me:hunter2@images.example.net/a.qcow2'}}
    ");
}

/// The folders whose files are meant to hold placeholders.
const IR_FOLDER: &str = "ir";
const FACTS_FOLDER: &str = "inventory/facts";

/// Looks at each file on its way to the destination.
pub struct Screen<'a> {
    next: &'a dyn Destination,
    /// The files that hold a placeholder, each with the first one.
    placeholders: Gathered<(PathBuf, String)>,
    /// The files that have a URL whose credential an IR file has lost.
    redacted: Gathered<PathBuf>,
    /// The files that were made private, each with its first credential.
    private: Gathered<(PathBuf, String)>,
}

impl Destination for Screen<'_> {
    fn take(&self, mut file: OutputFile) {
        if !file.path.starts_with(IR_FOLDER) {
            self.scan(&mut file);
        }
        self.next.take(file);
    }

    fn wants_files(&self) -> bool {
        self.next.wants_files()
    }
}

impl<'a> Screen<'a> {
    pub fn before(next: &'a dyn Destination) -> Self {
        let (placeholders, redacted, private) = Default::default();
        Screen { next, placeholders, redacted, private }
    }

    fn scan(&self, file: &mut OutputFile) {
        if let Some(placeholder) = unrevealed(file) {
            self.placeholders.push((file.path.clone(), placeholder));
        }
        let credentials = url_credentials(&file.content);
        let mut texts = credentials.into_iter().map(|range| &file.content[range]);
        if texts.clone().any(|text| text == REDACTED) {
            self.redacted.push(file.path.clone());
        } else if let Some(text) = texts.next().filter(|_| !file.is_private()) {
            self.private.push((file.path.clone(), text.to_owned()));
            file.make_private();
        }
    }

    /// `start` is where to report what has no place of its own.
    pub fn report(self, start: Span, sources: &Sources, diagnostics: &mut Diagnostics) {
        for (path, placeholder) in self.placeholders.sorted_by(|(path, _)| path) {
            let cause = cause!(INCONSISTENT, "placeholder-in-output");
            diagnostics.push_shared(cause, path.iter().next(), |code| {
                let path = path.display();
                code.at(start, format!("`{path}` holds `{placeholder}` in place of the value"))
                    .note("an attribute that is named like a credential is a secret")
                    .help("print it with `| reveal` in the template, or rename the attribute")
            });
        }
        for path in self.redacted.sorted_by(|path| path) {
            diagnostics.push_shared(&REDACTED_SECRET, (), |_| {
                redacted(REDACTED, place_of(REDACTED, sources).or(start))
                    .label(format!("the password of a URL in `{}`", path.display()))
            });
        }
        let private = self.private.sorted_by(|(path, _)| path);
        let Some((_, text)) = private.first() else { return };
        let paths: Vec<_> = private.iter().map(|(path, _)| path.display()).collect();
        let message = "a URL has a credential, so only their owner can read the files that need it";
        diagnostics.push(
            PRIVATE_OUTPUT
                .at(place_of(text, sources).or(start), message)
                .note(format!("those are {}", crate::diagnostic::words::listed(&paths)))
                .help("keep them out of version control, and give access to whatever serves them"),
        );
    }
}

/// The first placeholder of an attribute that a template printed as it is.
fn unrevealed(file: &OutputFile) -> Option<String> {
    static FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(ATTRIBUTE_PLACEHOLDER));
    let start =
        FINDER.find(file.content.as_bytes()).filter(|_| !file.path.starts_with(FACTS_FOLDER))?;
    let rest = &file.content[start..];
    Some(rest[..=rest.find('>')?].to_owned())
}

/// Where the model has a URL with this credential. Text in the IR keeps no place.
fn place_of(credential: &str, sources: &Sources) -> Span {
    let written = sources.url_credentials().find(|span| sources.text(*span) == credential);
    let given = || {
        let holders = sources.variables().filter(|(_, variable)| {
            variable.value.as_ref().is_some_and(|value| value.contains(credential))
        });
        holders.map(|(span, _)| span).min()
    };
    written.or_else(given).unwrap_or_default()
}
