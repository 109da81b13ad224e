//! `$(./../other)` and `$(<=/spec/limit)`: references from one place in a pattern to another.

use fairway_manifest::{Text, Value};

use super::anchor::Anchor;

/// How much text references may add to a pattern.
const MAX_COPIED_BYTES: usize = 1 << 20;

/// The pattern with each reference replaced by the text that it points to.
pub(crate) fn resolve_references(pattern: &Value) -> Result<Value, String> {
    Resolver { root: pattern, here: Vec::new(), copied: 0 }.value(pattern)
}

struct Resolver<'a> {
    root: &'a Value,
    here: Vec<Text>,
    copied: usize,
}

impl Resolver<'_> {
    fn value(&mut self, value: &Value) -> Result<Value, String> {
        let mut under = |step: Text, child: &Value| {
            self.here.push(step);
            let resolved = self.value(child);
            self.here.pop();
            resolved
        };
        match value {
            Value::String(text) if text.contains("$(") => self.text(text).map(Value::from),
            Value::Array(items) => {
                let items = items.iter().enumerate().map(|(index, item)| under(index.to_string().into(), item));
                Ok(items.collect::<Result<Vec<Value>, String>>()?.into())
            }
            Value::Object(object) => {
                let entries = object.entries().iter();
                let pairs = entries
                    .map(|entry| Ok((entry.key.clone(), under(Anchor::split(&entry.key).1.into(), &entry.value)?)));
                Ok(Value::object(pairs.collect::<Result<Vec<(Text, Value)>, String>>()?))
            }
            other => Ok(other.clone()),
        }
    }

    fn text(&mut self, mut rest: &str) -> Result<String, String> {
        let mut out = String::new();
        while let Some((before, after)) = rest.split_once("$(") {
            out.push_str(before);
            let end = after.find([')', ' ']).unwrap_or(after.len());
            let (reference, tail) = after.split_at(end);
            match tail.strip_prefix(')').filter(|_| !before.ends_with('\\') && !reference.is_empty()) {
                Some(tail) => {
                    out.push_str(&self.follow(reference)?);
                    rest = tail;
                }
                None => {
                    out.extend(["$(", reference]);
                    rest = tail;
                }
            }
        }
        Ok(out + rest)
    }

    fn follow(&mut self, reference: &str) -> Result<String, String> {
        let (operator, path) = reference.split_at(reference.find(|c| !"<>=!".contains(c)).unwrap_or(0));
        let mut steps: Vec<&str> =
            if path.starts_with('/') { Vec::new() } else { self.here.iter().map(Text::as_str).collect() };
        for step in path.split('/') {
            match step {
                "" | "." => {}
                ".." => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        let found = steps.into_iter().try_fold(self.root, |value, step| {
            self.copied += value.entries().len();
            match value.as_array() {
                Some(items) => items.get(step.parse::<usize>().ok()?),
                None => {
                    value.entries().iter().find(|entry| Anchor::split(&entry.key).1 == step).map(|entry| &entry.value)
                }
            }
        });
        let found = found.filter(|found| found.as_str().is_some() || found.as_f64().is_some()).ok_or_else(|| {
            format!("the reference `$({reference})` leads to no string or number in the pattern; write `\\$(` for plain text")
        })?;
        self.copied += found.text().len();
        if self.copied > MAX_COPIED_BYTES {
            return Err("references add more than 1 MiB to the pattern".to_owned());
        }
        Ok(format!("{operator}{}", found.to_text()))
    }
}
