//! The template's layout: one line for each property, and flow style below that.
//!
//! Every text value is quoted, so that no reader takes it for another type. That makes this many
//! times faster than a general YAML writer, which matters at 70,000 resources. Enums and bytes
//! take the shapes that they have in JSON.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Serialize, Serializer};

/// YAML looks no further than this for the colon of a key that has no `?` before it.
const LONGEST_IMPLICIT_KEY: usize = 1024;

/// Adds an entry to the mapping that is open at `depth`. Each line starts with a line break.
pub fn entry(
    text: &mut Vec<u8>,
    key: &str,
    value: &impl Serialize,
    depth: usize,
    block_levels: usize,
) {
    let block = Some(Block { depth, levels: block_levels });
    let mut mapping = Collection { text, block, is_empty: true, end: "", variant_end: "" };
    // Only a value's own `Serialize` can fail, and none of a template's does.
    _ = mapping.field(key, value);
}

/// A mapping with one entry on each line.
#[derive(Clone, Copy)]
struct Block {
    /// How many such mappings are around it.
    depth: usize,
    /// The depth at which flow style starts.
    levels: usize,
}

#[derive(Clone, Copy)]
enum Place {
    Key,
    InFlow,
    /// Straight after the colon of an entry.
    InBlock(Block),
}

/// Writes one value.
struct Node<'t> {
    text: &'t mut Vec<u8>,
    place: Place,
}

impl<'t> Node<'t> {
    /// A value on its key's line needs a space before it, and a block below the key does not.
    fn inline(self, start: &str) -> &'t mut Vec<u8> {
        if let Place::InBlock(_) = self.place {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(start.as_bytes());
        self.text
    }

    fn plain(self, value: impl Display) -> fmt::Result {
        std::io::Write::write_fmt(self.inline(""), format_args!("{value}")).or(Err(fmt::Error))
    }

    /// YAML 1.1 reads a float only if it has a point, and a sign in any exponent.
    fn float(self, value: impl fmt::Debug) -> fmt::Result {
        let shortest = format!("{value:?}");
        match (shortest.as_str(), shortest.split_once('e')) {
            ("NaN", _) => self.plain(".nan"),
            ("inf", _) => self.plain(".inf"),
            ("-inf", _) => self.plain("-.inf"),
            (_, None) => self.plain(&shortest),
            (_, Some((digits, exponent))) => {
                let point = if digits.contains('.') { "" } else { ".0" };
                let sign = if exponent.starts_with('-') { "" } else { "+" };
                self.plain(format_args!("{digits}{point}e{sign}{exponent}"))
            }
        }
    }

    fn quoted(self, write: impl FnOnce(&mut Escaped<'_>) -> fmt::Result) -> fmt::Result {
        let text = self.inline("\"");
        write(&mut Escaped(text))?;
        text.push(b'"');
        Ok(())
    }

    fn flow(self, start: &str, end: &'static str) -> Collection<'t> {
        Collection { text: self.inline(start), block: None, is_empty: true, end, variant_end: "" }
    }

    fn list(self) -> Collection<'t> {
        self.flow("[", "]")
    }

    fn mapping(self) -> Collection<'t> {
        match self.place {
            Place::InBlock(outer) if outer.depth + 1 < outer.levels => {
                let block = Some(Block { depth: outer.depth + 1, ..outer });
                Collection { text: self.text, block, is_empty: true, end: "", variant_end: "" }
            }
            _ => self.flow("{", "}"),
        }
    }

    /// Opens a collection as the only value of a mapping, under the variant's name.
    fn variant(
        self,
        name: &str,
        open: fn(Node<'t>) -> Collection<'t>,
    ) -> Result<Collection<'t>, fmt::Error> {
        let mut outer = self.mapping();
        outer.key(name)?;
        let place = outer.value_place();
        Ok(Collection { variant_end: outer.end, ..open(Node { text: outer.text, place }) })
    }
}

/// Whether YAML 1.1 and 1.2 both read the key as this text without quotes.
fn is_plain_key(key: &str) -> bool {
    const OTHER_TYPES: [&str; 11] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", ".inf", ".nan"];
    let may_be_number = || match key.as_bytes() {
        [b'0', b'x' | b'o' | b'b', digits @ ..] => {
            digits.iter().all(|digit| digit.is_ascii_hexdigit() || b"_-".contains(digit))
        }
        // This takes in dates too.
        [b'0'..=b'9' | b'.', rest @ ..] => {
            rest.iter().all(|byte| byte.is_ascii_digit() || b"_.-eE".contains(byte))
        }
        _ => false,
    };
    key.bytes().next().is_some_and(|first| first != b'-')
        && key
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
        && (key.len() > 5 || !OTHER_TYPES.iter().any(|word| word.eq_ignore_ascii_case(key)))
        && !may_be_number()
}

/// The inside of double quotes.
struct Escaped<'t>(&'t mut Vec<u8>);

impl Write for Escaped<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Without an early exit, the compiler tests many bytes at once.
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
        if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            self.0.extend_from_slice(text.as_bytes());
            return Ok(());
        }
        text.chars().try_for_each(|character| self.write_char(character))
    }

    fn write_char(&mut self, character: char) -> fmt::Result {
        let mut buffer = [0; 4];
        let written: &str = match character {
            '"' => "\\\"",
            '\\' => "\\\\",
            '\x08' => "\\b",
            '\t' => "\\t",
            '\n' => "\\n",
            '\x0c' => "\\f",
            '\r' => "\\r",
            // YAML forbids these, or folds them as line breaks.
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => &format!("\\u{:04x}", u32::from(character)),
            _ => character.encode_utf8(&mut buffer),
        };
        self.0.extend_from_slice(written.as_bytes());
        Ok(())
    }
}

/// A list or a mapping that is open.
struct Collection<'t> {
    text: &'t mut Vec<u8>,
    /// Flow style has none.
    block: Option<Block>,
    is_empty: bool,
    end: &'static str,
    /// What closes the mapping that names its variant.
    variant_end: &'static str,
}

impl Collection<'_> {
    fn new_line(&mut self, block: Block) {
        self.text.push(b'\n');
        self.text.resize(self.text.len() + 2 * block.depth, b' ');
    }

    fn separate(&mut self) {
        match self.block {
            Some(block) => self.new_line(block),
            None if self.is_empty => {}
            None => self.text.extend_from_slice(b", "),
        }
        self.is_empty = false;
    }

    fn key(&mut self, key: &(impl Serialize + ?Sized)) -> fmt::Result {
        self.separate();
        let start = self.text.len();
        key.serialize(Node { text: self.text, place: Place::Key })?;
        if self.text.len() - start > LONGEST_IMPLICIT_KEY {
            self.text.splice(start..start, *b"? ");
            if let Some(block) = self.block {
                self.new_line(block);
            }
        }
        self.text.push(b':');
        if self.block.is_none() {
            self.text.push(b' ');
        }
        Ok(())
    }

    fn value_place(&self) -> Place {
        self.block.map_or(Place::InFlow, Place::InBlock)
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        let place = self.value_place();
        value.serialize(Node { text: self.text, place })
    }

    fn field(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        self.key(key)?;
        self.value(value)
    }

    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        self.separate();
        self.value(value)
    }

    fn close(self) -> fmt::Result {
        let end = if self.block.is_some() && self.is_empty { " {}" } else { self.end };
        self.text.extend(end.bytes().chain(self.variant_end.bytes()));
        Ok(())
    }
}

macro_rules! scalars {
    ($write:ident: $($method:ident($type:ty)),+) => {$(
        fn $method(self, value: $type) -> fmt::Result {
            self.$write(value)
        }
    )+};
}

type Name = &'static str;
type Opened<'t> = Result<Collection<'t>, fmt::Error>;

impl<'t> Serializer for Node<'t> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Collection<'t>;
    type SerializeTuple = Collection<'t>;
    type SerializeTupleStruct = Collection<'t>;
    type SerializeTupleVariant = Collection<'t>;
    type SerializeMap = Collection<'t>;
    type SerializeStruct = Collection<'t>;
    type SerializeStructVariant = Collection<'t>;

    scalars!(plain: serialize_bool(bool), serialize_i128(i128), serialize_u128(u128));
    scalars!(plain: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    scalars!(plain: serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    scalars!(float: serialize_f32(f32), serialize_f64(f64));
    scalars!(collect_seq: serialize_bytes(&[u8]));

    fn serialize_char(self, character: char) -> fmt::Result {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        if matches!(self.place, Place::Key) && is_plain_key(text) {
            self.inline(text);
            return Ok(());
        }
        self.quoted(|inside| inside.write_str(text))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> fmt::Result {
        match self.place {
            Place::Key => self.serialize_str(&value.to_string()),
            _ => self.quoted(|inside| write!(inside, "{value}")),
        }
    }

    fn serialize_unit(self) -> fmt::Result {
        self.plain("null")
    }

    fn serialize_none(self) -> fmt::Result {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: Name) -> fmt::Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> fmt::Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> fmt::Result {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Opened<'t> {
        Ok(self.list())
    }

    fn serialize_tuple(self, _: usize) -> Opened<'t> {
        Ok(self.list())
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Opened<'t> {
        Ok(self.list())
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Opened<'t> {
        self.variant(variant, Node::list)
    }

    fn serialize_map(self, _: Option<usize>) -> Opened<'t> {
        Ok(self.mapping())
    }

    fn serialize_struct(self, _: Name, _: usize) -> Opened<'t> {
        Ok(self.mapping())
    }

    fn serialize_struct_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Opened<'t> {
        self.variant(variant, Node::mapping)
    }
}

/// serde has a trait for each kind of collection, and they differ only in their names.
macro_rules! collections {
    ($($kind:ident { $($method:ident($($key:ident)?) => $write:ident),+ })+) => {$(
        impl ser::$kind for Collection<'_> {
            type Ok = ();
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> fmt::Result {
                self.$write($($key,)? value)
            })+

            fn end(self) -> fmt::Result {
                self.close()
            }
        }
    )+};
}

collections! {
    SerializeSeq { serialize_element() => item }
    SerializeTuple { serialize_element() => item }
    SerializeTupleStruct { serialize_field() => item }
    SerializeTupleVariant { serialize_field() => item }
    SerializeMap { serialize_key() => key, serialize_value() => value }
    SerializeStruct { serialize_field(key) => field }
    SerializeStructVariant { serialize_field(key) => field }
}

#[cfg(test)]
mod tests;
