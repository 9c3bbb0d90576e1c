//! One front end for each input format. Each makes a [`Draft`] and knows no target.

pub mod ardana;
mod balancers;
pub mod collins;
pub mod devops;
pub mod dns;
mod folder;
pub mod format;
mod heat_model;
mod inventory;
pub mod ir_file;
mod netbox;
pub mod plugins;
pub mod settings;
pub mod site;
mod spreadsheet;

use crate::diagnostic::codes;
use crate::ir::Draft;
use crate::lock::{Lock, Rename};
use crate::project::Project;
use crate::session::Session;
pub use format::Model;
use format::{Context, Format};
pub use inventory::Inventory;

codes! {
    /// The file is none of the things that rackc compiles: a project file, a devops template,
    /// a heat model, a Collins reply or an IR file. An Ardana model is named by its folder. An inventory is a
    /// Collins reply, a NetBox export or a spreadsheet.
    pub UNKNOWN_MODEL: Error = "unknown-model" => Project("
        model: notes.yaml
        #> notes.yaml
        todo: [order cables]
    ");
}

/// Every format besides the project file itself. Where two claim a file, the earlier one has it.
pub static FORMATS: &[&Format] = &[
    &ir_file::FORMAT,
    &ardana::FORMAT,
    &devops::FORMAT,
    &heat_model::FORMAT,
    &netbox::FORMAT,
    &collins::FORMAT,
    &spreadsheet::FORMAT,
];

/// What the project names besides its model, read.
pub struct Additions {
    inventory: Inventory,
    plugins: plugins::Loaded,
    pub renames: Vec<Rename>,
}

impl Additions {
    pub fn read(
        project: &Project,
        model: &dyn Model,
        lock: &Lock,
        session: &mut Session<'_>,
    ) -> Additions {
        let inventory = Inventory::read(project, lock, session);
        Additions {
            renames: site::renames::all(project, &inventory, &mut session.diagnostics),
            inventory,
            plugins: plugins::read(project, model, session),
        }
    }
}

/// The model comes first, then the inventory, then the project file, then what roles imply.
pub fn normalize(
    model: &dyn Model,
    project: &Project,
    additions: &Additions,
    lock: &Lock,
    session: &mut Session<'_>,
) -> Draft {
    let Additions { inventory, plugins, renames } = additions;
    let mut draft = model.draft(Context { project, inventory, lock }, session);
    settings::name(project, &mut draft.site);
    inventory.lay_assets_over(&mut draft.site, session);
    if model.of_type::<site::OwnModel>().is_none() {
        site::overlay(project, inventory, &mut draft, session);
    }
    inventory.settle_rows(project, &mut draft, session);
    site::renames::check(renames, &draft.site, &mut session.diagnostics);
    settings::apply(project, &mut draft, session);
    plugins::apply(plugins, project, model, lock, &mut draft, session);
    balancers::apply(project, &mut draft, session);
    draft
}
