//! The words inside a template's tags. Tera keeps its syntax tree to itself.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The keywords after which a name or a value starts.
const STARTERS: [&str; 5] = ["if", "elif", "for", "set", "set_global"];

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

    /// Tera does not reserve words such as `if`. One is a keyword only at the start of a statement
    /// or between two values.
    fn is_keyword(&self, index: usize) -> bool {
        let Some(before) = index.checked_sub(1).map(|before| self.text(before)) else {
            return self.is_statement;
        };
        let ends_value =
            before.ends_with(|last: char| last.is_alphanumeric() || "_)]}>\"'`".contains(last));
        let is_operator = ["and", "or", "not", "in", "is", "else", ">"].contains(&before)
            && self.text(index.wrapping_sub(2)) != "/";
        ends_value
            && !is_operator
            && !self.is_keyword_among(index - 1, &STARTERS)
            && self.text(index + 1) != "="
    }

    fn is_keyword_among(&self, index: usize, words: &[&str]) -> bool {
        words.contains(&self.text(index)) && (self.text(index) == "," || self.is_keyword(index))
    }

    /// Where one of `words` stands as a keyword.
    pub fn positions(&self, words: &[&str]) -> Vec<usize> {
        (0..self.tokens.len()).filter(|&index| self.is_keyword_among(index, words)).collect()
    }

    /// The position of the bracket that closes the one at `index`.
    pub fn end_of_bracket(&self, index: usize) -> usize {
        let mut later = index + 1..self.tokens.len();
        later
            .find(|&later| self.tokens[later].depth <= self.tokens[index].depth)
            .unwrap_or(self.tokens.len())
    }

    /// The tokens after the one at `index`, up to one of `ends` or to the end of their bracket.
    pub fn expression_after(&self, index: usize, ends: &[&str]) -> Range<usize> {
        let depth = self.tokens[index].depth;
        let is_end = |&later: &usize| {
            let own = self.tokens[later].depth;
            own < depth || (own == depth && self.is_keyword_among(later, ends))
        };
        index + 1..(index + 1..self.tokens.len()).find(is_end).unwrap_or(self.tokens.len())
    }
}

fn pattern(source: &str) -> Option<Regex> {
    Regex::new(source).ok()
}

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(
        r#"(?s)-?[%}]\}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[0-9]+|\w+|\?\.|\.\.\.|[=!<>]=|\S"#,
    )
});
static END_OF_RAW: LazyLock<Option<Regex>> = LazyLock::new(|| pattern(r"\{%-?\s*endraw\s*-?%\}"));

/// The tags of a template, outside its comments and `raw` blocks.
pub fn all_in(text: &str) -> Vec<Tag<'_>> {
    let (mut tags, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find('{').map(|found| at + found) {
        at = match text.as_bytes().get(start + 1) {
            Some(b'#') => text[start + 2..].find("#}").map_or(text.len(), |end| start + end + 4),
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
