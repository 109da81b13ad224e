//! Patterns in which `*` stands for any run of characters and `?` for exactly one.

pub fn is_pattern(text: &str) -> bool {
    text.bytes().any(|byte| byte == b'*' || byte == b'?')
}

pub fn matches(pattern: &str, text: &str) -> bool {
    if !is_pattern(pattern) {
        return pattern == text;
    }
    let Some((head, rest)) = pattern.split_once('*') else { return strip_head(pattern, text) == Some("") };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = strip_head(head, text).and_then(|text| strip_tail(tail, text));
    // Taking the earliest place for each piece is always right, so nothing backtracks.
    between.and_then(|text| middle.split('*').try_fold(text, |text, piece| after_first(piece, text))).is_some()
}

/// An upper bound on the bytes that [`matches`] compares.
pub fn cost(pattern: &str, text: &str) -> usize {
    if pattern.len() > 16 && pattern.contains('?') { pattern.len() * text.len() } else { pattern.len() + text.len() }
}

fn fits(wanted: char, found: Option<char>) -> bool {
    found.is_some_and(|found| wanted == '?' || wanted == found)
}

fn strip_head<'a>(piece: &str, text: &'a str) -> Option<&'a str> {
    let mut rest = text.chars();
    piece.chars().all(|wanted| fits(wanted, rest.next())).then_some(rest.as_str())
}

fn strip_tail<'a>(piece: &str, text: &'a str) -> Option<&'a str> {
    let mut rest = text.chars();
    piece.chars().rev().all(|wanted| fits(wanted, rest.next_back())).then_some(rest.as_str())
}

fn after_first<'a>(piece: &str, text: &'a str) -> Option<&'a str> {
    match piece {
        "" => Some(text),
        _ if piece.contains('?') => text.char_indices().find_map(|(at, _)| strip_head(piece, text.get(at..)?)),
        _ => text.split_once(piece).map(|(_, after)| after),
    }
}
