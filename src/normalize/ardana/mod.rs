//! Ardana input models to the IR.

mod balancers;
mod catalogue;
mod checks;
mod descriptor;
pub mod disks;
pub mod format;
mod haproxy_options;
mod index;
mod interfaces;
mod members;
mod networks;
mod servers;
pub mod state;
pub mod virt;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::decode;
use crate::diagnostic::{MISSING_KEY, NO_EFFECT, Reported, cause, duplicate};
use crate::ir::{Cloud, Draft, EmulatedBmcs, Host, Purpose, Site, names};
use crate::load::Node;
use crate::lock::Lock;
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, Span, Text};
use catalogue::Catalogue;
pub use descriptor::FORMAT;
use format::{File, Sections, Server};
use index::Index;
use virt::VirtConfig;

pub struct Model {
    pub sections: Sections,
    pub virt: VirtConfig,
    /// Each file of the model, with its tree.
    pub files: Vec<(FileId, Node)>,
    catalogue: Catalogue,
    /// By server id.
    pub departures: FxHashMap<Text, state::Departure>,
    /// How many networks have a `cidr` key, if every definition could be read.
    written_subnets: Option<usize>,
    /// The folder in which Ardana has recorded what it deployed, if there is one nearby.
    state: Option<PathBuf>,
}

/// Whether the document has any of the format's sections.
fn recognises(root: &Node) -> bool {
    File::record().fields.iter().any(|field| root.get(&field.key).is_some())
}

/// `paths` are the model's files, and `definitions` those of a site's own service definitions.
fn read(
    folder: &Path,
    paths: &[PathBuf],
    definitions: &[PathBuf],
    virt_layers: &[Node],
    named_at: Span,
    session: &mut Session<'_>,
) -> Result<Model, Reported> {
    let mut sections = Sections::default();
    let mut files = Vec::new();
    for (index, path) in paths.iter().chain(definitions).enumerate() {
        let Ok(file) = session.read_file(path, named_at, false) else {
            session.lose_track();
            continue;
        };
        // A copy of `model.json` is often kept beside the model, to compare with.
        if super::ir_file::starts_like_one(&session.sources.file(file).text) {
            continue;
        }
        let root = resolve::document(session, file);
        if add_file(&root, &mut sections, session) && index < paths.len() {
            files.push((file, root));
        }
    }
    let virt = VirtConfig::read(virt_layers, session)?;
    if let [first, second, ..] = &sections.cloud[..] {
        session.report(duplicate("section", "cloud", second.span, first.span));
    }
    if sections.cloud.is_empty() {
        let at = files.first().map_or(named_at, |(file, _)| Span::new(*file, 0..0));
        // A file that could not be read may be the one with the section.
        if !session.diagnostics.has_errors() {
            let diagnostic = MISSING_KEY
                .at(at, format!("the model in `{}` has no `cloud` section", folder.display()));
            session
                .report(diagnostic.help("add `cloudConfig.yml`, or name the folder that holds it"));
        }
        return Err(Reported);
    }
    inherit_server_groups(&mut sections.servers);
    checks::refer_to_route_targets(&sections, session);
    let catalogue = Catalogue::new(&sections, virt.is_release_8(), session);
    let networks = files.iter().filter_map(|(_, root)| root.get("networks")).flat_map(Node::items);
    let subnets = networks.filter(|it| it.get("cidr").is_some_and(|cidr| !cidr.is_null()));
    let written_subnets = (!session.symbols.is_partial()).then(|| subnets.count());
    let state = state::beside(folder, session);
    Ok(Model {
        sections,
        virt,
        files,
        catalogue,
        departures: FxHashMap::default(),
        written_subnets,
        state,
    })
}

/// A virtual machine that names no server group is in that of its hypervisor.
fn inherit_server_groups(servers: &mut [Server]) {
    let hypervisors = servers.iter().filter(|server| server.ardana_hypervisor);
    let groups: FxHashMap<_, _> =
        hypervisors.map(|host| (host.id.name.clone(), host.server_group.clone())).collect();
    for guest in servers.iter_mut().filter(|server| server.server_group.is_none()) {
        let host = guest.hypervisor_id.as_ref();
        guest.server_group = host.and_then(|host| groups.get(&host.name).cloned()?);
    }
}

/// Returns whether the file is part of the model.
fn add_file(root: &Node, sections: &mut Sections, session: &mut Session<'_>) -> bool {
    if root.is_null() {
        return false;
    }
    if !root.is_invalid() && !recognises(root) {
        let diagnostic = cause!(NO_EFFECT, "file-without-section")
            .at(root.span, "this file has no section of an Ardana model");
        session.report(diagnostic.label("it is skipped").help("move it out of the model's folder"));
        return false;
    }
    let Ok(file) = decode::document::<File>(root, session) else { return false };
    if let Some(product) = file.product.as_ref().filter(|product| product.version.trunc() != 2.0) {
        let diagnostic = crate::diagnostic::OUT_OF_RANGE.at(
            product.version.span,
            format!("rackc reads version 2 of the format, not {}", product.version),
        );
        session.report(diagnostic.help("convert the model, and write `version: 2`"));
    }
    sections.add(file);
    true
}

fn normalize(model: &Model, lock: &Lock, session: &mut Session<'_>) -> Draft {
    let Some(cloud) = model.sections.cloud.first() else { return Draft::default() };
    let (index, virt) = (Index::new(model), &model.virt);
    let dns = &cloud.dns_settings;
    let mut site = Site {
        name: cloud.name.value.clone(),
        description: format!("Template for deploying Ardana {}", cloud.name).into(),
        domain: dns.domain.as_deref().map(names::dns_name).unwrap_or_default().into(),
        resolvers: if virt.dns_servers.is_empty() {
            dns.nameservers.clone()
        } else {
            virt.dns_servers.clone()
        },
        search_domains: dns.search.clone(),
        ntp_servers: if virt.ntp_servers.is_empty() {
            cloud.ntp_servers.clone()
        } else {
            virt.ntp_servers.clone()
        },
        span: cloud.name.span,
        ..Site::default()
    };
    site.hosts.insert(Host::local());
    let mut draft = Draft { site, needs_segments: true, ..Draft::default() };
    let cabling = networks::add(&index, lock, &mut draft);
    draft.site.cloud = cloud_settings(virt, &index, &draft);
    state::suggest_import(model, lock, &mut session.diagnostics);
    let members = members::allocate(&index, lock, &mut session.diagnostics);
    let patterns = servers::add(&index, &cabling, &members, &mut draft);
    balancers::add(&index, &members, &mut draft, &mut session.diagnostics);
    checks::run(&index, &members, &patterns, &draft, &mut session.diagnostics);
    draft
}

fn cloud_settings(virt: &VirtConfig, index: &Index<'_>, draft: &Draft) -> Cloud {
    let mut conf = draft.site.networks.iter().filter(|it| it.purpose == Purpose::Provisioning);
    let is_ipv6 = conf.any(|it| {
        index.networks.get(&*it.name).and_then(|it| it.cidr).is_some_and(|it| it.addr().is_ipv6())
    });
    Cloud {
        entrance: None,
        prefix: format!("{}-cloud", virt.cloud_env).into(),
        key_name: virt.key_name.clone().filter(|name| !name.is_empty()),
        resolvers: virt.dns_servers.clone(),
        ipv6: virt.ipv6.unwrap_or(is_ipv6),
        keeps_macs: false,
        emulated_bmcs: virt.pxe_boot_enabled.then(|| EmulatedBmcs {
            boot_image: virt.pxe_image.clone(),
            image: virt.bmc_image.clone(),
            flavor: virt.bmc_flavor.clone(),
        }),
    }
}
