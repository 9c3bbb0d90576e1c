//! `!os_env NAME[, default]`

use indexmap::IndexMap;

use super::include::INCLUDE_CYCLE;
use super::{INVALID_TAG, Place, Resolver};
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::load::{self, LIMIT_EXCEEDED, Measure, Node};
use crate::session::Session;
use crate::source::{Span, VariableUse};

codes! {
    /// `!os_env NAME` without a default needs the variable to be set, even if the value is never
    /// used. Set it in the environment, with `--env NAME=VALUE` or in an `--env-file`, or give a
    /// default after a comma. BMC passwords are exempt, because scripts read them when they run.
    pub UNSET_VARIABLE: Error = "unset-variable" => Project("name: !os_env SITE_NAME");
}

const DEEPEST_VARIABLE: usize = 16;
/// Variables are not shared as aliases are, so ones that name each other multiply real work.
const MOST_NESTED_EXPANSIONS: usize = 100_000;

impl Resolver<'_, '_> {
    pub(super) fn variable(&mut self, argument: &str, at: Span) -> (Node, Measure) {
        let (name, default) = match argument.split_once(',') {
            Some((name, default)) => (name.trim(), Some(default.trim())),
            None => (argument.trim(), None),
        };
        if let Some(diagnostic) = self.unusable(name, at) {
            return (self.report(diagnostic), Measure::default());
        }
        let value = self.session.inputs.variable(name);
        if matches!(self.place, Place::File(..)) {
            let has_default = default.is_some();
            let found = VariableUse { name: name.into(), value: value.clone(), has_default };
            self.session.sources.add_variable(at, found);
        }
        let problem = match value.as_deref().or(default) {
            Some(text) => match self.parse_variable(name, text, at) {
                Ok(parsed) => return parsed,
                Err(mut diagnostic) => {
                    diagnostic.message =
                        format!("the text of `{name}` is read as YAML: {}", diagnostic.message);
                    diagnostic
                        .help("to pass it as plain text, put quotes around it, inside the variable")
                }
            },
            None => UNSET_VARIABLE
                .at(at, format!("the variable `{name}` is not set"))
                .help(self.how_to_set(name, at)),
        };
        self.session.doubts.push(problem);
        (Node::invalid(at), Measure::default())
    }

    fn how_to_set(&self, name: &str, at: Span) -> String {
        let text = &self.session.sources.file(at.file).text;
        if let Some((name, default)) = name.split_once(' ') {
            format!("put a comma before a default: `!os_env {name}, {}`", default.trim())
        } else if text.get(at.end as usize..).is_some_and(|after| after.starts_with(',')) {
            format!(
                "pass `--env {name}=VALUE`; inside `{{}}` or `[]`, a default needs quotes: \
                 `!os_env '{name}, VALUE'`"
            )
        } else {
            format!("pass `--env {name}=VALUE`, or give a default: `!os_env {name}, VALUE`")
        }
    }

    fn unusable(&mut self, name: &str, at: Span) -> Option<Diagnostic> {
        let state = &mut *self.nesting;
        let open = &state.variables;
        state.expansions_in_variables += usize::from(!open.is_empty());
        if name.is_empty() {
            let diagnostic = INVALID_TAG.at(at, "`!os_env` names no variable");
            Some(diagnostic.help("write `!os_env NAME` or `!os_env NAME, default`"))
        } else if state.expansions_in_variables > MOST_NESTED_EXPANSIONS
            || open.len() > DEEPEST_VARIABLE
        {
            let diagnostic = LIMIT_EXCEEDED.at(at, "variables expand to too many other variables");
            Some(diagnostic.help("look for variables that multiply one another"))
        } else if open.iter().any(|outer| outer == name) {
            let diagnostic = INCLUDE_CYCLE
                .at(at, format!("the variable `{name}` ends up asking for itself"))
                .note(format!("the chain is {} -> {name}", open.join(" -> ")));
            Some(diagnostic.help("give one of the variables a plain value"))
        } else {
            None
        }
    }

    /// The text is a document of its own, in which an `!include` starts at the working directory.
    fn parse_variable(
        &mut self,
        name: &str,
        text: &str,
        at: Span,
    ) -> Result<(Node, Measure), Box<Diagnostic>> {
        self.nesting.variables.push(name.into());
        let (session, nesting) = (&mut *self.session, &mut *self.nesting);
        let mut inner = Resolver {
            session,
            nesting,
            place: Place::Tag(at),
            folder: ".".into(),
            anchors: Vec::new(),
        };
        let parsed = load::parse(text, &mut inner);
        self.nesting.variables.pop();
        parsed
    }
}

/// Reports the problems that decoding did not excuse: each unset variable once, with all its uses.
pub fn report_variables(session: &mut Session<'_>) {
    const MOST_LABELS: usize = 3;
    let is_tolerated = session.access.tolerates_unset_variables;
    let mut unset: IndexMap<String, Diagnostic> = IndexMap::new();
    for problem in std::mem::take(&mut session.doubts) {
        if problem.code.name != UNSET_VARIABLE.name {
            session.report(problem);
        } else if is_tolerated {
            session.report(problem.severity(Severity::Note));
        } else if let Some(first) = unset.get_mut(&problem.message) {
            if first.secondary.len() < MOST_LABELS {
                *first = first.clone().also(problem.primary.span, "also needed here");
            }
        } else {
            unset.insert(problem.message.clone(), problem);
        }
    }
    for problem in unset.into_values() {
        session.report(problem);
    }
}
