//! `helm template`, on a copy of the chart, its local dependencies and its value files.

use std::collections::BTreeSet;

use fairway_manifest::{Text, Value, glob};

use crate::{
    Error, Manifest,
    build::{Reader, output},
    charts::Home,
    job::Job,
    snapshot::{Node, join, prefix},
};

const SOURCE: &str = "\n---\n# Source: ";
const SWITCHES: [(&str, &str); 2] =
    [("skipTests", "--skip-tests"), ("skipSchemaValidation", "--skip-schema-validation")];

pub(crate) async fn render(reader: &mut Reader<'_>) -> Result<Vec<Manifest>, Error> {
    let (job, options, position, folder) =
        (Job::new()?, reader.source.field("helm").clone(), reader.position, reader.folder.clone());
    let files = reader.list(position, &folder)?;
    if files.is_empty() {
        return Err(Error(format!("{folder}: app path does not exist")));
    }
    reader.copy(position, &files, &job).await?;
    let (application, (version, apis)) = (reader.build.application, reader.capabilities(&options));
    let or = |key: &str, default: &str| {
        options.field(key).as_str().filter(|given| !given.is_empty()).unwrap_or(default).to_owned()
    };
    // Each is one word with its flag, so no text of a user's is taken for an option.
    let mut arguments = vec![
        "template".to_owned(),
        ".".to_owned(),
        format!("--name-template={}", or("releaseName", application.name())),
    ];
    let namespace = or("namespace", application.at(&["spec", "destination", "namespace"]).text());
    let given = [("namespace", namespace), ("kube-version", version), ("api-versions", apis.join(","))];
    arguments.extend(
        given.into_iter().filter(|(_, value)| !value.is_empty()).map(|(flag, value)| format!("--{flag}={value}")),
    );
    arguments
        .extend(SWITCHES.into_iter().filter(|(key, _)| options.field(key).is_true()).map(|(_, flag)| flag.to_owned()));
    arguments.extend((!options.field("skipCrds").is_true()).then(|| "--include-crds".to_owned()));
    arguments.extend(values(reader, &options, &job).await?);
    arguments.extend(parameters(reader, &options, &job).await?);

    let (chart, root) = (format!("{position}/{folder}"), position.to_string());
    let printed = match job.run("helm", &arguments, &chart, &root).await {
        Err(Error(message))
            if message.contains("missing in charts/ directory")
                || message.contains("found in requirements.yaml, but missing") =>
        {
            build_dependencies(reader, &job).await?;
            job.run("helm", &arguments, &chart, &root).await
        }
        printed => printed,
    };
    let (printed, mut manifests) = (format!("\n{}", output(printed?, "helm")?), Vec::new());
    for piece in printed.split(SOURCE) {
        let (template, text) = piece.split_once('\n').unwrap_or_default();
        let origin = Text::from(format!(
            "{}{}",
            prefix(&folder),
            template.split_once('/').map_or(template, |(_, inside)| inside)
        ));
        manifests.extend(reader.objects(text, &format!("the output of {origin}"), |_| origin.clone())?);
    }
    Ok(manifests.into_iter().map(|one| Manifest { object: one.object.with_lines_of(&Value::Null), ..one }).collect())
}

/// Where a value file is: the position of its source, and its path there.
fn locate(reader: &mut Reader<'_>, written: &str) -> Result<(usize, Text), Error> {
    let lent = written.strip_prefix('$').and_then(|rest| rest.split_once('/')).and_then(|(name, path)| {
        let position = reader.build.sources.iter().position(|(source, _)| source.field("ref").text() == name)?;
        Some((position, path))
    });
    let (position, path) = lent.unwrap_or((reader.position, written));
    let path = reader.expand(path);
    let folder = if lent.is_some() || path.starts_with('/') { "" } else { &reader.folder };
    Ok((position, Reader::inside(folder, path.trim_start_matches('/'))?))
}

/// The URL, if it is one. Its scheme must be among those that `helm.valuesFileSchemes` lists.
fn remote(reader: &mut Reader<'_>, written: &str) -> Result<Option<String>, Error> {
    let Some((scheme, _)) = written.split_once("://") else { return Ok(None) };
    let listed = reader.build.settings.field("helm.valuesFileSchemes").as_str().unwrap_or("https,http");
    if !matches!(scheme, "http" | "https") || !listed.split(',').any(|one| one.trim() == scheme) {
        return Err(Error(format!("a value file cannot be read by {scheme}")));
    }
    Ok(Some(reader.expand(written)))
}

/// Helm splits a flag's value at commas, unless it is quoted as in CSV.
fn values_flag(path: &str) -> String {
    format!("--values=\"{}\"", path.replace('"', "\"\""))
}

async fn values(reader: &mut Reader<'_>, options: &Value, job: &Job) -> Result<Vec<String>, Error> {
    let (mut arguments, is_pattern): (Vec<String>, _) = (Vec::new(), |path: &str| path.contains(['*', '?', '[']));
    let named: Vec<(usize, Text)> =
        options.field("valueFiles").texts().filter_map(|written| locate(reader, written).ok()).collect();
    for written in options.field("valueFiles").texts() {
        if let Some(url) = remote(reader, written)? {
            arguments.push(values_flag(&url));
            continue;
        }
        let (position, path) = locate(reader, written)?;
        let start: Vec<&str> = path.split('/').take_while(|part| !is_pattern(part)).collect();
        let mut files = reader.list(position, &start.join("/"))?;
        // A file that is also named keeps the place where it is named.
        let fits = |found: &Text| {
            [path.to_string(), path.replace("**/", "")].iter().any(|pattern| glob::matches(pattern, found, Some('/')))
        };
        files.retain(|(found, _)| {
            *found == path || (is_pattern(&path) && fits(found) && !named.contains(&(position, found.clone())))
        });
        if files.is_empty() && !options.field("ignoreMissingValueFiles").is_true() {
            return Err(Error(format!("the value file {written} does not exist")));
        }
        reader.copy(position, &files, job).await?;
        for (found, _) in files {
            arguments.extend(
                Some(values_flag(&job.path(&format!("{position}/{found}")).to_string_lossy()))
                    .filter(|flag| !arguments.contains(flag)),
            );
        }
    }
    let inline =
        options.given("valuesObject").map_or_else(|| options.field("values").text().to_owned(), Value::to_string);
    if !inline.is_empty() {
        arguments.push(values_flag(&job.write("values.yaml", inline)?));
    }
    Ok(arguments)
}

async fn parameters(reader: &mut Reader<'_>, options: &Value, job: &Job) -> Result<Vec<String>, Error> {
    let mut arguments = Vec::new();
    for parameter in options.field("parameters").items() {
        let flag = if parameter.field("forceString").is_true() { "set-string" } else { "set" };
        arguments.push(format!(
            "--{flag}={}={}",
            parameter.field("name").text(),
            escaped(&reader.expand(parameter.field("value").text()))
        ));
    }
    for parameter in options.field("fileParameters").items() {
        let (name, written) = (parameter.field("name").text(), parameter.field("path").text());
        // Helm would read what follows either as the name of another file.
        if name.contains(['=', ',']) || name.ends_with('\\') {
            return Err(Error(format!("`{name}` is not the name of a value")));
        }
        let path = match remote(reader, written)? {
            Some(url) => url.replace('\\', "%5C").replace(',', "%2C"),
            None => {
                let (position, path) = locate(reader, written)?;
                let file: Vec<(Text, Node)> =
                    reader.list(position, &path)?.into_iter().filter(|(found, _)| *found == path).collect();
                let content = reader.contents(position, &file).await?.pop();
                job.write(
                    &format!("parameter-{}", arguments.len()),
                    content.ok_or_else(|| Error(format!("the file {written} does not exist")))?,
                )?
            }
        };
        arguments.push(format!("--set-file={name}={path}"));
    }
    Ok(arguments)
}

/// A comma stays text, unless the value is a list in braces.
fn escaped(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        value.to_owned()
    } else {
        value.replace("\\,", ",").replace(',', "\\,")
    }
}

/// Copies the charts that it names by `file://`, and has Helm fetch the others.
async fn build_dependencies(reader: &mut Reader<'_>, job: &Job) -> Result<(), Error> {
    let (folder, position, mut repositories) = (reader.folder.clone(), reader.position, BTreeSet::new());
    for name in ["Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"] {
        let documents = reader.documents(&format!("{}{name}", prefix(&folder))).await?.unwrap_or_default();
        for dependency in documents.iter().flat_map(|document| document.value.field("dependencies").items()) {
            let repository = dependency.field("repository").text();
            if let Some(path) = repository.strip_prefix("file://") {
                let files = reader.list(position, &Reader::inside(&folder, path)?)?;
                reader.copy(position, &files, job).await?;
            } else if !repository.is_empty() {
                repositories.insert(repository.to_owned());
            } else if join("", dependency.field("name").text()).is_none() {
                return Err(Error(format!("{folder}: a dependency leads out of the repository")));
            }
        }
    }
    let home = Home::write(job, repositories.iter().map(|url| (url.as_str(), (reader.build.access)(url))))?;
    home.run(&["dependency", "build", "."], &format!("{position}/{folder}"), &position.to_string()).await?;
    home.remove()
}
