//! What cloud-init sets up in a guest.

use serde::Serialize;

use crate::ir::{Node, Site, User};
use crate::source::Text;

/// cloud-init user data, without its `#cloud-config` line.
#[derive(Serialize)]
pub struct CloudConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hostname: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fqdn: Option<&'a str>,
    ssh_pwauth: bool,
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
    growpart: Growpart,
}

#[derive(Serialize)]
struct Account<'a> {
    name: &'a str,
    lock_passwd: bool,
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

pub fn cloud_config<'a>(node: &'a Node, site: &'a Site) -> CloudConfig<'a> {
    let account = |user: &'a User| Account {
        name: &user.name,
        lock_passwd: true,
        sudo: user.sudo.then_some("ALL=(ALL) NOPASSWD:ALL"),
        ssh_authorized_keys: &user.ssh_keys,
    };
    let others = node.users.iter().skip(1).map(account).map(Listed::Account);
    CloudConfig {
        hostname: node.fqdn.as_deref().and_then(|name| name.split('.').next()),
        fqdn: node.fqdn.as_deref(),
        ssh_pwauth: false,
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
        growpart: Growpart { mode: "auto", devices: ["/"] },
    }
}
