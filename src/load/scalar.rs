//! What YAML 1.1 makes of a scalar's text.

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// Decimal, `0x` hexadecimal, `0b` binary, leading-zero octal and base 60, with `_` anywhere.
pub fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    if !digits.starts_with(|c: char| c.is_ascii_digit()) || digits.contains(['+', '-']) {
        return None;
    }
    let in_base = |digits: &str, base| match digits.contains('_') {
        true => i128::from_str_radix(&digits.replace('_', ""), base).ok(),
        false => i128::from_str_radix(digits, base).ok(),
    };
    let magnitude = if let Some(hex) = digits.strip_prefix("0x") {
        in_base(hex, 16)
    } else if let Some(bits) = digits.strip_prefix("0b") {
        in_base(bits, 2)
    } else if digits.starts_with('0') {
        in_base(digits, 8)
    } else {
        let mut places = digits.split(':');
        let first = in_base(places.next()?, 10)?;
        places.try_fold(first, |sum, place| {
            let place = place.parse::<i128>().ok().filter(|&n| n < 60 && place.len() <= 2)?;
            sum.checked_mul(60)?.checked_add(place)
        })
    };
    magnitude.map(|magnitude| sign * magnitude)
}

/// A float needs its dot, and an exponent needs its sign.
pub fn float(text: &str) -> Option<f64> {
    let exponent_is_signed =
        text.split_once(['e', 'E']).is_none_or(|(_, exponent)| exponent.starts_with(['+', '-']));
    let is_numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-._eE".contains(&byte));
    let number = || text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite());
    (text.contains('.') && !text.starts_with('_') && is_numeric && exponent_is_signed)
        .then(number)?
}
