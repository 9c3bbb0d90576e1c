//! Renders a pack.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tera::{Context, TeraResult};

use super::engine::{Engine, Needs, Variables, condition_name, path_name};
use super::filters::{self, Effects, Warning};
use super::manifest::FileRule;
use super::{Pack, Scope};
use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, NOT_EXPRESSIBLE, Reported};
use crate::emit::views::{self, Item};
use crate::emit::{Job, REDACTED_SECRET, redacted};
use crate::output::{FileMode, OutputFile};
use crate::source::{Sources, Text};

/// A loop that runs away fills this long before it fills the memory.
const LARGEST_FILE: usize = 1 << 30;

#[derive(Default)]
pub struct Rendered {
    pub files: Vec<OutputFile>,
    pub required_targets: Vec<String>,
}

/// A rule, and the variables that its templates need.
struct Prepared<'a> {
    rule: &'a FileRule,
    path_name: String,
    for_condition: Needs<'a>,
    for_file: Needs<'a>,
    /// The first item that is known to fail. Later ones would only fail again, perhaps slowly.
    failed_at: AtomicUsize,
}

impl Pack {
    pub fn is_default(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> bool {
        self.default_rule().unwrap_or_else(|condition| {
            let Ok(mut engine) = Engine::new(self, job, sources, diagnostics) else { return false };
            let holds = engine.holds_for_site(Some(condition), diagnostics);
            engine.slips.check_fields(diagnostics);
            holds
        })
    }

    pub fn render(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Rendered {
        let mut rendered = Rendered::default();
        let engine = self
            .check_settings(job, diagnostics)
            .and_then(|()| Engine::new(self, job, sources, diagnostics));
        let Ok(mut engine) = engine else { return rendered };
        for rules in self.files.chunk_by(|one, next| one.scope == next.scope) {
            rendered.files.extend(engine.render_rules(rules, diagnostics).unwrap_or_default());
        }
        for requirement in &self.manifest.requires {
            if engine.holds_for_site(requirement.when.as_ref(), diagnostics) {
                rendered.required_targets.push(requirement.target.to_string());
            }
        }
        engine.slips.check_fields(diagnostics);
        rendered
    }
}

fn report_effects(effects: Effects, item: &Item<'_>, target: &str, diagnostics: &mut Diagnostics) {
    if let Some(placeholder) = effects.redacted {
        diagnostics.push_shared(&REDACTED_SECRET, (), |_| redacted(&placeholder, item.span()));
    }
    for Warning { message, help, cause } in effects.warnings {
        diagnostics.push_shared(&NOT_EXPRESSIBLE.0, (target, &message), |code| {
            let subject = item.name().map_or(String::new(), |name| format!("`{name}` "));
            let diagnostic =
                code.at(item.span(), format!("{target}: {subject}{message}")).help(help);
            Diagnostic { cause: Some(cause.unwrap_or(target.into())), ..diagnostic }
        });
    }
}

impl<'a> Engine<'a> {
    fn holds_for_site(
        &mut self,
        condition: Option<&At<Text>>,
        diagnostics: &mut Diagnostics,
    ) -> bool {
        let Some(when) = condition else { return true };
        self.provide(&[condition_name(when)], Scope::Site, diagnostics).is_ok()
            && self.holds(condition, &Context::new()).unwrap_or_else(|error| {
                diagnostics.push(self.locate(&error, when.span));
                false
            })
    }

    fn prepare(
        &mut self,
        rule: &'a FileRule,
        diagnostics: &mut Diagnostics,
    ) -> Result<Prepared<'a>, Reported> {
        let condition: Vec<String> = rule.when.iter().map(condition_name).collect();
        let file = [rule.template.to_string(), path_name(rule)];
        Ok(Prepared {
            rule,
            for_condition: self.provide(&condition, rule.scope, diagnostics)?,
            for_file: self.provide(&file, rule.scope, diagnostics)?,
            path_name: path_name(rule),
            failed_at: AtomicUsize::new(usize::MAX),
        })
    }

    /// Rules of one scope go through the items together, so that each is converted only once.
    fn render_rules(
        &mut self,
        rules: &'a [FileRule],
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<OutputFile>, Reported> {
        let Some(scope) = rules.first().map(|rule| rule.scope) else { return Ok(Vec::new()) };
        let rules: Vec<_> =
            rules.iter().map(|rule| self.prepare(rule, diagnostics)).collect::<Result<_, _>>()?;
        let engine = &*self;
        let items = views::items(scope, self.job, diagnostics);
        let rendered = items.par_iter().enumerate().flat_map_iter(|(position, item)| {
            let mut variables = Variables::default();
            let open =
                rules.iter().filter(move |rule| position <= rule.failed_at.load(Ordering::Relaxed));
            open.map(move |rule| {
                let file = engine.render_item(rule, item, &mut variables);
                if file.is_err() {
                    rule.failed_at.fetch_min(position, Ordering::Relaxed);
                }
                (position, rule, file, filters::take_effects())
            })
        });
        let mut files = Vec::new();
        for (position, Prepared { rule, failed_at, .. }, file, effects) in
            rendered.collect::<Vec<_>>()
        {
            if position > failed_at.load(Ordering::Relaxed) {
                continue;
            }
            let (item, is_private) = (&items[position], effects.revealed);
            report_effects(effects, item, self.job.target, diagnostics);
            match file {
                Ok(file) => files.extend(file.map(|file| file.private_if(is_private))),
                Err(error) => {
                    let during = item.name().map(|name| format!("rendered for `{name}`"));
                    diagnostics.push(
                        self.locate(&error, rule.template.span).label(during.unwrap_or_default()),
                    );
                }
            }
        }
        Ok(files)
    }

    fn render_item(
        &self,
        Prepared { rule, path_name, for_condition, for_file, .. }: &Prepared<'a>,
        item: &Item<'_>,
        variables: &mut Variables<'a>,
    ) -> TeraResult<Option<OutputFile>> {
        self.add_variables(for_condition, item, variables)?;
        if !self.holds(rule.when.as_ref(), &variables.context)? {
            return Ok(None);
        }
        self.add_variables(for_file, item, variables)?;
        let mut content = Bounded(Vec::new());
        self.tera.render_to(&rule.template, &variables.context, &mut content)?;
        content.0.shrink_to_fit();
        let path = self.tera.render(path_name, &variables.context)?;
        let mut file = OutputFile::new(path, String::from_utf8(content.0).unwrap_or_default());
        if rule.executable {
            file.mode = FileMode::Executable;
        }
        Ok(Some(file))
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
