//! The rules that are about Ardana's own vocabulary. The rest are in `check`, on the IR.

use super::index::Index;
use super::members::Group;
use crate::diagnostic::Diagnostics;
use crate::ir::Draft;

pub fn run<'m>(
    _index: &Index<'m>,
    _groups: &[Group<'m>],
    _draft: &Draft,
    _diagnostics: &mut Diagnostics,
) {
}
