//! Raw XML that the user adds to a domain.

use std::borrow::Cow;
use std::error::Error;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::xml::Xml;
use crate::diagnostic::{Diagnostics, codes, words};
use crate::ir::{ExtraXml, Machine};

codes! {
    /// The text under `xml` is not well-formed, or is not something that can be added to a libvirt
    /// domain. `devices`, `features` and `os` are merged with rackc's own. `cpu`, `clock` and
    /// `memoryBacking` replace it. Any other child of `domain` is added.
    INVALID_XML: Error = "invalid-xml" => Project("
        nodes:
          web: {xml: '<devices><rng model=\"virtio\"></devices>'}
    ");
}

const MERGED: [&str; 3] = ["devices", "features", "os"];
const ADDED: [&str; 24] = [
    "blkiotune",
    "clock",
    "cpu",
    "cputune",
    "defaultiothread",
    "description",
    "genid",
    "idmap",
    "iothreadids",
    "iothreads",
    "keywrap",
    "launchSecurity",
    "maxMemory",
    "memoryBacking",
    "memtune",
    "metadata",
    "numatune",
    "on_crash",
    "on_poweroff",
    "on_reboot",
    "pm",
    "seclabel",
    "sysinfo",
    "title",
];

/// Top-level elements, each with all its events.
#[derive(Default)]
pub struct Extra<'a>(Vec<(String, Vec<Event<'a>>)>);

impl<'a> Extra<'a> {
    /// Text with a mistake adds nothing; [`check`] reports it.
    pub fn of(machine: &'a Machine) -> Self {
        Extra(
            machine
                .extra_xml
                .iter()
                .filter_map(|extra| parse(&extra.text).ok())
                .flat_map(|it| it.0)
                .collect(),
        )
    }

    pub fn replaces(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| own == name)
    }

    pub fn write_inside(&self, name: &str, xml: &mut Xml) {
        for (_, events) in self.0.iter().filter(|(own, _)| own == name) {
            events
                .get(1..events.len() - 1)
                .into_iter()
                .flatten()
                .for_each(|event| xml.event(event.borrow()));
        }
    }

    /// Of two elements with one name the later wins, so a node's own beats its profile's.
    pub fn write_others(&self, xml: &mut Xml) {
        for (index, (name, events)) in self.0.iter().enumerate() {
            if !MERGED.contains(&name.as_str())
                && self.0[index + 1..].iter().all(|(later, _)| later != name)
            {
                events.iter().for_each(|event| xml.event(event.borrow()));
            }
        }
    }
}

fn parse(text: &str) -> Result<Extra<'_>, Cow<'static, str>> {
    let mut reader = Reader::from_str(text);
    let (mut extra, mut depth) = (Extra::default(), 0usize);
    loop {
        let event =
            reader.read_event().map_err(|error| error.source().unwrap_or(&error).to_string())?;
        match &event {
            Event::Eof if depth == 0 => return Ok(extra),
            Event::Eof => return Err("an element is not closed".into()),
            Event::Start(start) | Event::Empty(start) => {
                for attribute in start.attributes() {
                    let value = attribute.map_err(|error| error.to_string())?.value;
                    quick_xml::escape::unescape(&value).map_err(|error| error.to_string())?;
                }
                if depth == 0 {
                    extra.0.push((start.name().as_ref().to_owned(), Vec::new()));
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Text(text) if text.trim().is_empty() => continue,
            Event::Comment(_) => continue,
            Event::GeneralRef(name)
                if !name.is_char_ref() && quick_xml::escape::resolve_xml_entity(name).is_none() =>
            {
                return Err(format!("`&{};` is not defined", &**name).into());
            }
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if depth > 0 => {}
            _ => return Err("only elements can be added".into()),
        }
        extra.0.last_mut().into_iter().for_each(|(_, events)| events.push(event.clone()));
    }
}

pub fn check(extra: &ExtraXml, diagnostics: &mut Diagnostics) {
    let problem = match parse(&extra.text) {
        Err(reason) => INVALID_XML
            .at(extra.span, format!("the XML is not well-formed: {reason}"))
            .help("check the tags and quotes"),
        Ok(Extra(elements)) => {
            let known = || MERGED.into_iter().chain(ADDED);
            let mut names = elements.iter().map(|(name, _)| name);
            let Some(name) =
                names.find(|name| !name.contains(':') && known().all(|it| it != *name))
            else {
                return;
            };
            let help = words::closest(name, known())
                .map_or("a device goes inside `<devices>`".into(), |it| {
                    format!("did you mean `<{}>`?", it.word)
                });
            INVALID_XML.at(extra.span, format!("`<{name}>` cannot be added to a domain")).help(help)
        }
    };
    diagnostics.push(problem);
}
