//! Checks a policy, an exception or a global context entry when it is submitted.

use fairway_cluster::Discovery;
use fairway_manifest::Value;
use fairway_policy::{Exception, Global, Permission, Policy, Problem, RuleKind, Setting, Severity, TTL_LABEL};

use crate::{
    coverage::Coverage,
    registration::check_conditions,
    status::NO_SCANS,
    webhook::{Verdict, Webhook},
};

#[derive(Default)]
struct Remarks {
    errors: Vec<String>,
    warnings: Vec<String>,
}

pub(crate) async fn check(webhook: &Webhook, review: &Value) -> Verdict {
    let (object, old, mut remarks) = (review.field("object"), review.field("oldObject"), Remarks::default());
    let what = match object.kind() {
        "PolicyException" => {
            remarks.add(Exception::compile(object, Setting::Cluster).1);
            if !webhook
                .engine
                .published(&webhook.engine.loaded(), Value::Null)
                .honours_exceptions_in(object.namespace())
            {
                remarks.warnings.push(match &webhook.engine.options.exception_namespace {
                    Some(allowed) => {
                        format!("exceptions count only in the namespace {allowed}, so this one has no effect")
                    }
                    None => "exceptions are not enabled, so this one has no effect".to_owned(),
                });
            }
            "exception"
        }
        "GlobalContextEntry" => {
            remarks.add(Global::compile(object).err().unwrap_or_default());
            "entry"
        }
        _ => {
            let compiled = tokio::task::block_in_place(|| fairway_policy::compile(object, Setting::Cluster));
            remarks.add(compiled.problems);
            remarks.check_in_cluster(webhook, &compiled.policy).await;
            remarks.check_update(old, object);
            "policy"
        }
    };
    let Remarks { errors, warnings } = remarks;
    // What is stored and cannot be run may still have its labels or finalizers changed.
    if errors.is_empty() || object.field("spec") == old.field("spec") {
        return Verdict { warnings: [errors, warnings].concat(), ..Verdict::default() };
    }
    Verdict {
        denial: Some(format!("{what} `{}`: {}", object.name(), errors.join("\n  "))),
        warnings,
        ..Verdict::default()
    }
}

pub(crate) fn check_ttl(review: &Value) -> Verdict {
    let label = review.field("object").meta("labels").get(TTL_LABEL).map(Value::text);
    let unread = label.filter(|label| fairway_policy::expiry(label, jiff::Timestamp::now()).is_none());
    let warning = unread.map(|label| format!("{TTL_LABEL} is `{label}`, which is none of 2h, 2027-01-31 and 2027-01-31T120000Z, so nothing will be deleted"));
    Verdict { warnings: warning.into_iter().collect(), ..Verdict::default() }
}

impl Remarks {
    fn add(&mut self, problems: Vec<Problem>) {
        for problem in problems {
            (if problem.severity == Severity::Error { &mut self.errors } else { &mut self.warnings })
                .push(problem.to_string());
        }
    }

    async fn check_in_cluster(&mut self, webhook: &Webhook, policy: &Policy) {
        let (engine, options) = (&webhook.engine, &webhook.options);
        let (discovery, loaded) = (engine.kinds(), engine.loaded());
        let coverage = Coverage::of(policy, &discovery, &loaded.settings);
        (if coverage.is_out_of_scope { &mut self.errors } else { &mut self.warnings }).extend(coverage.gaps);
        if let Some(own) =
            policy.namespace.as_deref().filter(|own| loaded.settings.skipped_namespaces().any(|name| name == *own))
        {
            self.warnings.push(format!("requests in the namespace {own} are never judged"));
        }
        self.warnings
            .extend((!policy.admission && engine.options.scan_interval.is_none()).then(|| NO_SCANS.to_owned()));
        if !policy.match_conditions.is_empty() {
            let objection = check_conditions(&engine.cluster, &policy.match_conditions)
                .await
                .unwrap_or_else(|error| Err(error.to_string()));
            self.errors.extend(objection.err().map(|objection| format!("spec.webhookConfiguration: {objection}")));
        }
        let duties: Vec<Permission> = policy.rules.iter().flat_map(|rule| rule.duty.permissions.clone()).collect();
        duties.iter().for_each(|permission| self.check_scope(permission, policy, &discovery));
        if !self.errors.is_empty() {
            return;
        }
        let matched = |is_meant: fn(RuleKind) -> bool,
                       verbs: &'static [&'static str],
                       namespace: Option<&str>|
         -> Vec<Permission> {
            let targets = policy.rules.iter().filter(|rule| is_meant(rule.kind)).flat_map(|rule| &rule.targets);
            let kinds: std::collections::BTreeSet<_> =
                targets.map(|target| target.kind.parent()).filter(|kind| kind.kind != "*").collect();
            kinds.into_iter().map(|kind| Permission::new(verbs, kind, namespace.unwrap_or_default())).collect()
        };
        let background = [duties, matched(RuleKind::is_deferred, &["list", "watch"], None)].concat();
        let cleanup = matched(|kind| kind == RuleKind::Cleanup, &["list", "delete"], policy.namespace.as_deref());
        let reports = if policy.is_reported {
            matched(|kind| kind == RuleKind::Validate, &["list", "watch"], None)
        } else {
            Vec::new()
        };
        let (background, cleanup, reports) = tokio::join!(
            options.background.lacks("background", &background, &engine.cluster, &discovery),
            options.cleanup.lacks("cleanup", &cleanup, &engine.cluster, &discovery),
            options.reports.lacks("reports", &reports, &engine.cluster, &discovery),
        );
        self.errors.extend(background.into_iter().chain(cleanup));
        self.warnings.extend(reports);
    }

    fn check_scope(&mut self, permission: &Permission, policy: &Policy, discovery: &Discovery) {
        let (kind, served) = (&permission.kind, fairway_context::resources(&permission.kind, discovery));
        let Some(resource) = served.first() else {
            return self.warnings.push(format!("the cluster serves no kind {kind}"));
        };
        self.errors.extend(match (resource.is_namespaced, permission.generates_in_namespace) {
            (false, _) if policy.namespace.is_some() => {
                Some(format!("{kind} is not namespaced, so a Policy cannot act on it"))
            }
            (true, Some(false)) => Some(format!("{kind} is namespaced, so `generate` needs a `namespace`")),
            (false, Some(true)) => Some(format!("{kind} is not namespaced, so `generate` takes no `namespace`")),
            _ => None,
        });
    }

    /// A narrower rule would delete what it has synchronized, so that takes a new rule.
    fn check_update(&mut self, old: &Value, new: &Value) {
        let [old_rules, new_rules] = [old, new].map(|policy| policy.at(&["spec", "rules"]).items());
        for before in old_rules.iter().filter(|rule| !rule.field("generate").is_empty()) {
            let Some(after) = new_rules.iter().find(|rule| rule.field("name") == before.field("name")) else {
                continue;
            };
            let (name, [was, is]) = (before.field("name").text(), [before, after].map(|rule| rule.field("generate")));
            let changed = ["match", "exclude", "context", "preconditions"]
                .into_iter()
                .find(|key| before.field(key) != after.field(key));
            let is_retargeted = ["apiVersion", "kind", "name", "namespace", "clone", "cloneList"]
                .iter()
                .any(|key| was.field(key) != is.field(key));
            if let Some(key) = changed
                .filter(|_| !is_retargeted && was.field("synchronize").is_true() && is.field("synchronize").is_true())
            {
                self.errors.push(format!(
                    "changes of immutable fields of a rule spec in a generate rule is disallowed: a change to `{key}` of the rule \
                     {name} could delete what it has generated; turn `synchronize` off for the change"
                ));
            }
            if is_retargeted {
                self.warnings.push(format!(
                    "no synchronization will be performed to the old target resource upon policy updates: rule {name}"
                ));
            }
        }
    }
}
