//! The values of the built-in and the plugins' settings, which conditions read and nodes receive.

mod typed;

use indexmap::IndexMap;
use regex::Regex;
use serde_json::{Value as Json, json};

use super::condition::{MODELS, Scope, TASK_MODELS};
use super::format::{self, Attribute, Restriction, RestrictionRule, Section, Sections};
use super::package::{self, Package};
use super::rules::{RESTRICTED, explained};
use super::template::ClusterTemplate;
use crate::decode::{self, At};
use crate::diagnostic::{
    INCOMPLETE, INVALID_VALUE, NO_EFFECT, Reported, Severity, cause, duplicate, unknown, words,
};
use crate::ir::{Secret, Setting};
use crate::load::Node;
use crate::project::Project;
use crate::project::plugins::{Cluster, Entry};
use crate::session::Session;
use crate::source::Text;

pub struct Settings {
    /// Each model that conditions read, by name.
    data: Json,
    /// The group and name of each password.
    passwords: Vec<(Text, Text)>,
}

type Given<'a> = &'a [(At<Text>, Node)];

/// The settings that no plugin owns, by group.
pub fn built_in(session: &mut Session<'_>) -> Sections {
    let root = package::built_in_file("settings.yaml", session);
    root.and_then(|root| decode::document(&root, session).ok()).unwrap_or_default()
}

impl Settings {
    pub fn merge(
        project: &Project,
        template: Option<&ClusterTemplate>,
        plugins: &[(Package, Entry)],
        session: &mut Session<'_>,
    ) -> Settings {
        let cluster = project.cluster.as_ref();
        let mut settings = Settings { data: models(cluster, template), passwords: Vec::new() };
        let built_in = built_in(session);
        for (group, section) in built_in.iter() {
            settings.add_defaults(group, section);
        }
        let from_template = template.map(ClusterTemplate::settings).unwrap_or_default();
        let from_template = from_template.iter().map(|(group, given)| (group, &given[..]));
        let own = cluster.iter().flat_map(|it| it.settings.iter()).map(|it| (&it.0, &it.1[..]));
        for (group, given) in from_template.chain(own) {
            if plugins.iter().any(|(package, _)| *package.name() == group.value) {
                let message = format!("`{group}` is a plugin, not a group of built-in settings");
                let help = "move these to `settings` in the plugin's entry";
                session.report(INVALID_VALUE.at(group.span, message).help(help));
            } else {
                settings.set_built_in(group, given, &built_in, session);
            }
        }
        for (package, entry) in plugins {
            if let Some((group, _)) = built_in.iter().find(|it| it.0.value == *package.name()) {
                let at = package.metadata.name.span;
                session.report(duplicate("group of settings", group, at, group.span));
            }
            settings.add_plugin(package, entry, session);
        }
        for (package, entry) in plugins.iter().filter(|(_, entry)| entry.enabled.value) {
            settings.review(package, entry, session);
        }
        settings
    }

    pub fn scope(&self, is_strict: bool) -> Scope<'_> {
        Scope { data: &self.data, models: MODELS, is_strict }
    }

    pub fn task_scope(&self) -> Scope<'_> {
        Scope { data: &self.data, models: TASK_MODELS, is_strict: false }
    }

    /// The first restriction that applies.
    pub fn barrier<'a>(
        &self,
        restrictions: &'a [Restriction],
        session: &mut Session<'_>,
    ) -> Option<&'a RestrictionRule> {
        let mut rules = restrictions.iter().map(|it| &it.0);
        rules.find(|rule| rule.condition.holds(self.scope(rule.strict), session) == Some(true))
    }

    /// Like [`Settings::barrier`], where a condition that fails only means that it does not apply.
    pub fn likely_barrier<'a>(
        &self,
        restrictions: &'a [Restriction],
    ) -> Option<&'a RestrictionRule> {
        let mut rules = restrictions.iter().map(|it| &it.0);
        rules.find(|rule| rule.condition.surely_holds(self.scope(false)))
    }

    /// One of the models that conditions read.
    pub fn model(&self, name: &str) -> &Json {
        &self.data[name]
    }

    /// Each group with its values without their wrapping, and none of a disabled plugin.
    pub fn unwrapped(&self) -> impl Iterator<Item = (&str, Vec<(&str, &Json)>)> {
        let groups = self.data["settings"].as_object().into_iter().flatten();
        groups.filter(|(_, all)| all["metadata"]["enabled"] != false).map(|(group, all)| {
            let values = all.as_object().into_iter().flatten().map(|(name, content)| {
                (name.as_str(), if name == "metadata" { content } else { &content["value"] })
            });
            (group.as_str(), values.collect())
        })
    }

    pub fn for_nodes(&self) -> IndexMap<Text, IndexMap<Text, Setting>> {
        let setting = |group: &str, name: &str, value: &Json| {
            let is_password = self.passwords.contains(&(group.into(), name.into()));
            match value.as_str().filter(|text| is_password && !text.is_empty()) {
                Some(text) => Setting::Secret(Secret::new(format!("{group}.{name}"), text.into())),
                None => Setting::Plain(value.clone()),
            }
        };
        let groups = self.unwrapped().map(|(group, values)| {
            let values = values.into_iter();
            (
                group.into(),
                values.map(|(name, value)| (name.into(), setting(group, name, value))).collect(),
            )
        });
        groups.collect()
    }

    fn value(&mut self, group: &str, name: &str) -> &mut Json {
        &mut self.data["settings"][group][name]["value"]
    }

    fn add_defaults(&mut self, group: &Text, section: &Section) {
        for (name, attribute) in &section.attributes {
            *self.value(group, name) = format::json(&attribute.value);
            if attribute.kind == "password" {
                self.passwords.push((group.clone(), name.value.clone()));
            }
        }
    }

    /// A plugin may read a setting of Fuel's that rackc does not know, so any name is taken.
    fn set_built_in(
        &mut self,
        group: &At<Text>,
        given: Given<'_>,
        built_in: &Sections,
        session: &mut Session<'_>,
    ) {
        let section = built_in.iter().find(|it| it.0.value == group.value).map(|it| &it.1);
        if section.is_none() {
            warn_of_slip(group, built_in.iter().map(|it| it.0.as_str()), session);
        }
        for (name, node) in given {
            let value = match section.and_then(|it| it.attribute(name)) {
                Some(attribute) => typed::read(attribute, name, node, session),
                None => {
                    let known = section.iter().flat_map(|it| &it.attributes);
                    warn_of_slip(name, known.map(|it| it.0.as_str()), session);
                    Ok(format::json(node))
                }
            };
            value.into_iter().for_each(|value| *self.value(group, name) = value);
        }
    }

    fn add_plugin(&mut self, package: &Package, entry: &Entry, session: &mut Session<'_>) {
        let (group, section) = (package.name(), &package.settings);
        let written = section.metadata.as_ref().map(|it| format::json(&it.tree));
        let mut metadata = written.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        metadata.shift_remove("restrictions");
        metadata.insert("enabled".into(), entry.enabled.value.into());
        metadata.insert("plugin_version".into(), package.metadata.version.as_str().into());
        self.data["settings"][group.as_str()] = json!({"metadata": metadata});
        self.add_defaults(group, section);
        for (name, node) in entry.settings.iter() {
            let value = match section.attribute(name) {
                Some(attribute) => typed::read(attribute, name, node, session),
                None => {
                    let known = section.attributes.iter().map(|it| it.0.as_str());
                    let diagnostic = unknown(&format!("setting of `{group}`"), name, name.span, []);
                    Err(session.report(diagnostic.help("remove it").suggest(name, known)))
                }
            };
            match value {
                Ok(value) => *self.value(group, name) = value,
                Err(Reported) => session.diagnostics.mark_model_partial(),
            }
        }
    }

    /// Looks at a plugin's settings once all of them are known.
    fn review(&self, package: &Package, entry: &Entry, session: &mut Session<'_>) {
        let (plugin, section) = (package.name(), &package.settings);
        // Only Fuel's form heeded these, and a constant one merely hides the form.
        let own = section.metadata.as_ref().map_or(&[][..], |it| &it.value.restrictions);
        if let Some(rule) = self.likely_barrier(own).filter(|it| !it.condition.is_constant()) {
            let message = format!("`{plugin}` is not meant for this cluster");
            let diagnostic = explained(RESTRICTED.at(entry.path.0.span, message), rule);
            session.report(diagnostic.severity(Severity::Warning));
        }
        for (name, attribute) in &section.attributes {
            let given = entry.settings.iter().find(|it| it.0.value == name.value);
            let value = &self.data["settings"][plugin.as_str()][name.as_str()]["value"];
            let chosen =
                attribute.values.items().iter().find(|it| format::json(&it.data) == *value);
            let barrier = self.likely_barrier(&attribute.restrictions);
            let barrier = barrier.or(chosen.and_then(|it| self.likely_barrier(&it.restrictions)));
            match (given, barrier) {
                (Some((key, _)), Some(rule)) => {
                    let message = format!("`{plugin}` does not expect this value of `{name}` here");
                    let diagnostic = explained(RESTRICTED.at(key.span, message), rule);
                    session.report(diagnostic.severity(Severity::Warning));
                }
                (None, None) => require_value(name, attribute, value, entry, session),
                _ => {}
            }
        }
    }
}

fn models(cluster: Option<&Cluster>, template: Option<&ClusterTemplate>) -> Json {
    let network = template.map(|it| &it.network);
    let provider = cluster.and_then(|it| it.net_provider.as_deref());
    let provider = provider.or(network.and_then(|it| it.provider.as_deref()));
    let segmentation = cluster.and_then(|it| it.segmentation_type.as_deref());
    let segmentation = segmentation.or(network.and_then(|it| it.segment_type.as_deref()));
    json!({
        "settings": {},
        "cluster": {
            "mode": Cluster::mode_of(cluster),
            "net_provider": provider.unwrap_or("neutron"),
            "status": "new",
        },
        "version": {"feature_groups": cluster.map_or(&[][..], |it| &it.feature_groups)},
        "networking_parameters": {"segmentation_type": segmentation.unwrap_or("vlan")},
    })
}

fn warn_of_slip<'a>(
    name: &At<Text>,
    known: impl Iterator<Item = &'a str>,
    session: &mut Session<'_>,
) {
    if let Some(meant) = words::misspelt(name, known) {
        let message = format!("no built-in role reads `{name}`");
        session.report(
            cause!(NO_EFFECT, "unread-setting").at(name.span, message).suggest(name, [meant]),
        );
    }
}

/// Warns of a default that is not a usable value.
fn require_value(
    name: &At<Text>,
    attribute: &Attribute,
    default: &Json,
    entry: &Entry,
    session: &mut Session<'_>,
) {
    let pattern = attribute.regex.get().and_then(|it| Regex::new(&it.source.0).ok());
    let reason = match default.as_str().zip(pattern) {
        _ if default.get("generator").is_some() => {
            "Fuel made this up at random, which rackc never does"
        }
        Some((text, pattern)) if !pattern.is_match(text) => {
            "the default fails the setting's own check"
        }
        _ => return,
    };
    let diagnostic = INCOMPLETE
        .at(entry.path.0.span, format!("the plugin's setting `{name}` needs a value"))
        .also(attribute.value.span, reason)
        .help(format!("give `{name}` under the plugin's `settings`"));
    session.report(diagnostic.severity(Severity::Warning));
}
