//! A pack's templates, compiled, and the variables that they are given.

use std::collections::BTreeSet;

use tera::{Context, Tera, TeraResult, Value};

use super::manifest::{FileRule, OwnView, Scope};
use super::node_fields::NodeFields;
use super::origins::{Origin, Origins};
use super::slips::Slips;
use super::{Pack, filters, guard, tags};
use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, Reported, unknown};
use crate::emit::descriptor::{Job, View};
use crate::emit::views::{self, Item};
use crate::source::{Sources, Span, Text};

pub struct Engine<'a> {
    pub tera: Tera,
    pub slips: Slips,
    pub job: Job<'a>,
    pack: &'a Pack,
    origins: Origins,
    /// The variables of the site that Tera has been given.
    provided: BTreeSet<String>,
    /// Without it, templates get the whole node.
    node_fields: Option<NodeFields>,
}

/// What some templates need that differs from item to item.
#[derive(Default)]
pub struct Needs<'a> {
    scope_variable: Option<&'static str>,
    of_node: Vec<&'static View>,
    own_views: Vec<(&'a str, String)>,
}

/// The variables of one item, as far as they have been needed.
#[derive(Default)]
pub struct Variables<'a> {
    pub context: Context,
    own_views: Vec<&'a str>,
}

pub fn condition_name(condition: &At<Text>) -> String {
    format!("when: {condition}")
}

pub fn path_name(rule: &FileRule) -> String {
    format!("path: {}", rule.path)
}

fn view_name(view: &OwnView) -> String {
    format!("view: {}", view.value)
}

impl Pack {
    fn origins(&self, sources: &Sources) -> Origins {
        let manifest = &self.manifest;
        let files = self.templates.iter().map(|(name, &file)| {
            (
                name.clone(),
                Origin::new(sources.file(file).text.to_string(), Span::new(file, 0..0), true),
            )
        });
        let of_rules = self.files.iter().flat_map(|rule| &rule.when);
        let conditions = of_rules.chain(manifest.requires.iter().flat_map(|other| &other.when));
        let conditions = conditions.chain(self.default_rule().err()).map(|when| {
            (condition_name(when), format!("{{% if {when} %}}y{{% endif %}}"), when.span)
        });
        let paths =
            self.files.iter().map(|rule| (path_name(rule), rule.path.to_string(), rule.path.span));
        let views = manifest.views.iter().map(|(_, view)| {
            (view_name(view), format!("{{{{ ({}) | rackc_keep }}}}", view.value), view.value.span)
        });
        let values = conditions.chain(paths).chain(views);
        Origins(
            files
                .chain(values.map(|(name, text, span)| (name, Origin::new(text, span, false))))
                .collect(),
        )
    }
}

impl<'a> Engine<'a> {
    pub fn new(
        pack: &'a Pack,
        job: Job<'a>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, Reported> {
        let mut wanted = pack.files.iter().map(|rule| &rule.template);
        if let Some(name) = wanted.find(|name| !pack.templates.contains_key(name.as_str())) {
            let known = pack.templates.keys().map(String::as_str);
            let mut diagnostic = unknown("template", name, name.span, known);
            if diagnostic.fix.is_none() && !name.ends_with(".tera") {
                diagnostic = diagnostic.help("the name of a template's file must end in `.tera`");
            }
            return Err(diagnostics.push(diagnostic));
        }
        let (mut tera, slips) = (Tera::default(), Slips::default());
        tera.autoescape_on(Vec::<&str>::new());
        let settings = pack.settings_for(job);
        let composed = job.composed_secrets();
        filters::register(&mut tera, job.site.secrets().chain(settings.secrets()).chain(&composed));
        guard::register(&mut tera, guard::most_steps(job.site));
        slips.register(&mut tera);
        let is_set = job.settings.has(job.target);
        tera.global_context().insert_value("settings", settings.for_template(job));
        tera.global_context().insert("has_settings", &is_set);
        let mut engine = Engine {
            tera,
            slips,
            job,
            pack,
            origins: pack.origins(sources),
            provided: BTreeSet::new(),
            node_fields: None,
        };
        // As they are written first, so that a syntax error is about the user's own text.
        engine.compile(diagnostics)?;
        let is_own = |origin: &Origin| sources.file(origin.span.file).location.is_some();
        if engine.origins.0.values().any(is_own) {
            engine.watch(is_own);
            engine.compile(diagnostics)?;
        } else {
            let texts = engine.origins.0.values().map(|origin| origin.written.as_str());
            engine.node_fields = NodeFields::read_by(texts);
        }
        Ok(engine)
    }

    fn compile(&mut self, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
        let mut texts: Vec<_> =
            self.origins.0.iter().map(|(name, origin)| (name, origin.edited())).collect();
        texts.sort_unstable();
        let compiled = self.tera.add_raw_templates(texts);
        compiled.map_err(|error| diagnostics.push(self.locate(&error, self.pack.manifest.span)))
    }

    fn watch(&mut self, is_own: impl Fn(&Origin) -> bool) {
        for origin in self.origins.0.values_mut() {
            let mut edits = Vec::new();
            for tag in tags::all_in(&origin.written) {
                self.slips.note_bindings(&tag);
                if is_own(origin) {
                    edits.extend(guard::edits(&tag, &origin.written));
                    edits.extend(self.slips.watch(&tag, |range| origin.span_of(range)));
                }
            }
            origin.edit(edits);
        }
    }

    pub fn locate(&self, error: &tera::Error, fallback: Span) -> Diagnostic {
        self.origins.locate(error, fallback, &self.known(Scope::Node))
    }

    /// Every variable that a template of this scope can have.
    fn known(&self, scope: Scope) -> Vec<&'a str> {
        let fits = |view: &&View| scope == Scope::Node || matches!(view, View::OfSite(..));
        let shared =
            views::visible_to(self.job.target).filter(fits).map(|view| -> &str { view.name() });
        let own = self.own_views(scope).map(|(name, _)| name);
        let item = (scope != Scope::Site).then_some(scope.word());
        shared.chain(own).chain(item).chain(["settings", "has_settings"]).collect()
    }

    fn own_views(
        &self,
        scope: Scope,
    ) -> impl DoubleEndedIterator<Item = (&'a str, &'a OwnView)> + use<'a> {
        let all = self.pack.manifest.views.iter().map(|(name, view)| (name.as_str(), &view.0));
        all.filter(move |(_, view)| view.scope == scope || view.scope == Scope::Site)
    }

    fn mentioned_in(&self, template: &str) -> impl Iterator<Item = String> {
        self.tera.get_template_variables(template).unwrap_or_default().into_iter().map(String::from)
    }

    /// Gives Tera the site's variables that the templates mention, and returns what else they need.
    /// A large site is too large to convert as a whole for every target.
    pub fn provide(
        &mut self,
        templates: &[String],
        scope: Scope,
        diagnostics: &mut Diagnostics,
    ) -> Result<Needs<'a>, Reported> {
        let mut mentioned: BTreeSet<_> =
            templates.iter().flat_map(|name| self.mentioned_in(name)).collect();
        let mut own_views = Vec::new();
        for (name, view) in self.own_views(scope).rev() {
            if mentioned.contains(name) {
                mentioned.extend(self.mentioned_in(&view_name(view)));
                own_views.insert(0, (name, view));
            }
        }
        self.slips.check_variables(&mentioned, &self.known(scope), diagnostics);
        let scope_variable = Some(scope.word()).filter(|name| mentioned.contains(*name));
        let mut needs = Needs { scope_variable, ..Needs::default() };
        for name in mentioned {
            match views::visible_to(self.job.target).find(|view| view.name() == name) {
                Some(View::OfSite(_, work_out)) if self.provided.insert(name.clone()) => {
                    self.tera.global_context().insert_value(name, work_out(self.job, diagnostics));
                }
                Some(view @ View::OfNode(..)) => needs.of_node.push(view),
                _ => {}
            }
        }
        for (name, view) in own_views {
            if view.scope != Scope::Site {
                needs.own_views.push((name, view_name(view)));
            } else if self.provided.insert(format!("own {name}")) {
                let value = self.value_of(&view_name(view), &Context::new());
                let value =
                    value.map_err(|error| diagnostics.push(self.locate(&error, view.span)))?;
                self.tera.global_context().insert_value(name.to_owned(), value);
            }
        }
        Ok(needs)
    }

    pub fn add_variables(
        &self,
        needs: &Needs<'a>,
        item: &Item<'_>,
        variables: &mut Variables<'a>,
    ) -> TeraResult<()> {
        let Variables { context, own_views } = variables;
        if let (Some(name), Item::Other { value, .. }) = (needs.scope_variable, item) {
            context.insert_value(name, value.clone());
        }
        for view in &needs.of_node {
            if let (View::OfNode(name, work_out), Item::Node(node)) = (view, item)
                && !context.contains_key(name)
            {
                let part = self.node_fields.as_ref().filter(|_| *name == Scope::Node.word());
                let whole = || work_out(node, self.job.site);
                context.insert_value(*name, part.map_or_else(whole, |part| part.of(node)));
            }
        }
        for (name, template) in &needs.own_views {
            if !own_views.contains(name) {
                context.insert_value((*name).to_owned(), self.value_of(template, context)?);
                own_views.push(name);
            }
        }
        Ok(())
    }

    fn value_of(&self, view: &str, context: &Context) -> TeraResult<Value> {
        guard::reset();
        self.tera.render(view, context)?;
        filters::take_kept()
    }

    pub fn holds(&self, condition: Option<&At<Text>>, context: &Context) -> TeraResult<bool> {
        guard::reset();
        condition.map_or(Ok(true), |when| {
            Ok(!self.tera.render(&condition_name(when), context)?.is_empty())
        })
    }
}
