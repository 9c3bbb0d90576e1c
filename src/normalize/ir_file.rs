//! `model.json` as an input.

use super::format::{Claim, Context, FileKind, Format, Model, Part, Reader};
use crate::decode::{self, Lines};
use crate::diagnostic::Reported;
use crate::ir::{self, Draft, INVALID_IR, Site};
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, Span, Text};

/// The keys whose text may run over several lines.
const LONG_TEXTS: [&str; 4] = ["meta_data", "text", "content", "run"];

/// rackc writes `format` first, so its own files are known without being parsed as YAML.
pub fn starts_like_one(text: &str) -> bool {
    text.trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with("\"format\""))
}

pub static FORMAT: Format = Format {
    title: "an IR file",
    claims_text: |file| starts_like_one(&file.text),
    claims_tree: |root| Claim::sure_if(root.get("format").is_some()),
    reader: Reader::File(|document, session| Ok(Box::new(read(document.file, session)?))),
    file_kinds: || {
        vec![FileKind::new("ir", "The planned site, model.json", None, Part::Model, |file| {
            ["format", "segments", "nodes"].iter().all(|key| file.has(&[key]))
        })]
    },
    ..Format::BLANK
};

impl Model for Site {
    fn draft(&self, _: Context<'_>, _: &mut Session<'_>) -> Draft {
        Draft { site: self.clone(), ..Draft::default() }
    }
}

fn read(file: FileId, session: &mut Session<'_>) -> Result<Site, Reported> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }

    let text = session.sources.file(file).text.clone();
    let start = Span::new(file, 0..text.ceil_char_boundary(1));
    let mut site = match serde_json::from_str::<Site>(&text) {
        Ok(site) if site.format == ir::FORMAT => site,
        parsed => {
            let version =
                serde_json::from_str::<Header>(&text).map_or(ir::FORMAT, |header| header.format);
            let diagnostic = match parsed {
                Err(error) if version == ir::FORMAT => {
                    let line =
                        session.sources.file(file).line_range(error.line().saturating_sub(1));
                    let at =
                        text.floor_char_boundary(line.start + error.column().saturating_sub(1));
                    let message = error.to_string();
                    let reason =
                        message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
                    INVALID_IR
                        .at(Span::new(file, at..text.ceil_char_boundary(at + 1)), reason)
                        .help("`rackc schema ir` prints the format")
                }
                _ => INVALID_IR
                    .at(start, format!("this rackc reads IR format {}, not {version}", ir::FORMAT))
                    .help("use the rackc that wrote the file"),
            };
            return Err(session.report(diagnostic));
        }
    };
    // Targets rely on text being free of control characters, which JSON can only hold escaped.
    if !text.is_ascii() || text.contains(['\\', '\u{7f}']) {
        let root = resolve::document(session, file);
        check_texts(decode::Value::root(&root), session);
    }
    site.span = start;
    let locate = |owner: &str, name: &str| {
        let from = text.find(&format!("\"{owner}\"")).unwrap_or(0);
        let found = text[from..].find(&format!("\"{name}\"")).map(|at| from + at);
        found.map_or(start, |at| Span::new(file, at..at + name.len() + 2))
    };
    site.verify(locate, &mut session.diagnostics)?;
    Ok(site)
}

fn check_texts(value: decode::Value<'_>, session: &mut Session<'_>) {
    for (key, content) in value.entries() {
        _ = key.read::<Option<Text>>(session);
        match content.key {
            "variables" => _ = content.read::<decode::Data>(session),
            _ => check_texts(content, session),
        }
    }
    value.items().for_each(|item| check_texts(item, session));
    if value.node.text().is_some() && LONG_TEXTS.contains(&value.key) {
        _ = value.read::<Option<Lines>>(session);
    } else if value.node.text().is_some() {
        _ = value.read::<Option<Text>>(session);
    }
}
