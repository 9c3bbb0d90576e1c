//! The part of `node` that a built-in pack reads. Converting all of it costs more than most files do.
//!
//! A user's templates get the whole node, since their diagnostics list its fields. So does a pack
//! that reads a field which is not listed here.

use tera::Value;
use tera::value::{Key, Map};

use crate::emit::views::value;
use crate::ir::Node;

type Field = (&'static str, fn(&Node) -> Value);

macro_rules! fields {
    ($($name:ident),+) => {
        &[$((stringify!($name), |node| value(&node.$name))),+]
    };
}

static FIELDS: &[Field] = fields! {
    name, identity, fqdn, address, status, install, appliance, roles, secondary_role, pool, rack,
    zone, attributes, host, machine, bmc, disks, layout, os, users, packages, seed
};

pub struct NodeFields(Vec<Field>);

impl NodeFields {
    /// Every run reads its packs for these, so it is a plain search for `node.NAME`.
    pub fn read_by<'t>(templates: impl Iterator<Item = &'t str>) -> Option<NodeFields> {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let mut read: Vec<Field> = Vec::new();
        for text in templates {
            for (at, start) in text.match_indices("node.") {
                let name = text[at + start.len()..].split(|letter| !is_in_name(letter)).next()?;
                let is_field = !name.is_empty() && !text[..at].ends_with(is_in_name);
                if is_field && read.iter().all(|(known, _)| *known != name) {
                    read.push(*FIELDS.iter().find(|(known, _)| *known == name)?);
                }
            }
        }
        Some(NodeFields(read))
    }

    pub fn of(&self, node: &Node) -> Value {
        let fields = self.0.iter().map(|(name, read)| (Key::Str(name), read(node)));
        fields.collect::<Map>().into()
    }
}
