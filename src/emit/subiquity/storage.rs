//! How the installer divides a node's disks.

use serde_json::{Value, json};

use crate::diagnostic::Diagnostics;
use crate::emit::{cannot_express, gap};
use crate::ir::Node;

/// What the disks add to a node's file.
#[derive(Default)]
pub struct Storage {
    /// Without it, the installer stops and asks.
    pub section: Option<Value>,
    /// Shell commands for before the installer looks at the disks.
    pub early_commands: Vec<String>,
    /// Shell commands for when the new system is mounted at /target.
    pub late_commands: Vec<String>,
}

pub fn storage(node: &Node, diagnostics: &mut Diagnostics) -> Storage {
    let is_simple = node.layout.is_none() && node.host.is_some();
    let Some(disk) = node.system_disk().filter(|_| is_simple) else {
        cannot_express(diagnostics, "autoinstall", gap!("autoinstall-storage"), (), || {
            let problem =
                format!("the installation of `{}` will stop and ask for disks", node.name);
            (node.span, problem, "answer on its console".into())
        });
        return Storage::default();
    };
    let section = json!({"layout": {"name": "direct", "match": {"path": disk.device}}});
    Storage { section: Some(section), ..Storage::default() }
}
