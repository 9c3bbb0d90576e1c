//! Lays the project file's site-wide settings over any model.

use crate::ir::{Draft, FORMAT, names};
use crate::project::Project;

pub fn apply(project: &Project, draft: &mut Draft) {
    let site = &mut draft.site;
    site.format = FORMAT;
    if let Some(name) = &project.name {
        if site.cloud.prefix == site.name {
            site.cloud.prefix = name.0.clone();
        }
        site.name = name.0.clone();
    }
    if let Some(domain) = &project.domain {
        site.domain = domain.0.clone();
    } else if site.domain.is_empty() {
        site.domain = format!("{}.internal", names::dns_label(&site.name)).into();
    }
    if !project.resolvers.is_empty() {
        site.resolvers.clone_from(&project.resolvers);
    }
    if !project.ntp_servers.is_empty() {
        site.ntp_servers.clone_from(&project.ntp_servers);
    }
    draft.used_subnets.extend(&project.used_subnets);

    let libvirt = &project.libvirt;
    for host in site.hosts.iter_mut() {
        host.connection = libvirt.connection.clone().unwrap_or(host.connection.clone());
        host.storage_pool = libvirt.storage_pool.clone().unwrap_or(host.storage_pool.clone());
        host.vnc_listen = libvirt.vnc_listen.or(host.vnc_listen);
    }
    if let Some(hypervisor) = libvirt.hypervisor {
        site.nodes.iter_mut().for_each(|node| node.machine.hypervisor = hypervisor);
    }
}
