//! Deletes what an Application owns before the Application itself goes.

use fairway_cluster::Error;
use fairway_gitops::{Condition, is_cascade, may_remove, with_cascade};
use fairway_manifest::Value;

use crate::{status, worker::Worker, writes};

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
                let (failed, home) =
                    (Err(Condition { kind: "DeletionError", ..condition }), self.workspace.options.namespace.clone());
                self.is_troubled = true;
                return self
                    .write(application, |current| Ok(status::with_comparison(current, &failed, None, &home, false)))
                    .await
                    .map(drop);
            }
        };
        // An Application that manages itself is not waited for.
        let doomed: Vec<&crate::Item> = compared
            .items
            .iter()
            .filter(|item| {
                !item.id.is_crd()
                    && item.live.meta("uid") != application.meta("uid")
                    && may_remove(&item.live, "Delete")
            })
            .collect();
        if doomed.is_empty() {
            return self.write(application, |current| Ok(with_cascade(current, None))).await.map(drop);
        }
        let fresh = doomed.iter().filter(|item| item.live.meta("deletionTimestamp").is_null());
        futures::future::try_join_all(fresh.map(|item| writes::delete(&compared, item, propagation))).await.map(drop)
    }
}
