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
const USUAL_FILE: usize = 8192;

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

    /// Writes the files, and returns the targets that must run with this one.
    pub fn render(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<String> {
        let mut required = Vec::new();
        let engine = self
            .check_settings(job, diagnostics)
            .and_then(|()| Engine::new(self, job, sources, diagnostics));
        let Ok(mut engine) = engine else { return required };
        for rules in self.files.chunk_by(|one, next| one.scope == next.scope) {
            _ = engine.render_rules(rules, diagnostics);
        }
        for requirement in &self.manifest.requires {
            if engine.holds_for_site(requirement.when.as_ref(), diagnostics) {
                required.push(requirement.target.to_string());
            }
        }
        engine.slips.check_fields(diagnostics);
        required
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
    ) -> Result<(), Reported> {
        let Some(scope) = rules.first().map(|rule| rule.scope) else { return Ok(()) };
        let rules: Vec<_> =
            rules.iter().map(|rule| self.prepare(rule, diagnostics)).collect::<Result<_, _>>()?;
        let engine = &*self;
        let items = views::items(scope, self.job, diagnostics);
        let findings = items.par_iter().enumerate().flat_map_iter(|(position, item)| {
            let mut variables = Variables::default();
            let open =
                rules.iter().filter(move |rule| position <= rule.failed_at.load(Ordering::Relaxed));
            open.filter_map(move |rule| {
                let file = engine.render_item(rule, item, &mut variables);
                let effects = filters::take_effects();
                let error = match file {
                    Ok(file) => {
                        let file = file.map(|file| file.private_if(effects.revealed));
                        file.into_iter().for_each(|file| engine.job.write(file));
                        None
                    }
                    Err(error) => {
                        rule.failed_at.fetch_min(position, Ordering::Relaxed);
                        Some(error)
                    }
                };
                let is_notable =
                    error.is_some() || effects.redacted.is_some() || !effects.warnings.is_empty();
                is_notable.then_some((position, rule, error, effects))
            })
        });
        for (position, Prepared { rule, failed_at, .. }, error, effects) in
            findings.collect::<Vec<_>>()
        {
            if position > failed_at.load(Ordering::Relaxed) {
                continue;
            }
            let item = &items[position];
            report_effects(effects, item, self.job.target, diagnostics);
            if let Some(error) = error {
                let during = item.name().map(|name| format!("rendered for `{name}`"));
                let diagnostic = self.locate(&error, rule.template.span);
                diagnostics.push(diagnostic.label(during.unwrap_or_default()));
            }
        }
        Ok(())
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
        let mut content = Bounded(Vec::with_capacity(USUAL_FILE));
        self.tera.render_to(&rule.template, &variables.context, &mut content)?;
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
