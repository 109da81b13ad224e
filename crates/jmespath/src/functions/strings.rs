//! Functions over text, paths, URLs and image references.

use std::net::IpAddr;

use fairway_manifest::{Value, image::Image};

use super::{Call, Function, Returned, Type as T, function};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("compare", &[T::String, T::String], "number", "-1, 0 or 1, as the first sorts before, with or after the second", |call| Ok((call.text(0).cmp(call.text(1)) as i64).into())),
    function("equal_fold", &[T::String, T::String], "boolean", "whether two strings differ only in case", |call| Ok((call.text(0).to_lowercase() == call.text(1).to_lowercase()).into())),
    function("image_normalize", &[T::String], "string", "an image reference with its registry and tag filled in", |call| Ok(Image::parse(call.text(0)).map_err(|error| call.error(error))?.to_string().into())),
    function("is_external_url", &[T::String], "boolean", "whether a URL's host is neither loopback nor private; a name is resolved", is_external_url),
    function("path_canonicalize", &[T::String], "string", "a path without `.`, `..` and repeated slashes", |call| Ok(clean_path(call.text(0)).into())),
    function("replace", &[T::String, T::String, T::String, T::Number], "string", "replaces the first n places of a substring; all if n is negative", |call| replace(call, call.number(3))),
    function("replace_all", &[T::String, T::String, T::String], "string", "replaces a substring everywhere", |call| replace(call, -1.0)),
    function("split", &[T::String, T::String], "array[string]", "the parts between the places of a separator", split),
    function("to_boolean", &[T::String], "boolean", "reads `true` or `false`, in any case", to_boolean),
    function("to_lower", &[T::String], "string", "in lower case", |call| Ok(call.text(0).to_lowercase().into())),
    function("to_upper", &[T::String], "string", "in upper case", |call| Ok(call.text(0).to_uppercase().into())),
    function("trim", &[T::String, T::String], "string", "removes any of the second's characters from both ends", trim),
    function("trim_prefix", &[T::String, T::String], "string", "removes a prefix, if it is there", |call| Ok(call.text(0).strip_prefix(call.text(1)).unwrap_or(call.text(0)).into())),
    function("truncate", &[T::String, T::Number], "string", "the first n characters", |call| Ok(call.text(0).chars().take(call.number(1) as usize).collect::<String>().into())),
];

fn replace(call: &Call<'_>, limit: f64) -> Returned {
    let (text, old, new) = (call.text(0), call.text(1), call.text(2));
    let count = text.matches(old).take(if limit < 0.0 { usize::MAX } else { limit as usize }).count();
    call.host.budget().spend_bytes(count.saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, count).into())
}

fn split(call: &Call<'_>) -> Returned {
    let (text, separator) = (call.text(0), call.text(1));
    call.host.budget().spend(text.matches(separator).count())?;
    Ok(Value::array(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty())))
}

fn trim(call: &Call<'_>) -> Returned {
    let mut cut: Vec<char> = call.text(1).chars().collect();
    cut.sort_unstable();
    Ok(call.text(0).trim_matches(|c| cut.binary_search(&c).is_ok()).into())
}

fn to_boolean(call: &Call<'_>) -> Returned {
    let flag = call.text(0).to_lowercase().parse::<bool>();
    Ok(flag.map_err(|_| call.error(format!("`{}` is neither true nor false", call.text(0))))?.into())
}

fn clean_path(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut kept: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    match (is_absolute, kept.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() && !path.is_empty() => ".".to_owned(),
        (false, joined) => joined,
    }
}

fn is_external_url(call: &Call<'_>) -> Returned {
    let url = url::Url::parse(call.text(0)).map_err(|error| call.error(error))?;
    let name = url.host_str().ok_or_else(|| call.error("the URL has no host"))?;
    let addresses = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => vec![address],
        Err(_) => call.host.resolve(name)?,
    };
    let is_internal = |address: &IpAddr| match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    Ok((!addresses.iter().any(is_internal)).into())
}
