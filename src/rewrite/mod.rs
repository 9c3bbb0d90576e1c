//! Edits models in place.
