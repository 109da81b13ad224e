//! `kustomize build`, on a copy of the kustomization and of all in the repository that it leads to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fairway_manifest::{Document, Text, Value, text};

use crate::{
    Error, Manifest,
    build::{Reader, output},
    job::Job,
    snapshot::{Node, join, prefix},
};

pub(crate) const FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const ORIGIN: &str = "config.kubernetes.io/origin";
/// The fields whose entries may be other kustomizations.
const NESTING: [&str; 6] = ["resources", "bases", "components", "generators", "transformers", "validators"];
/// Those that name files, at any depth.
const NAMING: [&str; 11] = [
    "path",
    "files",
    "envs",
    "env",
    "crds",
    "configurations",
    "patchesStrategicMerge",
    "chartHome",
    "configHome",
    "valuesFile",
    "additionalValuesFiles",
];
/// They would run programs of the repository's choosing.
const PLUGINS: [&str; 3] = ["--enable-exec", "--enable-alpha-plugins", "--enable-star"];

pub(crate) async fn render(reader: &mut Reader<'_>) -> Result<Vec<Manifest>, Error> {
    let (job, options, position, folder) =
        (Job::new()?, reader.source.field("kustomize").clone(), reader.position, reader.folder.clone());
    let (name, written) = kustomization(reader, &folder)
        .await?
        .ok_or_else(|| Error(format!("{folder}: there is no kustomization.yaml")))?;
    let mut components = Vec::new();
    for component in options.field("components").texts() {
        let is_missing = join(&folder, component)
            .map(|path| reader.list(position, &path))
            .transpose()?
            .is_none_or(|files| files.is_empty());
        components.extend(
            (!is_missing || !options.field("ignoreMissingComponents").is_true()).then(|| Value::from(component)),
        );
    }
    let has_origins = written.field("buildMetadata").texts().any(|option| option == "originAnnotations");
    let additions = [
        ("components", components),
        ("patches", options.field("patches").items().to_vec()),
        ("buildMetadata", vec!["originAnnotations".into()]),
    ];
    let own = additions.into_iter().fold(written, |all, (key, more)| {
        let known = all.field(key).items();
        all.with(&[key], Value::array(known.iter().chain(more.iter().filter(|one| !known.contains(one)))))
    });
    let files = gather(reader, &own).await?;
    reader.copy(position, &files, &job).await?;
    job.write(&format!("{position}/{name}"), own.to_string())?;

    let (here, root) = (format!("{position}/{folder}"), position.to_string());
    for edit in edits(reader, &options) {
        job.run("kustomize", &edit, &here, &root).await?;
    }
    let printed = output(job.run("kustomize", &build_arguments(reader, &options)?, &here, &root).await?, "kustomize")?;
    let mut manifests = reader.objects(&printed, "the output of kustomize", |_| name.clone())?;
    let mut sources = HashMap::new();
    for manifest in &mut manifests {
        let path = origin(&manifest.object, &folder).unwrap_or_else(|| name.clone());
        if !sources.contains_key(&path) {
            let text =
                fairway_manifest::decode(&std::fs::read(job.path(&format!("{position}/{path}"))).unwrap_or_default())
                    .map(|text| text.into_owned());
            sources.insert(path.clone(), fairway_manifest::read(&text.unwrap_or_default()).unwrap_or_default());
        }
        trace(manifest, &path, sources.get(&path).map_or(&[], Vec::as_slice), has_origins);
    }
    Ok(manifests)
}

/// Its path and its content.
async fn kustomization(reader: &mut Reader<'_>, folder: &str) -> Result<Option<(Text, Value)>, Error> {
    for name in FILES.map(|name| text!("{}{name}", prefix(folder))) {
        if let Some(mut documents) = reader.documents(&name).await? {
            return Ok(Some((name, documents.pop().map(|document| document.value).unwrap_or_default())));
        }
    }
    Ok(None)
}

/// The folder of each kustomization that it leads to, and what those name elsewhere.
async fn gather(reader: &mut Reader<'_>, own: &Value) -> Result<Vec<(Text, Node)>, Error> {
    let (position, mut files) = (reader.position, BTreeMap::new());
    let (mut seen, mut waiting) = (BTreeSet::from([reader.folder.clone()]), vec![(reader.folder.clone(), own.clone())]);
    while let Some((folder, kustomization)) = waiting.pop() {
        // A stray link or submodule beside it matters only if it is named.
        files.extend(reader.list(position, &folder)?.into_iter().filter(|(_, node)| matches!(node, Node::File { .. })));
        let nested = NESTING.iter().flat_map(|key| kustomization.field(key).texts()).map(|entry| (entry, true));
        let mut named = Vec::new();
        find_paths(&kustomization, false, &mut named);
        for (entry, may_nest) in
            nested.chain(named.into_iter().map(|entry| (entry, false))).filter(|(entry, _)| !entry.contains('\n'))
        {
            if entry.to_lowercase().contains("file:") {
                return Err(Error(format!("{folder}: `{entry}` leads out of the repository")));
            }
            // A generator's file may have a key before it. A remote base has nothing here, and is left to Kustomize.
            let path =
                Reader::inside(&folder, entry.split_once('=').filter(|_| !may_nest).map_or(entry, |(_, path)| path))?;
            if entry.contains("://") || !seen.insert(path.clone()) {
                continue;
            }
            match if may_nest { self::kustomization(reader, &path).await? } else { None } {
                Some((_, inner)) => waiting.push((path, inner)),
                None => files.extend(reader.list(position, &path)?),
            }
        }
    }
    Ok(files.into_iter().collect())
}

fn find_paths<'a>(value: &'a Value, is_path: bool, found: &mut Vec<&'a str>) {
    found.extend(value.as_str().filter(|_| is_path));
    value.items().iter().for_each(|item| find_paths(item, is_path, found));
    // These hold a user's own keys, and paths within objects.
    let is_data = |key: &str| {
        matches!(key, "valuesInline" | "fields" | "labels" | "annotations" | "commonLabels" | "commonAnnotations")
    };
    for entry in value.entries().iter().filter(|entry| !is_data(&entry.key)) {
        find_paths(&entry.value, NAMING.contains(&entry.key.as_str()), found);
    }
}

/// The Application's overrides, as runs of `kustomize edit`. A user's words all come after `--`.
fn edits(reader: &mut Reader<'_>, options: &Value) -> Vec<Vec<String>> {
    let switches = |pairs: &[(&str, &str)]| -> String {
        pairs.iter().filter(|(key, _)| options.field(key).is_true()).map(|(_, flag)| format!(" {flag}")).collect()
    };
    let one =
        |key: &str| Vec::from_iter(options.field(key).as_str().filter(|text| !text.is_empty()).map(str::to_owned));
    let images = options.field("images").texts().map(|image| reader.expand(image)).collect();
    let replicas = options
        .field("replicas")
        .items()
        .iter()
        .map(|entry| format!("{}={}", entry.field("name").text(), entry.field("count").to_text()));
    let mut pairs = |key: &str, expands: bool| -> Vec<String> {
        let pair = |entry: &fairway_manifest::Entry| {
            format!(
                "{}:{}",
                entry.key,
                if expands { reader.expand(entry.value.text()) } else { entry.value.text().to_owned() }
            )
        };
        options.field(key).entries().iter().map(pair).collect()
    };
    let labelling = switches(&[
        ("forceCommonLabels", "--force"),
        ("labelWithoutSelector", "--without-selector"),
        ("labelIncludeTemplates", "--include-templates"),
    ]);
    let edits: [(String, Vec<String>); 7] = [
        ("set nameprefix".to_owned(), one("namePrefix")),
        ("set namesuffix".to_owned(), one("nameSuffix")),
        ("set image".to_owned(), images),
        ("set replicas".to_owned(), replicas.collect()),
        (format!("add label{labelling}"), pairs("commonLabels", true)),
        (
            format!("add annotation{}", switches(&[("forceCommonAnnotations", "--force")])),
            pairs("commonAnnotations", options.field("commonAnnotationsEnvsubst").is_true()),
        ),
        ("set namespace".to_owned(), one("namespace")),
    ];
    let run = |(command, words): (String, Vec<String>)| {
        format!("edit {command} --").split(' ').map(str::to_owned).chain(words).collect()
    };
    edits.into_iter().filter(|(_, words)| !words.is_empty()).map(run).collect()
}

fn build_arguments(reader: &Reader<'_>, options: &Value) -> Result<Vec<String>, Error> {
    let given = reader.build.settings.field("kustomize.buildOptions").text();
    if let Some(flag) = PLUGINS.into_iter().find(|flag| given.contains(flag)) {
        return Err(Error(format!("{flag} in kustomize.buildOptions is not supported by Fairway")));
    }
    let mut arguments: Vec<String> =
        ["build", "."].into_iter().chain(given.split_whitespace()).map(str::to_owned).collect();
    if given.contains("--enable-helm") {
        let (version, apis) = reader.capabilities(options);
        arguments.extend((!version.is_empty()).then(|| format!("--helm-kube-version={version}")));
        arguments.extend(apis.iter().map(|api| format!("--helm-api-versions={api}")));
    }
    Ok(arguments)
}

/// The file of this repository that Kustomize says an object is from.
fn origin(object: &Value, folder: &str) -> Option<Text> {
    let told = fairway_manifest::read(object.meta("annotations").get(ORIGIN)?.text()).ok()?.pop()?.value;
    join(folder, told.get("path").or(told.get("configuredIn"))?.text()).filter(|_| told.get("repo").is_none())
}

/// Gives a manifest the lines of its file, where it still says what that does.
fn trace(manifest: &mut Manifest, path: &str, documents: &[Document], keeps_annotation: bool) {
    let mut object = manifest.object.clone();
    if !keeps_annotation && object.meta("annotations").get(ORIGIN).is_some() {
        object = object.without(&["metadata", "annotations", ORIGIN]);
        object =
            if object.meta("annotations").is_empty() { object.without(&["metadata", "annotations"]) } else { object };
    }
    let alike =
        documents.iter().filter(|one| one.value.kind() == object.kind() && object.name().contains(one.value.name()));
    let written = alike.max_by_key(|one| one.value.name().len());
    manifest.origin = written.map_or_else(|| path.into(), |written| text!("{path}:{}", written.line));
    manifest.object = object.with_lines_of(written.map_or(&Value::Null, |written| &written.value));
}
