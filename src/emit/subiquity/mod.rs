//! Subiquity, the installer of Ubuntu Server, and the `autoinstall` files that it reads.

mod boot;
mod config;
mod storage;

use serde_json::json;

use super::composed::has_secret_file;
use super::descriptor::{Descriptor, Job};
use super::installer::Installer;
use super::{revealed, views};
use crate::diagnostic::Diagnostics;
use crate::ir::names::file_name;
use crate::ir::{InstallerKind, Node, Site};
use crate::output::{OutputFile, yaml};

pub static TARGET: Descriptor = Descriptor {
    name: "autoinstall",
    summary: Some("Answers for the installer of each node that runs Ubuntu 22.04 or later"),
    is_default: Some(|job| nodes(job.site).next().is_some()),
    installer: Some(Installer { kind: InstallerKind::Subiquity, boot_entry: boot::entry }),
    files,
    ..Descriptor::BLANK
};

fn nodes(site: &Site) -> impl Iterator<Item = &Node> {
    let is_ubuntu = |node: &Node| node.os.installer() == Some(InstallerKind::Subiquity);
    site.nodes.iter().filter(move |node| node.can_be_installed() && is_ubuntu(node))
}

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    let site = &**job.site;
    for node in nodes(site) {
        if let Some(booting) = views::booting(node, site) {
            boot::check(&booting, diagnostics);
        }
        let config = match config::autoinstall(node, site, diagnostics) {
            Ok(config) => config,
            Err(missing) => {
                revealed(missing, node.span, diagnostics);
                continue;
            }
        };
        let folder = file_name(&node.name);
        let user_data = format!("#cloud-config\n{}", yaml::to_string(&config));
        let user_data = OutputFile::new(format!("{folder}/user-data"), user_data);
        job.write(user_data.private_if(has_secret_file(node)));
        let meta_data = json!({"instance-id": file_name(&format!("{}-{}", site.name, node.name))});
        job.write(OutputFile::new(format!("{folder}/meta-data"), yaml::to_string(&meta_data)));
    }
}
