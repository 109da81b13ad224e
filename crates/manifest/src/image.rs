//! Container image references.

use std::fmt;

/// A reference with its defaults filled in. As in Kyverno, `nginx` is `docker.io/nginx:latest`, with no `library/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    pub registry: &'a str,
    pub path: &'a str,
    pub tag: &'a str,
    pub digest: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a valid image reference")]
pub struct InvalidImage(String);

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Result<Self, InvalidImage> {
        Self::parse_in(reference, "docker.io")
    }

    /// With another registry for a reference that names none. That one may be empty.
    pub fn parse_in(reference: &'a str, default_registry: &'a str) -> Result<Self, InvalidImage> {
        let (name, digest) = reference.split_once('@').map_or((reference, None), |(name, digest)| (name, Some(digest)));
        let is_host =
            |first: &str| first == "localhost" || first.contains(|c: char| c == '.' || c == ':' || c.is_uppercase());
        let (registry, name) =
            name.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or((default_registry, name));
        let (path, tag) = name.split_once(':').map_or((name, None), |(path, tag)| (path, Some(tag)));
        let is_valid = (registry == default_registry || is_word(registry, ".-_:[]"))
            && registry.len() + path.len() < 255
            && path.split('/').all(is_path_component)
            && tag.is_none_or(|tag| is_word(tag, "._-") && tag.len() <= 128 && !tag.starts_with(['.', '-']))
            && digest.is_none_or(is_digest);
        if !is_valid {
            return Err(InvalidImage(reference.to_owned()));
        }
        let default_tag = if digest.is_some() { "" } else { "latest" };
        Ok(Self { registry, path, tag: tag.unwrap_or(default_tag), digest: digest.unwrap_or_default() })
    }

    /// The last part of the path.
    pub fn name(&self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }
}

/// By digest where there is one, and otherwise by tag.
impl fmt::Display for Image<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (separator, version) = if self.digest.is_empty() { (':', self.tag) } else { ('@', self.digest) };
        write!(
            out,
            "{}{}{}{separator}{version}",
            self.registry,
            if self.registry.is_empty() { "" } else { "/" },
            self.path
        )
    }
}

fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_path_component(text: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_letter)
        && text.ends_with(is_letter)
        && text.split(is_letter).all(|gap| matches!(gap, "." | "_" | "__") || gap.chars().all(|c| c == '-'))
}

fn is_digest(text: &str) -> bool {
    let length = |algorithm: &str| {
        [("sha256", 64), ("sha384", 96), ("sha512", 128)].into_iter().find(|known| known.0 == algorithm)
    };
    text.split_once(':').is_some_and(|(algorithm, hex)| {
        length(algorithm).is_some_and(|(_, length)| hex.len() == length)
            && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}
