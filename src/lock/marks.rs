//! How often each node has been marked for installation, which is what makes each mark a new one.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::decode::{Map, record};
use crate::ir::Site;
use crate::source::Text;

record! {
    pub struct LockedMark(Snake, Error) {
        /// How many marks the node has had.
        number: u32,
        /// The last one has been cleared, so the next is a new one.
        cleared: bool = false,
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Mark {
    number: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cleared: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Marks(BTreeMap<Text, Mark>);

impl Marks {
    pub fn read(locked: Map<Text, LockedMark>) -> Marks {
        let mark = |LockedMark { number, cleared, .. }| Mark { number, cleared };
        Marks(locked.0.into_iter().map(|(node, locked)| (node, mark(locked))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The number of the mark that the node has now, if it is marked.
    pub fn number(&self, identity: &str) -> u32 {
        self.0.get(identity).map_or(1, |last| last.number.wrapping_add(last.cleared.into()))
    }

    /// A node that has left the site keeps its entry as it is. Should it come back with its old
    /// mark, as from an inventory that was incomplete for a moment, it is not wiped again.
    pub fn after(&self, site: &Site) -> Marks {
        let mut marks = self.clone();
        for node in &site.nodes {
            if node.install {
                let mark = Mark { number: self.number(node.identity()), cleared: false };
                marks.0.insert(node.identity().into(), mark);
            } else if let Some(last) = marks.0.get_mut(node.identity()) {
                last.cleared = true;
            }
        }
        marks
    }
}
