//! Turns the values that are named like credentials into secrets, whichever format gave them.

use std::fmt::Display;
use std::sync::Arc;

use super::{Attributes, Secret, Setting, Site, variables};
use crate::source::{Text, is_credential};

/// What the placeholder of an attribute starts with.
pub const ATTRIBUTE_PLACEHOLDER: &str = "<redacted: attribute ";

impl Site {
    /// Leaves a placeholder for each such attribute and plugin setting.
    pub(super) fn conceal_credentials(&mut self) {
        let mut found = Vec::new();
        for node in self.nodes.iter_mut() {
            conceal(&mut node.attributes, &node.name, &mut found);
            if !node.variables.is_empty() {
                variables::conceal(Arc::make_mut(&mut node.variables), &node.name, &mut found);
            }
        }
        variables::conceal(&mut self.variables, &"the site", &mut found);
        for (name, attributes) in &mut self.configurations {
            conceal(attributes, format_args!("the configuration {name}"), &mut found);
        }
        self.credentials
            .extend(found.into_iter().map(|secret| (secret.placeholder().into(), secret)));

        for (group, settings) in self.deployment.iter_mut().flat_map(|plan| &mut plan.settings) {
            for (name, setting) in settings.iter_mut().filter(|(name, _)| is_credential(name)) {
                if let Setting::Plain(serde_json::Value::String(text)) = setting
                    && !text.is_empty()
                {
                    let secret = Secret::new(format_args!("{group}.{name}"), text.as_str().into());
                    *setting = Setting::Secret(secret);
                }
            }
        }
    }

    /// The secret that an attribute's value stands for, if it is a placeholder.
    pub fn credential(&self, value: &str) -> Option<&Secret> {
        self.credentials.get(value)
    }
}

fn conceal(attributes: &mut Attributes, owner: impl Display, found: &mut Vec<Secret>) {
    for (name, value) in attributes.iter_mut().filter(|(name, _)| is_credential(name)) {
        let secret = Secret::without_text(value).unwrap_or_else(|| {
            Secret::new(format_args!("attribute {name} of {owner}"), value.as_str().into())
        });
        *value = Text::new(secret.placeholder());
        found.push(secret);
    }
}
