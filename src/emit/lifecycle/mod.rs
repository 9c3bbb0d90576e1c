mod machine;

pub use machine::objection;

use super::Job;
use crate::compile::OutputFile;
use crate::session::Session;

pub fn is_default(_job: Job<'_>) -> bool {
    false
}

pub fn emit(_job: Job<'_>, _session: &mut Session<'_>) -> Vec<OutputFile> {
    Vec::new()
}

/// The template variable that has this target's name.
pub fn view(_job: Job<'_>, _session: &mut Session<'_>) -> tera::Value {
    tera::Value::none()
}

crate::decode::record! {
    pub struct Settings(Snake, Error) {
        previous: Option<crate::project::FilePath>,
    }
}

impl Settings {
    /// The files that the settings name.
    pub fn inputs(&self) -> impl Iterator<Item = &crate::project::FilePath> {
        self.previous.iter()
    }
}
