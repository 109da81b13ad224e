//! The fields of a policy. The check at submission and the CRDs both come from these tables.

use super::shape::{
    Field,
    Shape::{self, Any, Choice, Flag, Integer, List, ListOr, Record, Text, TextMap},
    Status,
};

const fn field(name: &'static str, shape: &'static Shape, description: &'static str) -> Field {
    Field { name, shape, description, status: Status::Optional }
}

const fn required(name: &'static str, shape: &'static Shape, description: &'static str) -> Field {
    Field { name, shape, description, status: Status::Required }
}

const fn unbuilt(name: &'static str) -> Field {
    Field {
        name,
        shape: &Any,
        description: "Not supported yet: a policy that uses it is refused.",
        status: Status::Unbuilt,
    }
}

const fn command_line_only(name: &'static str, shape: &'static Shape) -> Field {
    let description = "Not supported in a cluster yet. On the command line, given values stand in for it.";
    Field { name, shape, description, status: Status::CommandLineOnly }
}

static TEXTS: Shape = List(&Text);
static ACTION: Shape = Choice(&["Audit", "Enforce", "audit", "enforce"]);
static METHOD: Shape = Choice(&["GET", "POST"]);
static PAIRS: Shape = List(&Record(&[required("key", &Text, "A key."), field("value", &Any, "Its value.")]));
static FAILURE_POLICY: Shape = Choice(&["Fail", "Ignore"]);

pub(super) static POLICY: Shape = Record(&[
    required("apiVersion", &Choice(&["kyverno.io/v1", "kyverno.io/v2beta1"]), ""),
    required("kind", &Text, ""),
    field("metadata", &Any, ""),
    required("spec", &SPEC, ""),
    field("status", &Any, ""),
]);

#[rustfmt::skip]
pub(super) static SPEC: Shape = Record(&[
    field("rules", &List(&RULE), "The rules, applied in order."),
    field("admission", &Flag, "Whether requests to the API server are judged."),
    field("background", &Flag, "Whether the policy is fit for scans of stored objects, which have no requester and no subresources."),
    field("applyRules", &Choice(&["All", "One"]), "With One, the first rule that passes or fails is the last."),
    field("emitWarning", &Flag, "Whether failures that do not block are returned to the client as warnings."),
    field("validationFailureAction", &ACTION, "The action for rules that name none. Audit admits; Enforce denies."),
    field("validationFailureActionOverrides", &OVERRIDES, "Other actions for some namespaces, for rules that name no action."),
    field("webhookConfiguration", &WEBHOOK, "How the API server calls for this policy."),
    field("failurePolicy", &FAILURE_POLICY, "The older place of webhookConfiguration.failurePolicy."),
    field("webhookTimeoutSeconds", &Integer, "The older place of webhookConfiguration.timeoutSeconds."),
    field("schemaValidation", &Flag, "Has no effect, in Kyverno too."),
    field("generateExisting", &Flag, "The default of generate.generateExisting."),
    field("generateExistingOnPolicyUpdate", &Flag, "The older name of generateExisting."),
    field("useServerSideApply", &Flag, "Whether generated objects are applied on the server, which keeps the fields that others add."),
    field("mutateExistingOnPolicyUpdate", &Flag, "The default of mutate.mutateExistingOnPolicyUpdate."),
]);

pub(super) static EXCEPTION: Shape = Record(&[
    required("apiVersion", &Choice(&["kyverno.io/v2", "kyverno.io/v2beta1", "kyverno.io/v2alpha1"]), ""),
    required("kind", &Text, ""),
    field("metadata", &Any, ""),
    required("spec", &EXCEPTION_SPEC, ""),
]);

#[rustfmt::skip]
pub(super) static EXCEPTION_SPEC: Shape = Record(&[
    required("exceptions", &List(&Record(&[
        required("policyName", &Text, "A ClusterPolicy's name, or a Policy's namespace/name."),
        required("ruleNames", &TEXTS, "Its rules, with wildcards. Generated ones start with `autogen-`."),
    ])), "The rules that are skipped."),
    field("match", &FILTER, "The requests that they are skipped for."),
    field("conditions", &CONDITIONS, "These must hold too."),
    field("background", &Flag, "Whether it also holds in scans. The default is true."),
    field("podSecurity", &CONTROLS, "For a podSecurity rule, the controls that are excused. Without any, it is skipped whole."),
]);

pub(super) static CLEANUP: Shape = Record(&[
    required("apiVersion", &Choice(&["kyverno.io/v2", "kyverno.io/v2beta1"]), ""),
    required("kind", &Text, ""),
    field("metadata", &Any, ""),
    required("spec", &CLEANUP_SPEC, ""),
    field("status", &Any, ""),
]);

#[rustfmt::skip]
pub(super) static CLEANUP_SPEC: Shape = Record(&[
    required("schedule", &Text, "When it runs: five cron fields in UTC, or a form such as @daily or @every 1h."),
    field("match", &FILTER, "The objects that may be deleted."),
    field("exclude", &FILTER, "The objects among those that stay."),
    field("context", &CONTEXT, "Variables for the conditions."),
    field("conditions", &CONDITIONS, "An object is deleted if these hold. It is the variable `target`."),
    field("deletionPropagationPolicy", &Choice(&["Foreground", "Background", "Orphan"]), "What becomes of its dependents."),
]);

pub(super) static GLOBAL: Shape = Record(&[
    required("apiVersion", &Text, ""),
    required("kind", &Text, ""),
    field("metadata", &Any, ""),
    required("spec", &GLOBAL_SPEC, ""),
    field("status", &Any, ""),
]);

#[rustfmt::skip]
pub(super) static GLOBAL_SPEC: Shape = Record(&[
    field("kubernetesResource", &Record(&[
        field("group", &Text, "Empty for the core group."),
        required("version", &Text, "Such as v1."),
        required("resource", &Text, "The plural, such as deployments."),
        field("namespace", &Text, "Empty for all."),
    ]), "A list of objects, kept current by a watch."),
    field("apiCall", &Record(&[
        field("urlPath", &Text, "A path on the API server."),
        field("service", &SERVICE, "Another HTTP service."),
        field("method", &METHOD, "The default is GET."),
        field("data", &PAIRS, "The body of a POST."),
        field("refreshInterval", &Text, "How often it is called. The default is 10m."),
        field("retryLimit", &Integer, "How many attempts each refresh gets. The default is 3."),
    ]), "The answer to a call that is repeated."),
    field("projections", &List(&Record(&[
        required("name", &Text, "A policy reads it as entry.name."),
        required("jmesPath", &Text, "An expression over the data."),
    ])), "Parts of the data, computed once for each change."),
]);

#[rustfmt::skip]
static WEBHOOK: Shape = Record(&[
    field("failurePolicy", &FAILURE_POLICY, "Whether a request that an Enforce rule cannot judge is denied (Fail, the default) or admitted."),
    field("timeoutSeconds", &Integer, "How long the API server waits, from 1 to 30. The default is 10."),
    field("matchConditions", &List(&Record(&[
        required("name", &Text, "Unique in the list."),
        required("expression", &Text, "A condition in CEL."),
    ])), "Unless these hold, the API server does not call for this policy."),
]);

static OVERRIDES: Shape = List(&Record(&[
    required("action", &ACTION, "The action in these namespaces."),
    field("namespaces", &TEXTS, "Names, with wildcards."),
    field("namespaceSelector", &SELECTOR, "Labels that the namespace must have."),
]));

#[rustfmt::skip]
static RULE: Shape = Record(&[
    required("name", &Text, "Unique in the policy, and at most 63 characters."),
    field("match", &FILTER, "The requests that the rule applies to."),
    field("exclude", &FILTER, "The requests among those that it leaves alone."),
    field("context", &CONTEXT, "Variables. Each is loaded when first used, and sees those before it."),
    field("preconditions", &CONDITIONS, "Unless these hold, the rule is skipped."),
    field("validate", &VALIDATE, "What the object must be like."),
    field("reportProperties", &TextMap, "Added to the rule's results in a report."),
    field("skipBackgroundRequests", &Flag, "Whether the background controller's own requests set off no generate rule or targets. The default is true."),
    field("mutate", &MUTATE, "How the object, or the targets, are changed."),
    field("generate", &GENERATE, "Objects to make when the rule matches."),
    unbuilt("verifyImages"),
    unbuilt("imageExtractors"),
    unbuilt("celPreconditions"),
]);

static FILTERS: Shape = List(&FILTER);
static FILTER: Shape = Record(&[
    field("any", &FILTERS, "At least one entry must hold. Entries have these same fields."),
    field("all", &FILTERS, "Every entry must hold. Entries have these same fields."),
    field("resources", &RESOURCES, "What the object must be. Every given field must hold."),
    field("subjects", &List(&SUBJECT), "The requester is one of these."),
    field("users", &TEXTS, "The requester's name is one of these, with wildcards."),
    field("roles", &TEXTS, "The requester is bound to one of these Roles, each written namespace:name."),
    field("clusterRoles", &TEXTS, "The requester is bound to one of these ClusterRoles."),
]);

static RESOURCES: Shape = Record(&[
    field("kinds", &TEXTS, "Each is [[group/]version/]Kind[/subresource], with wildcards. None means every kind."),
    field("operations", &List(&Choice(&["CREATE", "UPDATE", "DELETE", "CONNECT"])), "None means all."),
    field("name", &Text, "The older spelling of one entry in names."),
    field("names", &TEXTS, "Names, with wildcards."),
    field("namespaces", &TEXTS, "Namespaces, with wildcards."),
    field("selector", &SELECTOR, "Labels that the object must have."),
    field("labelSelector", &SELECTOR, "The same as selector."),
    field("annotations", &TextMap, "Annotations that the object must have, with wildcards."),
    field("annotationSelector", &SELECTOR, "A selector over the object's annotations."),
    field("namespaceSelector", &SELECTOR, "Labels that the object's namespace must have."),
]);

static SUBJECT: Shape = Record(&[
    required("kind", &Choice(&["User", "Group", "ServiceAccount"]), "What the name is the name of."),
    required("name", &Text, "The name, with wildcards."),
    field("namespace", &Text, "The namespace of a ServiceAccount."),
    field("apiGroup", &Text, "As in a RoleBinding. It is not compared."),
]);

static SELECTOR: Shape = Record(&[
    field("matchLabels", &TextMap, "Pairs that must be there. Keys and values may have wildcards."),
    field("matchExpressions", &List(&REQUIREMENT), "Requirements that must all hold."),
]);

static REQUIREMENT: Shape = Record(&[
    required("key", &Text, "The key."),
    required("operator", &Choice(&["In", "NotIn", "Exists", "DoesNotExist"]), "How it is tested."),
    field("values", &TEXTS, "The values for In and NotIn."),
]);

static CONTEXT: Shape = List(&Record(&[
    required("name", &Text, "The name of the variable."),
    field("variable", &VARIABLE, "A value that is given or computed."),
    field("configMap", &CONFIG_MAP, "A ConfigMap's data and metadata."),
    field("apiCall", &API_CALL, "The answer of the API server."),
    command_line_only("imageRegistry", &IMAGE_REGISTRY),
    field("globalReference", &GLOBAL_REFERENCE, "The data of a GlobalContextEntry."),
]));

static VARIABLE: Shape = Record(&[
    field("value", &Any, "Any value, which may hold variables."),
    field("jmesPath", &Text, "An expression over the value or, without one, over the rule's variables."),
    field("default", &Any, "Used when the expression fails or gives null."),
]);

static CONFIG_MAP: Shape = Record(&[
    required("name", &Text, "Its name."),
    field("namespace", &Text, "Its namespace. The default is a Policy's own, and otherwise `default`."),
]);

static API_CALL: Shape = Record(&[
    field("urlPath", &Text, "The path and query. A Policy may only GET inside its own namespace."),
    field("method", &METHOD, "The default is GET."),
    field("data", &PAIRS, "The body of a POST."),
    field("jmesPath", &Text, "An expression over the answer."),
    field("default", &Any, "The value of the variable when the call fails."),
    field("service", &SERVICE, "Another HTTP service, in place of a urlPath."),
]);

static SERVICE: Shape = Record(&[
    required("url", &Text, "The URL."),
    field("caBundle", &Text, "The certificates to trust."),
    field("headers", &PAIRS, "Headers to send."),
]);

static IMAGE_REGISTRY: Shape = Record(&[
    required("reference", &Text, "The image."),
    field("jmesPath", &Text, "An expression over what the registry says."),
    field("imageRegistryCredentials", &Any, "How to log in."),
]);

static GLOBAL_REFERENCE: Shape =
    Record(&[required("name", &Text, "The entry's name."), field("jmesPath", &Text, "An expression over its value.")]);

static CONDITIONS: Shape =
    ListOr(&CONDITION, &Record(&[field("any", &List(&CONDITION), ""), field("all", &List(&CONDITION), "")]));

static CONDITION: Shape = Record(&[
    field("key", &Any, ""),
    required("operator", &Text, ""),
    field("value", &Any, ""),
    field("message", &Text, ""),
]);

static DENY: Shape =
    Record(&[field("conditions", &CONDITIONS, "Lists under `any` and `all`, each of key, operator and value.")]);

#[rustfmt::skip]
static VALIDATE: Shape = Record(&[
    field("message", &Text, "What a failure says. It may hold variables."),
    field("failureAction", &ACTION, "Audit admits; Enforce denies."),
    field("failureActionOverrides", &OVERRIDES, "Other actions for some namespaces."),
    field("allowExistingViolations", &Flag, "Whether an object that already fails the rule may still be updated. The default is true."),
    field("pattern", &Any, "The shape that the object must have."),
    field("anyPattern", &List(&Any), "Shapes of which the object must have one."),
    field("deny", &DENY, "The rule fails when these conditions hold, or always if there are none."),
    field("foreach", &LOOPS, "Checks for each element of a list."),
    field("assert", &Any, "A tree of fields and (expressions), with the values that they must have."),
    field("podSecurity", &POD_SECURITY, "A level of the Pod Security Standards."),
    unbuilt("cel"),
    unbuilt("manifests"),
]);

static LOOPS: Shape = List(&LOOP);
static LOOP: Shape = Record(&[
    required("list", &Text, "An expression that gives the elements."),
    field(
        "elementScope",
        &Flag,
        "Whether patterns are matched against the element. By default they are if it is a map.",
    ),
    field("context", &CONTEXT, "Variables for each element."),
    field("preconditions", &CONDITIONS, "Unless these hold, the element is skipped."),
    field("pattern", &Any, "The shape that it must have."),
    field("anyPattern", &List(&Any), "Shapes of which it must have one."),
    field("deny", &DENY, "The rule fails when these conditions hold."),
    field("foreach", &LOOPS, "Inner loops, with these same fields."),
]);

static POD_SECURITY: Shape = Record(&[
    required("level", &Choice(&["privileged", "baseline", "restricted"]), "The level."),
    field("version", &Text, "The Kubernetes version of the standards, such as v1.30. The default is latest."),
    field("exclude", &CONTROLS, "Controls that are excused."),
]);

static CONTROLS: Shape = List(&Record(&[
    required("controlName", &Text, "As the standards call it."),
    field(
        "images",
        &TEXTS,
        "The containers that it is excused for, with wildcards. Without any, the Pod's own fields.",
    ),
    field("restrictedField", &Text, "Only this field, with [*] for an index."),
    field("values", &TEXTS, "Only these values of it, with wildcards."),
]));

#[rustfmt::skip]
static MUTATE: Shape = Record(&[
    field("patchStrategicMerge", &Any, "Laid over the object. Keys may have the anchors (), <() and +()."),
    field("patchesJson6902", &Text, "A JSON Patch, as YAML or JSON text."),
    field("foreach", &MUTATE_LOOPS, "A patch for each element of a list."),
    field("targets", &List(&TARGET), "Stored objects to change, in place of the one that matched."),
    field("mutateExistingOnPolicyUpdate", &Flag, "Whether the targets are also changed for what matches when the policy is stored."),
]);

static MUTATE_LOOPS: Shape = List(&MUTATE_LOOP);
static MUTATE_LOOP: Shape = Record(&[
    required("list", &Text, "An expression that gives the elements."),
    field("order", &Choice(&["Ascending", "Descending"]), "By default, Descending for a patchStrategicMerge."),
    field("context", &CONTEXT, "Variables for each element."),
    field("preconditions", &CONDITIONS, "Unless these hold, the element is skipped."),
    field("patchStrategicMerge", &Any, "Laid over the whole object."),
    field("patchesJson6902", &Text, "A JSON Patch for the whole object."),
    field("foreach", &MUTATE_LOOPS, "Inner loops, with these same fields."),
]);

static TARGET: Shape = Record(&[
    field("apiVersion", &Text, "Its version."),
    required("kind", &Text, "Its kind, or Kind/subresource."),
    field("namespace", &Text, "With wildcards. A Policy's targets are in its own."),
    field("name", &Text, "With wildcards. Empty means any."),
    field("uid", &Text, "Only the object with this UID."),
    field("selector", &Any, "Labels that it must have."),
    field("context", &CONTEXT, "Variables for each target, which is `target`."),
    field("preconditions", &CONDITIONS, "Unless these hold, the target is skipped."),
]);

/// The fields that say what is made, after those that are given.
macro_rules! generated {
    ($($own:expr),* $(,)?) => {
        Record(&[
            $($own,)*
            field("apiVersion", &Text, "The version of what is made."),
            field("kind", &Text, "Its kind."),
            field("name", &Text, "Its name."),
            field("namespace", &Text, "Its namespace. For a Policy, its own."),
            field("uid", &Text, "Has no effect, in Kyverno too."),
            field("data", &Any, "Its content."),
            field("clone", &CLONE, "An object of the same kind to copy."),
            field("cloneList", &CLONE_LIST, "Objects to copy under their own names."),
        ])
    };
}

static GENERATE: Shape = generated![
    field("synchronize", &Flag, "Whether what is made is kept as the rule says, and goes with its trigger."),
    field("generateExisting", &Flag, "Whether what matches when the policy is stored is served too."),
    field("orphanDownstreamOnPolicyDelete", &Flag, "Whether synchronized objects stay when the rule goes."),
    field("foreach", &List(&GENERATE_LOOP), "Objects for each element of a list."),
];

static GENERATE_LOOP: Shape = generated![
    required("list", &Text, "An expression that gives the elements."),
    field("context", &CONTEXT, "Variables for each element."),
    field("preconditions", &CONDITIONS, "Unless these hold, the element is skipped."),
];

static CLONE: Shape = Record(&[field("namespace", &Text, "Its namespace."), field("name", &Text, "Its name.")]);

static CLONE_LIST: Shape = Record(&[
    field("namespace", &Text, "Their namespace."),
    field("kinds", &TEXTS, "Each is [group/]version/Kind."),
    field("selector", &SELECTOR, "Labels that they must have."),
]);
