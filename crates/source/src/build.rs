//! Renders an Application's sources, unless nothing that the last rendering read has changed.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use fairway_manifest::{Document, ReadError, Text, Value, text};

use crate::{
    Access, Error, Snapshot, directory, helm,
    job::Job,
    kustomize,
    snapshot::{Node, join, prefix},
};

const MAX_COPIED_BYTES: usize = 200 << 20;
pub(crate) const MAX_MANIFEST_BYTES: usize = 32 << 20;

/// Everything that a rendering depends on.
pub struct Build<'a> {
    pub application: &'a Value,
    /// Its name, with its namespace before it unless that is the control namespace.
    pub instance: Text,
    pub sources: Vec<(Value, Snapshot)>,
    /// The data of `argocd-cm`.
    pub settings: Value,
    pub capabilities: Capabilities,
    /// How the chart repository of a dependency is reached.
    pub access: &'a (dyn Fn(&str) -> Access + Sync),
}

/// Those of the destination. Without them, Helm has its own.
#[derive(Default, Hash)]
pub struct Capabilities {
    pub version: Text,
    /// Each as `group/version` or `group/version/Kind`.
    pub apis: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Directory,
    Helm,
    Kustomize,
}

pub struct Rendered {
    pub manifests: Vec<Manifest>,
    /// For each source.
    pub tools: Vec<Tool>,
    reads: Reads,
    /// Of all that it depends on besides those.
    digest: u64,
}

pub struct Manifest {
    pub object: Value,
    /// `path:line`, or only the path of a template. The object's lines, where it has any, are of that file.
    pub origin: Text,
    /// The position of its source.
    pub source: usize,
}

#[derive(Default)]
struct Reads {
    /// The position of a source, what was asked of it, and a digest of the answer.
    listings: Vec<(usize, Question, u64)>,
    has_revision: bool,
}

enum Question {
    Under(Text),
    File(Text),
    /// The manifests of a directory source.
    Manifests(Value),
}

/// One source, on its way. All that it reads passes through here, and is noted.
pub(crate) struct Reader<'a> {
    pub(crate) build: &'a Build<'a>,
    pub(crate) position: usize,
    pub(crate) source: Value,
    /// Its `path`, from the root.
    pub(crate) folder: Text,
    reads: &'a mut Reads,
    copied_bytes: usize,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Tool {
    pub fn of(source: &Value, snapshot: &Snapshot) -> Self {
        let folder = folder_of(source).unwrap_or_default();
        let has = |name: &str| snapshot.file(&text!("{}{name}", prefix(&folder))).is_some();
        match ["helm", "kustomize", "directory"].map(|key| source.given(key).is_some()) {
            [true, ..] => Self::Helm,
            [_, true, _] => Self::Kustomize,
            [.., false] if has("Chart.yaml") => Self::Helm,
            [.., false] if kustomize::FILES.into_iter().any(has) => Self::Kustomize,
            _ => Self::Directory,
        }
    }
}

fn folder_of(source: &Value) -> Result<Text, Error> {
    let path = if source.field("chart").is_empty() { source.field("path").text() } else { "" };
    join("", path).ok_or_else(|| Error(format!("the path `{path}` leads out of the repository")))
}

impl Question {
    fn ask(&self, snapshot: &Snapshot) -> Result<Vec<(Text, Node)>, Error> {
        match self {
            Self::Under(path) => snapshot.list(path, true),
            Self::File(path) => Ok(Vec::from_iter(snapshot.file(path).map(|node| (path.clone(), node.clone())))),
            Self::Manifests(source) => directory::select(snapshot, &folder_of(source)?, source.field("directory")),
        }
    }
}

impl Build<'_> {
    pub async fn render(&self, before: Option<Arc<Rendered>>) -> Result<Arc<Rendered>, Error> {
        let is_same = |(position, question, known): &(usize, Question, u64)| {
            self.sources
                .get(*position)
                .is_some_and(|(_, snapshot)| question.ask(snapshot).is_ok_and(|now| digest(now) == *known))
        };
        if let Some(before) = before
            .filter(|before| before.digest == self.digest(&before.reads) && before.reads.listings.iter().all(is_same))
        {
            return Ok(before);
        }
        let (mut manifests, mut tools, mut reads) = (Vec::new(), Vec::new(), Reads::default());
        for (position, (source, snapshot)) in self.sources.iter().enumerate() {
            // It only lends its files to the others.
            if source.field("path").is_empty() && source.field("chart").is_empty() && !source.field("ref").is_empty() {
                tools.push(Tool::Directory);
                continue;
            }
            let mut reader = Reader {
                build: self,
                position,
                source: source.clone(),
                folder: folder_of(source)?,
                reads: &mut reads,
                copied_bytes: 0,
            };
            reader.read_overrides().await?;
            let tool = Tool::of(&reader.source, snapshot);
            manifests.extend(match tool {
                Tool::Directory => directory::render(&mut reader).await?,
                Tool::Helm => Box::pin(helm::render(&mut reader)).await?,
                Tool::Kustomize => Box::pin(kustomize::render(&mut reader)).await?,
            });
            tools.push(tool);
        }
        Ok(Rendered { manifests, tools, digest: self.digest(&reads), reads }.into())
    }

    /// The ids of a folder's files say nothing of their content, so a chart's version counts too.
    fn digest(&self, reads: &Reads) -> u64 {
        let source = |(source, snapshot): &(Value, Snapshot)| {
            let revision = (reads.has_revision || !source.field("chart").is_empty()).then(|| snapshot.revision.clone());
            (source.digest(), revision, Tool::of(source, snapshot) as u8)
        };
        let spec = self.application.field("spec");
        let others = [
            spec.field("project"),
            spec.field("destination"),
            self.settings.field("kustomize.buildOptions"),
            self.settings.field("helm.valuesFileSchemes"),
        ];
        digest((
            self.sources.iter().map(source).collect::<Vec<_>>(),
            others.map(Value::digest),
            &self.instance,
            &self.capabilities,
        ))
    }
}

impl<'a> Reader<'a> {
    fn snapshot(&self, position: usize) -> Result<&'a Snapshot, Error> {
        self.build
            .sources
            .get(position)
            .map(|(_, snapshot)| snapshot)
            .ok_or_else(|| Error("there is no such source".to_owned()))
    }

    fn ask(&mut self, position: usize, question: Question) -> Result<Vec<(Text, Node)>, Error> {
        let answer = question.ask(self.snapshot(position)?)?;
        self.reads.listings.push((position, question, digest(&answer)));
        Ok(answer)
    }

    /// The file at `path` of a source, or all that is under it.
    pub(crate) fn list(&mut self, position: usize, path: &str) -> Result<Vec<(Text, Node)>, Error> {
        self.ask(position, Question::Under(path.into()))
    }

    pub(crate) fn manifests(&mut self) -> Result<Vec<(Text, Node)>, Error> {
        self.ask(self.position, Question::Manifests(self.source.clone()))
    }

    pub(crate) async fn text(&mut self, path: &str) -> Result<Option<String>, Error> {
        self.ask(self.position, Question::File(path.into()))?;
        self.snapshot(self.position)?.text(path).await
    }

    /// The documents of a file, if there is one.
    pub(crate) async fn documents(&mut self, path: &str) -> Result<Option<Vec<Document>>, Error> {
        self.text(path)
            .await?
            .map(|text| fairway_manifest::read(&text).map_err(|error| located(path, &error)))
            .transpose()
    }

    /// Of each of these files. Leaving one out would make its objects look removed.
    pub(crate) async fn contents(&self, position: usize, files: &[(Text, Node)]) -> Result<Vec<Vec<u8>>, Error> {
        let mut ids = Vec::new();
        for (path, node) in files {
            ids.push(match node {
                Node::File { id, .. } => id,
                Node::Link(_) => {
                    return Err(Error(format!("{path} is a link that leads to no file in the repository")));
                }
                Node::Submodule => return Err(Error(format!("{path}: submodules are not supported by Fairway yet"))),
            });
        }
        self.snapshot(position)?.read(&ids).await
    }

    /// Copies files of a source into the job's folder of that source's position.
    pub(crate) async fn copy(&mut self, position: usize, files: &[(Text, Node)], job: &Job) -> Result<(), Error> {
        self.copied_bytes +=
            files.iter().map(|(_, node)| if let Node::File { size, .. } = node { *size } else { 0 }).sum::<usize>();
        if self.copied_bytes > MAX_COPIED_BYTES {
            return Err(Error(format!("`{}` reads more than {} MiB", self.folder, MAX_COPIED_BYTES >> 20)));
        }
        for ((path, _), content) in files.iter().zip(self.contents(position, files).await?) {
            // Git itself does not keep a tree from having an entry named `..`, or `.git`.
            if join("", path).as_ref() != Some(path) || path.split('/').any(|part| part == ".git") {
                return Err(Error(format!("`{path}` is not a path that a file can have")));
            }
            job.write(&format!("{position}/{path}"), content)?;
        }
        Ok(())
    }

    /// A path that a file in `folder` names. It must stay in the repository.
    pub(crate) fn inside(folder: &str, path: &str) -> Result<Text, Error> {
        let inside = join(folder, path).filter(|_| !path.starts_with('/'));
        inside.ok_or_else(|| {
            Error(format!("{}: `{path}` leads out of the repository", if folder.is_empty() { "." } else { folder }))
        })
    }

    /// With the variables of the build environment filled in. Any other is empty, and `$$` is a dollar.
    pub(crate) fn expand(&mut self, text: &str) -> String {
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let bare =
                after.split_at(after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len()));
            let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let (value, after) = match braced.unwrap_or(bare) {
                ("", after) => ("$".to_owned(), after.strip_prefix('$').unwrap_or(after)),
                (name, after) => (self.variable(name), after),
            };
            out.extend([before, &value]);
            rest = after;
        }
        out + rest
    }

    fn variable(&mut self, name: &str) -> String {
        self.reads.has_revision |= name.starts_with("ARGOCD_APP_REVISION");
        let (application, revision) =
            (self.build.application, self.snapshot(self.position).map_or("", |snapshot| &snapshot.revision));
        let short = |length: usize| revision.get(..length).unwrap_or(revision);
        match name.strip_prefix("ARGOCD_APP_").unwrap_or_default() {
            "NAME" => &self.build.instance,
            "NAMESPACE" => application.at(&["spec", "destination", "namespace"]).text(),
            "PROJECT_NAME" => fairway_gitops::project_name(application),
            "REVISION" => revision,
            "REVISION_SHORT" => short(7),
            "REVISION_SHORT_8" => short(8),
            "SOURCE_REPO_URL" => self.source.field("repoURL").text(),
            "SOURCE_PATH" => self.source.field("path").text(),
            "SOURCE_TARGET_REVISION" => self.source.field("targetRevision").text(),
            _ => "",
        }
        .to_owned()
    }

    /// Files in the source's folder may change its options, but not where it is.
    async fn read_overrides(&mut self) -> Result<(), Error> {
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.build.instance)] {
            let Some(Document { value, .. }) =
                self.documents(&format!("{}{name}", prefix(&self.folder))).await?.and_then(|mut all| all.pop())
            else {
                continue;
            };
            let options = ["repoURL", "path", "chart", "targetRevision", "ref"]
                .iter()
                .fold(value, |all, key| all.without(&[key]));
            self.source = fairway_merge::patched(&self.source, &options);
            fairway_gitops::unbuilt::check_source(&self.source)
                .map_err(|message| Error(format!("{name}: {message}")))?;
        }
        Ok(())
    }

    /// The Kubernetes version and the APIs that `options` name, or else those of the destination.
    pub(crate) fn capabilities(&self, options: &Value) -> (String, Vec<String>) {
        let Capabilities { version, apis } = &self.build.capabilities;
        let named: Vec<String> = options.field("apiVersions").texts().map(str::to_owned).collect();
        let version = options.field("kubeVersion").as_str().filter(|given| !given.is_empty()).unwrap_or(version);
        (version.to_owned(), if named.is_empty() { apis.iter().map(Text::to_string).collect() } else { named })
    }

    /// The objects in a text. `origin` is given the line of each.
    pub(crate) fn objects(&self, text: &str, path: &str, origin: impl Fn(u32) -> Text) -> Result<Vec<Manifest>, Error> {
        let mut manifests = Vec::new();
        for Document { value, line } in
            fairway_manifest::read(text).map_err(|error| located(path, &error))?.into_iter().flat_map(Document::flatten)
        {
            let has = |text: &Value| !text.text().is_empty();
            let [kind, version] = ["kind", "apiVersion"].map(|key| has(value.field(key)));
            // Other files often lie among manifests. One that has part of an object's head is a broken manifest.
            if kind && version && (has(value.meta("name")) || has(value.meta("generateName"))) {
                manifests.push(Manifest { object: value, origin: origin(line), source: self.position });
            } else if version || (kind && value.get("metadata").is_some()) {
                return Err(Error(format!(
                    "{}: an object needs `apiVersion`, `kind` and `metadata.name`",
                    origin(line)
                )));
            }
        }
        Ok(manifests)
    }
}

pub(crate) fn located(path: &str, error: &ReadError) -> Error {
    Error(format!("{path}:{}: {}", error.line, error.message))
}

/// What a program has printed.
pub(crate) fn output(bytes: Vec<u8>, program: &str) -> Result<String, Error> {
    if bytes.len() > MAX_MANIFEST_BYTES {
        return Err(Error(format!("{program} made more than {} MiB of manifests", MAX_MANIFEST_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| Error(format!("{program} printed what is not UTF-8")))
}

impl Manifest {
    /// The path, and the line or 0.
    pub fn place(&self) -> (&str, u32) {
        self.origin
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path, line.parse().ok()?)))
            .unwrap_or((&self.origin, 0))
    }
}
