//! What counts as a credential. Every format, output and excerpt goes by these two rules: a name
//! that sounds like one, and the password or token in a URL.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// What stands in a URL for its credential. No format's escaping changes it.
pub const REDACTED: &str = "REDACTED";

/// These mean a credential wherever they stand in a name.
const STEMS: [&str; 8] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "system_username",
];
/// These are short, so they count only at the end of a word, as in `rootpw`.
const ENDINGS: [&str; 4] = ["pass", "pwd", "pw", "psk"];
/// Phrases that hold such a word and mean something else.
const HARMLESS: [&str; 8] = [
    "public_key",
    "pub_key",
    "authorized_key",
    "key_name",
    "pass_through",
    "bypass",
    "compass",
    "secretary",
];
/// A login without a password is a user's name, unless it is as long as a token.
const SHORTEST_TOKEN: usize = 20;

/// Whether a key, a column or a variable of this name holds a credential.
pub fn is_credential(name: &str) -> bool {
    let mut name = snake_case(name);
    for phrase in HARMLESS {
        if name.contains(phrase) {
            name = name.replace(phrase, "_");
        }
    }
    let mut words = name.split('_').map(|word| word.trim_end_matches(char::is_numeric));
    STEMS.iter().any(|stem| name.contains(stem))
        || words.any(|word| word == "key" || ENDINGS.iter().any(|end| word.ends_with(end)))
}

/// `apiKey`, `API-KEY` and `api key` all become `api_key`.
fn snake_case(name: &str) -> String {
    let (mut snake, mut follows_lower) = (String::with_capacity(name.len()), false);
    for letter in name.chars() {
        // `PassWord` is still one word.
        if follows_lower && letter.is_uppercase() && !snake.ends_with("pass") {
            snake.push('_');
        }
        follows_lower = letter.is_lowercase();
        snake.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { '_' });
    }
    snake
}

/// The place of each password or token in the URLs of a text, in order.
pub fn url_credentials(text: &str) -> Vec<Range<usize>> {
    static SCHEME_END: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("://"));
    let logins =
        SCHEME_END.find_iter(text.as_bytes()).filter_map(|at| login(text, at + "://".len()));
    let queries =
        memchr::memchr_iter(b'?', text.as_bytes()).flat_map(|at| parameters(text, at + 1));
    let mut found: Vec<_> = logins.chain(queries).filter(|range| !range.is_empty()).collect();
    found.sort_by_key(|range| range.start);
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// The text with [`REDACTED`] for each credential in a URL.
pub fn redact_urls(text: &str) -> Cow<'_, str> {
    let found = url_credentials(text);
    if found.is_empty() {
        return text.into();
    }
    let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
    for range in found {
        redacted.extend([&text[copied..range.start], REDACTED]);
        copied = range.end;
    }
    (redacted + &text[copied..]).into()
}

/// The rest of a URL, which may stand in quotes or in a JSON string.
fn rest_of_url(text: &str) -> &str {
    const LONGEST: usize = 8192;
    let mut is_escaped = false;
    let end = text.char_indices().find_map(|(at, letter)| {
        let follows_backslash = std::mem::replace(&mut is_escaped, false);
        is_escaped = letter == '\\' && !follows_backslash;
        match letter {
            'n' if follows_backslash => Some(at - 1),
            '"' if !follows_backslash => Some(at),
            _ => (letter.is_whitespace() || at > LONGEST).then_some(at),
        }
    });
    &text[..end.unwrap_or(text.len())]
}

/// The secret part of the `user:password@` that may begin at `start`.
fn login(text: &str, start: usize) -> Option<Range<usize>> {
    let url = rest_of_url(&text[start..]);
    let authority = url.split(['/', '?', '#']).next()?;
    let end = authority.rfind('@').or_else(|| {
        // What follows the colon is no port, so it is a password with a `/` or the like in it.
        let (host, port) = authority.split_once(':')?;
        let is_port = port.split(',').next()?.parse::<u16>().is_ok() || port.starts_with('$');
        url.find('@').filter(|_| !is_port && !host.starts_with('['))
    })?;
    match url[..end].split_once(':') {
        Some((user, "")) => Some(start..start + user.len()),
        Some((user, _)) => Some(start + user.len() + 1..start + end),
        None => (end >= SHORTEST_TOKEN).then_some(start..start + end),
    }
}

/// The values of the credentials in the query that begins at `start`.
fn parameters(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let query = rest_of_url(&text[start..]).split(['#', '\'', '<', '?']).next().unwrap_or_default();
    let mut next = start;
    query.split('&').filter_map(move |parameter| {
        let at = next;
        next += parameter.len() + 1;
        let (name, _) = parameter.split_once('=')?;
        let last_word = name.rsplit(['_', '-', ';']).next()?.to_ascii_lowercase();
        let is_name =
            name.chars().all(|letter| letter.is_alphanumeric() || "_-.;".contains(letter));
        (is_name && (is_credential(name) || matches!(last_word.as_str(), "sig" | "signature")))
            .then_some(at + name.len() + 1..at + parameter.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for name in ["db_password", "ROOT_PASS", "apiKey", "API-KEY", "rootpw", "PassWord", "key2"]
        {
            assert!(is_credential(name), "{name}");
        }
        for name in ["ssh_keys", "ssh_public_key", "keyboard", "pass-through", "key_name", "bypass"]
        {
            assert!(!is_credential(name), "{name}");
        }
    }

    #[test]
    fn urls() {
        for (text, redacted) in [
            ("https://me:p@ss@host/a@b", "https://me:REDACTED@host/a@b"),
            ("ftp://me:a/b#c@host/", "ftp://me:REDACTED@host/"),
            ("https://0123456789abcdefghij@host", "https://REDACTED@host"),
            ("http://h/a?v=1&token=t&X-Sig=s", "http://h/a?v=1&token=REDACTED&X-Sig=REDACTED"),
            (r#"["http://me:a\"b@h","x@y"]"#, r#"["http://me:REDACTED@h","x@y"]"#),
            (r"'http://me:it'\''s@h'", "'http://me:REDACTED@h'"),
        ] {
            assert_eq!(redact_urls(text), redacted);
        }
        for text in [
            "qemu+ssh://root@host:22/system?keyfile=/k",
            "http://host:8080/a@b",
            "http://[::1]/a@b",
            r#""http://host:80\nme@example.net""#,
        ] {
            assert_eq!(redact_urls(text), text);
        }
    }
}
