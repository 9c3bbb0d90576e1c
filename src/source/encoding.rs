//! Bytes to text, for the encodings that editors save.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16 { big_endian: bool, mark: bool },
}

pub struct Decoded {
    pub text: String,
    pub encoding: Encoding,
    /// Where in `text` the first undecodable byte stands, and that byte.
    pub first_invalid: Option<(usize, u8)>,
}

pub fn decode(bytes: Vec<u8>) -> Decoded {
    match bytes.as_slice() {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest.to_vec(), Encoding::Utf8WithMark),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, false, true),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, true, true),
        [1..=255, 0, 1..=255, 0, ..] => utf16(&bytes, false, false),
        [0, 1..=255, 0, 1..=255, ..] => utf16(&bytes, true, false),
        _ => utf8(bytes, Encoding::Utf8),
    }
}

fn utf8(bytes: Vec<u8>, encoding: Encoding) -> Decoded {
    match String::from_utf8(bytes) {
        Ok(text) => Decoded { text, encoding, first_invalid: None },
        Err(error) => {
            let at = error.utf8_error().valid_up_to();
            let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
            Decoded { text, encoding, first_invalid: Some((at, error.as_bytes()[at])) }
        }
    }
}

fn utf16(bytes: &[u8], big_endian: bool, mark: bool) -> Decoded {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let (mut text, mut first_invalid) = (String::new(), None);
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let letter = decoded.unwrap_or_else(|error| {
            first_invalid.get_or_insert((text.len(), error.unpaired_surrogate().to_be_bytes()[0]));
            char::REPLACEMENT_CHARACTER
        });
        text.push(letter);
    }
    let first_invalid = first_invalid.or(odd_byte.first().map(|&byte| (text.len(), byte)));
    Decoded { text, encoding: Encoding::Utf16 { big_endian, mark }, first_invalid }
}
