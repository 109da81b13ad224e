//! What a Lua pattern costs to match. Lua's matcher backtracks and cannot be interrupted, so the same search is
//! first made here, where it can.

/// Lua gives up at this depth too.
const MAX_DEPTH: usize = 200;

/// The steps to the first match from `start`, or through all matches. Counting stops at `limit`.
pub fn cost(pattern: &[u8], text: &[u8], mut start: usize, is_all: bool, limit: usize) -> usize {
    let anchored = pattern.strip_prefix(b"^");
    let mut search = Search { text, captures: Vec::new(), left: limit };
    while start <= text.len() && search.left > 0 {
        search.captures.clear();
        let end = search.run(anchored.unwrap_or(pattern), start, 0);
        if anchored.is_some() || (end.is_some() && !is_all) {
            break;
        }
        start = end.unwrap_or(0).max(start + 1);
    }
    limit - search.left
}

struct Search<'a> {
    text: &'a [u8],
    captures: Vec<Capture>,
    left: usize,
}

#[derive(Clone, Copy)]
enum Capture {
    Open(usize),
    Closed(usize, usize),
    Position,
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.left = self.left.saturating_sub(steps);
        (self.left > 0).then_some(())
    }

    /// Where the match ends. A malformed pattern does not match; Lua reports it.
    fn run(&mut self, mut pattern: &[u8], mut at: usize, depth: usize) -> Option<usize> {
        if depth > MAX_DEPTH {
            self.left = 0;
        }
        loop {
            self.spend(1)?;
            (pattern, at) = match pattern {
                [] => return Some(at),
                [b'$'] => return (at == self.text.len()).then_some(at),
                [b'(', b')', rest @ ..] => return self.capture(Capture::Position, rest, at, depth),
                [b'(', rest @ ..] => return self.capture(Capture::Open(at), rest, at, depth),
                [b')', rest @ ..] => {
                    let (index, start) = self.captures.iter().enumerate().rev().find_map(|(index, capture)| {
                        if let Capture::Open(start) = capture { Some((index, *start)) } else { None }
                    })?;
                    *self.captures.get_mut(index)? = Capture::Closed(start, at);
                    let end = self.run(rest, at, depth + 1);
                    *self.captures.get_mut(index)? = Capture::Open(start);
                    return end;
                }
                [b'%', b'b', open, close, rest @ ..] => (rest, self.balanced(*open, *close, at)?),
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = self.class(rest)?;
                    let is_in = |at: Option<usize>| admits(set, *at.and_then(|at| self.text.get(at)).unwrap_or(&0));
                    (!is_in(at.checked_sub(1)) && is_in(Some(at))).then_some((rest, at))?
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    let Capture::Closed(start, end) = *self.captures.get(usize::from(digit - b'1'))? else {
                        return None;
                    };
                    self.spend((end - start) / 16)?;
                    self.text.get(at..)?.starts_with(self.text.get(start..end)?).then_some((rest, at + end - start))?
                }
                _ => {
                    let (class, rest) = self.class(pattern)?;
                    match (self.takes(class, at), rest) {
                        (false, [b'*' | b'?' | b'-', rest @ ..]) => (rest, at),
                        (false, _) => return None,
                        (true, [b'?', rest @ ..]) => match self.run(rest, at + 1, depth + 1) {
                            None => (rest, at),
                            end => return end,
                        },
                        (true, [b'-', rest @ ..]) => match self.run(rest, at, depth + 1) {
                            None => (pattern, at + 1),
                            end => return end,
                        },
                        (true, [sign @ (b'*' | b'+'), rest @ ..]) => {
                            let most = (at + 1..).find(|next| !self.takes(class, *next))?;
                            let least = at + usize::from(*sign == b'+');
                            return (least..=most).rev().find_map(|next| self.run(rest, next, depth + 1));
                        }
                        (true, _) => (rest, at + 1),
                    }
                }
            };
        }
    }

    fn capture(&mut self, capture: Capture, rest: &[u8], at: usize, depth: usize) -> Option<usize> {
        self.captures.push(capture);
        let end = self.run(rest, at, depth + 1);
        self.captures.pop();
        end
    }

    fn class<'a>(&mut self, pattern: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let found = split_class(pattern);
        self.spend(found.map_or(pattern, |(class, _)| class).len() / 8)?;
        found
    }

    fn takes(&mut self, class: &[u8], at: usize) -> bool {
        self.spend(1 + class.len() / 8).is_some() && self.text.get(at).is_some_and(|byte| admits(class, *byte))
    }

    fn balanced(&mut self, open: u8, close: u8, mut at: usize) -> Option<usize> {
        let mut level = usize::from(*self.text.get(at)? == open);
        (level > 0).then_some(())?;
        while level > 0 {
            self.spend(1)?;
            at += 1;
            let byte = *self.text.get(at)?;
            level = if byte == close { level - 1 } else { level + usize::from(byte == open) };
        }
        Some(at + 1)
    }
}

/// The first character class of a pattern, and the rest.
fn split_class(pattern: &[u8]) -> Option<(&[u8], &[u8])> {
    let width = |at: usize| pattern.get(at).map(|byte| 1 + usize::from(*byte == b'%'));
    if !pattern.starts_with(b"[") {
        return pattern.split_at_checked(width(0)?);
    }
    let mut end = 1 + usize::from(pattern.starts_with(b"[^"));
    loop {
        end += width(end)?;
        if pattern.get(end) == Some(&b']') {
            return pattern.split_at_checked(end + 1);
        }
    }
}

fn admits(class: &[u8], byte: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', letter] => is_named(*letter, byte),
        [b'[', b'^', set @ .., b']'] => !is_in_set(set, byte),
        [b'[', set @ .., b']'] => is_in_set(set, byte),
        _ => class == [byte],
    }
}

fn is_in_set(mut set: &[u8], byte: u8) -> bool {
    loop {
        let (is_in, rest) = match set {
            [] => return false,
            [b'%', letter, rest @ ..] => (is_named(*letter, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [only, rest @ ..] => (*only == byte, rest),
        };
        if is_in {
            return true;
        }
        set = rest;
    }
}

fn is_named(letter: u8, byte: u8) -> bool {
    let is_in = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    is_in != letter.is_ascii_uppercase()
}
