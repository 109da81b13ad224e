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
    field("generateExisting", &Flag, "Concerns generate rules only."),
    field("generateExistingOnPolicyUpdate", &Flag, "Concerns generate rules only."),
    field("useServerSideApply", &Flag, "Concerns generate rules only."),
    field("mutateExistingOnPolicyUpdate", &Flag, "Concerns mutate rules only."),
]);

#[rustfmt::skip]
static WEBHOOK: Shape = Record(&[
    field("failurePolicy", &FAILURE_POLICY, "Whether a request that an Enforce rule cannot judge is denied (Fail, the default) or admitted."),
    field("timeoutSeconds", &Integer, "How long the API server waits, from 1 to 30. The default is 10."),
    unbuilt("matchConditions"),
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
    field("skipBackgroundRequests", &Flag, "Concerns mutate and generate rules only."),
    unbuilt("mutate"),
    unbuilt("generate"),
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
    command_line_only("globalReference", &GLOBAL_REFERENCE),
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
    field("method", &Choice(&["GET", "POST"]), "The default is GET."),
    field(
        "data",
        &List(&Record(&[required("key", &Text, "A key."), field("value", &Any, "Its value.")])),
        "The body of a POST.",
    ),
    field("jmesPath", &Text, "An expression over the answer."),
    field("default", &Any, "The value of the variable when the call fails."),
    command_line_only("service", &SERVICE),
]);

static SERVICE: Shape = Record(&[
    required("url", &Text, "The URL."),
    field("caBundle", &Text, "The certificates to trust."),
    field("headers", &Any, "Headers to send."),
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
    unbuilt("assert"),
    unbuilt("cel"),
    unbuilt("manifests"),
    unbuilt("podSecurity"),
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
