//! Adds a tree of new values to the one that a file has.

use super::{Data, Editor};
use crate::load::{Kind, Node};

impl Editor<'_> {
    /// Mappings merge by key, a list that is not meant for one line gains the new items, and any
    /// other value is replaced.
    pub fn merge(&mut self, map: &Node, entries: &[(String, Data)]) {
        let mut missing = Vec::new();
        for (key, data) in entries {
            let Some(old) = map.get(key) else {
                missing.push((key.as_str(), data));
                continue;
            };
            match (data.entries(), data, &old.kind) {
                (Some(inner), _, Kind::Map(own)) if !own.is_empty() => self.merge(old, &inner),
                (_, Data::List(items), Kind::List(own)) if !own.is_empty() => {
                    self.push(old.span, items)
                }
                _ => self.edit(map.span, &format!("set `{key}`"), |file| {
                    file.set_in_block(&file.syntax.map(map.span)?.clone(), key, data);
                    Some(())
                }),
            }
        }
        if let Some((first, _)) = missing.first() {
            self.edit(map.span, &format!("add `{first}`"), |file| {
                file.extend(&file.syntax.map(map.span)?.clone(), &missing);
                Some(())
            });
        }
    }

    /// Removes items of the list under `key`, and with the last of them the key.
    pub fn remove_items(&mut self, map: &Node, key: &str, is_unwanted: impl Fn(&Node) -> bool) {
        let Some(entry) = map.entries().iter().find(|entry| entry.name() == key) else { return };
        let (list, items) = (entry.value.span, entry.value.items());
        let unwanted: Vec<usize> = (0..items.len()).filter(|at| is_unwanted(&items[*at])).collect();
        if unwanted.len() == items.len() && !items.is_empty() {
            return self.remove(entry.key.span, key);
        }
        for run in unwanted.chunk_by(|one, next| one + 1 == *next) {
            self.edit(list, "remove the item", |file| {
                file.remove(&file.syntax.list(list)?.clone(), run[0]..run[0] + run.len());
                Some(())
            });
        }
    }
}
