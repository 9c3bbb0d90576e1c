//! Diagnostic codes. Each is declared, with its explanation and example, beside its check.

use std::collections::BTreeSet;

use super::{NOT_EXPRESSIBLE, Severity};
use crate::source::Text;

#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// The stable name that users see, allow and look up.
    pub name: &'static str,
    /// Which of a [`Broad`] code's causes this is.
    pub cause: Option<&'static str>,
    pub severity: Severity,
    /// The check complains that something is missing, so it proves nothing once part of the
    /// model has been thrown away for another error.
    pub needs_whole_model: bool,
    pub explanation: &'static str,
    pub example: Example,
}

/// A small model that draws the diagnostic. A line `#> PATH` starts a further file.
#[derive(Clone, Copy, Debug)]
pub enum Example {
    /// The text of `rackc.yaml`.
    Project(&'static str),
    /// The text of a devops template.
    Devops(&'static str),
    /// One more file in the starter Ardana model.
    Ardana(&'static str),
    /// The cause cannot be written down as text; the explanation describes it.
    Described,
}

/// A code with so many causes that users must be able to allow each alone. It can be reported only
/// through [`cause!`].
pub struct Broad(pub Code);

inventory::collect!(&'static Code);

fn declared() -> impl Iterator<Item = &'static Code> {
    inventory::iter::<&'static Code>.into_iter().copied()
}

impl Code {
    /// Every code, by name.
    pub fn all() -> Vec<&'static Code> {
        let mut codes: Vec<_> = declared().filter(|code| code.cause.is_none()).collect();
        codes.sort_by_key(|code| code.name);
        codes
    }

    /// The code that `CODE` or `CODE/CAUSE` names.
    pub fn named(written: &str) -> Option<&'static Code> {
        let name = written.split_once('/').map_or(written, |(name, _)| name);
        declared().find(|code| code.name == name && code.cause.is_none())
    }

    /// The causes that the compiler reports under this code, and those that templates do.
    pub fn causes<'a>(&self, of_templates: &'a [Text]) -> BTreeSet<&'a str> {
        let own = declared().filter(|code| code.name == self.name).filter_map(|code| code.cause);
        let of_templates = of_templates.iter().filter(|_| self.name == NOT_EXPRESSIBLE.0.name);
        of_templates.map(Text::as_str).chain(own.map(|cause| -> &str { cause })).collect()
    }
}

/// One cause of a [`Broad`] code, which users address as `CODE/NAME`. A released name must stay.
macro_rules! cause {
    ($code:ident, $name:literal) => {{
        static CAUSE: $crate::diagnostic::Code =
            $crate::diagnostic::Code { cause: Some($name), ..$code.0 };
        ::inventory::submit!(&CAUSE);
        &CAUSE
    }};
}
pub(crate) use cause;

/// Declares codes. The doc comment is what `rackc explain` prints, and the example runs as a test.
/// `, whole_model` after the name sets [`Code::needs_whole_model`], and `by cause` before the
/// colon makes the code [`Broad`].
macro_rules! codes {
    ($(
        $(#[doc = $doc:literal])+
        $vis:vis $id:ident $(by $broad:ident)?: $severity:ident = $name:literal $(, $whole:ident)?
            => $example:ident $(($text:expr))?;
    )+) => {$(
        $(#[doc = $doc])+
        $vis static $id: $crate::diagnostic::codes!(@type $($broad)?) =
            $crate::diagnostic::codes!(@wrap $($broad)?, $crate::diagnostic::Code {
                name: $name,
                cause: None,
                severity: $crate::diagnostic::Severity::$severity,
                needs_whole_model: $crate::diagnostic::codes!(@flag $($whole)?),
                explanation: concat!($($doc, "\n"),+),
                example: $crate::diagnostic::Example::$example $(($text))?,
            });
        ::inventory::submit!($crate::diagnostic::codes!(@code $($broad)?, $id));
    )+};
    (@type cause) => { $crate::diagnostic::Broad };
    (@type) => { $crate::diagnostic::Code };
    (@wrap cause, $code:expr) => { $crate::diagnostic::Broad($code) };
    (@wrap, $code:expr) => { $code };
    (@code cause, $id:ident) => { &$id.0 };
    (@code, $id:ident) => { &$id };
    (@flag whole_model) => { true };
    (@flag) => { false };
}
pub(crate) use codes;
