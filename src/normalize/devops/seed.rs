//! cloud-init text and its placeholders.

use std::net::IpAddr;
use std::sync::Arc;

use super::format;
use crate::decode::At;
use crate::diagnostic::{NO_EFFECT, cause, unknown, words};
use crate::ir::{Draft, Node, Piece, Seed, SeedRequest, names};
use crate::rules::INVALID_PLACEHOLDER;
use crate::session::Session;
use crate::source::Span;

const PLACEHOLDERS: [(&str, Piece); 6] = [
    ("hostname", Piece::NodeName),
    ("interface_name", Piece::PortName),
    ("address", Piece::Address),
    ("network", Piece::Subnet),
    ("netmask", Piece::Netmask),
    ("gateway", Piece::Gateway),
];

pub fn add(node: &mut Node, source: &format::Node, draft: &mut Draft, session: &mut Session<'_>) {
    let params = &source.params;
    let is_master = source.is_centos_master();
    let named = params.cloud_init_volume_name.as_ref();
    let name = named.map(|name| name.as_str()).or(is_master.then_some("iso"));
    let others = params.volumes.iter().filter(|volume| name != Some(&volume.name));
    others.for_each(|volume| report_unused_text(volume, session));
    let Some(name) = name else { return };
    let Some(volume) = params.volumes.iter().find(|volume| *volume.name == name) else {
        if let Some(named) = named {
            let known = node.disks.iter().map(|it| it.name.as_str());
            session.report(unknown("volume", name, named.span, known));
        }
        return;
    };
    let port = match &params.cloud_init_iface_up {
        Some(label) => {
            if node.port(label).is_none() {
                let ports = node.ports.iter().map(|port| port.name.as_str());
                session.report(unknown("interface", label, label.span, ports));
            }
            Some(label.value.clone())
        }
        None => {
            let on_admin = node.ports.iter().find(|port| port.segment.as_deref() == Some("admin"));
            on_admin.filter(|_| is_master).map(|port| port.name.clone())
        }
    };
    if is_master && volume.cloudinit_meta_data.is_none() {
        let variable =
            |name, default: &str| session.inputs.variable(name).unwrap_or(default.into());
        let fqdn = variable("MASTER_FQDN", "nailgun.domain.local");
        node.hostname = Some(names::dns_name(&fqdn).into());
        if draft.site.resolvers.is_empty() {
            draft.site.resolvers.extend(variable("MASTER_DNS", "8.8.8.8").parse::<IpAddr>());
        }
    }
    node.seed = Some(Seed { disk: name.into(), ..Seed::default() });
    let user_data = volume.cloudinit_user_data.as_ref().map(|it| pieces(&it.0, it.span, None));
    let meta_data =
        volume.cloudinit_meta_data.as_ref().map(|it| pieces(&it.0, it.span, Some(session)));
    draft.seeds.push(SeedRequest { node: node.name.clone(), port, user_data, meta_data });
}

fn report_unused_text(volume: &format::Volume, session: &mut Session<'_>) {
    if volume.cloudinit_meta_data.is_some() || volume.cloudinit_user_data.is_some() {
        let name = &volume.name;
        session.diagnostics.push_shared(
            cause!(NO_EFFECT, "unused-cloud-init-text"),
            ("cloud-init", &name.value),
            |code| {
                code.at(
                    name.span,
                    format!("the cloud-init text of the volume `{name}` is not used"),
                )
                .help(format!("give the node `cloud_init_volume_name: {name}`"))
            },
        );
    }
}

/// Splits text as Python's `str.format` would. An unknown `{name}` is reported to `strict`, and
/// otherwise stays as it is, which is what keeps `${HOME}` in a script.
fn pieces(text: &str, span: Span, mut strict: Option<&mut Session<'_>>) -> At<Arc<[Piece]>> {
    let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), text);
    while let Some(brace) = rest.find(['{', '}']) {
        literal.push_str(&rest[..brace]);
        let (mark, after) = rest[brace..].split_at(1);
        rest = after;
        if let Some(after_escape) = after.strip_prefix(mark) {
            rest = after_escape;
        } else if let Some((name, after_field)) = after.split_once('}').filter(|_| mark == "{") {
            if let Some((_, piece)) = PLACEHOLDERS.iter().find(|(known, _)| *known == name) {
                pieces.extend([Piece::Text(std::mem::take(&mut literal)), piece.clone()]);
                rest = after_field;
                continue;
            }
            if let Some(session) = strict.as_deref_mut() {
                let shown = words::excerpt(name);
                let known = PLACEHOLDERS.map(|(known, _)| format!("{{{known}}}"));
                let help = format!(
                    "use {}, or double the braces to keep them",
                    words::alternatives(&known)
                );
                session.report(
                    INVALID_PLACEHOLDER
                        .at(span, format!("unknown placeholder `{{{shown}}}`"))
                        .help(help),
                );
            }
        }
        literal.push_str(mark);
    }
    pieces.push(Piece::Text(literal + rest));
    At::new(pieces.into(), span)
}
