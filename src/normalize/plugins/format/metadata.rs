//! `metadata.yaml` and `components.yaml`

use super::LowerId;
use crate::decode::{At, Ignored, Lines, List, choice, record, scalars};
use crate::source::Text;

record! {
    /// What a plugin is, and the releases that it works with.
    pub struct Metadata(Snake, Open) {
        /// The plugin's name, under which conditions find its settings.
        name: At<LowerId>,
        /// A name for people.
        _title: Lines,
        /// The plugin's own version, such as `1.2.0`.
        version: Text,
        /// The version of the plugin format.
        package_version: At<PackageVersion>,
        /// What the plugin does.
        _description: Lines,
        /// The versions of Fuel that it was written for.
        fuel_version: List<At<Text>>,
        /// The releases that it works with.
        releases: At<List<ReleaseEntry>>,
        /// Its licences. Required from format 2.0.0.
        licenses: Option<List<Lines>>,
        /// Who wrote it. Required from format 2.0.0.
        authors: Option<List<Lines>>,
        /// Where to read more. Required from format 2.0.0.
        homepage: Option<Lines>,
        /// What kinds of plugin it is. Required from format 2.0.0.
        groups: Option<List<At<PluginGroup>>>,
        /// Whether it can be added to a deployed site. Required from format 4.0.0.
        is_hotpluggable: Option<bool>,
    }

    /// A release that a plugin works with.
    pub struct ReleaseEntry(Snake, Open) {
        /// The nodes' operating system: `ubuntu` or `centos`.
        os: Option<At<Text>>,
        /// The release, such as `newton-10.0`. Each half may be cut short.
        version: Text,
        /// The cluster modes that it works in.
        mode: Option<List<Mode>>,
        /// The folder of scripts and manifests.
        deployment_scripts_path: Option<At<Text>>,
        /// The folder of packages.
        repository_path: Option<At<Text>>,
        /// The entry defines a release of its own. rackc reads only its version.
        is_release: bool = false,
    }

    /// A choice in Fuel's wizard. rackc checks it and makes no other use of it.
    pub struct Component(Snake, Open) {
        /// Its kind and name, such as `storage:block:example`.
        name: At<ComponentName>,
        /// A name for people.
        _label: Lines,
        /// What choosing it does.
        _description: Ignored,
        /// Components that it is known to work with.
        _compatible: Vec<ComponentLink>,
        /// Components that it cannot be chosen with.
        _incompatible: Vec<ComponentLink>,
        /// Components that it needs.
        _requires: Ignored,
    }

    /// Another component.
    pub struct ComponentLink(Snake, Ignore) {
        /// Its name, which may end in `*`.
        _name: Text,
    }
}

#[derive(Clone, Debug)]
pub struct ComponentName(pub Text);

scalars! {
    ComponentName: Text, "a component name",
        "start with `hypervisor:`, `network:`, `storage:` or `additional_service:`",
        |text| {
            let (kind, name) = text.split_once(':')?;
            let kinds = ["hypervisor", "network", "storage", "additional_service"];
            let is_valid = kinds.contains(&kind) && !name.is_empty();
            Text::parse(text).filter(|_| is_valid).map(ComponentName)
        };
}

choice! {
    pub enum PackageVersion {
        V1 = "1.0.0",
        V2 = "2.0.0",
        V3 = "3.0.0",
        V4 = "4.0.0",
        V5 = "5.0.0",
    }

    pub enum PluginGroup {
        Network = "network",
        Storage = "storage",
        Cinder = "storage::cinder",
        Glance = "storage::glance",
        Hypervisor = "hypervisor",
        Monitoring = "monitoring",
        Equipment = "equipment",
    }

    pub enum Mode {
        Ha = "ha",
        Multinode = "multinode",
    }
}

impl PackageVersion {
    /// The first version of Fuel that reads this format.
    pub fn first_fuel(self) -> [u32; 2] {
        match self {
            PackageVersion::V1 => [6, 0],
            PackageVersion::V2 => [6, 1],
            PackageVersion::V3 => [7, 0],
            PackageVersion::V4 => [8, 0],
            PackageVersion::V5 => [9, 0],
        }
    }
}
