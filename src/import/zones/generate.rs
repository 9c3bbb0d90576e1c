//! BIND's `$GENERATE`, which stands for a record for each number of a range.

const MOST_RECORDS: usize = 65_536;

/// The words of each record. `words` are those after the directive.
pub fn records(words: &[&str]) -> Option<Vec<Vec<String>>> {
    let (range, template) = words.split_first()?;
    let (range, step) = range.split_once('/').unwrap_or((range, "1"));
    let (first, last) = range.split_once('-')?;
    let step = step.parse().ok().filter(|step| *step > 0)?;
    let numbers = (first.parse::<u32>().ok()?..=last.parse().ok()?).step_by(step);
    let (value, before) = template.split_last()?;
    // A value of several words is quoted as a whole.
    let value = value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .map_or(value.to_string(), |inner| inner.replace("\\\"", "\""));
    let value: Vec<&str> = crate::ir::zone_syntax::entries(&value).next()?.words;
    let record = |number| before.iter().chain(&value).map(|word| filled(word, number)).collect();
    (1..=MOST_RECORDS).contains(&numbers.size_hint().0).then(|| numbers.map(record).collect())?
}

/// Replaces `$` and `${OFFSET,WIDTH,BASE}`.
fn filled(word: &str, number: u32) -> Option<String> {
    let (mut done, mut rest) = (String::new(), word);
    while let Some((before, after)) = rest.split_once('$') {
        done += before;
        rest = after;
        if before.ends_with('\\') || after.starts_with('$') {
            done.push('$');
            rest = if before.ends_with('\\') { after } else { &after[1..] };
            continue;
        }
        let mut modifiers = "0";
        if let Some(inside) = after.strip_prefix('{') {
            (modifiers, rest) = inside.split_once('}')?;
        }
        let mut parts = modifiers.split(',');
        let value = number.checked_add_signed(parts.next()?.parse().ok()?)?;
        let width = usize::from(parts.next().unwrap_or("0").parse::<u8>().ok()?);
        done += &match parts.next().unwrap_or("d") {
            "d" => format!("{value:0width$}"),
            "o" => format!("{value:0width$o}"),
            "x" => format!("{value:0width$x}"),
            "X" => format!("{value:0width$X}"),
            "n" | "N" => nibbles(value, width),
            _ => return None,
        };
    }
    Some(done + rest)
}

/// The digits backwards with dots between them, which count towards the width.
fn nibbles(value: u32, width: usize) -> String {
    let digits = format!("{value:00$x}", width.div_ceil(2));
    let mut text: String = digits.chars().rev().flat_map(|digit| [digit, '.']).collect();
    text.truncate(width.max(text.len() - 1));
    text
}
