//! fuel-devops templates to the IR.

mod foreign_keys;
pub mod format;
mod group;
mod jinja;
pub mod legacy;
mod links;
mod node;
mod nodes;
mod overflow;
mod pins;
pub mod pools;
mod ports;
mod seed;
mod values;
mod vlans;
mod volumes;

use super::format::{Claim, Context, FileKind, Format, Part, Reader};
use crate::decode::{self, Decode, Shape, Value};
use crate::diagnostic::Reported;
use crate::ir::{Cloud, Draft, Site};
use crate::load::Node;
use crate::lock::Lock;
use crate::session::Session;
use format::{Document, Settings};

pub struct Model {
    /// The template's tree.
    pub root: Node,
    pub settings: Settings,
    drivers: Vec<group::Driver>,
    /// The template's `cluster_template` section, which says how many nodes get which roles.
    pub cluster: Option<Node>,
}

pub static FORMAT: Format = Format {
    title: "a devops template",
    claims_text: jinja::needs_rendering,
    claims_tree: |root| Claim::sure_if(is_template(root)),
    reader: Reader::Template(|document, project, session| {
        // A file that was claimed for its text has no tree yet.
        if document.root.is_null() {
            return Ok(Box::new(read(&jinja::tree(document.file, project, session)?, session)?));
        }
        jinja::report_unrendered(&document.root, session);
        Ok(Box::new(read(&document.root, session)?))
    }),
    file_kinds: || {
        let shape = Shape::Either(vec![Document::shape(), Settings::shape()]);
        vec![FileKind::new("devops", "A fuel-devops template", shape, Part::Model, |file| {
            file.has(&["template", "devops_settings"])
                || file.has(&["template", "devops_template"])
                || (file.has(&["env_name"])
                    && (file.has(&["groups"]) || file.has(&["address_pools"])))
        })]
    },
    ..Format::BLANK
};

impl super::Model for Model {
    fn draft(&self, context: Context<'_>, session: &mut Session<'_>) -> Draft {
        normalize(self, context.lock, session)
    }
}

fn is_template(root: &Node) -> bool {
    ["template", "env_name", "address_pools", "groups"].iter().any(|key| root.get(key).is_some())
}

pub fn read(root: &Node, session: &mut Session<'_>) -> Result<Model, Reported> {
    let (settings, cluster) = if root.get("template").is_some() {
        let template = decode::document::<Document>(root, session)?.template;
        (template.devops_settings, template.cluster_template)
    } else {
        (Value::root(root).read::<Settings>(session)?, None)
    };
    let top = Value::root(root);
    let section =
        top.get("template").and_then(|it| it.get("devops_settings").or(it.get("devops_template")));
    foreign_keys::report(section.unwrap_or(top), session);
    let drivers =
        settings.groups.iter().map(|group| group::Driver::read(&group.driver, session)).collect();
    Ok(Model { root: root.clone(), settings, drivers, cluster })
}

fn normalize(model: &Model, lock: &Lock, session: &mut Session<'_>) -> Draft {
    let Model { settings, drivers, .. } = model;
    let name = settings.env_name.value.clone();
    let site = Site {
        description: format!("The lab {name}").into(),
        cloud: Cloud { prefix: name.clone(), keeps_macs: true, ..Cloud::default() },
        name,
        span: settings.env_name.span,
        ..Site::default()
    };
    let mut draft = Draft { site, ..Draft::default() };
    let pins = pools::add(settings, &mut draft, session);
    let groups = || settings.groups.iter().zip(drivers);
    for (group, driver) in groups() {
        group::add(group, driver, &mut draft, session);
    }
    let mut wiring = links::Wiring::new(&draft.site, lock);
    for (group, driver) in groups() {
        for node in group.nodes.iter() {
            node::add(node, group, driver, &mut wiring, &mut draft, session);
        }
    }
    wiring.finish(&mut draft);
    pins.apply(&draft.networks, &mut draft.addresses, session);
    overflow::drop_excess(&mut draft, session);
    draft
}
