//! What cloud-init sets up in a guest.

use serde::Serialize;

use crate::emit::composed::{Revealed, content_of};
use crate::emit::disks::further_disks;
use crate::emit::pack::shell;
use crate::emit::setup_script::script_lines;
use crate::ir::{File, Node, Site, User};
use crate::source::Text;

/// cloud-init user data, without its `#cloud-config` line.
#[derive(Serialize)]
pub struct CloudConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hostname: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fqdn: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ssh_pwauth: Option<bool>,
    /// This takes the place of the image's own account, so keys in the meta-data go to it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<Account<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    users: Vec<Listed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    disable_root: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timezone: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ntp: Option<Ntp<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    growpart: Option<Growpart>,
    /// Runs before any file or package is written, so that those land on the further disks.
    #[serde(skip_serializing_if = "Option::is_none")]
    bootcmd: Option<[[String; 3]; 1]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    packages: &'a [Text],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    write_files: Vec<WrittenFile<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runcmd: Vec<String>,
}

#[derive(Serialize)]
struct WrittenFile<'a> {
    path: &'a str,
    content: &'a str,
    owner: String,
    permissions: &'a str,
    /// Until the accounts and packages are there, as they are when an installer writes it.
    defer: bool,
}

#[derive(Serialize)]
struct Account<'a> {
    name: &'a str,
    lock_passwd: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shell: Option<&'static str>,
    /// Null takes away what the image gives its own account.
    sudo: Option<&'static str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ssh_authorized_keys: &'a [Text],
}

#[derive(Serialize)]
#[serde(untagged)]
enum Listed<'a> {
    Default(&'static str),
    Account(Account<'a>),
}

#[derive(Serialize)]
struct Ntp<'a> {
    enabled: bool,
    servers: &'a [Text],
}

#[derive(Serialize)]
struct Growpart {
    mode: &'static str,
    devices: [&'static str; 1],
}

/// Templates see this, so it has no secret files.
pub fn cloud_config<'a>(node: &'a Node, site: &'a Site) -> CloudConfig<'a> {
    let plain_file = |file: &'a File| Some(written(file, file.content.as_deref()?));
    let others = node.users.iter().skip(1).map(account).map(Listed::Account);
    CloudConfig {
        hostname: node.host_label(),
        fqdn: node.fqdn.as_deref(),
        ssh_pwauth: Some(false),
        user: node.users.first().map(account),
        users: (node.users.len() > 1)
            .then_some(Listed::Default("default"))
            .into_iter()
            .chain(others)
            .collect(),
        disable_root: node.users.iter().any(|user| user.name == "root").then_some(false),
        timezone: site.installer.timezone.as_deref(),
        ntp: (!site.ntp_servers.is_empty())
            .then_some(Ntp { enabled: true, servers: &site.ntp_servers }),
        growpart: Some(Growpart { mode: "auto", devices: ["/"] }),
        bootcmd: further_disks(node).map(|script| [["bash".into(), "-c".into(), script]]),
        packages: &node.packages,
        write_files: node.files.iter().filter_map(plain_file).collect(),
        runcmd: node
            .files
            .iter()
            .filter_map(lost_mode)
            .chain(script_lines(node).map(String::from))
            .collect(),
    }
}

impl<'a> CloudConfig<'a> {
    pub fn with_secret_files(self, node: &'a Node) -> Revealed<'a, Self> {
        let files = node.files.iter().map(|file| Ok(written(file, content_of(file)?)));
        Ok(CloudConfig { write_files: files.collect::<Result<_, _>>()?, ..self })
    }

    /// For beside other configuration, which decides about the image's own account and passwords.
    pub fn with_listed_accounts(self, node: &'a Node) -> Self {
        let listed = |user| Listed::Account(Account { shell: Some("/bin/bash"), ..account(user) });
        let users = node.users.iter().map(listed).collect();
        CloudConfig { user: None, users, ssh_pwauth: None, growpart: None, ..self }
    }

    /// What is left for the first boot once an installer has done its part.
    pub fn after_installer(self, node: &'a Node) -> Self {
        let (bootcmd, write_files, runcmd) = Default::default();
        CloudConfig {
            packages: &[],
            bootcmd,
            write_files,
            runcmd,
            ..self.with_listed_accounts(node)
        }
    }
}

fn account(user: &User) -> Account<'_> {
    Account {
        name: &user.name,
        lock_passwd: true,
        shell: None,
        sudo: user.sudo.then_some("ALL=(ALL) NOPASSWD:ALL"),
        ssh_authorized_keys: &user.ssh_keys,
    }
}

fn written<'a>(file: &'a File, content: &'a str) -> WrittenFile<'a> {
    let owner = format!("{}:{}", file.owner, file.group);
    WrittenFile { path: &file.path, content, owner, permissions: &file.mode, defer: true }
}

/// cloud-init skips the mode 0000, and sets the owner last, which clears the set-ID bits.
fn lost_mode(file: &File) -> Option<String> {
    let is_lost = file.mode == "0000" || !file.mode.starts_with('0');
    is_lost.then(|| format!("chmod -- {} {}", shell(&file.mode), shell(&file.path)))
}
