//! Deletes what an Application owns before the Application itself goes.

use fairway_cluster::Error;
use fairway_gitops::{Condition, SECRET_TYPE, is_cascade, may_remove, with_cascade};
use fairway_manifest::Value;

use crate::{Comparison, Item, status, worker::Worker, writes};

impl Worker {
    /// Each deletion wakes the worker, which comes back here until nothing is left.
    pub(crate) async fn cascade(&mut self, application: &Value) -> Result<(), Error> {
        let Some(finalizer) = application.meta("finalizers").texts().find(|finalizer| is_cascade(finalizer)) else {
            return Ok(());
        };
        let propagation = if finalizer.ends_with("/background") { "Background" } else { "Foreground" };
        let compared = match self.workspace.compare_with_nothing(application, self.fresh_since, &mut self.memory).await
        {
            Ok(comparison) => comparison,
            // One that was never allowed to do anything owns nothing.
            Err(_) if application.at(&["status", "resources"]).is_empty() => {
                return self.write(application, |current| Ok(with_cascade(current, None))).await.map(drop);
            }
            Err(condition) => {
                let advice =
                    format!("{}; to leave its objects behind, remove the finalizer {finalizer}", condition.message);
                self.is_troubled = true;
                return self.tell(application, Err(Condition::new("DeletionError", advice)), None).await;
            }
        };
        // An Application that manages itself is not waited for.
        let is_doomed = |item: &&Item| {
            !item.id.is_crd() && item.live.meta("uid") != application.meta("uid") && may_remove(&item.live, "Delete")
        };
        let doomed = || compared.items.iter().chain(compared.live_hooks.values()).filter(is_doomed);
        let turn = doomed().map(Turn::of).min().unwrap_or(Turn::Settings);
        let (going, fresh): (Vec<&Item>, Vec<&Item>) = doomed()
            .filter(|item| Turn::of(item) == turn)
            .partition(|item| !item.live.meta("deletionTimestamp").is_null());
        futures::future::try_join_all(fresh.iter().map(|item| writes::delete(&compared, item, propagation, false)))
            .await?;
        if turn == Turn::Settings {
            return self.write(application, |current| Ok(with_cascade(current, None))).await.map(drop);
        }
        let Some(first) = going.first().filter(|_| fresh.is_empty()) else { return Ok(()) };
        let waiting = Condition::new("DeletionWarning", format!("waiting for {} to be deleted", first.id));
        self.tell(application, Ok(compared), Some(&waiting)).await
    }

    async fn tell(
        &mut self,
        application: &Value,
        compared: Result<Comparison, Condition>,
        extra: Option<&Condition>,
    ) -> Result<(), Error> {
        let home = self.workspace.options.namespace.clone();
        self.write(application, |current| Ok(status::with_comparison(current, &compared, extra, &home, false)))
            .await
            .map(drop)
    }
}

/// An Application needs its project and its cluster's Secret to delete its own objects. So those go last, and are not
/// waited for: a project may itself be waiting for this Application.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Applications,
    Others,
    Settings,
}

impl Turn {
    fn of(item: &Item) -> Self {
        match (item.id.group.as_str(), item.id.kind.as_str()) {
            ("argoproj.io", "Application") => Self::Applications,
            ("argoproj.io", "AppProject") => Self::Settings,
            ("", "Secret") if item.live.meta("labels").get(SECRET_TYPE).is_some() => Self::Settings,
            _ => Self::Others,
        }
    }
}
