//! The words inside a template's tags. Tera keeps its syntax tree to itself.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    pub start: usize,
    /// How many brackets are open around it. A bracket is outside itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }
}

/// A `{% ... %}` or a `{{ ... }}`.
pub struct Tag<'t> {
    /// With its delimiters.
    pub range: Range<usize>,
    pub is_statement: bool,
    pub tokens: Vec<Token<'t>>,
}

impl<'t> Tag<'t> {
    pub fn text(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn keyword(&self) -> &'t str {
        if self.is_statement { self.text(0) } else { "" }
    }

    /// Where one of `words` stands, other than as the name of a field.
    pub fn positions(&self, words: &[&str]) -> Vec<usize> {
        let is_field = |index: usize| matches!(self.text(index.wrapping_sub(1)), "." | "?.");
        (0..self.tokens.len())
            .filter(|&index| words.contains(&self.text(index)) && !is_field(index))
            .collect()
    }

    /// The tokens after the one at `index`, up to one of `ends` or to the end of their bracket.
    pub fn expression_after(&self, index: usize, ends: &[&str]) -> Range<usize> {
        let depth = self.tokens[index].depth;
        let is_end = |token: &Token<'_>| {
            token.depth < depth || (token.depth == depth && ends.contains(&token.text))
        };
        let rest = &self.tokens[index + 1..];
        index + 1..index + 1 + rest.iter().position(is_end).unwrap_or(rest.len())
    }
}

fn pattern(source: &str) -> Option<Regex> {
    Regex::new(source).ok()
}

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(
        r#"(?s)-?[%}]\}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\w+|\?\.|\.\.\.|[=!<>]=|\S"#,
    )
});
static END_OF_RAW: LazyLock<Option<Regex>> = LazyLock::new(|| pattern(r"\{%-?\s*endraw\s*-?%\}"));

/// The tags of a template, outside its comments and `raw` blocks.
pub fn all_in(text: &str) -> Vec<Tag<'_>> {
    let (mut tags, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find('{').map(|found| at + found) {
        at = match text.as_bytes().get(start + 1) {
            Some(b'#') => text[start..].find("#}").map_or(text.len(), |end| start + end + 2),
            Some(b'%' | b'{') => {
                let Some(tag) = tag_at(text, start) else { break };
                let raw_end = || Some(END_OF_RAW.as_ref()?.find_at(text, tag.range.end)?.end());
                let end = if tag.keyword() == "raw" {
                    raw_end().unwrap_or(text.len())
                } else {
                    tag.range.end
                };
                tags.push(tag);
                end
            }
            _ => start + 1,
        };
    }
    tags
}

fn tag_at(text: &str, start: usize) -> Option<Tag<'_>> {
    let is_statement = text[start..].starts_with("{%");
    let closing = if is_statement { "%}" } else { "}}" };
    let mut at = start + 2 + usize::from(text[start + 2..].starts_with('-'));
    let (mut tokens, mut open) = (Vec::new(), 0_usize);
    loop {
        let found = TOKEN.as_ref()?.find_at(text, at)?;
        let mut word = found.as_str();
        if word.trim_start_matches('-') == closing {
            return Some(Tag { range: start..found.end(), is_statement, tokens });
        }
        // In a statement, `}}` only closes two mappings.
        if word.len() > 1 && word.ends_with('}') {
            word = &word[..1];
        }
        open = open.saturating_sub(usize::from(matches!(word, ")" | "]" | "}")));
        tokens.push(Token { text: word, start: found.start(), depth: open });
        open += usize::from(matches!(word, "(" | "[" | "{"));
        at = found.start() + word.len();
    }
}

/// Each name in a `cause="NAME"`. Every run reads every pack for these, so it is a plain search.
pub fn causes_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("cause").skip(1).filter_map(|rest| {
        let quoted = rest.trim_start().strip_prefix('=')?.trim_start();
        quoted.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    })
}
