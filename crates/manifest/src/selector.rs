//! Label selectors as text: `a=b,c!=d,e,!f,g in (h,i)`.

use crate::Value;

/// `None` if the selector cannot be read.
pub fn selects(selector: &str, labels: &Value) -> Option<bool> {
    let mut is_in_set = false;
    let requirements = selector.split(|c: char| {
        is_in_set = c == '(' || (is_in_set && c != ')');
        c == ',' && !is_in_set
    });
    requirements
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .try_fold(true, |all, text| Some(holds(text, labels)? && all))
}

fn holds(requirement: &str, labels: &Value) -> Option<bool> {
    let is_absent = requirement.starts_with('!');
    let text = requirement.trim_start_matches('!');
    let (key, rest) = text.split_at(text.find([' ', '=', '!', '<', '>', '(']).unwrap_or(text.len()));
    let (found, rest) = (labels.get(key).map(Value::text), rest.trim());
    if rest.is_empty() {
        return Some(found.is_some() != is_absent);
    }
    let operators = [("==", true), ("!=", false), ("=", true), ("in", true), ("notin", false)];
    let (values, wanted) =
        operators.into_iter().find_map(|(operator, wanted)| Some((rest.strip_prefix(operator)?, wanted)))?;
    Some(values.trim().trim_matches(['(', ')']).split(',').any(|value| Some(value.trim()) == found) == wanted)
}
