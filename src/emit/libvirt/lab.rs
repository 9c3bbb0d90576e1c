//! The `lab` variable: what `lab.sh` needs to know about the site.

use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::ir::Site;

#[derive(Serialize)]
pub struct Lab {}

pub fn view(_site: &Site, _diagnostics: &mut Diagnostics) -> Lab {
    Lab {}
}
