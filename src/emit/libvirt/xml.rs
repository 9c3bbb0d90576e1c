//! A small, indented XML writer.

use std::fmt::{Display, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

pub struct Xml {
    writer: Writer<Vec<u8>>,
    value: String,
}

impl Xml {
    pub fn document(
        root: &str,
        attributes: Attributes<'_>,
        content: impl FnOnce(&mut Xml),
    ) -> String {
        let mut xml = Xml {
            writer: Writer::new_with_indent(Vec::with_capacity(512), ' ', 2),
            value: String::new(),
        };
        xml.element(root, attributes, content);
        let mut bytes = xml.writer.into_inner();
        bytes.push(b'\n');
        bytes.shrink_to_fit();
        String::from_utf8(bytes).unwrap_or_default()
    }

    pub fn element(
        &mut self,
        name: &str,
        attributes: Attributes<'_>,
        content: impl FnOnce(&mut Xml),
    ) {
        let start = self.start(name, attributes);
        self.event(Event::Start(start));
        content(self);
        self.event(Event::End(BytesEnd::new(name)));
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes<'_>) {
        let start = self.start(name, attributes);
        self.event(Event::Empty(start));
    }

    pub fn text(&mut self, name: &str, attributes: Attributes<'_>, text: impl Display) {
        self.element(name, attributes, |xml| {
            xml.event(Event::Text(BytesText::new(&text.to_string())))
        });
    }

    pub fn event(&mut self, event: Event<'_>) {
        // Writing to a vector cannot fail.
        _ = self.writer.write_event(event);
    }

    /// An attribute whose value is empty is left out.
    fn start<'a>(&mut self, name: &'a str, attributes: Attributes<'_>) -> BytesStart<'a> {
        let mut start = BytesStart::new(name);
        for (key, value) in attributes {
            self.value.clear();
            _ = write!(self.value, "{value}");
            if !self.value.is_empty() {
                start.push_attribute((*key, self.value.as_str()));
            }
        }
        start
    }
}

/// Shows a value, or nothing.
pub struct Maybe<T>(pub Option<T>);

impl<T: Display> Display for Maybe<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(out))
    }
}
