//! The URLs of repositories.

use std::borrow::Cow;

/// The form in which URLs are compared: lower case, without `.git`, and with `user@host:path` as `user@host/path`.
pub fn normalize(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let url = url.trim_end_matches('/');
    let url = url.strip_suffix(".git").unwrap_or(url);
    match url.strip_prefix("ssh://") {
        Some(rest) => rest.to_owned(),
        None if !url.contains("://") => url.replacen(':', "/", 1),
        None => url.to_owned(),
    }
}

pub fn is_ssh(url: &str) -> bool {
    url.starts_with("ssh://")
        || (!url.contains("://")
            && url.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains('/')))
}

/// Refuses what Git would read as a local path, an option or a helper, and what would lead elsewhere than it seems to.
pub fn check(url: &str) -> Result<(), String> {
    let has_scheme = ["https://", "http://", "git://"].iter().any(|scheme| url.starts_with(scheme)) || is_ssh(url);
    let lower = url.to_lowercase();
    let climbs =
        lower.replace("%2e", ".").replace("%2f", "/").split(['/', ':']).any(|part| part == ".." || part == ".");
    if !has_scheme
        || url.starts_with('-')
        || climbs
        || url.contains(|c: char| c.is_whitespace() || c.is_control() || "?#\\".contains(c))
    {
        return Err(format!("`{url}` is not an https, http, ssh or git URL of a repository"));
    }
    match without_credentials(url) {
        Cow::Borrowed(_) => Ok(()),
        Cow::Owned(masked) => Err(format!("`{masked}` holds a password: put that in a repository Secret")),
    }
}

/// Masks the password of every URL in a text.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let mask = |rest: &str| {
        let authority = rest.split(|c: char| c.is_whitespace() || "/\"'".contains(c)).next()?;
        let (user, host) = authority.rsplit_once('@')?;
        Some(format!("{}:***@{host}{}", user.split_once(':')?.0, rest.get(authority.len()..)?))
    };
    if text.split("://").skip(1).all(|rest| mask(rest).is_none()) {
        return text.into();
    }
    let parts = text
        .split("://")
        .enumerate()
        .map(|(position, part)| mask(part).filter(|_| position > 0).unwrap_or_else(|| part.to_owned()));
    parts.collect::<Vec<String>>().join("://").into()
}
