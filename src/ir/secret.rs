//! Text that must not appear in `model.json`, diagnostics or diffs.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// It is written as a placeholder that names it. Only [`Secret::reveal`] gives the text.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    placeholder: String,
    /// An IR file does not hold the text.
    text: Option<Arc<str>>,
}

impl Secret {
    /// `name` says whose secret this is, and is unique in the site.
    pub fn new(name: impl fmt::Display, text: Arc<str>) -> Secret {
        Secret { placeholder: format!("<redacted: {name}>"), text: Some(text) }
    }

    /// The secret that an IR file names, if this is a placeholder.
    pub fn without_text(placeholder: &str) -> Option<Secret> {
        placeholder
            .starts_with("<redacted: ")
            .then(|| Secret { placeholder: placeholder.into(), text: None })
    }

    /// A placeholder up to the node whose secret it is, and that node.
    pub fn owner_in(placeholder: &str) -> Option<(&str, &str)> {
        placeholder
            .strip_suffix('>')?
            .rsplit_once(" of ")
            .filter(|_| placeholder.starts_with("<redacted: "))
    }

    pub fn placeholder(&self) -> &str {
        &self.placeholder
    }

    pub fn reveal(&self) -> Option<&Arc<str>> {
        self.text.as_ref()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.placeholder)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.placeholder)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Secret::without_text(&String::deserialize(deserializer)?).ok_or_else(|| {
            serde::de::Error::custom("an IR file holds secrets only as `<redacted: NAME>`")
        })
    }
}

impl schemars::JsonSchema for Secret {
    fn schema_name() -> Cow<'static, str> {
        "Secret".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "pattern": "^<redacted: ",
            "description": "A placeholder for secret text, which a template's `reveal` filter replaces",
        })
    }
}
