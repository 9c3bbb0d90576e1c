//! The names under a node's `vars` and `groups`.

use crate::decode::scalars;
use crate::source::Text;

#[derive(Clone, Debug)]
pub struct VariableName(pub Text);

impl AsRef<str> for VariableName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug)]
pub struct GroupName(pub Text);

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

scalars! {
    VariableName: Text, "a variable's name", "use letters, digits and `_`, and no digit first",
        |text| is_identifier(text).then(|| VariableName(text.into()));
    GroupName: Text, "a group's name",
        "use letters, digits and `_`, and no digit first; `all` and `ungrouped` are taken",
        |text| (is_identifier(text) && !["all", "ungrouped"].contains(&text)).then(|| GroupName(text.into()));
}
