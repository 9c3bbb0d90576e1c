//! `rackc.yaml`: what a model's own format cannot say, or the model itself.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use ipnet::IpNet;

use crate::decode::{At, Decode, OneOrMany, Shape, Value, record, scalars, unknown};
use crate::diagnostic::{Code, Reported, Severity};
use crate::emit::{lifecycle, triton};
use crate::ir::{Hypervisor, names};
use crate::load::Node;
use crate::normalize::ardana::virt::VirtConfig;
use crate::normalize::plugins;
use crate::session::Session;
use crate::source::{Sources, Text};

pub const FILE_NAMES: [&str; 2] = ["rackc.yaml", "rackc.yml"];
pub const LOCK_FILE_NAME: &str = "rackc.lock";

record! {
    /// A rackc project. Without `model`, it describes the site itself.
    pub struct Project(Snake, Error) {
        /// The model: a devops template, an Ardana folder, Collins JSON or an IR file.
        model: Option<OneOrMany<FilePath>>,
        /// The site's name, in place of the model's own.
        name: Option<At<SiteName>>,
        /// The DNS domain. The default is the model's own, or `<name>.internal`.
        domain: Option<DomainName>,
        /// The DNS servers that nodes use.
        resolvers: Vec<IpAddr>,
        /// The time servers that nodes use.
        ntp_servers: Vec<Text>,
        /// Subnets that the host already uses, which allocated subnets avoid.
        used_subnets: Vec<At<IpNet>>,
        /// Folders in which `!include` also looks.
        include_dirs: Vec<FilePath>,
        /// A folder of Ardana service definitions, laid over the built-in catalogue.
        services: Option<FilePath>,
        /// How an Ardana model is emulated.
        virt: Option<Unread<VirtConfig>>,
        libvirt: Libvirt,
        /// Folders that each hold a target. One named like a built-in target overrides its templates.
        targets: Vec<FilePath>,
        /// Fuel plugins, which define roles.
        plugins: Vec<plugins::Entry>,
        /// The release that the plugins must support.
        release: Option<plugins::Release>,
        /// The settings that the plugins' conditions see.
        cluster: Option<plugins::Cluster>,
        /// Settings for the `triton` target, which make it a default target.
        triton: Option<triton::Settings>,
        /// Settings for the `lifecycle` target.
        lifecycle: Option<lifecycle::Settings>,
        lint: Lint,
    }

    /// Settings for every libvirt host and guest.
    pub struct Libvirt(Snake, Error) {
        /// The libvirt URI, such as `qemu:///system`.
        connection: Option<Text>,
        storage_pool: Option<Text>,
        /// `qemu` runs guests in software, on a host without KVM.
        hypervisor: Option<Hypervisor>,
        /// The address on which guests' consoles listen. The default is loopback.
        vnc_listen: Option<IpAddr>,
    }

    /// Which warnings to hear.
    pub struct Lint(Snake, Error) {
        /// Codes to keep quiet about.
        allow: Vec<CodeName>,
        /// Codes to treat as errors.
        deny: Vec<CodeName>,
    }
}

/// A path, which starts at the folder of the file that holds it.
#[derive(Clone, Debug)]
pub struct FilePath(pub At<Text>);

impl FilePath {
    pub fn resolve(&self, sources: &Sources) -> PathBuf {
        let file = sources.file(self.0.span.file);
        let folder = file.path.parent().filter(|_| file.location.is_some());
        crate::source::tidy_path(&folder.unwrap_or(Path::new("")).join(self.0.as_str()))
    }
}

impl Decode for FilePath {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        At::decode(value, session).map(FilePath)
    }

    fn shape() -> Shape {
        Text::shape()
    }
}

#[derive(Clone, Debug)]
pub struct SiteName(pub Text);

#[derive(Clone, Debug)]
pub struct DomainName(pub Text);

scalars! {
    SiteName: Text, "a name", "use letters, digits, `-`, `_` and `.`, starting with a letter or digit",
        |text| (names::file_name(text) == text).then(|| SiteName(text.into()));
    DomainName: Text, "a domain name", "use letters, digits and hyphens, with dots between the labels",
        |text| Some(text.strip_suffix('.').unwrap_or(text)).filter(|it| names::is_dns_name(it)).map(|it| DomainName(it.to_lowercase().into()));
}

/// A subtree of the shape `T`, to be read once other layers have been laid over it.
#[derive(Clone, Debug)]
pub struct Unread<T>(pub Node, std::marker::PhantomData<T>);

impl<T: Decode> Decode for Unread<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        Node::decode(value, session).map(|node| Unread(node, std::marker::PhantomData))
    }

    fn shape() -> Shape {
        T::shape()
    }
}

#[derive(Clone, Debug)]
pub struct CodeName(pub Text);

impl Decode for CodeName {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let name = Text::decode(value, session)?;
        if Code::named(&name).is_none() {
            let known = Code::all()
                .into_iter()
                .filter(|it| it.severity != Severity::Error)
                .map(|it| it.name);
            return Err(session.report(unknown("diagnostic code", &name, value.span, known)));
        }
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
        let triton = self.triton.iter().flat_map(triton::Settings::inputs);
        let lifecycle = self.lifecycle.iter().flat_map(lifecycle::Settings::inputs);
        self.targets.iter().chain(&self.include_dirs).chain(plugins).chain(triton).chain(lifecycle)
    }

    /// Whether the document has any of a project file's keys.
    pub fn recognises(root: &Node) -> bool {
        Project::record().fields.iter().any(|field| root.get(&field.key).is_some())
    }
}
