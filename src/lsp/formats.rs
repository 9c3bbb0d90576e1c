//! Tells a file's format from its name and its keys.
//!
//! The compiler is told that a file is a model, so one key is enough for it. An editor opens any
//! YAML, so the signs here are stricter.

use std::path::Path;

use super::syntax::{Outline, ROOT};
use crate::decode::{Decode, Record, Shape};
use crate::emit::Manifest;
use crate::normalize::ardana::{self, virt::VirtConfig};
use crate::normalize::plugins::format::{METADATA, file_shapes};
use crate::plan::lock::LockFile;
use crate::project::{FILE_NAMES, LOCK_FILE_NAME, Project};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Project,
    Lock,
    Target,
    Ir,
    Ardana,
    VirtConfig,
    Devops,
    /// One of a plugin's files, by its name.
    Plugin(&'static str),
}

impl Format {
    pub fn of(path: &Path, outline: &Outline<'_>) -> Option<Format> {
        let name = path.file_name()?.to_str()?;
        let has = |key: &str| outline.has(&[key]);
        let keys = || outline.children(ROOT).filter_map(|slot| outline.key(slot));
        let known = |record: &Record| keys().filter(|key| record.field(key).is_some()).count();
        let is_mostly = |record: &Record| known(record) * 3 > keys().count() * 2;
        let plugin_file = file_shapes().into_iter().find(|(file, _)| *file == name);
        if let Some((file, _)) = plugin_file.filter(|_| is_in_plugin(path, outline)) {
            return Some(Format::Plugin(file));
        }
        Some(match name {
            _ if FILE_NAMES.contains(&name) => Format::Project,
            LOCK_FILE_NAME => Format::Lock,
            "target.yaml" if has("files") && is_mostly(Manifest::record()) => Format::Target,
            _ if outline.has(&["template", "devops_settings"])
                || outline.has(&["template", "devops_template"])
                || (has("env_name") && (has("groups") || has("address_pools"))) =>
            {
                Format::Devops
            }
            _ if outline.has(&["product", "version"])
                && known(ardana::format::File::record()) > 1 =>
            {
                Format::Ardana
            }
            _ if has("format") && has("segments") && has("nodes") => Format::Ir,
            _ if (names_a_model(path, outline) || (has("nodes") && has("networks")))
                && is_mostly(Project::record()) =>
            {
                Format::Project
            }
            _ if known(VirtConfig::record()) > 2 && is_mostly(VirtConfig::record()) => {
                Format::VirtConfig
            }
            _ => return None,
        })
    }

    /// Whether a file of this format can be compiled alone.
    pub fn is_a_model(self) -> bool {
        matches!(self, Format::Project | Format::Ir | Format::Devops)
    }

    pub fn shape(self) -> Shape {
        match self {
            Format::Project => Project::shape(),
            Format::Lock => LockFile::shape(),
            Format::Target => Manifest::shape(),
            Format::Ir => Shape::Any,
            Format::Ardana => ardana::format::File::shape(),
            Format::VirtConfig => VirtConfig::shape(),
            Format::Devops => crate::schema::devops_shape(),
            Format::Plugin(name) => {
                let found = file_shapes().into_iter().find(|(file, _)| *file == name);
                found.map_or(Shape::Any, |(_, shape)| shape)
            }
        }
    }
}

/// Many tools have a `metadata.yaml` or a `tasks.yaml`.
fn is_in_plugin(path: &Path, outline: &Outline<'_>) -> bool {
    let is_metadata = |it: &Outline<'_>| it.has(&["package_version"]) || it.has(&["fuel_version"]);
    if path.ends_with(METADATA) {
        return is_metadata(outline);
    }
    let metadata = Some(path.with_file_name(METADATA)).filter(|path| path.is_file());
    let bytes = metadata.and_then(|path| std::fs::read(path).ok());
    bytes.is_some_and(|bytes| is_metadata(&Outline::new(&crate::source::decode(bytes).text)))
}

fn names_a_model(path: &Path, outline: &Outline<'_>) -> bool {
    let model = outline.child(ROOT, "model").and_then(|slot| outline.scalar(slot));
    model.is_some_and(|model| path.with_file_name(model).exists())
}

/// Whether the extension is one that a model's YAML or JSON has.
pub fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ardana::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
