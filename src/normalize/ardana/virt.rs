//! The virtual configuration: what emulating a model needs that the model does not say.

use std::net::IpAddr;

use crate::decode::{self, At, Decode, Map, Ranged, Shape, Value, record};
use crate::diagnostic::{Reported, unknown};
use crate::ir::ByteSize;
use crate::load::{Entry, Kind, Node, Style};
use crate::resolve;
use crate::session::Session;
use crate::source::Text;

const DEFAULTS: &str = include_str!("../../../stdlib/virt-config.yaml");
const RELEASE_8: &str = include_str!("../../../stdlib/virt-config-cloud8.yaml");
const DEEPEST_REFERENCE: usize = 8;

pub type Gibibytes = Ranged<1, 1_000_000>;

record! {
    /// How an Ardana model is emulated. A value can use another as `'{{ sles_image }}'`.
    pub struct VirtConfig(Snake, Warn) {
        /// The name of each object in the cloud starts with `<cloud_env>-cloud`.
        cloud_env: Text = Text::default(),
        /// The product release. One that names release 8 changes the default SLES image, and has its own components.
        cloudsource: Option<Text>,
        /// The distribution of a server without `distro-id`.
        sles_distro_id: Text = Text::default(),
        /// A server with this `distro-id`, or any that starts with `rhel`, gets `rhel_image`.
        rhel_distro_id: Text = Text::default(),
        /// The image of a SLES server.
        sles_image: Text = Text::default(),
        /// The image of a RHEL server.
        rhel_image: Text = Text::default(),
        /// The flavor of a server that is neither controller nor compute node.
        clm_flavor: Text = Text::default(),
        /// The flavor of a controller.
        controller_flavor: Text = Text::default(),
        /// The flavor of a compute node.
        compute_flavor: Text = Text::default(),
        /// The size of each added disk, in GiB.
        disk_size: Gibibytes = Ranged(1),
        /// The size of the system disk on libvirt, in GiB.
        root_disk_size: Gibibytes = Ranged(1),
        /// A server that runs only these components is no controller.
        clm_service_components: Vec<Text>,
        /// By server id or role: an image, or one for each distribution.
        images: Map<At<Text>, PerKey<Text>>,
        /// By server id or role.
        flavors: Map<At<Text>, Text>,
        /// By disk model: a size in GiB, or one for each volume and `default`.
        disks: Map<At<Text>, PerKey<Gibibytes>>,
        /// What each flavor, or `default`, stands for on libvirt.
        sizes: Map<Text, Size>,
        /// The file that each image stands for on libvirt. Without one the system disk is empty.
        image_files: Map<Text, Text>,
        /// The cloud's availability zone for each failure zone.
        availability_zones: Map<At<Text>, Text>,
        /// The key pair to put on each server.
        key_name: Option<Text>,
        /// Resolvers for external subnets, and for `rackc rewrite` to put in the model.
        dns_servers: Vec<IpAddr>,
        /// Time servers, for `rackc rewrite` to put in the model.
        ntp_servers: Vec<Text>,
        /// Whether networks without a subnet get an IPv6 one. The default follows the conf network.
        ipv6: Option<bool>,
        /// Servers with `ilo-ip` boot from the network and get an emulated BMC.
        pxe_boot_enabled: bool = false,
        /// The image that boots a server from the network.
        pxe_image: Text = Text::default(),
        /// The image of an emulated BMC.
        bmc_image: Text = Text::default(),
        /// The flavor of an emulated BMC.
        bmc_flavor: Text = Text::default(),
    }

    pub struct Size(Snake, Error) {
        /// How many processors.
        cpus: Ranged<1, 4096>,
        /// How much memory, such as `4GiB`.
        memory: At<ByteSize>,
    }
}

/// One value for all keys, or a mapping with a value for each.
#[derive(Clone, Debug)]
pub enum PerKey<T> {
    All(T),
    Each(Map<Text, T>),
}

impl<T> PerKey<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        match self {
            PerKey::All(value) => Some(value),
            PerKey::Each(values) => values.find(key),
        }
    }
}

impl<T: Decode> Decode for PerKey<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_map() {
            Map::decode(value, session).map(PerKey::Each)
        } else {
            T::decode(value, session).map(PerKey::All)
        }
    }

    fn shape() -> Shape {
        Shape::Either(vec![T::shape(), Map::<Text, T>::shape()])
    }
}

fn names_release_8(source: &str) -> bool {
    source.chars().find(char::is_ascii_digit) == Some('8')
}

impl VirtConfig {
    pub fn is_release_8(&self) -> bool {
        self.cloudsource.as_deref().is_some_and(names_release_8)
    }

    /// Lays the user's `layers`, weakest first, over the defaults.
    pub fn read(layers: &[Node], session: &mut Session<'_>) -> Result<VirtConfig, Reported> {
        let mut merged = resolve::text(session, "built-in virtual configuration", DEFAULTS);
        let source = layers.iter().rev().find_map(|layer| layer.get("cloudsource")?.text());
        if source.is_some_and(names_release_8) {
            merged = merged.overlaid(&resolve::text(session, "built-in release 8", RELEASE_8));
        }
        let merged = layers.iter().fold(merged, |merged, layer| merged.overlaid(layer));
        decode::document(&substituted(&merged, &merged, session), session)
    }
}

/// Replaces each `{{ key }}` with the value of that top-level key.
fn substituted(node: &Node, root: &Node, session: &mut Session<'_>) -> Node {
    let kind = match &node.kind {
        Kind::Scalar(text, _) if text.contains("{{") => match expanded(text, root, 0) {
            Ok(text) => Kind::Scalar(text.into(), Style::Plain),
            Err(name) => {
                let known =
                    root.entries().iter().filter(|it| it.value.text().is_some()).map(Entry::name);
                let mut diagnostic = unknown("plain setting", &name, node.span, known);
                diagnostic.fix = None;
                let note = "`{{ name }}` takes a top-level setting that does not refer to itself, \
                            and no other Jinja";
                session.report(diagnostic.note(note));
                Kind::Invalid
            }
        },
        Kind::List(items) => {
            Kind::List(items.iter().map(|it| substituted(it, root, session)).collect())
        }
        Kind::Map(entries) => {
            let entries = entries.iter().map(|it| Entry {
                key: it.key.clone(),
                value: substituted(&it.value, root, session),
            });
            Kind::Map(entries.collect())
        }
        other => other.clone(),
    };
    Node { span: node.span, kind }
}

/// Fails with the name that has no usable value.
fn expanded(text: &str, root: &Node, depth: usize) -> Result<String, String> {
    const LONGEST: usize = 4096;
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once("{{") {
        let (name, after) = inside.split_once("}}").ok_or_else(|| inside.trim().to_owned())?;
        let value = root.get(name.trim()).and_then(Node::text);
        let value =
            value.filter(|it| !it.is_empty() && depth < DEEPEST_REFERENCE && done.len() < LONGEST);
        done = done
            + before
            + &expanded(value.ok_or_else(|| name.trim().to_owned())?, root, depth + 1)?;
        rest = after;
    }
    Ok(done + rest)
}
