//! `!include PATH`

use std::path::PathBuf;

use super::{Resolver, measured_document};
use crate::diagnostic::{Diagnostic, codes, words};
use crate::load::{LIMIT_EXCEEDED, Measure, Node};
use crate::session::UNREADABLE_FILE;
use crate::source::{Span, tidy_path};

codes! {
    /// A file includes itself, directly or through others, or a variable's text asks for that
    /// same variable. The labels show each step of the loop.
    pub INCLUDE_CYCLE: Error = "include-cycle" => Project("
        nodes: !include nodes.yaml
        #> nodes.yaml
        web: !include nodes.yaml
    ");
}

const DEEPEST_INCLUDE: usize = 32;

impl Resolver<'_, '_> {
    pub(super) fn include(&mut self, written: &str, at: Span) -> (Node, Measure) {
        let path = match self.find(written, at) {
            Ok(path) => path,
            Err(diagnostic) => return (self.report(*diagnostic), Measure::default()),
        };
        let location = self.session.inputs.locate(&path);
        self.session.symbols.add_include(at, location.clone());
        if let Some(diagnostic) = self.endless(&location, written, at) {
            return (self.report(diagnostic), Measure::default());
        }
        if let Some(known) = self.session.included.get(&location) {
            return known.clone();
        }
        let included = match self.session.read_file(&path, at, true) {
            Ok(file) => measured_document(self.session, file, self.nesting),
            Err(_) => (Node::invalid(at), Measure::default()),
        };
        self.session.included.insert(location, included.clone());
        included
    }

    /// The including file's folder comes first, then the search path.
    fn find(&self, written: &str, at: Span) -> Result<PathBuf, Box<Diagnostic>> {
        let session = &*self.session;
        let folders = || std::iter::once(&self.folder).chain(&session.access.include_dirs);
        // A confined model must not learn what exists outside, so reading gets to refuse those.
        let is_there = |path: &PathBuf| match session.inputs.kind(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                !session.access.permits(&session.inputs.locate(path))
            }
            _ => true,
        };
        folders().map(|folder| folder.join(written)).find(is_there).ok_or_else(|| {
            let searched: Vec<_> =
                folders().map(|it| tidy_path(it).display().to_string()).collect();
            Box::new(
                UNREADABLE_FILE
                    .at(at, format!("cannot find the included file `{}`", words::excerpt(written)))
                    .note(format!("searched in {}", words::listed(&searched)))
                    .help("correct the path, or add a folder to search with `--include-dir`"),
            )
        })
    }

    fn endless(&self, location: &PathBuf, written: &str, at: Span) -> Option<Diagnostic> {
        let open = &self.nesting.files;
        if let Some(first) = open.iter().position(|path| path == location) {
            let names = open[first..].iter().chain([location]);
            let names: Vec<_> =
                names.map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
            let diagnostic = INCLUDE_CYCLE
                .at(at, format!("`{written}` ends up including itself"))
                .label("this closes the loop")
                .note(format!("the chain is {}", names.join(" -> ")));
            return Some(diagnostic.help("move what the files share to a file of its own"));
        }
        (open.len() > DEEPEST_INCLUDE).then(|| {
            LIMIT_EXCEEDED
                .at(at, format!("includes are nested more than {DEEPEST_INCLUDE} deep"))
                .help("include the files from one place")
        })
    }
}
