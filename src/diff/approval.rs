//! Changes that someone has said are intended, so that they pass the gate.

use super::{Action, Change, Detail, Impact, Kind};
use crate::decode::Scalar;

/// `[KIND/]NAME[:PATH]`. Without a kind it is about a node, and `*` in the name stands for any text.
struct Approval<'t> {
    kind: Kind,
    name: &'t str,
    path: Option<&'t str>,
}

impl<'t> Approval<'t> {
    fn read(text: &'t str) -> Self {
        let (subject, path) =
            text.split_once(':').map_or((text, None), |(subject, path)| (subject, Some(path)));
        let qualified =
            subject.split_once('/').and_then(|(kind, name)| Some((Kind::parse(kind)?, name)));
        let (kind, name) = qualified.unwrap_or((Kind::Node, subject));
        Approval { kind, name, path }
    }

    fn is_about(&self, change: &Change) -> bool {
        let has_name = match self.name.split_once('*') {
            Some((start, end)) => {
                change.name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
            }
            None => change.name == self.name,
        };
        has_name && change.kind == self.kind
    }

    /// A disk of a node that goes is no change by itself, and so approves nothing of that.
    fn covers(&self, action: Action, detail: &Detail) -> bool {
        self.path.is_none_or(|path| {
            let own = detail.difference.path.join(".");
            let rest = own.strip_prefix(path).filter(|_| action == Action::Change);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }
}

/// Marks what the text approves, and tells whether there was any such thing.
pub fn approve(text: &str, changes: &mut [Change]) -> bool {
    let (approval, mut is_used) = (Approval::read(text), false);
    for change in changes.iter_mut().filter(|change| approval.is_about(change)) {
        let action = change.action;
        for detail in change.details.iter_mut().filter(|detail| approval.covers(action, detail)) {
            (detail.approved, is_used) = (true, true);
        }
        let mut worst = change.details.iter().filter(|detail| detail.impact == change.impact);
        is_used |= approval.path.is_none();
        change.approved |= approval.path.is_none()
            || (action == Action::Change && worst.all(|detail| detail.approved));
    }
    is_used
}

impl Change {
    /// The narrowest approvals that it still needs to pass this gate.
    pub fn needed_approvals(&self, gate: Impact) -> Vec<String> {
        let subject = match self.kind {
            Kind::Node => self.name.to_string(),
            kind => format!("{kind}/{}", self.name),
        };
        if self.action != Action::Change {
            return Vec::from_iter((self.impact >= gate && !self.approved).then_some(subject));
        }
        let open = self.details.iter().filter(|detail| detail.impact >= gate && !detail.approved);
        open.map(|detail| format!("{subject}:{}", detail.difference.path.join("."))).collect()
    }
}
