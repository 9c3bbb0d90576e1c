//! A model's names as labels.

const LONGEST: usize = 44;

/// One short line, without the characters that XML forbids or that would reorder its neighbours.
/// A long name loses its middle, because names tend to differ at their ends.
pub fn label(text: &str) -> String {
    let shown = |letter: char| match letter {
        _ if letter.is_whitespace() => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    };
    let letters = text.chars().map(shown);
    match text.chars().count() {
        ..=LONGEST => letters.collect(),
        length => {
            let end = letters.clone().skip(length - (LONGEST / 2 - 1));
            letters.take(LONGEST / 2).chain(['…']).chain(end).collect()
        }
    }
}

/// "a", "a, b, c" while that is short, and otherwise "a … z".
pub fn summary<'a>(names: impl ExactSizeIterator<Item = &'a str> + Clone) -> String {
    const LONGEST_LIST: usize = 32;
    let count = names.len();
    if count <= 2 || names.clone().map(|name| name.len() + 2).sum::<usize>() <= LONGEST_LIST {
        return names.map(label).collect::<Vec<_>>().join(", ");
    }
    // Shorter names sort first, so that `node9` comes before `node10`.
    let keys = names.map(|name| (name.len(), name));
    let [first, last] = [keys.clone().min(), keys.max()].map(Option::unwrap_or_default);
    format!("{} … {}", label(first.1), label(last.1))
}

pub fn dotted(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(" · ")
}

/// The width in pixels in a monospaced font, which needs no font file to be measured.
pub fn width(text: &str, font_size: usize) -> usize {
    let is_wide = |letter: char| matches!(letter, '\u{1100}'..='\u{115f}' | '\u{2e80}'..);
    let cells: usize = text.chars().map(|letter| 1 + usize::from(is_wide(letter))).sum();
    (cells * font_size * 61).div_ceil(100)
}
