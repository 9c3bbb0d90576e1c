//! What is put on a machine besides its system, however the machine is built.

use std::sync::Arc;

use super::{Secret, ir};
use crate::source::{Span, Text};

ir! {
    /// A text file on a node.
    pub struct File {
        /// Absolute, and unique on the node.
        pub path: Text,
        /// The text, unless it is a secret.
        pub content: Option<Arc<str>>,
        /// The text, if it is a secret.
        pub secret: Option<Secret>,
        /// Four octal digits.
        pub mode: Text,
        /// The user that owns it.
        pub owner: Text,
        /// The group that owns it.
        pub group: Text,
        #[serde(skip)]
        pub span: Span,
    }
}
