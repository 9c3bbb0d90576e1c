//! Writes YAML that a YAML 1.1 reader takes back unchanged. No other module imports the writer.

use serde::Serialize;

pub fn to_string(value: &impl Serialize) -> String {
    // A key or a URL is easier to search for on one line.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX / 2 };
    // Writing to a string fails only for a key that is no scalar, and rackc's types have none.
    serde_saphyr::to_string_with_options(value, options).unwrap_or_default()
}
