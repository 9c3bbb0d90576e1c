//! Identifiers that follow from names, so that they are the same on every run.

use md5::{Digest, Md5};
use uuid::Uuid;

use super::Mac;

/// Sixteen bytes that depend on each part and on where it ends. This is naming, not security.
pub fn digest(parts: &[&str]) -> [u8; 16] {
    let mut hasher = Md5::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher.finalize().into()
}

/// Up to 32 hexadecimal digits.
pub fn hex(parts: &[&str], digits: usize) -> String {
    let mut text = format!("{:032x}", u128::from_be_bytes(digest(parts)));
    text.truncate(digits);
    text
}

pub fn uuid(parts: &[&str]) -> Uuid {
    uuid::Builder::from_md5_bytes(digest(parts)).into_uuid()
}

/// A locally administered unicast address.
pub fn mac(parts: &[&str]) -> Mac {
    let [a, b, c, d, e, ..] = digest(parts);
    Mac([0x52, a, b, c, d, e])
}
