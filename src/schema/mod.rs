//! JSON Schemas of the formats, made from the same declarations that read them.

mod scalars;
mod writer;

use serde_json::Value;

use crate::decode::{Decode, Shape};
use crate::emit::Manifest;
use crate::ir::Site;
use crate::normalize::ardana::{self, virt::VirtConfig};
use crate::normalize::{devops, plugins};
use crate::plan::lock::LockFile;
use crate::project::Project;

/// A kind of file that rackc reads.
pub struct Format {
    /// What `rackc schema` takes, and the schema's file name in `grammar/`.
    pub name: String,
    pub title: String,
    /// The IR has none, because serde reads it.
    shape: Option<Shape>,
}

pub fn formats() -> Vec<Format> {
    let own = [
        ("project", "A project file, rackc.yaml", Some(Project::shape())),
        ("lock", "A lock file, rackc.lock", Some(LockFile::shape())),
        ("target", "A target's manifest, target.yaml", Some(Manifest::shape())),
        ("ir", "The planned site, model.json", None),
        ("ardana", "One file of an Ardana input model", Some(ardana::format::File::shape())),
        ("virt-config", "The virtual configuration of an Ardana model", Some(VirtConfig::shape())),
        ("devops", "A fuel-devops template", Some(devops_shape())),
    ];
    let own =
        own.map(|(name, title, shape)| Format { name: name.into(), title: title.into(), shape });
    let of_plugins = plugins::format::file_shapes().into_iter().map(|(file, shape)| Format {
        name: format!("plugin-{}", file.trim_end_matches(".yaml").replace('_', "-")),
        title: format!("A Fuel plugin's {file}"),
        shape: Some(shape),
    });
    own.into_iter().chain(of_plugins).collect()
}

/// A template with its `template` section, or the bare settings.
pub fn devops_shape() -> Shape {
    Shape::Either(vec![devops::format::Document::shape(), devops::format::Settings::shape()])
}

impl Format {
    /// The schema in draft 7, which every editor's YAML support reads.
    pub fn schema(&self) -> Value {
        match &self.shape {
            Some(shape) => writer::document(&self.title, shape),
            None => {
                let generator = schemars::generate::SchemaSettings::draft07().into_generator();
                let mut schema = generator.into_root_schema_for::<Site>().to_value();
                schema["title"] = self.title.as_str().into();
                // serde fills in any missing field, but the reader then refuses the version.
                schema["properties"]["format"]["const"] = crate::ir::FORMAT.into();
                schema["properties"]["format"]["default"] = crate::ir::FORMAT.into();
                schema["required"] = ["format"].as_slice().into();
                schema
            }
        }
    }
}
