//! What the project file says about plugins.

use std::net::IpAddr;

use crate::decode::{At, FilePath, Map, Short, record, scalars, shorthands};
use crate::load::Node;
use crate::source::{Span, Text};

pub const DEFAULT_OS: &str = "ubuntu";

record! {
    /// A plugin that the project uses.
    pub struct PluginUse(Snake, Error) {
        /// The plugin's folder, or its `.fp` or `.rpm` file.
        path: FilePath,
        /// A disabled plugin is still checked, but defines nothing.
        enabled: At<bool> = At::new(true, Span::NONE),
        /// Values for the attributes in its `environment_config.yaml`.
        settings: Map<At<Text>, Node>,
    }

    /// A release of Fuel.
    pub struct NamedRelease(Snake, Error) {
        /// Its name, such as `newton-10.0`.
        version: At<ReleaseName>,
        /// The operating system, as plugins name it.
        os: Text = DEFAULT_OS.into(),
    }

    /// The cluster that the roles form. This key alone gives the built-in roles their meaning.
    pub struct Cluster(Snake, Error) {
        /// `cluster:mode` in conditions. The default is `ha_compact`.
        mode: Option<Text>,
        /// `cluster:net_provider` in conditions. The default is `neutron`.
        net_provider: Option<Text>,
        /// `networking_parameters:segmentation_type` in conditions. The default is `vlan`.
        segmentation_type: Option<Text>,
        /// `version:feature_groups` in conditions, such as `advanced` and `experimental`.
        feature_groups: Vec<Text>,
        /// Values for the built-in settings, by group, such as `storage: {images_ceph: true}`.
        settings: Map<At<Text>, Map<At<Text>, Node>>,
        /// The site's network behind each one that plugins name, such as `management: lan`.
        networks: Map<Text, At<Text>>,
        /// Fixed addresses for VIPs, by name. The others are allocated.
        vips: Map<At<Text>, At<IpAddr>>,
        /// The server of the plugins' scripts and packages. The default is the admin node's address.
        master_ip: Option<IpAddr>,
    }
}

#[derive(Clone, Debug)]
pub struct ReleaseName(pub Text);

scalars! {
    ReleaseName: Text, "a release",
        "write two parts with one hyphen between them, such as newton-10.0",
        |text| {
            let (series, fuel) = text.split_once('-')?;
            let is_pair = !series.is_empty() && !fuel.is_empty() && !fuel.contains('-');
            Text::parse(text).filter(|_| is_pair).map(ReleaseName)
        };
}

shorthands!(PluginUse = "path", NamedRelease = "version");

pub type Entry = Short<PluginUse>;
pub type Release = Short<NamedRelease>;

impl Cluster {
    pub fn mode_of(cluster: Option<&Cluster>) -> &str {
        cluster.and_then(|it| it.mode.as_deref()).unwrap_or("ha_compact")
    }
}
