//! The files of a repository: which matter, and what is wrong with them as files.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use fairway_gitops::Id;
use fairway_manifest::{Gvk, Value};
use fairway_policy::{is_exception, is_policy};
use rayon::prelude::*;

use super::{Level, Remark};
use crate::{
    deliveries::Delivery,
    estate::{self, ARGO, Estate, is_object},
    input::{self, File, Located, Place},
    judge::check_kind,
    policies::has_rules,
};

#[derive(Default)]
pub(super) struct Files {
    pub(super) objects: Vec<Located>,
    read: Vec<File>,
    /// Each with whether it was named by itself, or seems to hold a policy or an Application.
    unreadable: Vec<(Remark, bool)>,
}

fn error(place: &Place, message: String) -> Remark {
    Remark { level: Level::Error, place: place.clone(), message, ..Remark::default() }
}

impl Files {
    pub(super) fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let read = |name: &PathBuf| {
            File::read(name).and_then(|file| Ok((input::objects_in(std::slice::from_ref(&file))?, file)))
        };
        let (names, mut files) = (estate::file_names(paths)?, Self::default());
        for (name, outcome) in names.iter().zip(names.par_iter().map(read).collect::<Vec<_>>()) {
            match outcome {
                Ok((objects, file)) => {
                    files.objects.extend(objects);
                    files.read.push(file);
                }
                Err(cause) => {
                    let mentions = |bytes: Vec<u8>| {
                        ["kyverno.io/", "argoproj.io/"]
                            .iter()
                            .any(|word| String::from_utf8_lossy(&bytes).contains(word))
                    };
                    let matters = paths.iter().any(|path| estate::short(path) == *name)
                        || std::fs::read(name).map_or(true, mentions);
                    let place = Place { file: name.to_string_lossy().into(), line: 0 };
                    files.unreadable.push((error(&place, format!("{cause:#}")), matters));
                }
            }
        }
        Ok(files)
    }

    /// A slip must not make an object vanish, and the rest seem to pass. But beside Applications, which read their own
    /// files, a repository holds much that is no manifest.
    pub(super) fn remarks(self, estate: &mut Estate, is_all_judged: bool) -> Vec<Remark> {
        estate.texts.extend(self.read.into_iter().map(|file| (file.name, file.text)));
        let slip = |Located { value, place }: &Located| {
            let is_application = value.at(&["spec", "destination"]).as_object().is_some()
                && value.field("spec").get("project").is_some();
            let message = match value.given("metadata") {
                _ if has_rules(value) && !is_policy(value) => {
                    "a policy needs `apiVersion: kyverno.io/v1`, and `kind: ClusterPolicy` or `kind: Policy`"
                }
                Some(_) if is_application && !Id::of(value).is(ARGO, "Application") => {
                    "an Application needs `apiVersion: argoproj.io/v1alpha1` and `kind: Application`"
                }
                _ if is_object(value) && is_all_judged && check_kind(value, place).is_err() => {
                    "a kind is one capitalised word, such as `Deployment`"
                }
                _ if is_object(value) => return None,
                _ if matches!(&*Gvk::of(value).group, ARGO | "kyverno.io") => {
                    "an object needs `kind` and `metadata.name`"
                }
                Some(_) if is_all_judged && value.given("kind").is_some() => {
                    "an object needs `apiVersion`, `kind` and `metadata.name`"
                }
                _ => return None,
            };
            Some(error(place, message.to_owned()))
        };
        let unreadable = self.unreadable.into_iter().filter(|(_, matters)| *matters || is_all_judged);
        unreadable.map(|(remark, _)| remark).chain(self.objects.iter().filter_map(slip)).collect()
    }
}

/// A file that an Application reads counts where that delivers it, and only if its project allows that. Of the rest,
/// two that say different things under one name are an error, or else leave that object unknown.
pub(super) fn sort_out(estate: &mut Estate, deliveries: &[Delivery]) -> Vec<Remark> {
    let real = |name: &&str| Path::new(name).canonicalize().ok();
    let targets = deliveries.iter().flat_map(|delivery| &delivery.targets);
    let rendered: HashSet<&str> = targets.map(|target| &*target.object.place.file).collect();
    let rendered: HashSet<PathBuf> = rendered.iter().filter_map(real).collect();
    let given: HashSet<&str> = estate.written.iter().map(|object| &*object.place.file).collect();
    let both: HashSet<String> = given
        .into_iter()
        .filter(|name| real(name).is_some_and(|real| rendered.contains(&real)))
        .map(str::to_owned)
        .collect();
    estate.written.retain(|object| !both.contains(&*object.place.file));
    estate.objects.retain(|id, object| {
        id.is(ARGO, "AppProject") || id.name.starts_with("argocd-") || !both.contains(&*object.place.file)
    });

    let (mut first, mut remarks): (HashMap<Id, &Located>, _) = (HashMap::new(), Vec::new());
    let says = |object: &Value| object.with(&["metadata"], object.meta("labels").clone());
    for object in &estate.written {
        let (id, value) = (Id::of(&object.value), &object.value);
        let Some(earlier) = first.get(&id) else {
            estate.objects.insert(id.clone(), object.clone());
            first.insert(id, object);
            continue;
        };
        if says(&earlier.value) == says(value) {
            continue;
        } else if is_policy(value) || is_exception(value) || id.is(ARGO, "AppProject") {
            remarks.push(error(
                &object.place,
                format!("{id} is also at {}, and differs: give only the paths of one cluster", earlier.place),
            ));
        } else {
            estate.objects.remove(&id);
        }
    }
    remarks
}
