//! libvirt networks, volumes, domains and filters. `lab.sh` comes from the target's template.

mod chipset;
mod domain;
mod extra;
mod facts;
mod forwards;
mod lab;
mod limits;
pub mod names;
mod network;
mod offer;
mod presence;
mod resolver;
mod traffic;
mod volume;
mod wiring;
pub(super) mod xml;

use rayon::prelude::*;

use super::descriptor::{Descriptor, View};
use super::{Job, revealed};
use crate::diagnostic::Diagnostics;
use crate::ir::{HostId, Node, Site};
use crate::output::OutputFile;
use domain::Form;
use names::Names;
use traffic::Traffic;
use xml::Xml;

pub static TARGET: Descriptor = Descriptor {
    name: "libvirt",
    summary: Some("Networks, volumes and domains, with lab.sh to run them"),
    is_default: Some(|job| !job.site.nodes.is_empty()),
    views: &[View::OfSite("lab", |job, _| lab::view(job.site))],
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    let (site, names) = (&**job.site, &Names::new(job.site));
    let traffic = &Traffic::of(site);
    limits::check(traffic, names, diagnostics);
    forwards::check(site, diagnostics);
    network::files(job, traffic, names, diagnostics);
    for image in &site.images {
        let name = names.image(image);
        job.write(OutputFile::new(
            names.path("volumes", &image.host, &name),
            volume::image(&name, image),
        ));
    }
    for host in &site.hosts {
        host.vnc_password.iter().for_each(|it| _ = revealed(it, host.span, diagnostics));
    }
    let guests: Vec<_> =
        site.nodes.iter().filter_map(|node| Some((node, node.host.as_ref()?))).collect();
    let files =
        guests.par_iter().flat_map_iter(|(node, host)| guest_files(node, host, site, names));
    files.for_each(|file| job.write(file));
}

fn guest_files(node: &Node, host: &HostId, site: &Site, names: &Names<'_>) -> Vec<OutputFile> {
    let holds_secret = node.machine.vnc && site.hosts[host].vnc_password.is_some();
    let name = names.domain(node);
    let [portable, definition] = [Form::Portable, Form::ForScript]
        .map(|form| domain::xml(node, form, &site.hosts[host], site, names));
    let facts = facts::of_guest(node, &definition, site, names);
    let mut files = vec![
        OutputFile::new(names.path("domains", host, &name), portable).private_if(holds_secret),
        OutputFile::new(lab_path("domains", host, &name, "xml.in", names), definition)
            .private_if(holds_secret),
        OutputFile::new(lab_path("domains", host, &name, "facts", names), facts),
    ];
    for disk in &node.disks {
        let name = names.volume(node, disk);
        files.push(OutputFile::new(
            names.path("volumes", host, &name),
            volume::disk(&name, disk, site, names),
        ));
    }
    for (port, segment) in
        domain::plugged(node, site).filter(|(_, segment)| network::is_filtered(segment, site))
    {
        let (name, parent) =
            (names.port_filter(&segment.name, port), names.network_filter(&segment.name));
        files.push(OutputFile::new(
            names.path("filters", host, &name),
            filter(&name, Some(&parent), names),
        ));
    }
    files
}

/// Where a file goes that only `lab.sh` reads.
fn lab_path(kind: &str, host: &HostId, name: &str, extension: &str, names: &Names<'_>) -> String {
    let folder = names.folder(host).map(|folder| format!("{folder}/")).unwrap_or_default();
    format!("lab/{kind}/{folder}{name}.{extension}")
}

/// A filter starts empty. Tests block traffic by adding a rule to it.
fn filter(name: &str, parent: Option<&str>, names: &Names<'_>) -> String {
    Xml::document("filter", &[("name", &name)], |xml| {
        xml.text("uuid", &[], names.uuid("filter", name));
        if let Some(parent) = parent {
            xml.empty("filterref", &[("filter", &parent)]);
        }
    })
}
