//! `rackc.yaml`: what a model's own format cannot say, or the model itself.
//!
//! Formats and targets add keys of their own, and read them from the file's tree themselves.

pub mod balancers;
pub mod dns;
pub mod forwarding;
pub mod layers;
pub mod netbox;
pub mod plugins;
pub mod setup;
pub mod site;
pub mod storage;
pub mod variables;

use std::net::IpAddr;
use std::path::Path;

use ipnet::IpNet;

use crate::decode::{
    At, Decode, Def, FilePath, Map, OneOrMany, Ranged, Shape, Short, Value, record, scalars,
    shorthands,
};
use crate::diagnostic::{Levels, Reported, Severity};
use crate::ir::{Hypervisor, names, zone_syntax};
use crate::session::Session;
use crate::source::{Text, is_yaml};

pub const FILE_NAMES: [&str; 2] = ["rackc.yaml", "rackc.yml"];
pub const LOCK_FILE_NAME: &str = "rackc.lock";

record! {
    /// A rackc project. Without `model`, it describes the site itself.
    pub struct Project(Snake, Error) {
        /// Another project file, of which this one is a variant with its own lock file. Mappings merge, and other values are replaced.
        extends: Option<FilePath>,
        /// Keys of that file to leave out, such as `nodes.backup`.
        _without as "without": Vec<At<Text>>,
        /// The model: a devops template, an Ardana folder, Collins JSON (one file or several) or an IR file.
        model: Option<OneOrMany<FilePath>>,
        /// The site's name, in place of the model's own.
        name: Option<At<SiteName>>,
        /// The DNS domain. The default is the model's own, or `<name>.internal`.
        domain: Option<DomainName>,
        /// The DNS servers that nodes use.
        resolvers: Vec<IpAddr>,
        /// The time servers that nodes use.
        ntp_servers: Vec<Text>,
        /// Public keys that open the account `rackc` on every node.
        ssh_keys: Vec<site::SshKey>,
        /// Networks by name.
        networks: site::Networks,
        /// Racks by name. Without any, a node's `rack` is a free label.
        racks: Map<Def<site::RackName>, site::RackSpec>,
        /// What every node starts from. With `model`, this changes each of its nodes.
        defaults: site::NodeSpec,
        /// Sets of node keys by name.
        profiles: Map<Def<site::ProfileName>, site::NodeSpec>,
        /// Nodes by name. With `model`, changes to its nodes.
        nodes: Map<At<Text>, site::NodeSpec>,
        /// Collins JSON, a NetBox export or a CSV file that says more about the nodes. Without `model`, each row is a node.
        inventory: Option<OneOrMany<FilePath>>,
        /// Which machines of a NetBox export to take, and which profiles they get.
        netbox: netbox::NetBox,
        /// Addresses that move between the nodes of a role, by name.
        floating_addresses: Map<At<SiteName>, balancers::FloatingAddress>,
        /// Services to put behind HAProxy and Varnish.
        proxies: Vec<balancers::Proxy>,
        /// Settings for the zones.
        dns: dns::Dns,
        /// How nodes are installed from the network.
        install: Install,
        /// Settings for the Heat stack.
        openstack: OpenStack,
        /// Subnets that the host already uses, which allocated subnets avoid.
        used_subnets: Vec<At<IpNet>>,
        /// Folders in which `!include` also looks.
        include_dirs: Vec<FilePath>,
        /// Settings for every libvirt host and guest.
        libvirt: Libvirt,
        /// Folders that each hold a target. One named like a built-in target overrides its templates.
        targets: Vec<FilePath>,
        /// Which targets to write when `-t` names none: a list, or changes to the default ones.
        emit: Short<Emit>,
        /// Fuel plugins, which define roles.
        plugins: Vec<plugins::Entry>,
        /// The release that the plugins must support.
        release: Option<plugins::Release>,
        /// The settings that the plugins' conditions see.
        cluster: Option<plugins::Cluster>,
        /// Changes that `rackc diff` lets pass, as `--approve` names them. Each counts only in the change that adds it.
        approve: Vec<Text>,
        /// Which warnings to hear.
        lint: Lint,
    }

    /// Settings for every libvirt host and guest.
    pub struct Libvirt(Snake, Error) {
        /// The libvirt URI, such as `qemu:///system`.
        connection: Option<Text>,
        /// The storage pool that holds the volumes.
        storage_pool: Option<Text>,
        /// `qemu` runs guests in software, on a host without KVM.
        hypervisor: Option<Hypervisor>,
        /// The address on which guests' consoles listen. The default is loopback.
        vnc_listen: Option<IpAddr>,
    }

    pub struct Install(Snake, Error) {
        /// Nodes to install at their next network boot, besides those whose status is `provisioning`.
        nodes: Option<OneOrMany<At<Text>>>,
        /// The URL under which the output folder is served.
        url: Option<At<Text>>,
        /// The URL under which the `kickstart` folder is served, if it is not below `url`.
        kickstart_url: Option<At<Text>>,
        /// The TFTP server, if it is not the DHCP server.
        boot_server: Option<IpAddr>,
        /// Makes dnsmasq serve this folder by TFTP.
        tftp_root: Option<Text>,
        /// The time zone of installed nodes. The default is UTC.
        timezone: Option<Text>,
    }

    pub struct OpenStack(Snake, Error) {
        /// What the name of each object in the cloud starts with.
        prefix: Option<SiteName>,
        /// The key pair to put on each server.
        key_name: Option<Text>,
        /// The most nodes in one Heat stack. A larger site gets several, and `heat/stack.py` runs them.
        nodes_per_stack: Option<Ranged<1, 1_000_000>>,
    }

    /// Which targets to write when `-t` names none.
    pub struct Emit(Snake, Error) {
        /// These targets, in place of the default ones.
        only: Option<OneOrMany<At<Text>>>,
        /// Further targets, which are not written by default.
        also: Vec<At<Text>>,
        /// Targets to leave out.
        except: Vec<At<Text>>,
    }

    /// Which warnings to hear.
    pub struct Lint(Snake, Error) {
        /// What to keep quiet about. Each is a code, or one of its causes as `CODE/CAUSE`.
        allow: Vec<CodeName>,
        /// Codes or causes to treat as errors.
        deny: Vec<CodeName>,
    }
}

#[derive(Clone, Debug)]
pub struct SiteName(pub Text);

#[derive(Clone, Debug)]
pub struct DomainName(pub Text);

pub type Port = Ranged<1, 65535>;

scalars! {
    SiteName: Text, "a name",
        "use letters, digits, `-`, `_` and `.`, starting with a letter or digit",
        |text| (names::file_name(text) == text).then(|| SiteName(text.into()));
    DomainName: Text, "a domain name",
        "use letters, digits and hyphens, with dots between the labels",
        |text| {
            let name = zone_syntax::punycode(text.strip_suffix('.').unwrap_or(text))?;
            names::is_dns_name(&name).then(|| DomainName(name.to_lowercase().into()))
        };
}

shorthands!(Emit = "only");

#[derive(Clone, Debug)]
pub struct CodeName(pub Text);

impl Decode for CodeName {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let name = Text::decode(value, session)?;
        session.diagnostics.expect_known(name.clone(), value.span, Severity::Error);
        Ok(CodeName(name))
    }

    fn shape() -> Shape {
        Text::shape()
    }
}

impl Project {
    /// The files and folders that the project names, other than its model.
    pub fn other_inputs(&self) -> impl Iterator<Item = &FilePath> {
        let plugins = self.plugins.iter().map(|plugin| &plugin.path);
        self.targets
            .iter()
            .chain(&self.extends)
            .chain(&self.include_dirs)
            .chain(self.inventory.iter().flat_map(|it| it.iter()))
            .chain(plugins)
    }
}

impl Lint {
    pub fn levels(&self, deny_warnings: bool) -> Levels {
        let names = |codes: &[CodeName]| codes.iter().map(|code| code.0.clone()).collect();
        Levels { allowed: names(&self.allow), denied: names(&self.deny), deny_warnings }
    }
}

/// `rackc.lock`, or the lock file of a further project in the folder.
pub fn is_lock_file(name: &str) -> bool {
    name == LOCK_FILE_NAME
        || name.strip_suffix(".lock").is_some_and(|project| is_yaml(Path::new(project)))
}

pub fn is_named_project(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}
