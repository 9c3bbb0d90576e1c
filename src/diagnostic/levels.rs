//! The user's choice of which warnings to hear and which to fail on.

use super::{Code, Diagnostic, Severity, unknown};
use crate::source::{Span, Text};

/// Causes that have moved to another code. Their former names still allow and deny them.
pub(super) const MOVED: [(&str, &str); 2] = [
    ("not-expressible/install-without-boot", "not-installable/no-lease"),
    ("not-expressible/install-without-boot", "not-installable/no-boot-file"),
];

/// Each name is `CODE` or `CODE/CAUSE`.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub allowed: Vec<Text>,
    pub denied: Vec<Text>,
    pub deny_warnings: bool,
}

impl Levels {
    /// Returns whether the diagnostic stays. What is said of its cause beats what is said of its
    /// code.
    pub(super) fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        if diagnostic.severity == Severity::Error {
            return true;
        }
        let is_listed = |name: &Text| self.allowed.contains(name) || self.denied.contains(name);
        match diagnostic.names().find(is_listed) {
            Some(name) if self.allowed.contains(&name) => return false,
            Some(name) => {
                diagnostic.severity = Severity::Error;
                diagnostic.notes.push(format!("the project file denies `{name}`"));
                return true;
            }
            None => {}
        }
        if self.deny_warnings && diagnostic.severity == Severity::Warning {
            diagnostic.severity = Severity::Error;
            diagnostic.notes.push("`--deny-warnings` makes this an error".to_owned());
        }
        let advice = |name| format!("`lint: {{allow: [{name}]}}` hides this cause alone");
        diagnostic.notes.extend(diagnostic.exact_name().map(advice));
        true
    }
}

/// What is wrong with a name that the user allows or denies, if anything.
pub(super) fn misnamed(written: &str, at: Span, of_templates: &[Text]) -> Option<Diagnostic> {
    let Some(code) = Code::named(written) else {
        let adjustable = Code::all().into_iter().filter(|code| code.severity != Severity::Error);
        return Some(unknown("diagnostic code", written, at, adjustable.map(|code| code.name)));
    };
    let (name, (_, cause)) = (code.name, written.split_once('/')?);
    let causes = code.causes(of_templates);
    if causes.contains(cause) || MOVED.iter().any(|(former, _)| *former == written) {
        return None;
    }
    let diagnostic = unknown(&format!("cause of `{name}`"), cause, at, []);
    Some(match super::words::closest(cause, causes.into_iter()) {
        Some(meant) => {
            let meant_name = format!("{name}/{}", meant.word);
            diagnostic
                .help(format!("did you mean `{meant_name}`?"))
                .replace_with(&meant_name, meant.is_clear)
        }
        None => diagnostic.help(format!("`rackc explain {name}` lists its causes")),
    })
}
