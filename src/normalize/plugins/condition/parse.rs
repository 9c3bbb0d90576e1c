//! Text to an [`Expression`], by `grammar/condition.pest`.

use std::ops::Range;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;
use serde_json::Value as Json;

use super::{Expression, Fault, Operator};
use crate::diagnostic::words;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/condition.pest"]
struct Grammar;

const LONGEST: usize = 4096;
const DEEPEST: usize = 32;
const OPERATORS: &str = "the operators are `==`, `!=`, `in`, `not`, `and` and `or`";

/// The expression, and each run of characters that was skipped to get it.
pub fn parse(text: &str) -> Result<(Expression, Vec<Range<usize>>), Fault> {
    if text.len() > LONGEST {
        let message = format!("the condition is longer than {LONGEST} bytes");
        return Err(Fault::new(0..text.len(), message, "split it into several"));
    }
    let (tokens, strays) = scan(text)?;
    let mut blanked = text.to_owned();
    for stray in &strays {
        blanked.replace_range(stray.clone(), &" ".repeat(stray.len()));
    }
    match Grammar::parse(Rule::condition, &blanked) {
        Ok(mut pairs) => Ok((pairs.next().map_or(NULL, build), strays)),
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            Err(syntax_error(text, at, &tokens, &strays))
        }
    }
}

const NULL: Expression = Expression::Literal(Json::Null);

type Ranges = Vec<Range<usize>>;

fn range(pair: &Pair<'_, Rule>) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}

/// The tokens and the runs of stray characters. Nesting is bounded here, before anything recurses.
fn scan(text: &str) -> Result<(Ranges, Ranges), Fault> {
    let (mut tokens, mut strays) = (Ranges::new(), Ranges::new());
    let mut pending = Vec::new();
    let pairs = Grammar::parse(Rule::tokens, text).into_iter().flatten();
    for pair in pairs.flat_map(Pair::into_inner) {
        let at = range(&pair);
        match pair.as_rule() {
            Rule::EOI => continue,
            Rule::stray => {
                match strays.last_mut().filter(|last| last.end == at.start) {
                    Some(last) => last.end = at.end,
                    None => strays.push(at),
                }
                continue;
            }
            rule @ (Rule::open | Rule::not) => pending.push(rule),
            rule => {
                pending.pop_if(|_| rule == Rule::close);
                while pending.pop_if(|it| *it == Rule::not).is_some() {}
            }
        }
        if pending.len() > DEEPEST {
            let message = format!("the condition is nested more than {DEEPEST} deep");
            return Err(Fault::new(at, message, "simplify it"));
        }
        tokens.push(at);
    }
    Ok((tokens, strays))
}

fn build(pair: Pair<'_, Rule>) -> Expression {
    let text = pair.as_str();
    match pair.as_rule() {
        Rule::path => Expression::Path(range(&pair)),
        Rule::integer => Expression::Literal(
            text.parse::<i64>().map_or_else(|_| text.parse::<f64>().ok().into(), Json::from),
        ),
        Rule::string => Expression::Literal(text[1..text.len() - 1].into()),
        Rule::boolean => Expression::Literal((text == "true").into()),
        Rule::null => NULL,
        rule => {
            let is_punctuation = |rule| matches!(rule, Rule::open | Rule::close | Rule::not);
            let mut parts = pair.into_inner().filter(|it| !is_punctuation(it.as_rule()));
            let first = parts.next().map_or(NULL, build);
            let mut rest = Vec::new();
            while let Some((between, right)) = parts.next().zip(parts.next()) {
                rest.push((operator(between.as_rule()), range(&between), build(right)));
            }
            match rule {
                Rule::negation => Expression::Not(first.into()),
                _ if rest.is_empty() => first,
                _ => Expression::Chain(first.into(), rest),
            }
        }
    }
}

fn operator(rule: Rule) -> Operator {
    match rule {
        Rule::or => Operator::Or,
        Rule::and => Operator::And,
        Rule::equal => Operator::Equal,
        Rule::unequal => Operator::Unequal,
        _ => Operator::In,
    }
}

/// The parser stopped at `at`. Skipped characters just before it are the likelier mistake.
fn syntax_error(text: &str, at: usize, tokens: &[Range<usize>], strays: &[Range<usize>]) -> Fault {
    let next = tokens.partition_point(|token| token.end <= at);
    let (before, found) = (tokens[..next].last(), tokens.get(next));
    let gap = before.map_or(0, |it| it.end)..found.map_or(text.len(), |it| it.start);
    let touches = |stray: &&Range<usize>| {
        gap.contains(&stray.start) || before.is_some_and(|token| token.start == stray.end)
    };
    let shown = |part: &Range<usize>| words::excerpt(&text[part.clone()]);
    if let Some(stray) = strays.iter().find(touches) {
        let word = whole_word(text, stray.clone());
        let message = format!("`{}` has no meaning in a condition", shown(&word));
        return Fault::new(word.clone(), message, advice(&text[word]));
    }
    let is_open = |token: &&Range<usize>| &text[(*token).clone()] == "(";
    let closed = tokens.iter().filter(|token| &text[(*token).clone()] == ")").count();
    match (before, found) {
        (_, Some(token)) => {
            let help = match &text[token.clone()] {
                "not" => "there is no `not in`; write `not (a in b)`",
                ")" => "put a value before it, or remove it",
                _ => OPERATORS,
            };
            Fault::new(token.clone(), format!("`{}` is not expected here", shown(token)), help)
        }
        (Some(last), None) if tokens.iter().filter(is_open).count() > closed => {
            Fault::new(last.clone(), "the condition ends with a `(` still open", "complete it")
        }
        (Some(last), None) => {
            let message = format!("the condition ends after `{}`", shown(last));
            Fault::new(last.clone(), message, "add the value that belongs there")
        }
        (None, None) => Fault::new(0..text.len(), "the condition is empty", "write `true`"),
    }
}

/// A keyword is a token even inside a word, so only part of `storage` is stray.
fn whole_word(text: &str, part: Range<usize>) -> Range<usize> {
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == '_';
    if !text[part.clone()].starts_with(is_letter) {
        return part;
    }
    let after = text[part.end..].trim_start_matches(is_letter);
    text[..part.start].trim_end_matches(is_letter).len()..text.len() - after.len()
}

/// What the writer of stray text probably wanted.
pub fn advice(stray: &str) -> &'static str {
    match stray {
        "?" => "remove it; to allow a missing setting, give the restriction `strict: false`",
        "!" => "write `not` to negate",
        "=" => "write `==` to compare",
        "." => "numbers in a condition are whole",
        "&&" | "||" | "<" | ">" | "<=" | ">=" => OPERATORS,
        "True" | "False" | "None" | "Null" => "write `true`, `false` or `null`, in lower case",
        _ if stray.starts_with(['"', '\'']) => "close the quotes",
        _ if stray.starts_with(char::is_alphabetic) => {
            "put text in quotes, and start a path with its model, as in `cluster:mode`"
        }
        _ => "remove it",
    }
}
