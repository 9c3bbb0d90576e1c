//! Tells the kind of a file from its name and its keys.

use std::path::Path;

use super::syntax::{Outline, ROOT};
use crate::decode::Shape;
use crate::disk::DiskInputs;
use crate::normalize::format::{FileKind, Glimpse};
use crate::schema::FILE_KINDS;
pub use crate::source::is_yaml;
use crate::source::text_of;

pub struct Outlined<'a> {
    pub path: &'a Path,
    pub outline: &'a Outline<'a>,
}

impl Glimpse for Outlined<'_> {
    fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn has(&self, keys: &[&str]) -> bool {
        self.outline.has(keys)
    }

    fn top_keys(&self) -> Vec<&str> {
        self.outline.children(ROOT).filter_map(|slot| self.outline.key(slot)).collect()
    }

    fn names_a_file(&self, key: &str) -> bool {
        let named = self.outline.child(ROOT, key).and_then(|slot| self.outline.scalar(slot));
        named.is_some_and(|name| self.path.with_file_name(name).exists())
    }

    fn neighbour(&self, name: &str, test: fn(&dyn Glimpse) -> bool) -> bool {
        let path = &self.path.with_file_name(name);
        text_of(path, &DiskInputs::with_environment())
            .is_some_and(|text| test(&Outlined { path, outline: &Outline::new(&text) }))
    }
}

pub fn kind_of(path: &Path, outline: &Outline<'_>) -> Option<&'static FileKind> {
    FILE_KINDS.iter().find(|kind| (kind.matches)(&Outlined { path, outline }))
}

pub fn shape_of(kind: &FileKind) -> Shape {
    kind.shape.clone().unwrap_or(Shape::Any)
}
