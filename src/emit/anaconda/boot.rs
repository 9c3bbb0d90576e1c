//! The boot entry that starts Anaconda, and tells it where its files are.

use super::dracut::{bracketed, network_arguments};
use crate::emit::installer::{BootEntry, Booting};
use crate::ir::names::file_name;

pub fn entry(booting: &Booting<'_>) -> Option<BootEntry> {
    let node = booting.node;
    let mut arguments =
        vec![format!("inst.ks={}/{}.ks", kickstart_folder(booting)?, file_name(&node.name))];
    arguments.extend(node.os.url.iter().map(|url| format!("inst.repo={url}")));
    arguments.extend(network_arguments(booting));
    let system = file_name(node.os.name.as_deref().unwrap_or("default"));
    Some(BootEntry {
        kernel: format!("/images/{system}/vmlinuz"),
        initrd: format!("/images/{system}/initrd.img"),
        arguments,
    })
}

fn kickstart_folder(Booting { site, address, .. }: &Booting<'_>) -> Option<String> {
    let network = &site.networks[&address.network];
    let server = site.installer.boot_server.or(network.router).or(network.gateway);
    let guessed = || Some(format!("http://{}/kickstart", bracketed(server?)));
    site.installer.kickstart_url.as_ref().map(ToString::to_string).or_else(guessed)
}
