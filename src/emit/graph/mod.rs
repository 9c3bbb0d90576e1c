use super::Job;
use crate::compile::OutputFile;
use crate::session::Session;

pub fn is_default(_job: Job<'_>) -> bool {
    false
}

pub fn emit(_job: Job<'_>, _session: &mut Session<'_>) -> Vec<OutputFile> {
    Vec::new()
}
