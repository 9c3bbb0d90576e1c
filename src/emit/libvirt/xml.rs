//! A small, indented XML writer.

use std::fmt::{Display, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// It writes to a vector, which cannot fail.
pub struct Xml {
    writer: Writer<Vec<u8>>,
    /// These are kept for their room, which each element uses again.
    start: BytesStart<'static>,
    value: String,
}

impl Xml {
    pub fn document(
        root: &str,
        attributes: Attributes<'_>,
        content: impl FnOnce(&mut Xml),
    ) -> String {
        let mut xml = Xml {
            writer: Writer::new_with_indent(Vec::with_capacity(2048), ' ', 2),
            start: BytesStart::new(""),
            value: String::new(),
        };
        xml.element(root, attributes, content);
        let mut bytes = xml.writer.into_inner();
        bytes.push(b'\n');
        String::from_utf8(bytes).unwrap_or_default()
    }

    pub fn element(
        &mut self,
        name: &str,
        attributes: Attributes<'_>,
        content: impl FnOnce(&mut Xml),
    ) {
        self.prepare(name, attributes);
        _ = self.writer.write_event(Event::Start(self.start.borrow()));
        content(self);
        self.event(Event::End(BytesEnd::new(name)));
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes<'_>) {
        self.prepare(name, attributes);
        _ = self.writer.write_event(Event::Empty(self.start.borrow()));
    }

    pub fn text(&mut self, name: &str, attributes: Attributes<'_>, text: impl Display) {
        self.element(name, attributes, |xml| {
            xml.value.clear();
            _ = write!(xml.value, "{text}");
            _ = xml.writer.write_event(Event::Text(BytesText::new(&xml.value)));
        });
    }

    pub fn event(&mut self, event: Event<'_>) {
        _ = self.writer.write_event(event);
    }

    /// An attribute whose value is empty is left out.
    fn prepare(&mut self, name: &str, attributes: Attributes<'_>) {
        self.start.clear_attributes().set_name(name);
        for (key, value) in attributes {
            self.value.clear();
            _ = write!(self.value, "{value}");
            if !self.value.is_empty() {
                self.start.push_attribute((*key, self.value.as_str()));
            }
        }
    }
}

/// Shows a value, or nothing.
pub struct Maybe<T>(pub Option<T>);

impl<T: Display> Display for Maybe<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(out))
    }
}
