//! Argo CD's globs: `*`, `**`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `\`.

/// A pattern with more alternatives than this, or a longer one, matches nothing.
const MAX_ALTERNATIVES: usize = 256;
const MAX_BYTES: usize = 1024;

/// `*` and `?` do not match `separator`, if there is one. `**` always does.
pub fn matches(pattern: &str, text: &str, separator: Option<char>) -> bool {
    if !pattern.contains(['*', '?', '[', '{', '\\']) {
        return pattern == text;
    }
    let (mut pending, mut tried) = (vec![pattern.to_owned()], 0);
    while let Some(pattern) = pending.pop().filter(|pattern| pattern.len() <= MAX_BYTES && tried < 2 * MAX_ALTERNATIVES)
    {
        tried += 1;
        // The innermost braces go first, so nesting needs no more than this.
        let braces = pattern.split_once('}').and_then(|(before, after)| Some((before.rsplit_once('{')?, after)));
        match braces {
            Some(((head, choices), tail)) => {
                pending.extend(choices.split(',').map(|choice| [head, choice, tail].concat()))
            }
            None if matches_plain(&pattern, text, separator) => return true,
            None => {}
        }
    }
    false
}

/// A pattern that matches this text alone, or nothing if the text has braces.
pub fn escape(text: &str) -> String {
    text.chars()
        .flat_map(|c| match c {
            '{' | '}' => [Some('\0'), None],
            '*' | '?' | '[' | '\\' | '!' => [Some('\\'), Some(c)],
            _ => [Some(c), None],
        })
        .flatten()
        .collect()
}

/// Tracks every length of text that the pattern so far can cover, so nothing backtracks.
fn matches_plain(mut pattern: &str, text: &str, separator: Option<char>) -> bool {
    let mut covered: Vec<bool> = [true].into_iter().chain(text.chars().map(|_| false)).collect();
    while let Some(first) = pattern.chars().next() {
        let rest = pattern.get(first.len_utf8()..).unwrap_or_default();
        let class = rest.split_once(']').filter(|_| first == '[');
        let escaped = rest.chars().next().filter(|_| first == '\\');
        let crosses = pattern.starts_with("**");
        let accepts = |c: char| match (first, class) {
            ('*' | '?', _) => crosses || Some(c) != separator,
            (_, Some((class, _))) => {
                class.strip_prefix('!').map_or_else(|| in_class(class, c), |class| !in_class(class, c))
            }
            _ => c == escaped.unwrap_or(first),
        };
        let mut before = false;
        for (slot, c) in covered.iter_mut().zip([None].into_iter().chain(text.chars().map(Some))) {
            let (was, steps) = (*slot, before && c.is_some_and(accepts));
            *slot = steps || (first == '*' && was);
            before = if first == '*' { *slot } else { was };
        }
        pattern =
            class.map_or_else(|| rest.get(escaped.map_or(0, char::len_utf8)..).unwrap_or_default(), |(_, after)| after);
    }
    covered.last() == Some(&true)
}

fn in_class(class: &str, c: char) -> bool {
    let members: Vec<char> = class.chars().collect();
    members.contains(&c) || members.array_windows().any(|[low, dash, high]| *dash == '-' && (*low..=*high).contains(&c))
}
