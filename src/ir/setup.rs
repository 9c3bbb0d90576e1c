//! What is put on a machine besides its system, however the machine is built.

use std::sync::Arc;

use super::{Node, Secret, Status, ir};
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
        /// The output that gives it its text, in which `<node>` stands for the node's name.
        pub generated: Option<Text>,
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

impl Node {
    /// Whether installers get files for it, marked or not.
    pub fn can_be_installed(&self) -> bool {
        self.address.is_some() && self.status != Status::Decommissioned && !self.appliance
    }

    pub fn has_setup(&self) -> bool {
        !(self.packages.is_empty() && self.files.is_empty() && self.run.is_empty())
    }
}
