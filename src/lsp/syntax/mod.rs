//! What stands where in a file, and what its format expects there, whether or not it parses.

mod outline;
mod scanner;
mod view;

pub use outline::{Outline, ROOT, Slot, SlotId};
pub use view::View;
