//! Names that one part of a model defines and others refer to.
//!
//! Reading a [`Def`] or a [`Ref`] records it, so one check finds every repeated and every unknown
//! name in any format, and the editor can follow them.

use std::marker::PhantomData;
use std::path::PathBuf;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Decode, INVALID_VALUE, Shape, Value};
use crate::diagnostic::{Diagnostic, Diagnostics, Reported, codes};
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// A name is used that nothing defines. Names are compared exactly, including their case.
    pub UNKNOWN_NAME: Error = "unknown-name" => Project("
        networks: {storage: {cidr: 10.0.0.0/24}}
        nodes: {web: {networks: [storgae]}}
    ");

    /// Two things of one kind have the same name, so a reference cannot say which it means, and
    /// their outputs would overwrite each other.
    pub DUPLICATE_NAME: Error = "duplicate-name" => Ardana("
        network-groups: [{name: MANAGEMENT}]
    ");
}

/// Looking for a near miss reads every name of the kind, so only the first mistakes get one.
const MOST_SUGGESTIONS: usize = 100;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NameKind {
    pub noun: &'static str,
}

/// Anchors are scoped to a file and may be redefined, so the resolver checks them, not this table.
pub static ANCHOR: NameKind = NameKind { noun: "anchor" };

pub trait Named {
    const KIND: &'static NameKind;
}

/// Declares marker types for [`Def`] and [`Ref`]. Two markers with one noun share their names.
macro_rules! name_kinds {
    ($($name:ident = $noun:literal),+ $(,)?) => {$(
        #[derive(Clone, Debug)]
        pub enum $name {}

        impl $crate::decode::Named for $name {
            const KIND: &'static $crate::decode::NameKind = &$crate::decode::NameKind { noun: $noun };
        }
    )+};
}
pub(crate) use name_kinds;

/// A name, where it is defined (`DEFINES`) or where it is used.
#[derive(Clone, Debug)]
pub struct Name<K, const DEFINES: bool> {
    pub name: Text,
    pub span: Span,
    kind: PhantomData<K>,
}

pub type Def<K> = Name<K, true>;
pub type Ref<K> = Name<K, false>;

impl<K: Named, const DEFINES: bool> Decode for Name<K, DEFINES> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let name = Text::decode(value, session).and_then(|name| match name.trim().is_empty() {
            true => Err(session.report(
                INVALID_VALUE
                    .at(value.span, format!("the name of a {} is empty", K::KIND.noun))
                    .help("give it a name"),
            )),
            false => Ok(name),
        });
        let name = name.inspect_err(|_| session.symbols.is_partial |= DEFINES)?;
        let symbol =
            Symbol { kind: K::KIND, name: name.clone(), span: value.span, defines: DEFINES };
        session.symbols.all.push(symbol);
        Ok(Name { name, span: value.span, kind: PhantomData })
    }

    fn shape() -> Shape {
        Shape::Name { kind: K::KIND, defines: DEFINES }
    }
}

impl<K, const DEFINES: bool> std::ops::Deref for Name<K, DEFINES> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl<K, const DEFINES: bool> AsRef<str> for Name<K, DEFINES> {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl<K, const DEFINES: bool> std::fmt::Display for Name<K, DEFINES> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(out)
    }
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: &'static NameKind,
    pub name: Text,
    pub span: Span,
    pub defines: bool,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// Each `!include` tag and the file that it found.
    pub includes: Vec<(Span, PathBuf)>,
    is_partial: bool,
}

impl Symbols {
    pub fn define(&mut self, kind: &'static NameKind, name: Text, span: Span) {
        self.all.push(Symbol { kind, name, span, defines: true });
    }

    pub fn refer(&mut self, kind: &'static NameKind, name: Text, span: Span) {
        self.all.push(Symbol { kind, name, span, defines: false });
    }

    pub fn add_include(&mut self, at: Span, location: PathBuf) {
        self.includes.push((at, location));
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    pub fn mark_partial(&mut self) {
        self.is_partial = true;
    }

    /// Reports repeated definitions, and references to nothing.
    pub fn check(&self, diagnostics: &mut Diagnostics) {
        let symbols = || self.all.iter().filter(|symbol| *symbol.kind != ANCHOR);
        let mut defined: FxHashMap<&str, IndexMap<&str, Span, FxBuildHasher>> =
            FxHashMap::default();
        for Symbol { kind, name, span, .. } in symbols().filter(|symbol| symbol.defines) {
            match defined.entry(kind.noun).or_default().entry(name) {
                Entry::Vacant(free) => _ = free.insert(*span),
                Entry::Occupied(first) => {
                    diagnostics.push(duplicate(kind.noun, name, *span, *first.get()));
                    diagnostics.mark_model_partial();
                }
            }
        }
        let mut reported = FxHashSet::default();
        for Symbol { kind, name, span, .. } in symbols().filter(|symbol| !symbol.defines) {
            let names = defined.get(kind.noun);
            if names.is_some_and(|names| names.contains_key(name.as_str())) {
                continue;
            }
            if !self.is_partial && reported.insert(span.direct()) {
                let candidates = names.filter(|_| reported.len() <= MOST_SUGGESTIONS);
                let candidates = candidates.into_iter().flat_map(|names| names.keys().copied());
                diagnostics.push(unknown(kind.noun, name, *span, candidates));
            }
            diagnostics.mark_model_partial();
        }
    }
}

pub fn duplicate(noun: &str, name: &str, second: Span, first: Span) -> Diagnostic {
    DUPLICATE_NAME
        .at(second, format!("there is more than one {noun} named `{name}`"))
        .label("defined again here")
        .also(first, "first defined here")
        .help("rename or remove one of them")
}

pub fn unknown<'a>(
    noun: &str,
    name: &str,
    at: Span,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    UNKNOWN_NAME
        .at(at, format!("there is no {noun} named `{name}`"))
        .help(format!("define the {noun}, or remove this"))
        .suggest(name, known)
}
