//! Names that Linux can hold, for VLANs on devices with long names.

use smol_str::format_smolstr;

use crate::diagnostic::{Diagnostics, Severity};
use crate::ir::{Link, Node, Site};
use crate::rules::{LONGEST_INTERFACE_NAME, NAME_TOO_LONG};
use crate::source::Text;

pub fn shorten(site: &mut Site, diagnostics: &mut Diagnostics) {
    let is_too_long =
        |link: &Link| link.vlan.is_tagged() && link.name.len() > LONGEST_INTERFACE_NAME;
    for node in site.nodes.iter_mut() {
        while let Some(link) = node.links.iter().find(|link| is_too_long(link)).cloned() {
            let short = free_name(node, &link);
            rename(node, &link.name, &short);
            if link.configured {
                diagnostics.push_shared(&NAME_TOO_LONG, (&link.name, &short), |code| {
                    let long = &link.name;
                    code.at(
                        link.span.or(node.span),
                        format!("`{long}` is too long for Linux, so it is called `{short}`"),
                    )
                    .label(format!("at most {LONGEST_INTERFACE_NAME} characters fit"))
                    .help(format!("to keep the usual name, give `{}` a shorter one", link.device))
                    .severity(Severity::Note)
                });
            }
        }
    }
}

/// dracut and ifcfg files read the tag from the end of the name, as `vlanTAG` or after a dot.
fn free_name(node: &Node, link: &Link) -> Text {
    let is_taken = |name: &Text| {
        node.leading_port(name).is_some() || node.links.iter().any(|other| other.name == *name)
    };
    let mut name = format_smolstr!("vlan{}", link.vlan);
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format_smolstr!("vlan{number}.{}", link.vlan);
    }
    name
}

fn rename(node: &mut Node, old: &Text, new: &Text) {
    let of_links = node.links.iter_mut().map(|link| &mut link.name);
    let of_addresses = node.addresses.iter_mut().filter_map(|address| address.link.as_mut());
    let of_routes = node.routes.iter_mut().map(|route| &mut route.link);
    for name in of_links.chain(of_addresses).chain(of_routes).filter(|name| *name == old) {
        name.clone_from(new);
    }
}
