//! What the project file says to its targets.

use std::any::Any;
use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexMap;

use super::pack::Pack;
use super::{DESCRIPTORS, Targets};
use crate::decode::{Decode, Field, FilePath, Record, Shape, Unknown, Value};
use crate::diagnostic::{NO_EFFECT, Reported, cause, unknown};
use crate::load::Node;
use crate::session::Session;

const KEY: &str = "settings";

pub trait TargetSettings: Any + Send + Sync {
    /// The models that the target compares the site with. The compiler reads them beforehand.
    fn other_sites(&self) -> Vec<&FilePath>;

    /// The addresses that they name, which the planner gives to no node by itself.
    fn addresses(&self) -> Vec<IpAddr> {
        Vec::new()
    }
}

type Read = Result<Box<dyn TargetSettings>, Reported>;

/// Settings that a `record!` declares.
pub struct SettingsType {
    pub shape: fn() -> Shape,
    pub read: fn(Value<'_>, &mut Session<'_>) -> Read,
    /// They may also stand at the top of the project file, under the target's name.
    pub is_top_level_too: bool,
}

impl SettingsType {
    pub const fn of<T: TargetSettings + Decode>() -> SettingsType {
        SettingsType {
            shape: Option::<T>::shape,
            read: |value, session| Ok(Box::new(T::decode(value, session)?)),
            is_top_level_too: false,
        }
    }
}

/// By target, for those that the project says something to.
#[derive(Default)]
pub struct Settings(IndexMap<String, Box<dyn TargetSettings>>);

impl Settings {
    pub fn of_type<T: TargetSettings>(&self) -> Option<&T> {
        self.0.keys().find_map(|target| self.of_target(target))
    }

    pub fn has(&self, target: &str) -> bool {
        self.0.contains_key(target)
    }

    pub fn of_target<T: TargetSettings>(&self, target: &str) -> Option<&T> {
        (&**self.0.get(target)? as &dyn Any).downcast_ref()
    }

    pub fn other_sites(&self) -> impl Iterator<Item = &FilePath> {
        self.0.values().flat_map(|settings| settings.other_sites())
    }

    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.0.values().flat_map(|settings| settings.addresses())
    }

    pub fn other_sites_of(&self, target: &str) -> Vec<&FilePath> {
        self.0.get(target).map(|settings| settings.other_sites()).unwrap_or_default()
    }
}

/// The keys that targets add to the project file.
pub fn project_keys(targets: Option<&Targets>) -> Vec<Field> {
    let shapes = targets.into_iter().flat_map(|targets| &targets.all);
    let shapes = shapes.filter_map(|(name, target)| {
        Some(Field::new(name, target.summary(), target.settings_shape()?))
    });
    let doc = "Settings by the name of their target.";
    // A schema cannot know the project's own targets, so it must let other names pass.
    let record =
        Record { name: "TargetSettings", doc, unknown: Unknown::Warn, fields: shapes.collect() };
    let mut fields = vec![Field::new(KEY, doc, Shape::Record(Arc::new(record)))];
    for descriptor in DESCRIPTORS {
        if let Some(settings) = descriptor.settings.as_ref().filter(|own| own.is_top_level_too) {
            let doc = format!("The same as `{KEY}.{}`.", descriptor.name);
            fields.push(Field::new(descriptor.name, &doc, (settings.shape)()));
        }
    }
    fields
}

impl Targets {
    /// `project` is the tree of the project file.
    pub fn read_settings(&self, project: Value<'_>, session: &mut Session<'_>) -> Settings {
        let section = project.get(KEY).filter(|section| !section.node.is_null());
        section.into_iter().for_each(|section| self.check_names(section, session));
        let mut settings = Settings::default();
        for (name, target) in &self.all {
            let typed = target.descriptor.and_then(|descriptor| descriptor.settings.as_ref());
            let top =
                project.node.get(name).filter(|_| typed.is_some_and(|own| own.is_top_level_too));
            let layers = top.into_iter().chain(section.and_then(|section| section.node.get(name)));
            let merged = layers.filter(|layer| !layer.is_null()).cloned();
            let Some(merged) = merged.reduce(|below: Node, above| below.overlaid(&above)) else {
                continue;
            };
            let value = project.child(&merged, name);
            let read = match (typed, target.pack.as_ref().filter(|pack| pack.has_settings())) {
                (Some(typed), _) => (typed.read)(value, session),
                (None, Some(pack)) => {
                    pack.read_settings(value, session).map(|own| Box::new(own) as _)
                }
                (None, None) => {
                    let diagnostic = cause!(NO_EFFECT, "target-without-settings")
                        .at(value.span, format!("the target `{name}` has no settings"));
                    Err(session.report(
                        diagnostic.help("declare them in its `target.yaml`, or remove this"),
                    ))
                }
            };
            settings.0.extend(read.ok().map(|read| (name.clone(), read)));
        }
        settings
    }

    fn check_names(&self, section: Value<'_>, session: &mut Session<'_>) {
        if !section.is_map() {
            section.mismatch("a mapping", session);
        }
        for (key, content) in section.entries() {
            if self.is_whole && !self.all.contains_key(content.key) {
                // The target that was meant may have a secret.
                if self.all.values().flat_map(|target| &target.pack).any(Pack::has_secret_settings)
                {
                    session.sources.mark_secret(content.span);
                }
                let names = self.all.keys().map(String::as_str);
                session.report(unknown("target", content.key, key.span, names));
            }
        }
    }
}
