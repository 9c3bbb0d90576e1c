//! Compares two sites by meaning.
