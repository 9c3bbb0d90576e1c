//! The files of a plugin. A value is an error only where Fuel's plugin builder refused it.

mod metadata;
mod roles;
mod settings;
mod tasks;
mod values;
mod volumes;

use std::path::Path;

pub use metadata::*;
pub use roles::*;
pub use settings::*;
pub use tasks::*;
pub use values::*;
pub use volumes::*;

use crate::decode::{At, Decode, Map, Shape};
use crate::normalize::format::{FileKind, Glimpse, Part};
use crate::source::Text;

pub const METADATA: &str = "metadata.yaml";
pub const ENVIRONMENT_CONFIG: &str = "environment_config.yaml";
pub const LEGACY_TASKS: &str = "tasks.yaml";
pub const DEPLOYMENT_TASKS: &str = "deployment_tasks.yaml";
pub const NODE_ROLES: &str = "node_roles.yaml";
pub const VOLUMES: &str = "volumes.yaml";
pub const NETWORK_ROLES: &str = "network_roles.yaml";
pub const COMPONENTS: &str = "components.yaml";
pub const NODE_CONFIG: &str = "node_config.yaml";
pub const NIC_CONFIG: &str = "nic_config.yaml";
pub const BOND_CONFIG: &str = "bond_config.yaml";

pub type Roles = Map<At<Id>, Role>;
pub type Sections = Map<At<Text>, Section>;

/// The names that the file can have: its own, and then that with `.yml`.
pub fn spellings(name: &str) -> [String; 2] {
    [name.to_owned(), name.replace(".yaml", ".yml")]
}

pub fn is_metadata_file(path: &Path) -> bool {
    spellings(METADATA).iter().any(|name| path.ends_with(name))
}

/// Many tools have a `metadata.yaml` or a `tasks.yaml`, so the plugin's metadata decides.
pub fn file_kinds() -> impl Iterator<Item = FileKind> {
    let is_metadata: fn(&dyn Glimpse) -> bool =
        |file| file.has(&["package_version"]) || file.has(&["fuel_version"]);
    file_shapes().into_iter().map(move |(name, shape)| {
        let schema = format!("plugin-{}", name.trim_end_matches(".yaml").replace('_', "-"));
        let title = format!("A Fuel plugin's {name}");
        FileKind::new(&schema, &title, shape, Part::OfPlugin, move |file| match name {
            _ if spellings(name).iter().all(|own| own != file.file_name()) => false,
            METADATA => is_metadata(file),
            _ => spellings(METADATA).iter().any(|other| file.neighbour(other, is_metadata)),
        })
    })
}

/// Each file's name, and what it holds.
pub fn file_shapes() -> Vec<(&'static str, Shape)> {
    vec![
        (METADATA, Metadata::shape()),
        (ENVIRONMENT_CONFIG, EnvironmentConfig::shape()),
        (LEGACY_TASKS, Vec::<LegacyTask>::shape()),
        (DEPLOYMENT_TASKS, Vec::<Task>::shape()),
        (NODE_ROLES, Roles::shape()),
        (VOLUMES, Volumes::shape()),
        (NETWORK_ROLES, Vec::<NetworkRole>::shape()),
        (COMPONENTS, Vec::<Component>::shape()),
        (NODE_CONFIG, Sections::shape()),
        (NIC_CONFIG, Section::shape()),
        (BOND_CONFIG, Section::shape()),
    ]
}
