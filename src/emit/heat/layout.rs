//! The template's layout: one line for each property, and flow style below that.
//!
//! JSON's scalars are YAML that no reader takes for another type, so this is serde_json with
//! YAML's layout. It is many times faster than a YAML writer, which matters at 70,000 resources.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

/// Adds an entry to the mapping that is open at `depth`. Each line starts with a line break.
pub fn entry(
    text: &mut Vec<u8>,
    key: &str,
    value: &impl Serialize,
    depth: usize,
    block_levels: usize,
) {
    let layout = Layout { depth, block_levels, flow_depth: 0, is_in_key: false, is_empty: false };
    let mut serializer = serde_json::Serializer::with_formatter(text, layout);
    // Writing to a vector cannot fail, and every key is text.
    _ = serde::Serializer::collect_map(&mut serializer, [(key, value)]);
}

struct Layout {
    /// How many block mappings are open.
    depth: usize,
    block_levels: usize,
    /// How many flow collections are open.
    flow_depth: usize,
    /// Keys are rackc's own words and slugs, which need no quotes.
    is_in_key: bool,
    is_empty: bool,
}

impl Layout {
    /// A value on its key's line needs a space before it, and a block below the key does not.
    fn value<W: ?Sized + Write>(
        &self,
        out: &mut W,
        text: impl std::fmt::Display,
    ) -> io::Result<()> {
        self.open(out, b"")?;
        write!(out, "{text}")
    }

    fn open<W: ?Sized + Write>(&self, out: &mut W, mark: &[u8]) -> io::Result<()> {
        if self.flow_depth == 0 {
            out.write_all(b" ")?;
        }
        out.write_all(mark)
    }
}

macro_rules! plain_values {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W, value: $type) -> io::Result<()> {
            self.value(out, value)
        }
    )+};
}

impl Formatter for Layout {
    plain_values!(write_bool: bool, write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64);

    fn write_null<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"null")
    }

    fn begin_string<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if self.is_in_key { Ok(()) } else { self.open(out, b"\"") }
    }

    fn end_string<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if self.is_in_key { Ok(()) } else { out.write_all(b"\"") }
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[").map(|()| self.flow_depth += 1)
    }

    fn begin_array_value<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        if is_first { Ok(()) } else { out.write_all(b", ") }
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.flow_depth -= 1;
        out.write_all(b"]")
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if self.flow_depth > 0 || self.depth == self.block_levels {
            return self.open(out, b"{").map(|()| self.flow_depth += 1);
        }
        (self.depth, self.is_empty) = (self.depth + 1, true);
        Ok(())
    }

    fn begin_object_key<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        (self.is_in_key, self.is_empty) = (true, false);
        if self.flow_depth > 0 {
            self.begin_array_value(out, is_first)
        } else {
            out.write_all(&b"\n      "[..2 * self.depth - 1])
        }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.is_in_key = false;
        out.write_all(if self.flow_depth > 0 { b": " } else { b":" })
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if self.flow_depth > 0 {
            self.flow_depth -= 1;
            return out.write_all(b"}");
        }
        self.depth -= 1;
        if std::mem::take(&mut self.is_empty) { out.write_all(b" {}") } else { Ok(()) }
    }
}
