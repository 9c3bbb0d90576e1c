//! Turns the parser's complaint into the cause that a person would name.

use std::ops::Range;

use super::LIMIT_EXCEEDED;
use crate::diagnostic::{Diagnostic, codes};
use crate::source::{Span, mentions_secret};

codes! {
    /// The file is not valid YAML or JSON. Parsing stops at the first such mistake in a file, and
    /// checks that would need the rest of it are held back. It is a warning where the file is valid
    /// only because YAML takes a no-break space for a letter.
    YAML_SYNTAX: Error = "yaml-syntax" => Project("
        networks:
            lan: {cidr: 10.0.0.0/24}
          wan: {cidr: 10.0.1.0/24}
    ");

    /// The file still holds the markers of an unfinished merge. Keep one side, or combine them,
    /// and delete the marker lines.
    MERGE_CONFLICT: Error = "merge-conflict" => Project("
        <<<<<<< ours
        name: east
        =======
        name: west
        >>>>>>> theirs
    ");

    /// The file is a Jinja template, not yet YAML. rackc renders only a devops template that is
    /// the model itself. Render any other file first, or use `!os_env` and `!include`.
    pub UNRENDERED_TEMPLATE: Error = "unrendered-template" => Project("
        {% set prefix = 'lab' %}
        name: {{ prefix }}
    ");
}

const NO_BREAK_SPACE: char = '\u{a0}';

pub enum Fault {
    TooDeep(u32),
    TooHeavy(u64),
    SecondDocument,
    StrayColon,
    NoBreakSpace,
    Misaligned { reason: String, block: Option<usize> },
    Other(String),
}

pub fn diagnose(
    text: &str,
    fault: &Fault,
    at: Range<usize>,
    span: &dyn Fn(Range<usize>) -> Span,
) -> Diagnostic {
    let mut lines = text.split_inclusive('\n').scan(0, |start, line| {
        *start += line.len();
        Some((*start - line.len(), line.trim_end()))
    });
    let whole = |(start, line): (usize, &str)| span(start..start + line.len());
    if let Some(conflict) = merge_conflict(text, span) {
        return conflict;
    }
    let faulty =
        lines.clone().take_while(|(start, _)| *start <= at.start).last().unwrap_or((0, ""));
    let is_statement = |line: &str| ["{%", "{#"].iter().any(|it| line.trim_start().starts_with(it));
    let is_expression = faulty.1.contains("{{") && faulty.1.contains("}}");
    let jinja = lines.find(|(_, line)| is_statement(line)).or(is_expression.then_some(faulty));
    if let Some(line) = jinja {
        return unrendered(whole(line));
    }
    // A fence of tildes is valid as the start of a scalar, so the parser stops only below it.
    let first = (0, text.lines().next().unwrap_or_default());
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    if let Some(fence) = [first, faulty].into_iter().find(|(_, line)| is_fence(line)) {
        return YAML_SYNTAX
            .at(whole(fence), "this line is a Markdown code fence, not YAML")
            .help("delete it; it comes with text copied from a README or a chat");
    }
    let indentation = faulty.1.len() - faulty.1.trim_start().len();
    if let Some(tab) = faulty.1[..indentation].find('\t') {
        return YAML_SYNTAX
            .at(span(faulty.0 + tab..faulty.0 + tab + 1), "a tab is used for indentation")
            .help("indent with spaces; YAML does not say how wide a tab is");
    }
    if let Some(start) = stray_no_break_space(text, faulty.0) {
        return no_break_space(start, span);
    }
    if let (Fault::StrayColon, Some(colon)) = (fault, colon_without_space(&text[..faulty.0])) {
        return YAML_SYNTAX
            .at(span(colon..colon + 1), "this colon has no space after it, so it ends no key")
            .help("add the space");
    }
    let here = span(at.clone());
    match fault {
        Fault::NoBreakSpace => no_break_space(at.start, span),
        Fault::SecondDocument => YAML_SYNTAX
            .at(here, "the file holds a second YAML document")
            .help("remove the `---` line above, or move what follows to a file of its own"),
        Fault::StrayColon => YAML_SYNTAX
            .at(here, "a key cannot start here")
            .help("line the key up with its neighbours, or quote a value that holds `: `"),
        Fault::Misaligned { reason, block } => YAML_SYNTAX
            .at(here, "this line does not line up with the block that it is in")
            .label(reason)
            .also(
                block.map_or(Span::NONE, |at| span(at..at + 1)),
                "the block starts in this column",
            )
            .help("indent it like the other keys or items of its block"),
        Fault::Other(reason) => YAML_SYNTAX
            .at(here, format!("invalid YAML: {reason}"))
            .help("check the brackets, quotes and colons on this line and the one before"),
        Fault::TooDeep(limit) => LIMIT_EXCEEDED
            .at(here, format!("values are nested more than {limit} deep"))
            .help("flatten the structure; real models are about ten deep"),
        Fault::TooHeavy(limit) => LIMIT_EXCEEDED
            .at(here, format!("aliases and includes expand to over {limit} values"))
            .label("the limit is passed here")
            .help("look for aliases or includes that multiply one another"),
    }
}

pub fn no_break_space(start: usize, span: &dyn Fn(Range<usize>) -> Span) -> Diagnostic {
    let at = span(start..start + NO_BREAK_SPACE.len_utf8());
    YAML_SYNTAX
        .at(at, "a no-break space stands where YAML needs a plain one")
        .help("type the space again; this kind comes with text pasted from a web page")
}

/// One that was meant as syntax, within an unquoted scalar. YAML takes it for a letter, so the text
/// may well parse, and mean something else.
pub fn swallowed_space(text: &str, scalar: Range<usize>) -> Option<usize> {
    let written = text.get(scalar.clone())?;
    let (before, _) = around_no_break_spaces(written).find(|(before, after)| {
        matches!(*before, "" | "-") || before.ends_with(':') || ends_value(after)
    })?;
    Some(scalar.start + before.len())
}

/// One that joins a secret to its key, so that nothing would know it for a secret.
pub fn space_before_secret(text: &str, scalar: Range<usize>) -> Option<usize> {
    let before_each = around_no_break_spaces(text.get(scalar.clone())?).map(|(before, _)| before);
    let keys: Vec<_> = before_each.filter(|before| before.ends_with(':')).collect();
    // Each holds those before it, so reading them all would take the square of the length.
    let before = keys.get(keys.partition_point(|before| !mentions_secret(before)))?;
    Some(scalar.start + before.len())
}

/// One that indents, follows a colon or a tag, or ends a value, in the line that starts at `line`.
/// The parser may notice only on the next line, so the one above counts too.
fn stray_no_break_space(text: &str, line: usize) -> Option<usize> {
    let from = text[..line].trim_end().rfind('\n').map_or(0, |at| at + 1);
    let to = text[line..].find('\n').map_or(text.len(), |at| line + at);
    let (before, _) = around_no_break_spaces(&text[from..to]).find(|(before, after)| {
        let own_line = before.rsplit('\n').next().unwrap_or_default();
        let last_word = own_line.split_whitespace().next_back();
        !own_line.contains('#')
            && (last_word.is_none_or(|word| word.ends_with(':') || word.starts_with('!'))
                || ends_value(after))
    })?;
    Some(from + before.len())
}

/// The text before and after each no-break space.
fn around_no_break_spaces(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let found = text.match_indices(NO_BREAK_SPACE);
    found.map(|(at, space)| (&text[..at], &text[at + space.len()..]))
}

/// Whether the line goes on with nothing, or with a comment.
fn ends_value(after: &str) -> bool {
    matches!(after.chars().next(), None | Some('#' | '\r' | '\n'))
}

/// In the last line of `text`, as in `key:value`. The parser notices only at the next key.
fn colon_without_space(text: &str) -> Option<usize> {
    let text = text.trim_end();
    let line = text.rsplit('\n').next()?.trim_start_matches([' ', '-']);
    let (key, value) = line.split_once(':')?;
    let is_key = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_key && value.starts_with(|c: char| !c.is_whitespace()))
        .then(|| text.len() - value.len() - 1)
}

pub fn merge_conflict(text: &str, span: &dyn Fn(Range<usize>) -> Span) -> Option<Diagnostic> {
    let mut markers = text.match_indices("<<<<<<<").map(|(at, _)| at);
    let start = markers.find(|at| *at == 0 || text[..*at].ends_with('\n'))?;
    let line = text[start..].lines().next()?.trim_end();
    let diagnostic = MERGE_CONFLICT
        .at(span(start..start + line.len()), "the file has an unresolved merge conflict");
    Some(diagnostic.help("keep one side and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines"))
}

pub fn unrendered(at: Span) -> Diagnostic {
    UNRENDERED_TEMPLATE
        .at(at, "this is Jinja that has not been rendered")
        .help("render the template first, or use `!os_env NAME, default`")
}
