//! Mappings with known keys.

use std::sync::Arc;

use super::{Decode, Record, Shape, Unknown, Value, lose};
use crate::diagnostic::{MISSING_KEY, Reported, Severity, codes, words};
use crate::session::Session;
use crate::source::is_secret_key;

codes! {
    /// The format has no such key, so its value has no effect. This is an error in rackc's own
    /// files and where fuel-devops refused it, and a warning where the old tools ignored it. Where
    /// other tools keep keys of their own, only one that looks misspelt or misplaced is reported.
    UNKNOWN_KEY: Warning = "unknown-key" => Ardana("
        networks:
          - {name: SPARE-NET, network-group: MANAGEMENT, vlanid: 7, gateway_ip: 10.7.0.1}
    ");

    /// The key has a newer spelling with the same meaning. `rackc check --fix` renames it.
    DEPRECATED_KEY: Warning = "deprecated-key" => Ardana("
        control-planes: [{name: spare, member-groups: []}]
    ");
}

/// Declares structs that are read from mappings.
///
/// The header names the [`super::Case`] of the keys and what an [`Unknown`] key draws. A field is
/// `name: Type`, with `as "key" | "old key"` to spell its key and `= value` for a default. Doc
/// comments are the descriptions that users see. Each struct also gets the mapping's `span`.
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])*
        $vis:vis struct $name:ident($case:ident, $unknown:ident) {
            $(
                $(#[doc = $field_doc:literal])*
                $field:ident $(as $key:literal $(| $old:literal)*)?: $type:ty $(= $default:expr)?
            ),* $(,)?
        }
    )+) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug)]
        $vis struct $name {
            #[allow(dead_code, reason = "only some records are ever pointed at as a whole")]
            pub span: $crate::source::Span,
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        impl $name {
            pub fn record() -> &'static std::sync::Arc<$crate::decode::Record> {
                use $crate::decode::{Case, Decode, Field, Record, Unknown};
                use std::sync::{Arc, LazyLock};
                static RECORD: LazyLock<Arc<Record>> = LazyLock::new(|| Arc::new(Record {
                    name: stringify!($name),
                    doc: concat!($($doc, "\n"),*),
                    unknown: Unknown::$unknown,
                    fields: vec![$(Field {
                        key: $crate::decode::record!(@key Case::$case, $field $($key)?),
                        old_keys: &[$($($old),*)?],
                        doc: $crate::source::Text::new_static(concat!($($field_doc, "\n"),*)),
                        is_required: || $crate::decode::record!(@absent $type $(, $default)?).is_none(),
                        shape: Arc::new(<$type as Decode>::shape),
                    }),*],
                }));
                &RECORD
            }

            /// `record` starts with this type's own fields. Further ones are for others to read.
            pub fn decode_within(
                record: &std::sync::Arc<$crate::decode::Record>,
                value: $crate::decode::Value<'_>,
                session: &mut $crate::session::Session<'_>,
            ) -> Result<Self, $crate::diagnostic::Reported> {
                let mut fields = $crate::decode::Fields::sort(value, record, session)?;
                $(let $field = fields.next(session, || $crate::decode::record!(@absent $type $(, $default)?));)*
                Ok($name { span: value.span, $($field: $field?),* })
            }
        }

        impl $crate::decode::Decode for $name {
            fn decode(
                value: $crate::decode::Value<'_>,
                session: &mut $crate::session::Session<'_>,
            ) -> Result<Self, $crate::diagnostic::Reported> {
                Self::decode_within(Self::record(), value, session)
            }

            fn absent() -> Option<Self> {
                Some($name {
                    span: $crate::source::Span::NONE,
                    $($field: $crate::decode::record!(@absent $type $(, $default)?)?),*
                })
            }

            fn shape() -> $crate::decode::Shape {
                $crate::decode::Shape::Record(Self::record().clone())
            }
        }
    )+};
    (@key $case:expr, $field:ident) => { $case.key(stringify!($field)) };
    (@key $case:expr, $field:ident $key:literal) => {{ _ = $case; $key.to_owned() }};
    (@absent $type:ty) => { <$type as $crate::decode::Decode>::absent() };
    (@absent $type:ty, $default:expr) => { Some::<$type>($default) };
}
pub(crate) use record;

/// A mapping's values, sorted into the fields of a record.
pub struct Fields<'a> {
    slots: std::vec::IntoIter<Slot<'a>>,
}

#[derive(Clone, Copy)]
enum Slot<'a> {
    Empty,
    Filled(Value<'a>),
    /// The key is required and is missing or misspelt, which has been reported.
    Lost,
}

impl<'a> Fields<'a> {
    pub fn sort(
        value: Value<'a>,
        record: &Arc<Record>,
        session: &mut Session<'_>,
    ) -> Result<Self, Reported> {
        if !value.is_map() {
            lose(&Shape::Record(record.clone()), session);
            return Err(value.mismatch("a mapping", session));
        }
        let mut slots = vec![Slot::Empty; record.fields.len()];
        let mut strangers = Vec::new();
        for (key, content) in value.entries() {
            match record.fields.iter().position(|field| field.key == content.key) {
                Some(index) if content.node.is_null() && (record.fields[index].is_required)() => {}
                Some(index) => slots[index] = Slot::Filled(content),
                None => strangers.push((key, content)),
            }
        }
        for (key, content) in strangers {
            place_stranger(key, content, record, &mut slots, session);
        }
        let mut missing = Vec::new();
        for (slot, field) in slots.iter_mut().zip(&record.fields) {
            if matches!(slot, Slot::Empty) && (field.is_required)() {
                *slot = Slot::Lost;
                missing.push(&field.key);
            }
        }
        if !missing.is_empty() {
            let place = if value.key.is_empty() {
                "the file".into()
            } else {
                format!("this entry of {}", value.subject())
            };
            let message = format!("{place} lacks {}", words::listed(&missing));
            session.report(
                MISSING_KEY.at(value.span, message).help("add what is missing, with a value"),
            );
        }
        Ok(Fields { slots: slots.into_iter() })
    }

    /// The next field's value, for a record whose types are known only while running.
    pub fn next_value(&mut self) -> Option<Value<'a>> {
        match self.slots.next()? {
            Slot::Filled(value) => Some(value).filter(|value| !value.node.is_null()),
            Slot::Empty | Slot::Lost => None,
        }
    }

    /// Reads the next field. A bad optional value counts as absent, so checking can go on.
    pub fn next<T: Decode>(
        &mut self,
        session: &mut Session<'_>,
        absent: fn() -> Option<T>,
    ) -> Result<T, Reported> {
        match self.slots.next() {
            Some(Slot::Filled(value)) if !value.is_absent::<T>(session) => {
                T::decode(value, session).or_else(|reported| {
                    session.diagnostics.mark_model_partial();
                    absent().ok_or(reported)
                })
            }
            Some(Slot::Lost) => {
                lose(&T::shape(), session);
                Err(Reported)
            }
            _ => absent().ok_or(Reported),
        }
    }
}

fn place_stranger<'a>(
    key: Value<'a>,
    content: Value<'a>,
    record: &Record,
    slots: &mut [Slot<'a>],
    session: &mut Session<'_>,
) {
    let name = content.key;
    if let Some(index) = record.fields.iter().position(|field| field.old_keys.contains(&name)) {
        let current = &record.fields[index].key;
        let diagnostic =
            DEPRECATED_KEY.at(key.span, format!("`{name}` is an old spelling of `{current}`"));
        if matches!(slots[index], Slot::Filled(_)) {
            session.report(diagnostic.label("ignored, since both are given").help("merge the two"));
        } else {
            session
                .report(diagnostic.help(format!("write `{current}`")).replace_with(current, true));
            slots[index] = if content.node.is_null() { Slot::Empty } else { Slot::Filled(content) };
        }
        return;
    }
    if record.unknown == Unknown::Ignore {
        return;
    }
    let unused = || {
        let fields = record.fields.iter().zip(&*slots);
        fields.filter(|(_, slot)| matches!(slot, Slot::Empty)).map(|(field, _)| field.key.as_str())
    };
    let meant = words::closest(name, unused());
    let is_slip = meant.as_ref().is_some_and(|meant| meant.is_clear);
    let holder = record.field_holding(name).filter(|_| !is_slip);
    if record.unknown == Unknown::Open && !is_slip && holder.is_none() {
        return;
    }
    if meant.as_ref().is_some_and(|meant| is_secret_key(meant.word)) {
        session.sources.mark_secret(content.span);
    }
    let mut diagnostic =
        UNKNOWN_KEY.at(key.span, format!("unknown key `{}`", words::excerpt(name)));
    diagnostic = match holder {
        Some(holder) => diagnostic
            .help(format!("`{name}` belongs under `{}`; check the indentation", holder.key)),
        None => diagnostic.suggest(name, unused()),
    };
    let meant = meant.filter(|_| holder.is_none());
    let meant = meant.and_then(|meant| record.fields.iter().position(|it| it.key == meant.word));
    // One misspelling is one mistake, not an unknown key and a missing one.
    let required = meant.filter(|&index| (record.fields[index].is_required)());
    if let Some(index) = required {
        slots[index] = Slot::Lost;
    }
    if required.is_some() || record.unknown == Unknown::Error {
        diagnostic = diagnostic.severity(Severity::Error);
        if let Some(index) = meant {
            lose(&(record.fields[index].shape)(), session);
        }
    } else {
        diagnostic = diagnostic.label("this has no effect");
    }
    session.report(diagnostic);
}
