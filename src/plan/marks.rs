//! Gives each mark for installation its id.

use crate::ir::{Site, derive};
use crate::lock::Lock;

/// The id follows only from the node's identity and how often it has been marked. Were it to change
/// with anything else in the model, an edit would wipe a node whose mark had not been cleared.
pub fn identify(site: &mut Site, lock: &Lock) {
    for node in site.nodes.iter_mut() {
        let new = || {
            derive::uuid(&[
                "mark",
                node.identity(),
                &lock.marks.number(node.identity()).to_string(),
            ])
        };
        node.mark = node.install.then(|| node.mark.unwrap_or_else(new));
    }
}
