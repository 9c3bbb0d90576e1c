//! From marking a node to its first boot.

mod guests;
