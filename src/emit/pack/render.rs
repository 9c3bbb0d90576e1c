//! Renders a pack.

use std::collections::BTreeSet;
use std::io;

use rayon::prelude::*;
use tera::{Context, Tera};

use super::Pack;
use super::filters::{self, Effects};
use super::manifest::FileRule;
use super::origins::Origins;
use crate::compile::{FileMode, OutputFile};
use crate::decode::{At, unknown};
use crate::diagnostic::{Diagnostics, Reported};
use crate::emit::views::{Item, Views};
use crate::emit::{REDACTED_SECRET, cannot_express, redacted};
use crate::session::Session;
use crate::source::{Span, Text};

/// A loop that runs away fills this long before it fills the memory.
const LARGEST_FILE: usize = 1 << 30;

#[derive(Default)]
pub struct Rendered {
    pub files: Vec<OutputFile>,
    pub required_targets: Vec<String>,
}

/// A pack's templates, compiled.
struct Engine {
    tera: Tera,
    origins: Origins,
}

/// A rule, and the variables that its templates mention.
struct Prepared<'r> {
    rule: &'r FileRule,
    path_name: String,
    in_condition: BTreeSet<String>,
    in_file: BTreeSet<String>,
}

impl Pack {
    pub fn render(
        &self,
        target: &str,
        views: &mut Views<'_>,
        session: &mut Session<'_>,
    ) -> Rendered {
        let mut rendered = Rendered::default();
        let Ok(mut engine) = self.compile(views, session) else { return rendered };
        for rules in self.manifest.files.chunk_by(|one, next| one.scope == next.scope) {
            rendered.files.extend(engine.render_rules(rules, target, views, session));
        }
        for requirement in &self.manifest.requires {
            let names: Vec<String> = requirement.when.iter().map(condition_name).collect();
            engine.provide(&names, views, session);
            match engine.holds(requirement.when.as_ref(), &Context::new()) {
                Ok(true) => rendered.required_targets.push(requirement.target.to_string()),
                Ok(false) => {}
                Err(error) => {
                    _ = session.report(engine.origins.locate(&error, requirement.span, session))
                }
            }
        }
        rendered
    }

    fn compile(&self, views: &Views<'_>, session: &mut Session<'_>) -> Result<Engine, Reported> {
        let mut engine = Engine { tera: Tera::default(), origins: Origins::default() };
        engine.tera.autoescape_on(Vec::<&str>::new());
        filters::register(&mut engine.tera, views.secrets());
        let mut texts = Vec::new();
        for (name, &file) in &self.templates {
            // A template saved on Windows must not put its line ends into a script.
            let text = &session.sources.file(file).text;
            texts.push((name.clone(), text.replace("\r\n", "\n"), (Span::new(file, 0..0), true)));
        }
        let rules = || self.manifest.files.iter();
        let conditions = rules()
            .flat_map(|it| &it.when)
            .chain(self.manifest.requires.iter().flat_map(|it| &it.when));
        texts.extend(conditions.map(|it| {
            (condition_name(it), format!("{{% if {it} %}}y{{% endif %}}"), (it.span, false))
        }));
        texts.extend(rules().map(|it| (path_name(it), it.path.to_string(), (it.path.span, false))));
        engine.origins.0.extend(texts.iter().map(|(name, _, origin)| (name.clone(), *origin)));
        if let Some(rule) =
            rules().find(|rule| !self.templates.contains_key(rule.template.as_str()))
        {
            let known = self.templates.keys().map(String::as_str);
            return Err(session.report(unknown(
                "template",
                &rule.template,
                rule.template.span,
                known,
            )));
        }
        match engine.tera.add_raw_templates(texts.iter().map(|(name, text, _)| (name, text))) {
            Ok(()) => Ok(engine),
            Err(error) => {
                Err(session.report(engine.origins.locate(&error, self.manifest.span, session)))
            }
        }
    }
}

fn condition_name(condition: &At<Text>) -> String {
    format!("when: {condition}")
}

fn path_name(rule: &FileRule) -> String {
    format!("path: {}", rule.path)
}

fn add_variables(names: &BTreeSet<String>, item: &Item<'_>, context: &mut Context) {
    for name in names {
        if !context.contains_key(name)
            && let Some(value) = item.variable(name)
        {
            context.insert_value(name.clone(), value);
        }
    }
}

fn report_effects(effects: Effects, item: &Item<'_>, target: &str, diagnostics: &mut Diagnostics) {
    if let Some(placeholder) = effects.redacted {
        diagnostics.push_shared(&REDACTED_SECRET, (), |_| redacted(&placeholder, item.span()));
    }
    for (message, help) in effects.warnings {
        cannot_express(diagnostics, target, &message, || {
            let subject = item.name().map_or(String::new(), |it| format!("`{it}` "));
            (item.span(), format!("{subject}{message}"), help)
        });
    }
}

impl Engine {
    /// Gives the templates the site's variables that they mention, and returns all that they do.
    /// A large site is too large to convert as a whole for every target.
    fn provide(
        &mut self,
        templates: &[String],
        views: &mut Views<'_>,
        session: &mut Session<'_>,
    ) -> BTreeSet<String> {
        let mentioned = templates
            .iter()
            .flat_map(|name| self.tera.get_template_variables(name).unwrap_or_default());
        let mentioned: BTreeSet<String> = mentioned.map(String::from).collect();
        for name in &mentioned {
            if let Some(value) = views.variable(name, session) {
                self.tera.global_context().insert_value(name.clone(), value);
            }
        }
        mentioned
    }

    fn prepare<'r>(
        &mut self,
        rule: &'r FileRule,
        views: &mut Views<'_>,
        session: &mut Session<'_>,
    ) -> Prepared<'r> {
        let condition: Vec<String> = rule.when.iter().map(condition_name).collect();
        let file = [rule.template.to_string(), path_name(rule)];
        Prepared {
            rule,
            in_condition: self.provide(&condition, views, session),
            in_file: self.provide(&file, views, session),
            path_name: path_name(rule),
        }
    }

    /// Rules of one scope go through the items together, so that each is converted only once.
    fn render_rules(
        &mut self,
        rules: &[FileRule],
        target: &str,
        views: &mut Views<'_>,
        session: &mut Session<'_>,
    ) -> Vec<OutputFile> {
        let Some(scope) = rules.first().map(|rule| rule.scope) else { return Vec::new() };
        let rules: Vec<_> = rules.iter().map(|rule| self.prepare(rule, views, session)).collect();
        let items = views.items(scope, &mut session.diagnostics);
        let rendered = items.par_iter().flat_map_iter(|item| {
            let (engine, mut context) = (&*self, Context::new());
            rules.iter().enumerate().map(move |(index, rule)| {
                (item, index, engine.render_item(rule, item, &mut context), filters::take_effects())
            })
        });
        let (mut files, mut has_failed) = (Vec::new(), vec![false; rules.len()]);
        for (item, index, file, effects) in rendered.collect::<Vec<_>>() {
            if has_failed[index] {
                continue;
            }
            let is_private = effects.revealed;
            report_effects(effects, item, target, &mut session.diagnostics);
            match file {
                Ok(file) => files.extend(file.map(|file| file.private_if(is_private))),
                Err(error) => {
                    let diagnostic =
                        self.origins.locate(&error, rules[index].rule.template.span, session);
                    let during = item.name().map(|name| format!("rendered for `{name}`"));
                    session.report(diagnostic.label(during.unwrap_or_default()));
                    has_failed[index] = true;
                }
            }
        }
        files
    }

    fn render_item(
        &self,
        Prepared { rule, path_name, in_condition, in_file }: &Prepared<'_>,
        item: &Item<'_>,
        context: &mut Context,
    ) -> tera::TeraResult<Option<OutputFile>> {
        add_variables(in_condition, item, context);
        if !self.holds(rule.when.as_ref(), context)? {
            return Ok(None);
        }
        add_variables(in_file, item, context);
        let mut content = Bounded(Vec::new());
        self.tera.render_to(&rule.template, context, &mut content)?;
        content.0.shrink_to_fit();
        let mut file = OutputFile::new(
            self.tera.render(path_name, context)?,
            String::from_utf8(content.0).unwrap_or_default(),
        );
        if rule.executable {
            file.mode = FileMode::Executable;
        }
        Ok(Some(file))
    }

    fn holds(&self, condition: Option<&At<Text>>, context: &Context) -> tera::TeraResult<bool> {
        condition
            .map_or(Ok(true), |it| Ok(!self.tera.render(&condition_name(it), context)?.is_empty()))
    }
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > LARGEST_FILE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
