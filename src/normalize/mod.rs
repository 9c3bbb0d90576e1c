//! One front end for each input format. Each makes a [`Draft`] and knows no target.

pub mod ardana;
pub mod collins;
pub mod devops;
mod inventory;
pub mod ir_file;
pub mod plugins;
mod records;
mod settings;
pub mod site;
mod spreadsheet;
mod values;

use crate::ir::{Draft, Site};
use crate::plan::Lock;
use crate::project::Project;
use crate::session::Session;
use crate::source::Span;
use inventory::Inventory;

/// A model, read but not yet interpreted.
pub enum Model {
    Ardana(Box<ardana::Model>),
    Collins(Box<collins::Assets>),
    Devops(Box<devops::Model>),
    Ir(Box<Site>),
    /// The project file is the model, and starts here.
    Site(Span),
}

/// What the project names besides its model, read.
pub struct Additions {
    inventory: Inventory,
    plugins: plugins::Loaded,
}

impl Additions {
    pub fn read(project: &Project, model: &Model, session: &mut Session<'_>) -> Additions {
        Additions {
            inventory: Inventory::read(project, session),
            plugins: plugins::read(project, model, session),
        }
    }
}

/// The model comes first, then the inventory, then the project file, then what roles imply.
pub fn normalize(
    model: &Model,
    project: &Project,
    additions: &Additions,
    lock: &Lock,
    session: &mut Session<'_>,
) -> Draft {
    let Additions { inventory, plugins } = additions;
    let mut draft = match model {
        Model::Ardana(model) => ardana::normalize(model, lock, session),
        Model::Collins(assets) => collins::normalize(assets, &mut session.diagnostics),
        Model::Devops(model) => devops::normalize(model, lock, session),
        Model::Ir(site) => Draft { site: (**site).clone(), ..Draft::default() },
        Model::Site(start) => site::normalize(project, inventory, *start, session),
    };
    settings::name(project, &mut draft.site);
    inventory.lay_assets_over(&mut draft.site, session);
    if !matches!(model, Model::Site(_)) {
        site::overlay(project, inventory, &mut draft, session);
    }
    settings::apply(project, &mut draft, session);
    plugins::apply(plugins, project, model, lock, &mut draft, session);
    draft
}
