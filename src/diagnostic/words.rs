//! Phrases that many messages share.

use std::fmt::Display;

use crate::source::redact_urls;

const MOST_LISTED: usize = 10;

pub struct Match<'a> {
    pub word: &'a str,
    /// The words differ by a slip of the finger, and no other candidate comes near.
    pub is_clear: bool,
}

/// The candidate that `written` is most likely a misspelling of.
pub fn closest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<Match<'a>> {
    let fold = |word: &str| word.to_lowercase().replace('_', "-");
    let folded = fold(written);
    let tolerance = (folded.len() / 3).clamp(1, 4);
    let mut near: Vec<(usize, &str)> = candidates
        .filter(|word| *word != written && word.len().abs_diff(written.len()) <= tolerance)
        .map(|word| (strsim::osa_distance(&folded, &fold(word)), word))
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    near.sort_unstable();
    near.dedup();
    let &(distance, word) = near.first()?;
    let is_alone = near.get(1).is_none_or(|(next, _)| *next > distance + 1);
    // `RACK4` is more likely a rack that was forgotten than a slip for `RACK1`.
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_slip = distance <= folded.len() / 4 && distance <= 2 && digits(word) == digits(written);
    Some(Match { word, is_clear: is_alone && is_slip })
}

/// The candidate that `written` is clearly a misspelling of.
pub fn misspelt<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    closest(written, candidates).filter(|meant| meant.is_clear).map(|meant| meant.word)
}

/// "did you mean `a`?", if any candidate is close.
pub fn did_you_mean<'a>(
    written: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    closest(written, candidates).map(|meant| format!("did you mean `{}`?", meant.word))
}

/// "`a`, `b` or `c`"
pub fn alternatives(words: &[impl Display]) -> String {
    joined(words, "or")
}

/// "`a`, `b` and `c`"
pub fn listed(words: &[impl Display]) -> String {
    joined(words, "and")
}

fn joined(words: &[impl Display], conjunction: &str) -> String {
    let mut shown: Vec<String> = words.iter().take(MOST_LISTED).map(|w| format!("`{w}`")).collect();
    if words.len() > MOST_LISTED {
        shown.push(format!("{} more", words.len() - MOST_LISTED));
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
        None => "nothing".to_owned(),
    }
}

/// "1 node", "3 nodes", "2 addresses"
pub fn count(number: impl Display, noun: &str) -> String {
    match number.to_string().as_str() {
        "1" => format!("1 {noun}"),
        many if noun.ends_with(['s', 'x']) => format!("{many} {noun}es"),
        many => format!("{many} {noun}s"),
    }
}

/// A user's text, cut short and made safe for one line of a terminal.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    // A URL that is cut short could no longer be told to have a password.
    let (text, mut shown) = (redact_urls(text), String::new());
    for letter in text.chars().take(LONGEST) {
        if letter.is_control() { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    if text.chars().nth(LONGEST).is_some() {
        shown.push_str("...");
    }
    shown
}
