//! The project's `inventory`: Collins assets or rows, from spreadsheets or NetBox, and the nodes
//! that they match.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::collins::{Assets, UNTIDY_ASSET};
use super::format::{Claim, Document};
use super::spreadsheet::{self, Row};
use super::{FORMATS, UNKNOWN_MODEL, netbox};
use crate::decode::{At, Def};
use crate::diagnostic::cause;
use crate::ir::{Draft, Mac, Site, derive, names};
use crate::lock::Lock;
use crate::project::Project;
use crate::project::site::{NetworkName, NetworkSpec, NodeSpec};
use crate::session::Session;
use crate::source::{FileId, Span, Text};

#[derive(Default)]
pub struct Inventory {
    pub assets: Assets,
    pub rows: Vec<Row>,
    /// It becomes rows once all its files are read.
    pub netbox: netbox::Export,
    /// The networks that rows are on, and that the project does not declare.
    pub networks: Vec<(Def<NetworkName>, NetworkSpec)>,
    /// Every address that it knows of, also those of machines that are not in the site.
    pub addresses_in_use: Vec<IpAddr>,
}

impl Inventory {
    pub fn read(project: &Project, lock: &Lock, session: &mut Session<'_>) -> Inventory {
        let mut inventory = Inventory::default();
        for path in project.inventory.iter().flat_map(|paths| paths.iter()) {
            let Ok(file) = session.read_file(&path.resolve(&session.sources), path.0.span, false)
            else {
                session.lose_track();
                continue;
            };
            inventory.add(file, session);
        }
        inventory.assets.check_complete(session);
        netbox::add_to(&mut inventory, project, lock, session);
        inventory
    }

    fn add(&mut self, file: FileId, session: &mut Session<'_>) {
        let source = session.sources.file(file);
        let is_named_json = source.path.extension().is_some_and(|extension| extension == "json");
        let document = match source.text.trim_start().chars().next() {
            Some('{' | '[') => Document::of_tree(file, session),
            Some('<') if !source.text.trim_start().starts_with("<<") => {
                let diagnostic =
                    UNKNOWN_MODEL.at(Span::new(file, 0..0), "this is a web page, not data");
                session.report(
                    diagnostic
                        .help("it may be a login form or an error: check the URL and the token"),
                );
                return session.lose_track();
            }
            _ if (netbox::FORMAT.claims_text)(source) => Document::unparsed(file, &netbox::FORMAT),
            _ if is_named_json && source.text.contains('{') => Document::of_tree(file, session),
            // A spreadsheet may have any name, and would be no valid YAML.
            _ => Document::unparsed(file, &spreadsheet::FORMAT),
        };
        if let Some(read) = document.format.and_then(|format| format.inventory) {
            return read(&document, self, session);
        }
        if !document.root.is_invalid() {
            let message = match document.format.filter(|_| document.claim == Claim::Sure) {
                Some(format) => format!("this is {}, which cannot be an inventory", format.title),
                None => "this JSON is in no format that rackc reads as an inventory".into(),
            };
            let known = FORMATS.iter().filter(|format| format.inventory.is_some());
            let known: Vec<_> = known.map(|format| format.title).collect();
            let help = format!("an inventory is {}", known.join(" or "));
            session.report(
                UNKNOWN_MODEL.at(document.start(), message).note(document.outline()).help(help),
            );
        }
        session.lose_track();
    }

    /// Gives each node the status, roles and attributes of its asset.
    pub fn lay_assets_over(&self, site: &mut Site, session: &mut Session<'_>) {
        site.configurations.extend(self.assets.configurations());
        let mut assets = self.assets.devices().peekable();
        if assets.peek().is_none() {
            return;
        }
        let mut finder = Finder::new(site);
        let mut matched = FxHashMap::default();
        // Where a replaced server and its successor match one node, the one in service counts.
        let (live, retired): (Vec<_>, Vec<_>) = assets.partition(|asset| asset.is_live());
        for asset in live.into_iter().chain(retired) {
            let is_expected = asset.is_server() && asset.is_live();
            let found = finder.find(
                asset.tag(),
                asset.attribute("HOSTNAME").as_deref(),
                asset.macs(),
                is_expected.then_some(&mut *session),
            );
            matched.extend(found.map(|position| (position, asset)));
        }
        for (position, node) in site.nodes.iter_mut().enumerate() {
            matched.get(&position).into_iter().for_each(|asset| asset.describe(node));
        }
    }

    /// The rows that are about each node, by the node's position.
    pub fn matched_rows(
        &self,
        site: &Site,
        session: &mut Session<'_>,
    ) -> IndexMap<usize, Vec<&NodeSpec>> {
        let matched = self.rows_by_node(site, Some(session));
        matched.into_iter().map(|(position, row)| (position, vec![&row.spec])).collect()
    }

    /// Applies what of a row is no node key, and reports the cells that the site does not follow.
    pub fn settle_rows(&self, project: &Project, draft: &mut Draft, session: &mut Session<'_>) {
        draft.mentioned.extend(&self.addresses_in_use);
        let rows = self.rows_by_node(&draft.site, None);
        if !rows.is_empty() {
            spreadsheet::settle(&rows, project, draft, &mut session.diagnostics);
        }
    }

    fn rows_by_node(
        &self,
        site: &Site,
        mut complain: Option<&mut Session<'_>>,
    ) -> Vec<(usize, &Row)> {
        if self.rows.is_empty() {
            return Vec::new();
        }
        let mut finder = Finder::new(site);
        let matched = self.rows.iter().filter_map(|row| {
            let hostname = row.spec.hostname.as_ref().map(|name| name.0.as_str());
            let macs = row.spec.macs.iter().map(|(_, mac)| mac.value);
            Some((finder.find(&row.name, hostname, macs, complain.as_deref_mut())?, row))
        });
        matched.collect()
    }
}

/// Finds a node by name, then by host name, then by MAC.
struct Finder {
    by_name: FxHashMap<String, usize>,
    by_mac: FxHashMap<Mac, usize>,
    claimed: FxHashMap<usize, At<Text>>,
}

impl Finder {
    fn new(site: &Site) -> Finder {
        let (mut by_name, mut by_mac) = (FxHashMap::default(), FxHashMap::default());
        for (position, node) in site.nodes.iter().enumerate() {
            by_name.insert(node.name.to_lowercase(), position);
            for name in node
                .hostname
                .iter()
                .flat_map(|it| [it.to_lowercase(), names::qualified(it, &site.domain)])
            {
                by_name.entry(name).or_insert(position);
            }
            for port in &node.ports {
                let mac = if port.mac == Mac::default() {
                    derive::mac(&[&site.name, &node.name, &port.name])
                } else {
                    port.mac
                };
                by_mac.entry(mac).or_insert(position);
            }
        }
        Finder { by_name, by_mac, claimed: FxHashMap::default() }
    }

    /// Says why there is no match to `complain`, if one was expected.
    fn find(
        &mut self,
        name: &At<Text>,
        hostname: Option<&str>,
        mut macs: impl Iterator<Item = Mac>,
        complain: Option<&mut Session<'_>>,
    ) -> Option<usize> {
        let named = |name: &str| self.by_name.get(&name.to_lowercase());
        let short = || named(names::first_label(hostname?));
        let found = named(name)
            .or_else(|| named(hostname?))
            .or_else(|| macs.find_map(|mac| self.by_mac.get(&mac)))
            .or_else(short)
            .copied();
        let first = found.and_then(|position| self.claimed.get(&position));
        match (found, first, complain) {
            (Some(position), None, _) => {
                self.claimed.insert(position, name.clone());
                return Some(position);
            }
            (_, Some(first), Some(session)) => {
                let diagnostic = cause!(UNTIDY_ASSET, "two-entries-for-node")
                    .at(name.span, format!("`{name}` and `{first}` match the same node"));
                session.report(
                    diagnostic
                        .label("this one is ignored")
                        .also(first.span, "this one is used")
                        .help("correct the host name or MAC of one of them"),
                );
            }
            (_, None, Some(session)) => session.diagnostics.push_shared(
                cause!(UNTIDY_ASSET, "entry-without-node"),
                "unmatched",
                |code| {
                    code.at(name.span, format!("`{name}` matches no node of the model"))
                        .help("an entry is matched by name, host name or MAC")
                },
            ),
            _ => {}
        }
        None
    }
}
