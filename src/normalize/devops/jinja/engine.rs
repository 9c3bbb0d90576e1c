//! minijinja, set up to render as Jinja2 does for tcp-qa.

use std::sync::mpsc::{Sender, channel};

use minijinja::value::Rest;
use minijinja::{AutoEscape, Environment, Error, OutputSpan, Value, context};

/// Each step is one instruction or 64 bytes of text, so this bounds time, memory and output.
pub const MOST_STEPS: u64 = 2_000_000;

pub enum Question {
    Template(String),
    Variable { name: String, has_default: bool },
}

/// The engine's callbacks cannot borrow, so they ask for what only the session has. `None` ends
/// the questions, because an error can hold a callback and so keep the channel open.
#[derive(Clone)]
pub struct Asker(pub Sender<Option<(Question, Sender<Option<String>>)>>);

impl Asker {
    fn ask(&self, question: Question) -> Option<String> {
        let (reply, answer) = channel();
        self.0.send(Some((question, reply))).ok()?;
        answer.recv().ok()?
    }
}

/// A public key's type, and the rest of its line.
pub fn split_key(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or_default()
}

pub fn render(
    name: &str,
    text: &str,
    ssh_keys: &[&str],
    asker: Asker,
) -> Result<(String, Vec<OutputSpan>), Error> {
    let mut engine = Environment::new();
    engine.set_fuel(Some(MOST_STEPS));
    engine.set_debug(true);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    engine.add_filter("basename", |path: &str| {
        path.rsplit('/').next().unwrap_or_default().to_owned()
    });
    engine.add_filter("dirname", |path: &str| match path.rsplit_once('/') {
        Some(("", _)) => "/".to_owned(),
        found => found.unwrap_or_default().0.to_owned(),
    });
    let loader = asker.clone();
    engine.set_loader(move |name| Ok(loader.ask(Question::Template(name.into()))));
    engine.add_function("os_env", move |name: String, rest: Rest<Value>| {
        let default = rest.first().filter(|default| !default.is_none());
        let value = asker.ask(Question::Variable { name, has_default: default.is_some() });
        // Rendering goes on without a required one, so that one run reports them all.
        value.or(default.map(Value::to_string)).unwrap_or_default()
    });
    let keys = ssh_keys.iter().map(|line| split_key(line));
    let keys: Vec<Value> = keys.map(|(kind, public)| context!(kind, public)).collect();
    engine.add_global("config", context!(underlay => context!(ssh_keys => keys)));
    engine.template_from_named_str(name, text)?.render_with_spans(context!())
}
