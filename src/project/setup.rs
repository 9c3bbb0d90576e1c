//! How the project file names the packages, files and commands of a machine.

use std::sync::Arc;

use super::site::is_user_name;
use crate::decode::{
    At, Decode, FilePath, Map, Scalar, Shape, Short, Value, record, scalars, shorthands,
};
use crate::diagnostic::{CONFLICT, INVALID_VALUE, MISSING_KEY, Reported};
use crate::session::Session;
use crate::source::Text;

pub type Files = Map<At<GuestPath>, FileSpec>;

record! {
    /// A file on the machine.
    pub struct WrittenFile(Snake, Error) {
        /// The text. A variable's value is taken as it is, not read as YAML.
        content: Option<Content>,
        /// A text file beside the project to take the content from.
        source: Option<FilePath>,
        /// One of rackc's own outputs to take it from, such as `haproxy/<node>/haproxy.cfg`.
        generated: Option<At<Text>>,
        /// Whether the content is kept out of `model.json` and of messages.
        secret: bool = false,
        /// The default is 0644, or 0600 for a secret.
        mode: Option<OctalMode>,
        /// `USER` or `USER:GROUP`. Either is `root` by default.
        owner: Option<Owner>,
    }
}

shorthands!(WrittenFile = "content");

/// A file with its content, which is read once however many nodes have it.
#[derive(Clone)]
pub struct FileSpec {
    pub content: Arc<str>,
    /// The output that stands in for the content.
    pub generated: Option<At<Text>>,
    pub is_secret: bool,
    pub mode: Option<OctalMode>,
    pub owner: Option<Owner>,
}

impl std::fmt::Debug for FileSpec {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("FileSpec(..)")
    }
}

impl Decode for FileSpec {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        hide_if_secret(value, session);
        let Short(written) = Short::<WrittenFile>::decode(value, session)?;
        let has_own_text = written.content.is_some() || written.source.is_some();
        if let Some(output) = written.generated.as_ref().filter(|_| has_own_text || written.secret)
        {
            let diagnostic =
                CONFLICT.at(output.span, "a generated file is what its target makes it");
            return Err(session.report(diagnostic.help("remove `content`, `source` and `secret`")));
        }
        let content = match (written.content, &written.source) {
            _ if written.generated.is_some() => Arc::default(),
            (Some(content), None) => content.0,
            (None, Some(source)) => {
                session.read_text(&source.resolve(&session.sources), source.0.span)?
            }
            (Some(_), Some(source)) => {
                let diagnostic = CONFLICT.at(source.0.span, "the file also has a `content`");
                return Err(session.report(diagnostic.help("keep either `content` or `source`")));
            }
            // A content that is there but wrong or misspelt has been reported.
            (None, None) if session.diagnostics.has_errors() => return Err(Reported),
            (None, None) => {
                let diagnostic =
                    MISSING_KEY.at(value.span, format!("`{}` has no content", value.key));
                let help = "give it `content` or `source`; `\"\"` makes an empty file";
                return Err(session.report(diagnostic.help(help)));
            }
        };
        Ok(FileSpec {
            content,
            generated: written.generated,
            is_secret: written.secret,
            mode: written.mode,
            owner: written.owner,
        })
    }

    fn shape() -> Shape {
        Short::<WrittenFile>::shape()
    }
}

/// This goes by the written text, so that a mistake in any key does not put the content on show.
fn hide_if_secret(file: Value<'_>, session: &mut Session<'_>) {
    let is_false = |flag: Value<'_>| flag.node.text().and_then(bool::parse) == Some(false);
    let is_secret = file.get("secret").is_some_and(|flag| !is_false(flag));
    for (_, value) in file.entries().filter(|_| is_secret) {
        if !["source", "mode", "owner"].contains(&value.key) {
            session.sources.mark_secret(value.span);
        }
    }
}

/// Any text that a file can hold.
#[derive(Clone, Debug)]
pub struct Content(Arc<str>);

impl Decode for Content {
    const IS_VERBATIM: bool = true;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let set = session.sources.variable_at(value.span).and_then(|found| found.value.clone());
        let text = match set {
            Some(text) => {
                session.excuse(value.span);
                text
            }
            None => value.node.text().ok_or_else(|| value.mismatch("text", session))?.to_owned(),
        };
        if text.contains('\0') {
            let diagnostic = INVALID_VALUE.at(value.span, "a text file cannot hold a zero byte");
            return Err(session.report(diagnostic.help("fetch a binary file with `run`")));
        }
        Ok(Content(text.into()))
    }

    fn shape() -> Shape {
        Text::shape()
    }
}

#[derive(Clone, Debug)]
pub struct PackageName(pub Text);

/// An absolute path in its one spelling, so that a later layer replaces the same file.
#[derive(Clone, Debug)]
pub struct GuestPath(pub Text);

impl AsRef<str> for GuestPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// Four octal digits.
#[derive(Clone, Debug)]
pub struct OctalMode(pub Text);

#[derive(Clone, Debug)]
pub struct Owner {
    pub user: Text,
    pub group: Option<Text>,
}

scalars! {
    PackageName: Text, "a package's name",
        "write one name for each item, as in `[chrony, containerd]`",
        |text| {
            let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '@');
            let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "+-._:~=*@^/".contains(letter);
            // A group's name can be several words, of which none may read as an option.
            let is_word = |word: &str| !word.is_empty() && !word.starts_with('-') && word.chars().all(is_allowed);
            let is_whole = if text.starts_with('@') { text.split(' ').all(is_word) } else { is_word(text) };
            (starts_well && is_whole).then(|| PackageName(text.into()))
        };
    GuestPath: Text, "the absolute path of a file",
        "write a path such as /etc/motd, without `.`, `..`, `//` or a `/` at its end",
        |text| {
            let is_name = |part: &str| !["", ".", ".."].contains(&part) && part.len() <= 255;
            text.strip_prefix('/')?.split('/').all(is_name).then_some(GuestPath(Text::parse(text)?))
        };
    OctalMode: Text, "a file mode", "write octal digits, such as 0644",
        |text| {
            let digits = text.strip_prefix("0o").unwrap_or(text);
            let is_octal = digits.len() >= 3 && digits.bytes().all(|digit| digit.is_ascii_digit());
            let mode = u16::from_str_radix(digits, 8).ok().filter(|mode| is_octal && *mode <= 0o7777)?;
            Some(OctalMode(format!("{mode:04o}").into()))
        };
    Owner: Text, "an owner", "write names, not numbers, such as `app` or `root:adm`",
        |text| {
            let (user, group) = text.split_once(':').map_or((text, None), |(user, group)| (user, Some(group)));
            (is_user_name(user) && group.is_none_or(is_user_name))
                .then(|| Owner { user: user.into(), group: group.map(Text::new) })
        };
}
