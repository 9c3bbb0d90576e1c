//! Finds misspelt names in a user's conditions, where Tera takes what it does not know for false.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::origins::Edit;
use super::tags::Tag;
use crate::diagnostic::{Diagnostic, Diagnostics, codes, words};
use crate::source::Span;

codes! {
    /// An `if` or a `when` in a template pack uses a variable or a field that does not exist. Tera
    /// takes that for false, so part of a file, or the whole file, is left out.
    UNKNOWN_VARIABLE: Warning = "unknown-variable" => Project("
        nodes: {web: {}}
        targets: [motd]
        #> motd/target.yaml
        files: [{template: motd.tera, path: motd, when: has_adresses}]
        #> motd/motd.tera
        Welcome
    ");
}

const KEYWORDS: [&str; 17] = [
    "and", "or", "not", "is", "in", "if", "else", "for", "loop", "self", "true", "True", "false",
    "False", "none", "None", "null",
];
/// Variables that always have the same fields. Elsewhere a missing key may be ordinary.
const FIXED: [&str; 6] = ["node", "network", "zone", "balancer", "group", "settings"];

/// Mappings whose keys come from the model.
const NAMED_BY_USERS: [&str; 7] =
    ["attributes", "configurations", "groups", "networks_by_name", "options", "pools", "reserved"];
/// Tera limits the size of an expression, and the user's own must still fit.
const MOST_PROBES: usize = 6;

/// A name that a condition reads.
pub struct Use {
    name: String,
    at: Span,
    /// Even without a near miss, its absence is a mistake.
    must_exist: bool,
}

#[derive(Default)]
struct Sighting {
    was_found: bool,
    was_missed: bool,
    /// What was there instead.
    near_misses: BTreeSet<String>,
}

#[derive(Default)]
pub struct Slips {
    variables: Vec<Use>,
    fields: Vec<Use>,
    /// What the renders saw of each of `fields`.
    sightings: Arc<Mutex<Vec<Sighting>>>,
    /// What the templates themselves define.
    bound: BTreeSet<String>,
}

impl Slips {
    /// A built-in template may define what a user's, which it includes, then reads.
    pub fn note_bindings(&mut self, tag: &Tag<'_>) {
        let loops = tag
            .positions(&["for"])
            .into_iter()
            .flat_map(|index| tag.expression_after(index, &["in"]));
        let declared = match tag.keyword() {
            "set" | "set_global" => 1..2,
            "component" => 1..tag.tokens.len(),
            _ => 0..0,
        };
        self.bound.extend(loops.chain(declared).map(|index| tag.text(index).to_owned()));
    }

    /// Notes what the tag's conditions read, and gives the edits that watch their fields.
    pub fn watch(&mut self, tag: &Tag<'_>, locate: impl Fn(Range<usize>) -> Span) -> Vec<Edit> {
        let mut edits = Vec::new();
        for keyword in tag.positions(&["if", "elif"]) {
            let condition = tag.expression_after(keyword, &["else", "for", ","]);
            let paths: Vec<_> =
                condition.filter_map(|start| Some((start, path_at(tag, start)?))).collect();
            // `is defined` or `default` anywhere in the condition speaks for each use of the name.
            let is_tested = |name: &[&str]| {
                paths.iter().any(|(start, path)| {
                    let after = start + 2 * path.len() - 1;
                    path == name && (tag.text(after) == "is" || tag.text(after + 1) == "default")
                })
            };
            let (mut probes, mut seen) = (Vec::new(), BTreeSet::new());
            for (start, path) in &paths {
                for depth in (0..path.len()).filter(|&depth| seen.insert(&path[..=depth])) {
                    let token = tag.tokens[start + 2 * depth];
                    let is_fixed = depth == 0 || (depth == 1 && FIXED.contains(&path[0]));
                    let must_exist = is_fixed && !is_tested(&path[..=depth]);
                    let read = Use {
                        name: token.text.into(),
                        at: locate(token.start..token.end()),
                        must_exist,
                    };
                    if depth == 0 {
                        self.variables.push(read);
                    } else if !NAMED_BY_USERS.contains(&path[depth - 1])
                        && probes.len() < MOST_PROBES
                    {
                        let (holder, name, number) =
                            (path[..depth].join("?."), token.text, self.fields.len());
                        probes.push(format!(
                            " ({holder} | rackc_field(name=\"{name}\", number={number})) or"
                        ));
                        self.fields.push(read);
                    }
                }
            }
            edits.push(Edit::insert(tag.tokens[keyword].end(), probes.concat()));
        }
        edits
    }

    /// The filter is always false, so the condition after its `or` decides.
    pub fn register(&self, tera: &mut Tera) {
        let sightings = self.sightings.clone();
        tera.register_filter(
            "rackc_field",
            move |holder: &Value, arguments: Kwargs, _: &State| -> TeraResult<bool> {
                let (name, number) = (
                    arguments.must_get::<&str>("name")?,
                    arguments.must_get::<u32>("number")? as usize,
                );
                if let (Some(fields), Ok(mut all)) = (holder.as_map(), sightings.lock()) {
                    let needed = all.len().max(number + 1);
                    all.resize_with(needed, Sighting::default);
                    let (seen, keys) =
                        (&mut all[number], || fields.keys().filter_map(|key| key.as_str()));
                    seen.was_found = seen.was_found || holder.get_from_path(name).is_some();
                    if !seen.was_found {
                        seen.was_missed = true;
                        seen.near_misses.extend(
                            words::closest(name, keys()).map(|meant| meant.word.to_owned()),
                        );
                    }
                }
                Ok(false)
            },
        );
    }

    /// `read` is what some templates mention, and `known` all that they could be given.
    pub fn check_variables(
        &self,
        read: &BTreeSet<String>,
        known: &[&str],
        diagnostics: &mut Diagnostics,
    ) {
        for variable in &self.variables {
            let name = variable.name.as_str();
            if read.contains(name) && !known.contains(&name) && !self.bound.contains(name) {
                let all = known.iter().copied().chain(self.bound.iter().map(String::as_str));
                let meant = words::closest(name, all).map(|meant| meant.word);
                variable
                    .slip("variable", meant)
                    .into_iter()
                    .for_each(|slip| _ = diagnostics.push(slip));
            }
        }
    }

    /// A field that some item has is no slip.
    pub fn check_fields(&self, diagnostics: &mut Diagnostics) {
        let Ok(sightings) = self.sightings.lock() else { return };
        for (field, seen) in self.fields.iter().zip(&*sightings) {
            let slip = field.slip("field", seen.near_misses.first().map(String::as_str));
            slip.filter(|_| seen.was_missed && !seen.was_found)
                .into_iter()
                .for_each(|slip| _ = diagnostics.push(slip));
        }
    }
}

impl Use {
    fn slip(&self, noun: &str, meant: Option<&str>) -> Option<Diagnostic> {
        let help = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if self.must_exist => {
                "`docs/views.md` lists the variables for each `for`, and `-t ir` shows their fields"
                    .into()
            }
            None => return None,
        };
        let diagnostic =
            UNKNOWN_VARIABLE.at(self.at, format!("there is no {noun} `{}` here", self.name));
        Some(diagnostic.label("this counts as false").help(help))
    }
}

/// The names of `a.b?.c`, if a variable starts at this token.
fn path_at<'t>(tag: &Tag<'t>, start: usize) -> Option<Vec<&'t str>> {
    let back = |steps| tag.text(start.wrapping_sub(steps));
    let is_other_name = matches!(back(1), "." | "?." | "|" | "is")
        || (back(1) == "not" && back(2) == "is")
        || matches!(tag.text(start + 1), "(" | "=");
    if !tag.tokens[start].is_name() || KEYWORDS.contains(&tag.text(start)) || is_other_name {
        return None;
    }
    let goes_on = |&index: &usize| {
        matches!(tag.text(index - 1), "." | "?.")
            && tag.tokens.get(index).is_some_and(|token| token.is_name())
    };
    let fields = (start + 2..).step_by(2).take_while(goes_on);
    Some(std::iter::once(start).chain(fields).map(|index| tag.text(index)).collect())
}
