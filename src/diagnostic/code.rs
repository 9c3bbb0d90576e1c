//! Diagnostic codes. Each is declared, with its explanation and example, beside its check.

use super::Severity;

#[derive(Debug)]
pub struct Code {
    /// The stable name that users see, allow and look up.
    pub name: &'static str,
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

inventory::collect!(&'static Code);

impl Code {
    /// Every code, by name.
    pub fn all() -> Vec<&'static Code> {
        let mut codes: Vec<_> = inventory::iter::<&'static Code>.into_iter().copied().collect();
        codes.sort_by_key(|code| code.name);
        codes
    }

    pub fn named(name: &str) -> Option<&'static Code> {
        inventory::iter::<&'static Code>.into_iter().copied().find(|code| code.name == name)
    }
}

/// Declares codes. The doc comment is what `rackc explain` prints, and the example runs as a test.
/// `, whole_model` after the name sets [`Code::needs_whole_model`].
macro_rules! codes {
    ($(
        $(#[doc = $doc:literal])+
        $vis:vis $id:ident: $severity:ident = $name:literal $(, $whole:ident)?
            => $example:ident $(($text:expr))?;
    )+) => {$(
        $(#[doc = $doc])+
        $vis static $id: $crate::diagnostic::Code = $crate::diagnostic::Code {
            name: $name,
            severity: $crate::diagnostic::Severity::$severity,
            needs_whole_model: $crate::diagnostic::codes!(@flag $($whole)?),
            explanation: concat!($($doc, "\n"),+),
            example: $crate::diagnostic::Example::$example $(($text))?,
        };
        inventory::submit!(&$id);
    )+};
    (@flag whole_model) => { true };
    (@flag) => { false };
}
pub(crate) use codes;
