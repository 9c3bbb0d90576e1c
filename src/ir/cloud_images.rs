//! The cloud images that a model can ask for by name.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Architecture;

/// Where a distribution publishes an image.
#[derive(Deserialize, Serialize)]
pub struct Download {
    url: &'static str,
    /// The URL of a list that has the image's SHA-256 or SHA-512 digest.
    checksums: &'static str,
}

type Catalogue = IndexMap<&'static str, IndexMap<&'static str, Download>>;

/// By name, and then by architecture.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../stdlib/images.json")).unwrap_or_default()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    CATALOGUE.keys().copied()
}

pub fn find(name: &str, architecture: Architecture) -> Option<&'static Download> {
    CATALOGUE.get(name)?.get(architecture.word())
}
