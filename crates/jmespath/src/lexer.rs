//! From text to tokens.

use fairway_manifest::{Text, Value, json};

use crate::{SyntaxError, ast::Comparison};

/// A private-use character on each side of a hole's number.
pub const HOLE: char = '\u{f8ff}';

/// Stands, between quotes, for text that [`crate::Host::hole`] supplies at evaluation. That text is never parsed, so
/// a quote in it cannot end the string.
pub fn hole_marker(index: usize) -> String {
    format!("{HOLE}{index}{HOLE}")
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Name(Text),
    QuotedName(Text),
    /// `$name`.
    Binding(Text),
    RawString(Text),
    Literal(Value),
    Number(i64),
    Compare(Comparison),
    /// Punctuation, as it is written.
    Sign(&'static str),
    End,
}

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];
const SIGNS: [&str; 18] =
    ["||", "&&", "[]", "[?", ".", "*", ",", ":", "{", "}", "[", "]", "(", ")", "@", "|", "&", "!"];

/// The tokens of `source`, each with its byte offset. The last is [`Token::End`].
pub(crate) fn tokenize(source: &str) -> Result<Vec<(Token, usize)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut rest = source;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r']);
        let offset = source.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, offset));
            return Ok(tokens);
        };
        let (token, after) = token(first, rest).map_err(|message| error_at(source, offset, message))?;
        tokens.push((token, offset));
        rest = after;
    }
}

pub(crate) fn error_at(source: &str, offset: usize, message: String) -> SyntaxError {
    SyntaxError { message, position: source.get(..offset).unwrap_or(source).chars().count() }
}

fn token(first: char, text: &str) -> Result<(Token, &str), String> {
    let run =
        |continues: fn(u8) -> bool| text.split_at(1 + text.bytes().skip(1).take_while(|byte| continues(*byte)).count());
    match first {
        'a'..='z' | 'A'..='Z' | '_' => {
            let (name, rest) = run(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            Ok((Token::Name(name.into()), rest))
        }
        '$' => {
            let (name, rest) = run(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            Ok((Token::Binding(name.trim_start_matches('$').into()), rest))
        }
        '0'..='9' | '-' => {
            let (digits, rest) = run(|byte| byte.is_ascii_digit());
            let hint = if digits == "-" { ": a key with a dash needs double quotes" } else { "" };
            Ok((Token::Number(digits.parse().map_err(|_| format!("unexpected `{digits}`{hint}"))?), rest))
        }
        '"' => {
            let (inside, rest) = quoted(text, first)?;
            let name = json::parse(format!("\"{inside}\"").as_bytes()).map_err(|_| "invalid escape in a quoted key")?;
            Ok((Token::QuotedName(name.to_text()), rest))
        }
        '\'' => quoted(text, first).map(|(inside, rest)| (Token::RawString(inside.replace("\\'", "'").into()), rest)),
        '`' => {
            let (inside, rest) = quoted(text, first)?;
            let value = json::parse(inside.replace("\\`", "`").as_bytes());
            Ok((Token::Literal(value.map_err(|_| format!("the literal `{inside}` is not JSON"))?), rest))
        }
        _ => (COMPARISONS.iter().find_map(|(sign, kind)| Some((Token::Compare(*kind), text.strip_prefix(sign)?))))
            .or_else(|| SIGNS.iter().find_map(|sign| Some((Token::Sign(sign), text.strip_prefix(sign)?))))
            .ok_or_else(|| format!("unexpected `{first}`")),
    }
}

/// Splits `text`, which starts with `quote`, into what the quotes hold and what follows them.
fn quoted(text: &str, quote: char) -> Result<(&str, &str), String> {
    let body = text.get(1..).unwrap_or_default();
    let mut escaped = false;
    let is_closing = |c: char| {
        let closes = c == quote && !escaped;
        // In a raw string a backslash escapes a quote and nothing else, not even a backslash.
        escaped = c == '\\' && (quote == '\'' || !escaped);
        closes
    };
    body.split_once(is_closing).ok_or_else(|| format!("the quote {quote} is never closed"))
}
