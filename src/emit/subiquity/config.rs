//! The `autoinstall` section of a node's user data.

use serde::Serialize;

use super::boot;
use super::storage::storage;
use crate::diagnostic::{Diagnostics, words};
use crate::emit::composed::Revealed;
use crate::emit::pack::shell;
use crate::emit::views::netplan::{self, Document, Network, Reader};
use crate::emit::views::stamp::stamp;
use crate::emit::views::{CloudConfig, booting, cloud_config};
use crate::emit::{cannot_express, gap, setup_script};
use crate::ir::{Node, Port, Site};
use crate::source::Text;

/// Linux passes no argument of 128 KiB or more to a program.
const LONGEST_SCRIPT: usize = 100_000;

#[derive(Serialize)]
pub struct UserData<'a> {
    autoinstall: Autoinstall<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Autoinstall<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    interactive_sections: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    early_commands: Vec<Command>,
    locale: &'static str,
    keyboard: Keyboard,
    timezone: &'a str,
    network: Document<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage: Option<serde_json::Value>,
    ssh: Ssh,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    packages: &'a [Text],
    late_commands: Vec<Command>,
    /// For the first boot. With it, the installer asks for no account with a password.
    user_data: CloudConfig<'a>,
    shutdown: &'static str,
}

#[derive(Serialize)]
struct Keyboard {
    layout: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Ssh {
    install_server: bool,
    allow_pw: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Command {
    /// For `sh -c` in the installer's own system.
    Shell(String),
    Arguments(Vec<String>),
}

pub fn autoinstall<'a>(
    node: &'a Node,
    site: &'a Site,
    diagnostics: &mut Diagnostics,
) -> Revealed<'a, UserData<'a>> {
    let storage = storage(node, diagnostics);
    if let Some(group) = node.packages.iter().find(|package| package.starts_with('@')) {
        cannot_express(
            diagnostics,
            "autoinstall",
            gap!("autoinstall-package-group"),
            group,
            || {
                let problem =
                    format!("apt has no group `{group}`, so `{}` cannot be installed", node.name);
                (node.span, problem, "name the packages, or a metapackage".into())
            },
        );
    }
    let mut late_commands: Vec<_> = storage.late_commands.into_iter().map(Command::Shell).collect();
    late_commands.extend(in_target(setup_steps(node)?));
    let (look, write) = stamp(node).map(|stamp| (stamp.look, stamp.write)).unzip();
    late_commands.extend(write.map(|script| Command::Shell(format!("root=/target\n{script}"))));
    let autoinstall = Autoinstall {
        version: 1,
        // Left to itself, the installer would clear the largest disk.
        interactive_sections: storage.section.is_none().then_some("storage").into_iter().collect(),
        early_commands: look
            .into_iter()
            .chain(storage.early_commands)
            .chain(booting(node, site).as_ref().and_then(boot::handing_over))
            .map(Command::Shell)
            .collect(),
        locale: "en_US.UTF-8",
        keyboard: Keyboard { layout: "us" },
        timezone: site.installer.timezone.as_deref().unwrap_or("Etc/UTC"),
        network: network(node, site, diagnostics),
        storage: storage.section,
        ssh: Ssh { install_server: true, allow_pw: false },
        packages: &node.packages,
        late_commands,
        user_data: cloud_config(node, site).after_installer(node),
        shutdown: "reboot",
    };
    Ok(UserData { autoinstall })
}

fn network<'a>(node: &'a Node, site: &'a Site, diagnostics: &mut Diagnostics) -> Document<'a> {
    let Network { document, left_out } = netplan::network(node, site, Reader::Netplan);
    if !left_out.is_empty() {
        cannot_express(
            diagnostics,
            "autoinstall",
            gap!("autoinstall-bond-option"),
            &left_out,
            || {
                let options = words::listed(&left_out);
                let problem =
                    format!("netplan has no word for {options}, so `{}` goes without", node.name);
                (node.span, problem, "set the bonding option with `files` or `run`".into())
            },
        );
    }
    let is_used = |port: &&Port| node.links_of(port).any(|link| link.configured);
    let mut used = node.ports.iter().filter(is_used);
    if let Some(port) = used.find(|port| port.mac_is_derived && port.pci.is_some()) {
        cannot_express(diagnostics, "autoinstall", gap!("autoinstall-pci-address"), (), || {
            let problem = format!(
                "netplan cannot find `{}` of `{}` by its PCI address, so the file fits only a lab",
                port.name, node.name
            );
            (
                port.pci_span.or(node.span),
                problem,
                "give the port's MAC under the node's `macs`".into(),
            )
        });
    }
    document
}

/// Files and commands need the accounts, and may switch cloud-init off, so nothing waits for it.
fn setup_steps(node: &Node) -> Revealed<'_, Vec<String>> {
    let host = node.host_label();
    let naming = host.map(|host| format!("echo {} >/etc/hostname\n", shell(host)));
    let accounts = setup_script::accounts(node);
    Ok(naming.into_iter().chain(accounts).chain(setup_script::after_accounts(node)?).collect())
}

/// As few commands as can hold the steps, each of which runs inside the new system.
fn in_target(steps: Vec<String>) -> impl Iterator<Item = Command> {
    let mut scripts: Vec<String> = Vec::new();
    for step in steps {
        match scripts.last_mut().filter(|script| script.len() + step.len() < LONGEST_SCRIPT) {
            Some(script) => script.push_str(&step),
            None => scripts.push(step),
        }
    }
    scripts.into_iter().map(|script| {
        let start = ["curtin", "in-target", "--target=/target", "--", "/bin/sh", "-ec"];
        Command::Arguments(start.map(String::from).into_iter().chain([script]).collect())
    })
}
