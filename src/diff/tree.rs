//! Differences between two JSON values of the IR, in which most lists have no order.

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Action, Pair, pairs};
use crate::source::{Text, redact_urls};

/// The lists of objects whose items have an identity, and the keys that make it up.
/// A list without keys is a set. Any other object with a `name` is known by that.
const IDENTITIES: [(&str, &[&str]); 11] = [
    ("addresses", &["network"]),
    ("backends", &["node"]),
    ("cohorts", &["roles"]),
    ("files", &["path"]),
    ("partitions", &["disk"]),
    ("records", &["name", "type"]),
    ("routes", &["to"]),
    ("steps", &["task"]),
    ("tasks", &["id"]),
    ("uplinks", &["segment", "host_interface"]),
    ("routers", &[]),
];

/// The lists of plain values in which order has a meaning. All others are sets.
const ORDERED: [&str; 9] = [
    "boot",
    "names",
    "nameservers",
    "options",
    "ports",
    "resolvers",
    "roles",
    "run",
    "search_domains",
];

/// What is shown of a thing that is added or removed as a whole.
const OUTLINE: [&str; 5] = ["cidr", "ip", "addresses", "disks", "listeners"];

/// A value that differs. Null stands for one that is not there.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// Keys of `model.json`. An item of a list goes by its name.
    pub path: Vec<Text>,
    pub old: Value,
    pub new: Value,
}

impl Difference {
    pub fn action(&self) -> Action {
        match (&self.old, &self.new) {
            (Value::Null, _) => Action::Add,
            (_, Value::Null) => Action::Remove,
            _ => Action::Change,
        }
    }
}

/// A placeholder in `changed_secrets` differs even from itself.
pub fn differences(old: &Value, new: &Value, changed_secrets: &FxHashSet<&str>) -> Vec<Difference> {
    let mut walk = Walk { changed_secrets, path: Vec::new(), found: Vec::new() };
    walk.values(old, new);
    walk.found
}

/// The main parts of a thing, or of nothing.
pub fn outline(whole: Option<Value>) -> Value {
    let Some(Value::Object(mut fields)) = whole else { return Map::new().into() };
    fields.retain(|key, _| OUTLINE.contains(&key.as_str()));
    fields.into()
}

struct Walk<'s> {
    changed_secrets: &'s FxHashSet<&'s str>,
    path: Vec<Text>,
    found: Vec<Difference>,
}

impl Walk<'_> {
    fn hides_change(&self, value: &Value) -> bool {
        match value {
            _ if self.changed_secrets.is_empty() => false,
            Value::String(text) => self.changed_secrets.contains(text.as_str()),
            Value::Array(items) => items.iter().any(|item| self.hides_change(item)),
            Value::Object(fields) => fields.values().any(|field| self.hides_change(field)),
            _ => false,
        }
    }

    fn values(&mut self, old: &Value, new: &Value) {
        match (old, new) {
            _ if old == new && !self.hides_change(old) => {}
            (Value::Object(old), Value::Object(new)) => {
                for pair in pairs(old, new, |(key, _)| key) {
                    let (key, _) = pair.latest();
                    self.below(key, pair.before().map(|it| it.1), pair.after().map(|it| it.1));
                }
            }
            (Value::Array(old), Value::Array(new)) => self.lists(old, new),
            (Value::Array(old), Value::Null) => self.lists(old, &[]),
            (Value::Null, Value::Array(new)) => self.lists(&[], new),
            _ => self.record(Some(old), Some(new)),
        }
    }

    fn differs(&self, pair: Pair<&Value>) -> bool {
        !matches!(pair, Pair::Kept(..)) || self.hides_change(pair.latest())
    }

    fn below(&mut self, key: &str, old: Option<&Value>, new: Option<&Value>) {
        self.path.push(key.into());
        self.values(old.unwrap_or(&Value::Null), new.unwrap_or(&Value::Null));
        self.path.pop();
    }

    fn record(&mut self, old: Option<&Value>, new: Option<&Value>) {
        let [mut shown_old, mut shown_new] =
            [old, new].map(|side| side.cloned().unwrap_or_default());
        redact(&mut shown_old);
        redact(&mut shown_new);
        // An IR file does not hold a URL's password, so against one a change cannot be seen.
        let one_is_redacted = (old == Some(&shown_old)) != (new == Some(&shown_new));
        if shown_old != shown_new || !one_is_redacted {
            self.found.push(Difference { path: self.path.clone(), old: shown_old, new: shown_new });
        }
    }

    fn lists(&mut self, old: &[Value], new: &[Value]) {
        let list = self.path.last().cloned().unwrap_or_default();
        let all = || old.iter().chain(new);
        let known = IDENTITIES.iter().find(|(name, _)| list == *name).map(|(_, keys)| *keys);
        let named = all().all(|item| item["name"].is_string()).then_some(&["name"][..]);
        match known.or(named).filter(|_| all().all(Value::is_object)) {
            Some([]) => self.sets(old, new),
            Some(keys) => self.items(old, new, keys),
            None if all().any(Value::is_object) || ORDERED.contains(&list.as_str()) => {
                let whole = |items: &[Value]| (!items.is_empty()).then(|| Value::from(items));
                self.record(whole(old).as_ref(), whole(new).as_ref());
            }
            None => self.sets(old, new),
        }
    }

    fn sets(&mut self, old: &[Value], new: &[Value]) {
        for pair in pairs(old, new, unordered) {
            if self.differs(pair) {
                self.record(pair.before(), pair.after());
            }
        }
    }

    fn items(&mut self, old: &[Value], new: &[Value], keys: &[&str]) {
        let identity = |item: &Value| {
            let parts = keys.iter().flat_map(|key| match &item[key] {
                Value::Array(several) => several,
                one => std::slice::from_ref(one),
            });
            parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        };
        // Of several items with one identity, those that are equal belong together wherever they
        // stand. Partitions are the exception: their order is their place on the disk.
        let is_positional = self.path.last().is_some_and(|list| list == "partitions");
        let (old, new): (Vec<_>, Vec<_>) = if is_positional {
            (old.iter().collect(), new.iter().collect())
        } else {
            let mut rest = pairs(old, new, Value::to_string);
            rest.retain(|pair| self.differs(*pair));
            let before = rest.iter().filter_map(|pair| pair.before());
            (before.collect(), rest.iter().filter_map(|pair| pair.after()).collect())
        };
        for pair in pairs(old, new, identity) {
            self.below(&identity(pair.latest()), pair.before(), pair.after());
        }
    }
}

/// Text that is the same for two values that differ only in the order of their lists.
fn unordered(value: &Value) -> String {
    let mut parts: Vec<String> = match value {
        Value::Array(items) => items.iter().map(unordered).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| key.clone() + &unordered(it)).collect()
        }
        plain => return plain.to_string(),
    };
    parts.sort_unstable();
    format!("[{}]", parts.join(","))
}

fn redact(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact_urls(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(fields) => fields.values_mut().for_each(redact),
        _ => {}
    }
}
