//! How an Ardana model is found, and which files and settings go into reading it.

use std::path::Path;

use super::format::File;
use super::state;
use super::virt::VirtConfig;
use crate::decode::{Decode, Field, FilePath, Value};
use crate::ir::Draft;
use crate::normalize::folder;
use crate::normalize::format::{
    Claim, Context, FileKind, FolderReader, Format, Glimpse, Model, Outcome, Part, Reader,
    Surroundings,
};
use crate::resolve;
use crate::session::Session;
use crate::source::Span;

const EXTENSIONS: &[&str] = &["yml", "yaml", "json"];

pub static FORMAT: Format = Format {
    title: "an Ardana model",
    claims_tree: |root| match root.get("product") {
        Some(_) => Claim::Sure,
        None if super::recognises(root) => Claim::Weak,
        None => Claim::No,
    },
    reader: Reader::Folder(FolderReader {
        extensions: EXTENSIONS,
        main_file: "cloudConfig",
        is_main: |file| has_version(file) && file.has(&["cloud"]),
        marker: "product:",
        read,
    }),
    file_kinds,
    project_keys: || {
        let services = "A folder of Ardana service definitions, laid over the built-in catalogue.";
        let deployed =
            "By server id, what a deployed Ardana server has that the model would not give it.";
        vec![
            Field::new("services", services, Option::<FilePath>::shape()),
            Field::new(state::KEY, deployed, state::Departures::shape()),
            Field::new("virt", "How an Ardana model is emulated.", Option::<VirtConfig>::shape()),
        ]
    },
    ..Format::BLANK
};

impl Model for super::Model {
    fn draft(&self, context: Context<'_>, session: &mut Session<'_>) -> Draft {
        super::normalize(self, context.lock, session)
    }

    fn start(&self) -> Option<Span> {
        self.sections.cloud.first().map(|cloud| cloud.name.span)
    }
}

fn has_version(file: &dyn Glimpse) -> bool {
    file.has(&["product", "version"])
}

fn file_kinds() -> Vec<FileKind> {
    let (model, virt) =
        ("One file of an Ardana input model", "The virtual configuration of an Ardana model");
    vec![
        FileKind::new("ardana", model, File::shape(), Part::OfFolder, |file| {
            has_version(file) && file.keys_known_to(File::record()) > 1
        }),
        FileKind::new("virt-config", virt, VirtConfig::shape(), Part::Aside, |file| {
            file.keys_known_to(VirtConfig::record()) > 2 && file.is_mostly(VirtConfig::record())
        }),
    ]
}

fn read(model: &Path, around: &Surroundings<'_>, session: &mut Session<'_>) -> Outcome {
    let (named_at, project) = (around.named_at, Value::root(around.project));
    let own_services = match project.get("services") {
        Some(value) => value.read::<Option<FilePath>>(session)?,
        None => None,
    };
    let own_services = own_services.map(|path| path.resolve(&session.sources));
    let services = around.services.or(own_services.as_deref());
    let mut foreign = around.foreign.clone();
    foreign.extend(around.virt_config.into_iter().chain(services).map(Path::to_owned));
    foreign.push(model.join(state::FOLDER));

    let paths = folder::list(model, &foreign, EXTENSIONS, named_at, session)?;
    let definitions = match services {
        Some(services) => folder::list(services, &[], EXTENSIONS, named_at, session)?,
        None => Vec::new(),
    };
    let file = around.virt_config.map(|path| resolve::file(session, path, named_at));
    // `--set` is already part of the project, but must beat `--virt-config` too.
    let layers = [around.project.get("virt").cloned(), file, around.overrides.get("virt").cloned()];
    let layers: Vec<_> = layers.into_iter().flatten().collect();
    let mut model = super::read(model, &paths, &definitions, &layers, named_at, session)?;
    if let Some(value) = project.get(state::KEY) {
        let departures = value.read::<state::Departures>(session)?.0.into_iter();
        model.departures = departures.map(|(server, departure)| (server.name, departure)).collect();
    }
    Ok(Box::new(model))
}
