//! Renders a pack, and puts each mistake in a template where it was written.

use std::collections::BTreeSet;
use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tera::{Context, ErrorKind, Tera};

use super::filters::{self, Effects};
use super::manifest::FileRule;
use super::{Pack, TEMPLATE_ERROR};
use crate::compile::{FileMode, OutputFile};
use crate::decode::{At, unknown};
use crate::diagnostic::{Diagnostic, Reported, words};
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
    /// The text that each template name stands for, and whether positions in it carry over.
    origins: FxHashMap<String, (Span, bool)>,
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
        for rule in self.manifest.files.iter() {
            rendered.files.extend(engine.render_rule(rule, target, views, session));
        }
        for requirement in &self.manifest.requires {
            let names: Vec<String> = requirement.when.iter().map(condition_name).collect();
            engine.provide(&names, views, session);
            match engine.holds(requirement.when.as_ref(), &Context::new()) {
                Ok(true) => rendered.required_targets.push(requirement.target.to_string()),
                Ok(false) => {}
                Err(error) => _ = session.report(engine.locate(&error, requirement.span, session)),
            }
        }
        rendered
    }

    fn compile(&self, views: &Views<'_>, session: &mut Session<'_>) -> Result<Engine, Reported> {
        let mut engine = Engine { tera: Tera::default(), origins: FxHashMap::default() };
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
        engine.origins.extend(texts.iter().map(|(name, _, origin)| (name.clone(), *origin)));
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
            Err(error) => Err(session.report(engine.locate(&error, self.manifest.span, session))),
        }
    }
}

fn condition_name(condition: &At<Text>) -> String {
    format!("when: {condition}")
}

fn path_name(rule: &FileRule) -> String {
    format!("path: {}", rule.path)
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

    fn render_rule(
        &mut self,
        rule: &FileRule,
        target: &str,
        views: &mut Views<'_>,
        session: &mut Session<'_>,
    ) -> Vec<OutputFile> {
        let mut templates = vec![rule.template.to_string(), path_name(rule)];
        templates.extend(rule.when.iter().map(condition_name));
        let mentioned = self.provide(&templates, views, session);
        let items = views.items(rule.scope, &mut session.diagnostics);
        let rendered = items.par_iter().map(|item| {
            let file = self.render_item(rule, &templates[1], item, &mentioned);
            (file, filters::take_effects())
        });
        let mut files = Vec::with_capacity(items.len());
        for (item, (file, effects)) in items.iter().zip(rendered.collect::<Vec<_>>()) {
            let Effects { revealed, redacted: placeholder, warnings } = effects;
            if let Some(placeholder) = placeholder {
                session
                    .diagnostics
                    .push_shared(&REDACTED_SECRET, (), |_| redacted(&placeholder, item.span()));
            }
            for (message, help) in warnings {
                let describe = || {
                    (
                        item.span(),
                        format!(
                            "{}{message}",
                            item.name().map_or(String::new(), |it| format!("`{it}` "))
                        ),
                        help,
                    )
                };
                cannot_express(&mut session.diagnostics, target, &message, describe);
            }
            match file {
                Ok(file) => files.extend(file.map(|file| file.private_if(revealed))),
                Err(error) => {
                    let diagnostic = self.locate(&error, rule.template.span, session);
                    let during = item.name().map(|name| format!("rendered for `{name}`"));
                    session.report(diagnostic.label(during.unwrap_or_default()));
                    break;
                }
            }
        }
        files
    }

    fn render_item(
        &self,
        rule: &FileRule,
        path_name: &str,
        item: &Item<'_>,
        mentioned: &BTreeSet<String>,
    ) -> tera::TeraResult<Option<OutputFile>> {
        let mut context = Context::new();
        for name in mentioned {
            if let Some(value) = item.variable(name) {
                context.insert_value(name.clone(), value);
            }
        }
        if !self.holds(rule.when.as_ref(), &context)? {
            return Ok(None);
        }
        let mut content = Bounded(Vec::new());
        self.tera.render_to(&rule.template, &context, &mut content)?;
        content.0.shrink_to_fit();
        let mut file = OutputFile::new(
            self.tera.render(path_name, &context)?,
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

    fn locate(&self, error: &tera::Error, fallback: Span, session: &Session<'_>) -> Diagnostic {
        let (message, span) = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let at = report.span();
                (
                    report.message().to_owned(),
                    self.span(
                        report.filename(),
                        at.start_line,
                        at.start_col,
                        at.range.len(),
                        session,
                    ),
                )
            }
            // Unknown filters and includes come as a finished report, with the place in its text.
            _ => {
                let report = error.to_string();
                let place = report.lines().find_map(|line| {
                    let mut parts = line.trim().strip_prefix("--> ")?.rsplitn(3, ':');
                    let (column, line) =
                        (parts.next()?.parse::<usize>().ok()?, parts.next()?.parse().ok()?);
                    self.span(parts.next()?, line, column.saturating_sub(1), 1, session)
                });
                (
                    report
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                        .to_owned(),
                    place,
                )
            }
        };
        // Tera ends with a list of what does exist, which reads better as help.
        let (problem, known) = message
            .split_once(" Available ")
            .map_or((&*message, None), |(problem, rest)| (problem, rest.split_once(": ")));
        let diagnostic = TEMPLATE_ERROR.at(span.unwrap_or(fallback), problem.trim_end_matches('.'));
        let missing = problem.split('`').nth(1).unwrap_or_default();
        let known = known.into_iter().flat_map(|(_, list)| list.split(", ")).chain(
            Views::names().map(|name| -> &str { name }).filter(|_| problem.starts_with("Variable")),
        );
        match words::closest(missing, known) {
            Some(meant) => diagnostic.help(format!("did you mean `{}`?", meant.word)),
            None => diagnostic.help(
                "`docs/own-targets.md` lists the variables and filters, and `-t ir` shows their fields",
            ),
        }
    }

    /// `line` counts from 1, and `column` characters from 0.
    fn span(
        &self,
        template: &str,
        line: usize,
        column: usize,
        length: usize,
        session: &Session<'_>,
    ) -> Option<Span> {
        let &(origin, is_file) = self.origins.get(template)?;
        if !is_file {
            return Some(origin);
        }
        let file = session.sources.file(origin.file);
        let line = file.line_range(line.saturating_sub(1));
        let start =
            line.start + file.text[line.clone()].char_indices().nth(column).map_or(0, |(at, _)| at);
        Some(Span::new(origin.file, start..file.text.floor_char_boundary(start + length)))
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
