//! `compile --check`: how the output folder differs from what would be written.

use std::fmt::Write;
use std::fs;

use super::{Changes, State, replace};
use crate::cli::rewrite::unified_diff;
use crate::output::FileMode;
use crate::source::Sources;

impl Changes<'_> {
    /// A unified diff, and the number of files that differ.
    pub fn review(&self) -> (String, usize) {
        let (mut text, mut differing) = (String::new(), 0);
        for (file, state) in &self.held {
            let path = self.folder.join(&file.path);
            let shown = path.display().to_string();
            let old = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
            // Git keeps no mode but the executable bit, so a checkout must not fail for another.
            if *state == State::Changed && old == file.content && file.is_private() {
                continue;
            }
            differing += 1;
            let was_private =
                fs::metadata(&path).is_ok_and(|it| replace::has_mode(&it, FileMode::Private));
            _ = match state {
                State::Added => writeln!(text, "added: {shown}"),
                _ if old == file.content => {
                    writeln!(text, "changed: {shown} (it must be executable)")
                }
                _ if file.is_private() || was_private => {
                    writeln!(text, "changed: {shown} (it holds a secret, so it is not shown)")
                }
                _ => {
                    let (new, masked) = (file.content.as_str(), masked(&old));
                    let diff = unified_diff([&shown; 2], [&old, new], [&masked, new]);
                    write!(text, "changed: {shown}\n{diff}")
                }
            };
        }
        for path in &self.removed {
            _ = writeln!(text, "removed: {}", self.folder.join(path).display());
        }
        (text, differing + self.removed.len())
    }
}

/// A checkout loses the mode that tells of a secret, and the model may since have dropped it.
fn masked(old: &str) -> String {
    let mut sources = Sources::default();
    let file = sources.add_text("old output", old);
    sources.masked_text(file)
}
