//! The settings that a pack's manifest declares.

use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexMap;
use ipnet::IpNet;

use super::Pack;
use super::manifest::{Declaration, Manifest, SettingKind};
use crate::decode::{
    Decode, Field, Fields, FilePath, Lines, Map, Record, Shape, Unknown, Value, Verbatim,
};
use crate::diagnostic::{Diagnostics, INVALID_VALUE, MISSING_KEY, Reported, words};
use crate::emit::Job;
use crate::emit::settings::TargetSettings;
use crate::emit::views::value;
use crate::ir::Secret;
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

#[derive(Clone)]
pub enum Setting {
    Plain(tera::Value),
    Secret(Secret),
    Site(FilePath),
    List(Vec<Setting>),
    Mapping(Values),
}

#[derive(Clone, Default)]
pub struct Values(IndexMap<Text, Setting>);

impl TargetSettings for Values {
    fn addresses(&self) -> Vec<IpAddr> {
        let leaves = self.0.values().flat_map(Setting::leaves);
        leaves
            .filter_map(|leaf| {
                if let Setting::Plain(plain) = leaf { plain.as_str()?.parse().ok() } else { None }
            })
            .collect()
    }

    fn other_sites(&self) -> Vec<&FilePath> {
        let leaves = self.0.values().flat_map(Setting::leaves);
        leaves
            .filter_map(|leaf| if let Setting::Site(path) = leaf { Some(path) } else { None })
            .collect()
    }
}

impl Values {
    /// A declaration that is wrong is reported, and has no default.
    pub fn defaults(manifest: &Manifest, session: &mut Session<'_>) -> Values {
        let defaults = manifest.settings.iter().filter_map(|(name, declared)| {
            declared.check(session).ok()?;
            let written = Value { key: name, ..Value::root(declared.default.as_ref()?) };
            Some((name.value.clone(), declared.read(declared.kind, name, written, session).ok()?))
        });
        Values(defaults.collect())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        let leaves = self.0.values().flat_map(Setting::leaves);
        leaves
            .filter_map(|leaf| if let Setting::Secret(secret) = leaf { Some(secret) } else { None })
    }

    pub fn for_template(&self, job: Job<'_>) -> tera::Value {
        let entries = self.0.iter().map(|(name, setting)| (name, setting.for_template(job)));
        value(&entries.collect::<IndexMap<_, _>>())
    }
}

/// The settings of each pack, for those whose outputs have to agree.
pub fn settings_of_all(job: Job<'_>) -> tera::Value {
    let packs = job.targets.all.iter().filter_map(|(target, own)| {
        let job = Job { target, ..job };
        Some((target, own.pack.as_ref()?.settings_for(job).for_template(job)))
    });
    value(&packs.collect::<IndexMap<_, _>>())
}

impl Setting {
    fn leaves(&self) -> Vec<&Setting> {
        match self {
            Setting::List(items) => items.iter().collect(),
            Setting::Mapping(values) => values.0.values().collect(),
            leaf => vec![leaf],
        }
    }

    fn for_template(&self, job: Job<'_>) -> tera::Value {
        match self {
            Setting::Plain(plain) => plain.clone(),
            Setting::Secret(secret) => value(secret),
            Setting::Site(path) => value(&job.other_site(path).map(|other| &*other.site)),
            Setting::List(items) => {
                value(&Vec::from_iter(items.iter().map(|item| item.for_template(job))))
            }
            Setting::Mapping(values) => values.for_template(job),
        }
    }
}

impl Declaration {
    fn item_kind(&self) -> SettingKind {
        self.of.map(|of| of.value).filter(|kind| !kind.is_collection()).unwrap_or(SettingKind::Text)
    }

    fn check(&self, session: &mut Session<'_>) -> Result<(), Reported> {
        let holds =
            |kind| self.kind == kind || (self.kind.is_collection() && self.item_kind() == kind);
        let (at, problem, help) = match (self.of, &self.default) {
            (Some(of), _) if of.is_collection() || !self.kind.is_collection() => (
                of.span,
                "`of` gives the single values of a `list` or `mapping`",
                "change `type` or `of`",
            ),
            (_, Some(default)) if holds(SettingKind::Site) => {
                (default.span, "a site cannot have a default", "name it in the project file")
            }
            (_, Some(default)) if self.required => {
                (default.span, "a required setting never has its default", "remove one of the two")
            }
            _ if !self.choices.is_empty() && !holds(SettingKind::Text) => {
                (self.span, "only text can have `choices`", "change `type`, or remove them")
            }
            _ if self.min.or(self.max).is_some()
                && !holds(SettingKind::Integer)
                && !holds(SettingKind::Number) =>
            {
                (self.span, "only numbers can have `min` or `max`", "change `type`, or remove it")
            }
            _ => return Ok(()),
        };
        Err(session.report(INVALID_VALUE.at(at, problem).help(help)))
    }

    fn shape(&self, kind: SettingKind) -> Shape {
        match kind {
            SettingKind::Text if !self.choices.is_empty() => {
                Shape::Choice(self.choices.as_slice().into())
            }
            SettingKind::Text | SettingKind::Secret | SettingKind::Site => Text::shape(),
            SettingKind::Lines => Lines::shape(),
            SettingKind::Boolean => bool::shape(),
            SettingKind::Integer => i128::shape(),
            SettingKind::Number => f64::shape(),
            SettingKind::Address => IpAddr::shape(),
            SettingKind::Subnet => IpNet::shape(),
            SettingKind::List => Shape::List(self.shape(self.item_kind()).into()),
            SettingKind::Mapping => {
                Shape::Map { key: Text::shape().into(), value: self.shape(self.item_kind()).into() }
            }
        }
    }

    /// `place` tells this value from the pack's others.
    fn read(
        &self,
        kind: SettingKind,
        place: &str,
        written: Value<'_>,
        session: &mut Session<'_>,
    ) -> Result<Setting, Reported> {
        let item = |key: &str, written: Value<'_>, session: &mut Session<'_>| {
            self.read(self.item_kind(), &format!("{place}.{key}"), written, session).ok()
        };
        Ok(match kind {
            SettingKind::Text => Setting::Plain(value(&self.choice(written, session)?)),
            SettingKind::Lines => Setting::Plain(value(&Lines::decode(written, session)?.0)),
            SettingKind::Boolean => plain::<bool>(written, session)?,
            SettingKind::Integer => {
                let integer = i128::decode(written, session)?;
                self.check_range(integer as f64, written, session)?;
                Setting::Plain(value(&integer))
            }
            SettingKind::Number => {
                let number = f64::decode(written, session)?;
                self.check_range(number, written, session)?;
                Setting::Plain(value(&number))
            }
            SettingKind::Address => plain::<IpAddr>(written, session)?,
            SettingKind::Subnet => plain::<IpNet>(written, session)?,
            SettingKind::Site => Setting::Site(FilePath::decode(written, session)?),
            SettingKind::Secret => {
                let text = Verbatim::decode(written, session)?.0;
                Setting::Secret(Secret::new(format_args!("setting {place}"), text))
            }
            SettingKind::List => {
                Vec::<Node>::decode(written, session)?;
                let items = written.items().zip(1..);
                Setting::List(
                    items
                        .filter_map(|(one, number)| item(&format!("{number}"), one, session))
                        .collect(),
                )
            }
            SettingKind::Mapping => {
                Map::<Text, Node>::decode(written, session)?;
                let entries = written
                    .entries()
                    .filter_map(|(_, one)| Some((one.key.into(), item(one.key, one, session)?)));
                Setting::Mapping(Values(entries.collect()))
            }
        })
    }

    fn check_range(
        &self,
        number: f64,
        written: Value<'_>,
        session: &mut Session<'_>,
    ) -> Result<(), Reported> {
        let help = match (self.min, self.max) {
            (Some(min), _) if number < min => format!("write {min} or more"),
            (_, Some(max)) if number > max => format!("write {max} or less"),
            _ => return Ok(()),
        };
        let message = format!("`{}` cannot be {number}", written.key);
        Err(session.report(INVALID_VALUE.at(written.span, message).help(help)))
    }

    fn choice(&self, written: Value<'_>, session: &mut Session<'_>) -> Result<Text, Reported> {
        let text = Text::decode(written, session)?;
        let chosen = self.choices.iter().find(|choice| choice.eq_ignore_ascii_case(&text));
        if chosen.is_some() || self.choices.is_empty() {
            return Ok(chosen.cloned().unwrap_or(text));
        }
        let message = format!("`{}` cannot be `{}`", written.key, words::excerpt(&text));
        let choices = self.choices.iter().map(Text::as_str);
        Err(session.report(INVALID_VALUE.at(written.span, message).suggest(&text, choices)))
    }

    fn description(&self) -> String {
        let default =
            self.default.as_ref().and_then(Node::text).filter(|_| self.kind != SettingKind::Secret);
        let default = default.map(|text| format!("The default is `{text}`."));
        let sentences = self.description.iter().map(Text::to_string).chain(default);
        sentences.collect::<Vec<_>>().join(" ")
    }
}

impl SettingKind {
    fn is_collection(self) -> bool {
        matches!(self, SettingKind::List | SettingKind::Mapping)
    }
}

fn plain<T: Decode + serde::Serialize>(
    written: Value<'_>,
    session: &mut Session<'_>,
) -> Result<Setting, Reported> {
    T::decode(written, session).map(|read| Setting::Plain(value(&read)))
}

impl Pack {
    pub fn has_settings(&self) -> bool {
        !self.manifest.settings.is_empty()
    }

    pub fn has_secret_settings(&self) -> bool {
        let mut declarations = self.manifest.settings.iter().map(|(_, declared)| declared);
        declarations
            .any(|declared| [declared.kind, declared.item_kind()].contains(&SettingKind::Secret))
    }

    fn settings_record(&self) -> Arc<Record> {
        let fields = self.manifest.settings.iter().map(|(name, declared)| Field {
            is_required: if declared.required { || true } else { || false },
            ..Field::new(name, &declared.description(), declared.shape(declared.kind))
        });
        Arc::new(Record {
            name: "PackSettings",
            doc: "",
            unknown: Unknown::Error,
            fields: fields.collect(),
        })
    }

    pub fn settings_shape(&self) -> Shape {
        Shape::Record(self.settings_record())
    }

    pub fn read_settings(
        &self,
        written: Value<'_>,
        session: &mut Session<'_>,
    ) -> Result<Values, Reported> {
        let strangers =
            written.entries().filter(|(_, given)| self.manifest.settings.find(given.key).is_none());
        // A misspelt key may be that of the secret.
        strangers
            .filter(|_| self.has_secret_settings())
            .for_each(|(_, given)| session.sources.mark_secret(given.span));
        let mut fields = Fields::sort(written, &self.settings_record(), session)?;
        let given = self.manifest.settings.iter().filter_map(|(name, declared)| {
            Some((
                name.value.clone(),
                declared.read(declared.kind, name, fields.next_value()?, session).ok()?,
            ))
        });
        Ok(Values(given.collect()))
    }

    /// Every declared setting: the project's value, or else the default, or else an empty one.
    pub(super) fn settings_for(&self, job: Job<'_>) -> Values {
        let given = job.settings.of_target::<Values>(job.target);
        let all = self.manifest.settings.iter().map(|(name, declared)| {
            let known = given
                .into_iter()
                .chain([&self.defaults])
                .find_map(|values| values.0.get(&name.value));
            let empty = || match declared.kind {
                SettingKind::List => Setting::List(Vec::new()),
                SettingKind::Mapping => Setting::Mapping(Values::default()),
                _ => Setting::Plain(tera::Value::none()),
            };
            (name.value.clone(), known.cloned().unwrap_or_else(empty))
        });
        Values(all.collect())
    }

    /// Settings that the project gives have been checked as they were read, and so have other sites.
    pub(super) fn check_settings(
        &self,
        job: Job<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        if job
            .settings
            .other_sites_of(job.target)
            .into_iter()
            .any(|path| job.other_site(path).is_none())
        {
            return Err(Reported);
        }
        let is_given = job.settings.of_target::<Values>(job.target).is_some();
        let required =
            self.manifest.settings.iter().filter(|(_, declared)| declared.required && !is_given);
        let names: Vec<_> = required.map(|(name, _)| name).collect();
        let Some(first) = names.first() else { return Ok(()) };
        let message = format!("{}: the project does not set {}", job.target, words::listed(&names));
        let help =
            format!("add `settings: {{{}: {{{first}: ...}}}}` to the project file", job.target);
        Err(diagnostics.push(MISSING_KEY.at(first.span, message).help(help)))
    }
}
