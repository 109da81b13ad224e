//! Files, folders and standard input.

use std::{
    borrow::Cow,
    fmt,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, anyhow, bail, ensure};
use fairway_manifest::{Document, MAX_FILE_BYTES, Part, ReadError, Value};
use rayon::prelude::*;

pub(crate) struct File {
    pub(crate) name: Arc<str>,
    pub(crate) text: String,
}

/// A document, and where it is from.
#[derive(Clone)]
pub(crate) struct Located {
    pub(crate) value: Value,
    pub(crate) place: Place,
}

/// It shows as `file:line`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: u32,
}

impl File {
    /// `-` is standard input.
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let is_stdin = path == Path::new("-");
        let name: Arc<str> = if is_stdin { "<stdin>".into() } else { path.to_string_lossy().into() };
        if name.starts_with("https://") || name.starts_with("http://") {
            bail!("reading from a URL is not supported by Fairway yet: download or clone it first");
        }
        let too_large = || format!("{name} is larger than {} MiB", MAX_FILE_BYTES >> 20);
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        ensure!(size <= MAX_FILE_BYTES, too_large());
        let mut bytes = Vec::with_capacity(size as usize);
        let reader = if is_stdin {
            Ok(Box::new(std::io::stdin()) as Box<dyn Read>)
        } else {
            std::fs::File::open(path).map(|file| Box::new(file) as Box<dyn Read>)
        };
        reader
            .and_then(|reader| reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, too_large());
        let text = match fairway_manifest::decode(&bytes).map_err(|error| located_error(&name, &error))? {
            Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)?,
            text => text.into_owned(),
        };
        Ok(Self { name, text })
    }

    /// The objects of one part. A `List` gives its items.
    pub(crate) fn objects(&self, part: Part<'_>) -> anyhow::Result<Vec<Located>> {
        let documents = part.parse().map_err(|error| located_error(&self.name, &error))?;
        Ok(documents.into_iter().flat_map(Document::flatten).map(|document| self.locate(document)).collect())
    }

    /// The documents as they are written.
    pub(crate) fn documents(&self) -> anyhow::Result<Vec<Located>> {
        let documents = fairway_manifest::read(&self.text).map_err(|error| located_error(&self.name, &error))?;
        Ok(documents.into_iter().map(|document| self.locate(document)).collect())
    }

    fn locate(&self, Document { value, line }: Document) -> Located {
        Located { value, place: Place { file: self.name.clone(), line } }
    }
}

fn located_error(name: &str, error: &ReadError) -> anyhow::Error {
    anyhow!("{name}:{}: {}", error.line, error.message)
}

/// The files at `paths`. A folder gives its YAML and JSON files, at any depth, apart from hidden ones.
pub(crate) fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    in_order(file_names(paths)?.par_iter().map(|path| File::read(path)))
}

pub(crate) fn file_names(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let is_manifest = |path: &PathBuf| {
            path.extension()
                .is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known)))
        };
        found.extend(walk(path, |name| !name.starts_with('.'))?.into_iter().filter(is_manifest));
    }
    Ok(found)
}

/// The files under `root`, sorted, going only through names that `keep` accepts.
pub(crate) fn walk(root: &Path, keep: fn(&str) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || keep(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| anyhow!("cannot read {}: {error}", root.display()))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// Every part of every file, so that one large file is spread over the cores too.
pub(crate) fn parts(files: &[File]) -> Vec<(&File, Part<'_>)> {
    files
        .iter()
        .flat_map(|file| fairway_manifest::parts(&file.text).into_iter().map(move |part| (file, part)))
        .collect()
}

pub(crate) fn objects(paths: &[PathBuf]) -> anyhow::Result<Vec<Located>> {
    objects_in(&files(paths)?)
}

pub(crate) fn objects_in(files: &[File]) -> anyhow::Result<Vec<Located>> {
    Ok(in_order(parts(files).into_par_iter().map(|(file, part)| file.objects(part)))?.into_iter().flatten().collect())
}

/// The one document of a file.
pub(crate) fn single(path: &Path) -> anyhow::Result<Located> {
    let file = File::read(path)?;
    let mut documents = file.documents()?;
    ensure!(documents.len() <= 1, "{} has {} documents, and only one is expected", file.name, documents.len());
    Ok(documents.pop().unwrap_or(Located { value: Value::Null, place: Place { file: file.name, line: 1 } }))
}

/// Collects results. Of several errors it is always the first that is told, whichever thread met one first.
pub(crate) fn in_order<T: Send>(results: impl ParallelIterator<Item = anyhow::Result<T>>) -> anyhow::Result<Vec<T>> {
    results.collect::<Vec<anyhow::Result<T>>>().into_iter().collect()
}

impl Located {
    /// The place of something inside this document.
    pub(crate) fn place_of(&self, path: &fairway_manifest::Path) -> Place {
        Place { file: self.place.file.clone(), line: path.line_in(&self.value).unwrap_or(self.place.line) }
    }

    /// Something inside this document, as a document of its own.
    pub(crate) fn part(&self, value: &Value) -> Self {
        let part = Self { value: value.clone(), place: self.place.clone() };
        Self { place: part.place_of(&fairway_manifest::Path::default()), ..part }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 { out.write_str(&self.file) } else { write!(out, "{}:{}", self.file, self.line) }
    }
}
