//! One front end for each input format. Each makes a [`Draft`] and knows no target.

pub mod ardana;
pub mod devops;
pub mod ir_file;
pub mod plugins;
mod settings;

use crate::ir::{Draft, Site};
use crate::plan::Lock;
use crate::project::Project;
use crate::session::Session;

/// A model, read but not yet interpreted.
pub enum Model {
    Ardana(Box<ardana::Model>),
    Devops(Box<devops::Model>),
    Ir(Box<Site>),
}

pub fn normalize(
    model: &Model,
    project: &Project,
    roles: &plugins::Loaded,
    lock: &Lock,
    session: &mut Session<'_>,
) -> Draft {
    let mut draft = match model {
        Model::Ardana(model) => ardana::normalize(model, lock, session),
        Model::Devops(model) => devops::normalize(model, lock, session),
        Model::Ir(site) => Draft { site: (**site).clone(), ..Draft::default() },
    };
    settings::apply(project, &mut draft);
    plugins::apply(roles, project, model, &mut draft, session);
    draft
}
