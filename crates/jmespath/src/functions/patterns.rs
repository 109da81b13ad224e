//! Regular expressions and wildcards.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::{Call, Function, Returned, Type as T, function};
use crate::Error;

const MAX_PATTERN_BYTES: usize = 16 << 10;
const CACHED_PER_THREAD: usize = 128;
/// Limits on a compiled pattern, tried in turn, so that the cost of compiling follows the size.
const COMPILED_BYTES: [usize; 2] = [64 << 10, 2 << 20];

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("pattern_match", &[T::String, T::StringOrNumber], "boolean", "whether a wildcard pattern matches the text", |call| Ok(call.host.budget().matches(call.text(0), &call.value(1).to_text())?.into())),
    function("random", &[T::String], "string", "a random string that a regular expression matches", random),
    function("regex_match", &[T::String, T::Any], "boolean", "whether a regular expression matches somewhere in the text", regex_match),
    function("regex_replace_all", &[T::String, T::StringOrNumber, T::StringOrNumber], "string", "replaces each match; `${1}` stands for a group", |call| replace(call, true)),
    function("regex_replace_all_literal", &[T::String, T::StringOrNumber, T::StringOrNumber], "string", "replaces each match with the text as it is", |call| replace(call, false)),
];

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

/// Checks the syntax of a pattern that is written in an expression.
pub(super) fn check(pattern: &str) -> Result<(), String> {
    syntax(pattern).map(drop)
}

fn syntax(pattern: &str) -> Result<Hir, String> {
    regex_syntax::parse(&from_re2(pattern)?).map_err(|error| invalid(pattern, &error))
}

fn invalid(pattern: &str, error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    format!("invalid regular expression `{pattern}`: {}", text.rsplit("error: ").next().unwrap_or(&text))
}

/// Compiles the first argument, and pays for running it over `text`.
fn compiled(call: &Call<'_>, text: &str) -> Result<Rc<Regex>, Error> {
    let pattern = call.text(0);
    call.host.budget().spend_bytes(text.len().saturating_mul(1 + pattern.len() / 8))?;
    COMPILED.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(regex.clone());
        }
        let translated = from_re2(pattern).map_err(|message| call.error(message))?;
        let build = |limit: usize| {
            call.host.budget().spend_bytes(limit).map(|()| RegexBuilder::new(&translated).size_limit(limit).build())
        };
        let regex = match build(COMPILED_BYTES[0])? {
            Err(regex::Error::CompiledTooBig(_)) => build(COMPILED_BYTES[1])?,
            built => built,
        };
        let regex = Rc::new(regex.map_err(|error| call.error(invalid(pattern, &error)))?);
        if cache.len() >= CACHED_PER_THREAD {
            cache.clear();
        }
        cache.insert(pattern.to_owned(), regex.clone());
        Ok(regex)
    })
}

/// Rewrites Go's syntax where this library reads it differently: Go's classes are ASCII, it has `\Q…\E`, a stray
/// brace is literal, and so are `[`, `&` and `~` inside a class.
fn from_re2(pattern: &str) -> Result<String, String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err("a regular expression is longer than 16 KiB".to_owned());
    }
    let (mut out, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(first) = rest.chars().next() {
        let second = rest.chars().nth(1);
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (length, replacement): (usize, Option<String>) = match (first, second) {
            ('\\', Some('Q')) => {
                let quoted = rest.get(2..through("\\E")).unwrap_or_default();
                (2 + quoted.len(), Some(regex::escape(quoted.strip_suffix("\\E").unwrap_or(quoted))))
            }
            ('\\', Some('p' | 'P' | 'x')) if rest.get(2..3) == Some("{") => (through("}"), None),
            ('\\', Some(escaped)) => (1 + escaped.len_utf8(), ascii_escape(escaped).map(str::to_owned)),
            ('[', Some(':')) if in_class && rest.contains(":]") => (through(":]"), None),
            ('[' | '&' | '~', _) if in_class => (1, Some(format!("\\{first}"))),
            ('[', _) => {
                in_class = true;
                (["[^]", "[]"].iter().find(|start| rest.starts_with(**start)).map_or(1, |start| start.len()), None)
            }
            (']', _) => {
                in_class = false;
                (1, None)
            }
            ('{', _) if !in_class && !starts_with_count(rest) => (1, Some("\\{".to_owned())),
            _ => (first.len_utf8(), None),
        };
        let (taken, after) = rest.split_at(length);
        out.push_str(replacement.as_deref().unwrap_or(taken));
        rest = after;
    }
    Ok(out)
}

fn ascii_escape(escaped: char) -> Option<&'static str> {
    Some(match escaped {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        '<' => "<",
        '>' => ">",
        _ => return None,
    })
}

/// Whether `text` starts with `{n}`, `{n,}` or `{n,m}`.
fn starts_with_count(text: &str) -> bool {
    let Some((count, _)) = text.get(1..).and_then(|rest| rest.split_once('}')) else { return false };
    let (least, most) = count.split_once(',').unwrap_or((count, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}

fn regex_match(call: &Call<'_>) -> Returned {
    let subject = call.value(1);
    if subject.is_null() || T::Collection.accepts(subject) {
        return Err(call.error(format!("argument 2 must be a string or a number, not {}", subject.type_name())));
    }
    let text = subject.to_text();
    Ok(compiled(call, &text)?.is_match(&text).into())
}

fn replace(call: &Call<'_>, expand: bool) -> Returned {
    let (text, replacement) = (call.value(1).to_text(), call.value(2).to_text());
    let groups = replacement.matches('$').count();
    let (mut out, mut copied) = (String::new(), 0);
    for captures in compiled(call, &text)?.captures_iter(&text) {
        let whole = captures.get_match();
        call.host.budget().spend_bytes(replacement.len() + groups * whole.len())?;
        out.push_str(text.get(copied..whole.start()).unwrap_or_default());
        if expand {
            captures.expand(&replacement, &mut out);
        } else {
            out.push_str(&replacement);
        }
        copied = whole.end();
    }
    out.push_str(text.get(copied..).unwrap_or_default());
    Ok(out.into())
}

fn random(call: &Call<'_>) -> Returned {
    if call.text(0).is_empty() {
        return Err(call.error("the pattern is empty"));
    }
    let mut out = Vec::new();
    generate(&syntax(call.text(0)).map_err(|message| call.error(message))?, &mut out, call)?;
    Ok((*String::from_utf8_lossy(&out)).into())
}

fn generate(pattern: &Hir, out: &mut Vec<u8>, call: &Call<'_>) -> Result<(), Error> {
    call.host.budget().spend(4)?;
    // Policies make passwords with this, so the choices come from the system's generator.
    let pick =
        |count: usize| getrandom::u64().map(|drawn| drawn as usize % count.max(1)).map_err(|error| call.error(error));
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => {
            call.host.budget().spend_bytes(literal.0.len())?;
            out.extend_from_slice(&literal.0);
        }
        HirKind::Class(class) => {
            let ranges: Vec<(char, char)> = match class {
                Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
                Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
            };
            // A class such as `.` or `[^a]` is mostly unprintable, so printable ASCII is preferred.
            let printable: Vec<char> =
                (' '..='~').filter(|c| ranges.iter().any(|(low, high)| (low..=high).contains(&c))).collect();
            let choices = if printable.is_empty() {
                ranges.iter().flat_map(|(low, high)| *low..=*high).take(4096).collect()
            } else {
                printable
            };
            call.host.budget().spend(choices.len() + ranges.len())?;
            out.extend(choices.get(pick(choices.len())?).map(char::to_string).unwrap_or_default().bytes());
        }
        HirKind::Repetition(repetition) => {
            let extra = repetition.max.map_or(16, |most| most - repetition.min) as usize;
            (0..repetition.min as usize + pick(extra + 1)?).try_for_each(|_| generate(&repetition.sub, out, call))?;
        }
        HirKind::Capture(capture) => generate(&capture.sub, out, call)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| generate(part, out, call))?,
        HirKind::Alternation(choices) => {
            choices.get(pick(choices.len())?).map_or(Ok(()), |choice| generate(choice, out, call))?;
        }
    }
    Ok(())
}
