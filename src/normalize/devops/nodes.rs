//! A group's nodes: a list, or a mapping by name as the design document draws them.

use super::format::{Node, NodeByName, NodeName};
use crate::decode::{Decode, Def, Map, Shape, Value};
use crate::diagnostic::{CONFLICT, Reported};
use crate::session::Session;

#[derive(Clone, Debug, Default)]
pub struct Nodes(Vec<Node>);

type ByName = Map<Def<NodeName>, NodeByName>;

impl Decode for Nodes {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        // One node whose dash was forgotten is a mapping too.
        let is_one_node = value.get("name").is_some_and(|name| !name.is_map());
        if !value.is_map() || is_one_node {
            return Vec::decode(value, session).map(Nodes);
        }
        let nodes = ByName::decode(value, session)?.0.into_iter().map(|(name, node)| {
            if let Some(own) = node.name.filter(|own| own.value != *name) {
                let message = format!("the node `{name}` is also named `{own}`");
                session.report(CONFLICT.at(own.span, message).help("remove `name`"));
            }
            Node { span: node.span, name, role: node.role, params: node.params }
        });
        Ok(Nodes(nodes.collect()))
    }

    fn absent() -> Option<Self> {
        Some(Nodes::default())
    }

    fn shape() -> Shape {
        Shape::Either(vec![Vec::<Node>::shape(), ByName::shape()])
    }
}

impl std::ops::Deref for Nodes {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        &self.0
    }
}
