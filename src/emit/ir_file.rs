//! `model.json`: the planned site, as it is.

use std::borrow::Cow;

use super::descriptor::{Descriptor, Job};
use crate::diagnostic::Diagnostics;
use crate::output::OutputFile;
use crate::source::redact_urls;

pub static TARGET: Descriptor = Descriptor {
    name: "ir",
    summary: Some("The planned site as JSON"),
    is_default: Some(|_| true),
    files,
    ..Descriptor::BLANK
};

/// More than is usual. Growing the text would copy it, while room that is never used costs nothing.
const BYTES_FOR_A_NODE: usize = 5000;

fn files(job: Job<'_>, _: &mut Diagnostics) {
    if !job.destination.wants_files() {
        return;
    }
    let mut json = Vec::with_capacity(job.site.nodes.len() * BYTES_FOR_A_NODE);
    // Writing to a vector fails only for a key that is no text, and the IR has none.
    _ = serde_json::to_writer_pretty(&mut json, &**job.site);
    json.push(b'\n');
    let json = String::from_utf8(json).unwrap_or_default();
    let content = match redact_urls(&json) {
        Cow::Owned(redacted) => redacted,
        Cow::Borrowed(_) => json,
    };
    job.write(OutputFile::new("model.json", content));
}
