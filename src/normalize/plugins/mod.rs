//! Fuel plugins as role definitions.

use super::Model;
use crate::decode::{Ignored, record};
use crate::ir::Draft;
use crate::project::{FilePath, Project};
use crate::session::Session;

record! {
    /// A plugin that the project uses.
    pub struct Entry(Snake, Error) {
        path: FilePath,
    }
}

pub type Release = Ignored;
pub type Cluster = Ignored;

/// The project's plugins, read.
pub struct Loaded {}

pub fn read(_project: &Project, _model: &Model, _session: &mut Session<'_>) -> Loaded {
    Loaded {}
}

pub fn apply(
    _loaded: &Loaded,
    _project: &Project,
    _model: &Model,
    _draft: &mut Draft,
    _session: &mut Session<'_>,
) {
}
