//! The project's floating addresses and proxies, over any model.

mod floating;
mod proxies;

use crate::ir::Draft;
use crate::project::Project;
use crate::session::Session;

pub fn apply(project: &Project, draft: &mut Draft, session: &mut Session<'_>) {
    for (name, spec) in project.floating_addresses.iter() {
        floating::add(name, spec, draft, session);
    }
    proxies::add(project, draft, session);
}
