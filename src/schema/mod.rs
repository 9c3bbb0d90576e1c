//! Every kind of file that rackc reads, with JSON Schemas made from the declarations that read them.

mod scalars;
mod writer;

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use crate::decode::{Decode, Record, Shape};
use crate::emit::{self, Manifest, Targets};
use crate::ir::{self, Site};
use crate::lock::LockFile;
use crate::normalize::format::{FileKind, Glimpse, Part};
use crate::normalize::{FORMATS, plugins};
use crate::project::{FILE_NAMES, Project, is_lock_file};
use crate::session::Session;
use crate::source::MemoryInputs;

/// The project file's own keys, then those of the formats and of the targets. `settings` is free
/// until the project's targets are known.
pub fn project_record(targets: Option<&Targets>) -> Arc<Record> {
    let mut record = Record::clone(Project::record());
    record.fields.extend(FORMATS.iter().flat_map(|format| (format.project_keys)()));
    record.fields.extend(emit::project_keys(targets));
    Arc::new(record)
}

pub static FILE_KINDS: LazyLock<Vec<FileKind>> = LazyLock::new(|| {
    let built_in = Targets::built_in(&mut Session::new(&MemoryInputs::default()));
    let record = project_record(Some(&built_in));
    let project = Shape::Record(record.clone());
    let is_project = move |file: &dyn Glimpse| {
        let has_site = file.has(&["nodes"]) && file.has(&["networks"]);
        FILE_NAMES.contains(&file.file_name())
            || ((has_site || file.names_a_file("model")) && file.is_mostly(&record))
    };
    let is_lock = |file: &dyn Glimpse| is_lock_file(file.file_name());
    let is_manifest = |file: &dyn Glimpse| {
        file.file_name() == emit::MANIFEST
            && (file.has(&["files"]) || file.has(&["settings"]))
            && file.is_mostly(Manifest::record())
    };
    let manifest = "A target's manifest, target.yaml";
    let mut kinds = vec![
        FileKind::new("project", "A project file, rackc.yaml", project, Part::Project, is_project),
        FileKind::new("lock", "A lock file, rackc.lock", LockFile::shape(), Part::Aside, is_lock),
        FileKind::new("target", manifest, Manifest::shape(), Part::Aside, is_manifest),
    ];
    kinds.extend(FORMATS.iter().flat_map(|format| (format.file_kinds)()));
    kinds.extend(plugins::format::file_kinds());
    kinds
});

pub fn named(name: &str) -> Option<&'static FileKind> {
    FILE_KINDS.iter().find(|kind| kind.name == name)
}

/// The schema in draft 7, which every editor's YAML support reads.
pub fn of(kind: &FileKind) -> Value {
    if let Some(shape) = &kind.shape {
        return writer::document(&kind.title, shape);
    }
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Site>().to_value();
    schema["title"] = kind.title.as_str().into();
    // serde fills in any missing field, but the reader then refuses the version.
    schema["properties"]["format"]["const"] = ir::FORMAT.into();
    schema["properties"]["format"]["default"] = ir::FORMAT.into();
    schema["required"] = ["format"].as_slice().into();
    schema
}
