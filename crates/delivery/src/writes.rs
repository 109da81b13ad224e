//! Reading, applying and deleting one object at its destination.

use fairway_cluster::{Error, Method};
use fairway_gitops::applied_form;
use fairway_manifest::{Value, object};

use crate::{Comparison, Item};

const CONFLICT_RETRIES: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) is_dry_run: bool,
    /// Whether unknown fields are refused.
    pub(crate) is_strict: bool,
    /// Whether an object that is there already is an error.
    pub(crate) only_creates: bool,
}

fn collection(comparison: &Comparison, item: &Item) -> Result<String, Error> {
    let resource =
        comparison.resource(&item.gvk).ok_or_else(|| Error::Answer(format!("it serves no kind {}", item.gvk.kind)))?;
    Ok(resource.path(Some(&item.id.namespace)))
}

/// The object as it is now, or null.
pub(crate) async fn read(comparison: &Comparison, item: &Item) -> Result<Value, Error> {
    let found =
        comparison.connection.cluster.find(&format!("{}/{}", collection(comparison, item)?, item.id.name)).await?;
    Ok(found.unwrap_or_default().without(&["metadata", "managedFields"]))
}

/// Creates or patches, and returns what the API server made of it.
pub(crate) async fn apply(comparison: &Comparison, item: &Item, mode: Mode) -> Result<Value, Error> {
    let (cluster, collection) = (&comparison.connection.cluster, collection(comparison, item)?);
    let query = format!(
        "fieldManager=argocd-controller&fieldValidation={}{}",
        if mode.is_strict { "Strict" } else { "Ignore" },
        if mode.is_dry_run { "&dryRun=All" } else { "" }
    );
    let _place = comparison.site.writers.acquire().await;
    let (mut live, mut attempts) = (item.live.clone(), 0);
    loop {
        let wanted = applied_form(&item.target, &live);
        // The merge was made against this version, so it must not land on another.
        let patch = fairway_merge::patch(&live, &wanted)
            .merged(&object! { "metadata": object! { "resourceVersion": live.meta("resourceVersion") } });
        let written = match live {
            Value::Null => cluster.write(Method::POST, &format!("{collection}?{query}"), &wanted).await,
            _ if wanted == live => return Ok(live),
            _ => cluster.write(Method::PATCH, &format!("{collection}/{}?{query}", item.id.name), &patch).await,
        };
        match written {
            Err(error)
                if (error.has_code(409) || (error.has_code(404) && !live.is_null()))
                    && attempts < CONFLICT_RETRIES
                    && !mode.only_creates =>
            {
                let now = read(comparison, item).await?;
                let [owner, before] = [&now, &item.live].map(|object| comparison.site.tracker.owner(object, &item.id));
                // Another Application got there first. The next comparison decides whose it is.
                if owner.is_some() && owner != before && owner != comparison.site.tracker.owner(&item.target, &item.id)
                {
                    return Err(error);
                }
                (live, attempts) = (now, attempts + 1);
            }
            other => return other.map(|answer| answer.without(&["metadata", "managedFields"])),
        }
    }
}

/// Deletes the very object that was seen, and not a newer one of its name.
pub(crate) async fn delete(
    comparison: &Comparison,
    item: &Item,
    propagation: &str,
    is_dry_run: bool,
) -> Result<(), Error> {
    let path = format!("{}/{}", collection(comparison, item)?, item.id.name);
    let options = object! {
        "preconditions": object! { "uid": item.live.meta("uid") }, "propagationPolicy": propagation,
        "dryRun": Value::array(is_dry_run.then_some("All")),
    };
    let _place = comparison.site.writers.acquire().await;
    comparison.connection.cluster.delete_with(&path, &options.compact()).await
}

/// Takes a finalizer off an object, whatever else has changed in it.
pub(crate) async fn release(comparison: &Comparison, item: &Item, finalizer: &str) -> Result<(), Error> {
    let (path, mut attempts) = (format!("{}/{}", collection(comparison, item)?, item.id.name), 0);
    loop {
        let live = read(comparison, item).await?;
        if live.meta("finalizers").texts().all(|own| own != finalizer) {
            return Ok(());
        }
        let others = Value::array(live.meta("finalizers").texts().filter(|own| *own != finalizer));
        let patch =
            object! { "metadata": object! { "finalizers": others, "resourceVersion": live.meta("resourceVersion") } };
        match comparison.connection.cluster.write(Method::PATCH, &path, &patch).await {
            Err(error) if (error.has_code(409) || error.has_code(404)) && attempts < CONFLICT_RETRIES => attempts += 1,
            written => return written.map(drop),
        }
    }
}
