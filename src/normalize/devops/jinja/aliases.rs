//! Finds an `import` whose alias is not a name. Jinja2 refuses it, but minijinja 3.1 panics.

use std::ops::Range;

use minijinja::machinery::{Token, tokenize};

const CONSTANTS: [&str; 6] = ["true", "True", "false", "False", "none", "None"];

/// The place of the first such statement. The engine reports text that it cannot split into tokens.
pub fn find_invalid(text: &str) -> Option<Range<usize>> {
    let (tokens, spans): (Vec<_>, Vec<_>) =
        tokenize(text, false, Default::default()).map_while(Result::ok).unzip();
    (0..tokens.len()).find_map(|start| {
        let [Token::BlockStart, Token::Ident("import"), rest @ ..] = &tokens[start..] else {
            return None;
        };
        let length = rest.iter().position(|token| matches!(token, Token::BlockEnd))?;
        let place =
            spans[start].start_offset as usize..spans[start + 2 + length].end_offset as usize;
        (!ends_in_alias(&rest[..length])).then_some(place)
    })
}

fn ends_in_alias(statement: &[Token<'_>]) -> bool {
    let mut parts = statement.splitn(2, |token| matches!(token, Token::Ident("as")));
    match parts.nth(1) {
        Some(
            [Token::Ident(name)]
            | [Token::Ident(name), Token::Ident("with" | "without"), Token::Ident("context")],
        ) => !CONSTANTS.contains(name),
        _ => false,
    }
}
