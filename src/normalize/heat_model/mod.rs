//! The Ardana Heat generator's "heat model" to the IR.

mod format;
mod networks;
mod servers;

use super::format::{Claim, Context, FileKind, Format, Part, Reader};
use crate::decode::{self, At, Decode, Shape, Value};
use crate::diagnostic::{NO_EFFECT, Reported, cause};
use crate::ir::{Cloud, Draft, Host, Site};
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;
use format::{Document, HeatModel};

const WRAPPER: &str = "heat_template";
/// The format has none, and a project can give one.
const NAME: &str = "site";
/// The generator's default, so that its stacks keep their names.
const PREFIX: &str = "localhost-cloud";

pub static FORMAT: Format = Format {
    title: "a heat model",
    claims_tree: |root| {
        Claim::sure_if(root.get(WRAPPER).or(root.get("interface_models")).is_some())
    },
    reader: Reader::File(|document, session| Ok(Box::new(read(&document.root, session)?))),
    file_kinds: || {
        let shape = Shape::Either(vec![Document::shape(), HeatModel::shape()]);
        vec![FileKind::new("heat-model", "A heat model", shape, Part::Model, |file| {
            file.has(&[WRAPPER, "servers"])
                || (file.has(&["interface_models"]) && file.has(&["servers"]))
        })]
    },
    ..Format::BLANK
};

fn read(root: &Node, session: &mut Session<'_>) -> Result<HeatModel, Reported> {
    match root.get(WRAPPER) {
        Some(_) => Ok(decode::document::<Document>(root, session)?.heat_template),
        None => Value::root(root).read(session),
    }
}

impl super::Model for HeatModel {
    fn draft(&self, _: Context<'_>, session: &mut Session<'_>) -> Draft {
        check_names(self, session);
        let description = self.description.clone().unwrap_or("A site from a heat model".into());
        let mut site = Site {
            name: NAME.into(),
            description,
            cloud: Cloud { prefix: PREFIX.into(), ..Cloud::default() },
            span: self.span,
            ..Site::default()
        };
        site.hosts.insert(Host::local());
        let mut draft = Draft { site, needs_segments: true, ..Draft::default() };
        networks::add(self, &mut draft, session);
        servers::add(self, &mut draft, session);
        draft
    }
}

/// The format states each name twice.
fn check_names(model: &HeatModel, session: &mut Session<'_>) {
    let mut check = |key: &str, name: &Option<At<Text>>| {
        if let Some(name) = name.as_ref().filter(|name| name.value != key) {
            let diagnostic = cause!(NO_EFFECT, "name-beside-key")
                .at(name.span, format!("this is known by its key, `{key}`, and not as `{name}`"));
            session.report(diagnostic.help("make the key and the name the same"));
        }
    };
    model.networks.iter().for_each(|(key, network)| check(key, &network.name));
    model.interface_models.iter().for_each(|(key, ports)| check(key, &ports.name));
    model.disk_models.iter().for_each(|(key, disks)| check(key, &disks.name));
}
