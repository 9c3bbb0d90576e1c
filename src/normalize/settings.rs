//! Lays the project file's site-wide settings over any model.

use super::dns;
use crate::decode::At;
use crate::diagnostic::{INVALID_VALUE, NO_EFFECT, cause, unknown};
use crate::ir::{Draft, FORMAT, Site, Status, names};
use crate::project::Project;
use crate::session::Session;
use crate::source::Text;

/// Replaces `field` if the project gives a value for it.
pub fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}

/// Like [`set`], for a field that may itself be empty.
pub fn set_some<T>(field: &mut Option<T>, value: Option<T>) {
    set(field, value.map(Some));
}

fn listed<T: Clone>(items: &[T]) -> Option<Vec<T>> {
    (!items.is_empty()).then(|| items.to_vec())
}

/// The name and domain come before the rest, which is matched against host names.
pub fn name(project: &Project, site: &mut Site) {
    site.format = FORMAT;
    if let Some(name) = &project.name {
        if site.cloud.prefix == site.name {
            site.cloud.prefix = name.0.clone();
        }
        site.name = name.0.clone();
    }
    if let Some(domain) = &project.domain {
        site.domain = domain.0.clone();
        site.nodes.iter_mut().for_each(|node| node.fqdn = None);
    } else if site.domain.is_empty() {
        site.domain = format!("{}.internal", names::dns_label(&site.name)).into();
    }
}

pub fn apply(project: &Project, draft: &mut Draft, session: &mut Session<'_>) {
    let site = &mut draft.site;
    set(&mut site.resolvers, listed(&project.resolvers));
    set(&mut site.ntp_servers, listed(&project.ntp_servers));
    set(&mut site.cloud.prefix, project.openstack.prefix.clone().map(|prefix| prefix.0));
    set_some(&mut site.cloud.key_name, project.openstack.key_name.clone());
    libvirt(project, site);
    dns::apply(&project.dns, site, session);
    install(project, site, session);
    draft.nodes_per_stack = project.openstack.nodes_per_stack.map(|most| most.0);
    // A model by itself gives what the old tools gave. A project is kept while its site grows.
    draft.platform_follows_nodes &= project.model.is_none();
    draft.used_subnets.extend(&project.used_subnets);
    draft.site.variables.extend(super::site::variables::of(&project.defaults));
}

fn libvirt(project: &Project, site: &mut Site) {
    let libvirt = &project.libvirt;
    for host in site.hosts.iter_mut() {
        set(&mut host.connection, libvirt.connection.clone());
        set(&mut host.storage_pool, libvirt.storage_pool.clone());
        set_some(&mut host.vnc_listen, libvirt.vnc_listen);
        host.span = host.span.or(libvirt.span);
    }
    site.nodes.iter_mut().for_each(|node| set(&mut node.machine.hypervisor, libvirt.hypervisor));
}

fn has_scheme(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}

fn install(project: &Project, site: &mut Site, session: &mut Session<'_>) {
    let (installer, given) = (&mut site.installer, &project.install);
    let folder = |url: &At<Text>| Text::new(url.trim_end_matches('/'));
    set_some(&mut installer.url, given.url.as_ref().map(folder));
    let below_url = given.url.as_ref().map(|url| format!("{}/kickstart", folder(url)).into());
    set_some(&mut installer.kickstart_url, given.kickstart_url.as_ref().map(folder).or(below_url));
    for url in given.url.iter().chain(&given.kickstart_url).filter(|url| !has_scheme(url)) {
        let diagnostic = INVALID_VALUE.at(url.span, format!("`{url}` is not a URL"));
        session.report(diagnostic.help("start it with `http://`, `https://`, `ftp://` or `nfs:`"));
    }
    set_some(&mut installer.boot_server, given.boot_server);
    set_some(&mut installer.tftp_root, given.tftp_root.clone());
    set_some(&mut installer.timezone, given.timezone.clone());
    for node in site.nodes.iter_mut() {
        node.install = !node.appliance && (node.install || node.status == Status::Provisioning);
    }
    for name in given.nodes.iter().flat_map(|names| names.iter()) {
        match site.nodes.get_mut(name) {
            Some(node) if node.appliance => {
                let message = format!("`{name}` is an appliance, on which nothing is installed");
                let diagnostic = cause!(NO_EFFECT, "appliance-marked").at(name.span, message);
                session.report(diagnostic.help("remove it from the list"));
            }
            Some(node) => node.install = true,
            None => {
                // Nothing may guess which node to erase.
                let mut diagnostic = unknown("node", name, name.span, site.nodes.names());
                diagnostic.fix = None;
                session.report(diagnostic);
            }
        }
    }
}
