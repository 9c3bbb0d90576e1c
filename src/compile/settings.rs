//! `--set KEY=VALUE`

use crate::decode::Record;
use crate::diagnostic::words;
use crate::failure::Failure;
use crate::load::{Entry, Node};
use crate::normalize::ardana::virt::VirtConfig;
use crate::resolve;
use crate::schema;
use crate::session::Session;

/// The settings as a tree to lay over the project file. A key of the virtual configuration
/// needs no `virt.` before it.
pub fn tree(settings: &[(String, String)], session: &mut Session<'_>) -> Result<Node, Failure> {
    fn keys(record: &Record) -> impl Iterator<Item = &str> {
        record.fields.iter().map(|field| field.key.as_str())
    }
    let project = schema::project_record(None);
    let mut tree = Node::map(crate::source::Span::NONE, []);
    for (key, value) in settings {
        let mut path: Vec<&str> = key.split('.').collect();
        if !keys(&project).any(|known| known == path[0]) {
            if !keys(VirtConfig::record()).any(|known| known == path[0]) {
                let meant =
                    words::did_you_mean(path[0], keys(&project).chain(keys(VirtConfig::record())));
                let help = meant.unwrap_or("`rackc schema project` lists the settings".into());
                return Err(Failure::new(format!("there is no setting `{key}`")).help(help));
            }
            path.insert(0, "virt");
        }
        let value = resolve::text(session, &format!("--set {key}"), value);
        let span = value.span;
        let nested = path.iter().rev().fold(value, |value, key| {
            Node::map(span, [Entry { key: Node::string(span, key), value }])
        });
        tree = tree.overlaid(&nested);
    }
    Ok(tree)
}
