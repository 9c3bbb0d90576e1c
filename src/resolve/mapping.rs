//! Merge keys and repeated keys, as YAML 1.1 loaders treat them.

use indexmap::IndexMap;
use indexmap::map::Entry as Slot;
use rustc_hash::FxBuildHasher;

use super::Resolver;
use crate::diagnostic::{WRONG_TYPE, codes, words};
use crate::load::{Entry, Kind, Node, Style};
use crate::source::Text;

codes! {
    /// A mapping has the same key twice. The last value is used, as in other YAML loaders, so the
    /// first has no effect. Delete one, or rename it if two things were meant.
    REPEATED_KEY: Warning = "repeated-key" => Project("
        name: east
        name: west
        nodes: {web: {}}
    ");
}

/// A merged entry is copied, not shared, so it counts for more against the expansion limit.
const WEIGHT_OF_A_COPY: u64 = 8;
/// Up to this size, comparing every pair of keys beats hashing them.
const SMALL_MAPPING: usize = 16;

fn is_merge(entry: &Entry) -> bool {
    matches!(&entry.key.kind, Kind::Scalar(text, Style::Plain) if text == "<<")
}

fn needs_nothing(entries: &[Entry]) -> bool {
    entries.len() <= SMALL_MAPPING
        && entries.iter().enumerate().all(|(index, entry)| {
            entry.key.text().is_some_and(|name| {
                name != "<<" && entries[..index].iter().all(|earlier| earlier.name() != name)
            })
        })
}

impl Resolver<'_, '_> {
    /// Merged keys come first, own keys beat merged ones, and an earlier source beats a later one.
    pub(super) fn settle(&mut self, entries: &mut Vec<Entry>) -> u64 {
        if needs_nothing(entries) {
            return 0;
        }
        let (merges, own): (Vec<_>, Vec<_>) = entries.drain(..).partition(is_merge);
        let mut settled: IndexMap<Text, (Entry, bool), FxBuildHasher> = IndexMap::default();
        let mut copies = 0;
        for merge in &merges {
            let sources = match &merge.value.kind {
                Kind::List(sources) => sources,
                _ => std::slice::from_ref(&merge.value),
            };
            for source in sources.iter().rev() {
                self.check_mergeable(source);
                for mut entry in source.entries().iter().cloned() {
                    entry.key.span.via = source.span.via.or(entry.key.span.via);
                    entry.value.span.via = source.span.via.or(entry.value.span.via);
                    settled.insert(entry.name().into(), (entry, false));
                    copies += WEIGHT_OF_A_COPY;
                }
            }
        }
        for entry in own {
            let Kind::Scalar(name, _) = &entry.key.kind else {
                self.refuse_key(&entry.key);
                continue;
            };
            match settled.entry(name.clone()) {
                Slot::Vacant(slot) => _ = slot.insert((entry, true)),
                Slot::Occupied(mut slot) => {
                    let (name, span) = (words::excerpt(name), entry.key.span);
                    if let (earlier, true) = slot.insert((entry, true)) {
                        self.report(
                            REPEATED_KEY
                                .at(span, format!("the key `{name}` is repeated"))
                                .label("this value is used")
                                .also(earlier.key.span, "this one is ignored")
                                .help("delete one of them"),
                        );
                    }
                }
            }
        }
        entries.extend(settled.into_values().map(|(entry, _)| entry));
        copies
    }

    fn check_mergeable(&mut self, source: &Node) {
        match source.kind {
            Kind::Map(_) => return,
            Kind::Invalid => {}
            _ => {
                let diagnostic =
                    WRONG_TYPE.at(source.span, "only mappings can be merged with `<<`");
                self.report(diagnostic.help("write `<<: *anchor` or `<<: [*first, *second]`"));
            }
        }
        self.session.lose_track();
    }

    fn refuse_key(&mut self, key: &Node) {
        self.session.lose_track();
        if !key.is_invalid() {
            self.report(
                WRONG_TYPE
                    .at(key.span, "a key cannot be a list or a mapping")
                    .help("quote the key"),
            );
        }
    }
}
