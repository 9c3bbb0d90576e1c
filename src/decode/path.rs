//! Paths that a file names.

use std::path::{Path, PathBuf};

use super::{At, Decode, Shape, Value};
use crate::diagnostic::Reported;
use crate::session::Session;
use crate::source::{Sources, Text, tidy_path};

/// A path, which starts at the folder of the file that holds it.
#[derive(Clone, Debug)]
pub struct FilePath(pub At<Text>);

impl FilePath {
    pub fn resolve(&self, sources: &Sources) -> PathBuf {
        let file = sources.file(self.0.span.file);
        let folder = file.path.parent().filter(|_| file.location.is_some());
        tidy_path(&folder.unwrap_or(Path::new("")).join(self.0.as_str()))
    }
}

impl Decode for FilePath {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        At::decode(value, session).map(FilePath)
    }

    fn shape() -> Shape {
        Text::shape()
    }
}
