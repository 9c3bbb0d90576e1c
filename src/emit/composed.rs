//! Text that is put together in Rust, and is a secret if any of its parts is.

use serde::Serialize;

use super::revealed;
use crate::diagnostic::Diagnostics;
use crate::ir::{File, Node, Secret};

/// The error is a secret that the model does not hold, as an IR file does not.
pub type Revealed<'a, T> = Result<T, &'a Secret>;

/// A template prints `text`, or else reveals `secret`.
#[derive(Default, Serialize)]
pub struct Composed {
    text: Option<String>,
    pub secret: Option<Secret>,
}

impl Composed {
    /// `what` tells it from the node's other secrets.
    pub fn new(what: &str, node: &Node, is_secret: bool, text: Revealed<'_, String>) -> Composed {
        let secret = match text {
            Ok(text) if !is_secret => return Composed { text: Some(text), secret: None },
            Ok(text) => Secret::new(format_args!("{what} of {}", node.name), text.into()),
            Err(missing) => missing.clone(),
        };
        Composed { text: None, secret: Some(secret) }
    }

    /// Nothing if a secret is missing, which is reported.
    pub fn into_text(self, node: &Node, diagnostics: &mut Diagnostics) -> Option<String> {
        self.text.or_else(|| Some(revealed(&self.secret?, node.span, diagnostics)?.to_owned()))
    }
}

pub fn text_of(secret: &Secret) -> Revealed<'_, &str> {
    secret.reveal().map(|text| &**text).ok_or(secret)
}

pub fn content_of(file: &File) -> Revealed<'_, &str> {
    file.secret.as_ref().map_or(Ok(file.content.as_deref().unwrap_or_default()), text_of)
}

pub fn has_secret_file(node: &Node) -> bool {
    node.files.iter().any(|file| file.secret.is_some())
}
