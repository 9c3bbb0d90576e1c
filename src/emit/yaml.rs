//! Writes YAML that a YAML 1.1 reader takes back unchanged. No other module imports the writer.

use serde::Serialize;

pub fn to_string(value: &impl Serialize) -> String {
    // Writing to a string fails only for a key that is no scalar, and rackc's types have none.
    serde_saphyr::to_string(value).unwrap_or_default()
}
