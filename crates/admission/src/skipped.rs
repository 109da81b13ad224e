//! What no policy is applied to, so that neither we nor the control plane can be locked out.

use fairway_manifest::Gvk;
use fairway_policy::Request;

pub(crate) const NODES_GROUP: &str = "system:nodes";

/// Kyverno's default `resourceFilters`, by group and kind. A custom kind of the same name is not skipped.
const KINDS: [(&str, &str); 11] = [
    ("", "Binding"),
    ("", "Event"),
    ("", "Node"),
    ("apiregistration.k8s.io", "APIService"),
    ("apps", "ReplicaSet"),
    ("authentication.k8s.io", "TokenReview"),
    ("authorization.k8s.io", "SelfSubjectAccessReview"),
    ("authorization.k8s.io", "SubjectAccessReview"),
    ("events.k8s.io", "Event"),
    ("reports.kyverno.io", "ClusterEphemeralReport"),
    ("reports.kyverno.io", "EphemeralReport"),
];

pub(crate) fn namespaces(own: &str) -> [&str; 4] {
    ["kube-system", "kube-public", "kube-node-lease", own]
}

pub(crate) fn kind(gvk: &Gvk, subresource: &str) -> bool {
    let kind = (gvk.group.as_str(), gvk.kind.as_str());
    KINDS.contains(&kind)
        || matches!(
            (kind, subresource),
            (("", "Pod"), "binding") | (("kyverno.io", "ClusterPolicy" | "Policy"), "status")
        )
}

pub(crate) fn request(request: &Request, own_namespace: &str) -> bool {
    kind(&request.kind, &request.subresource)
        || namespaces(own_namespace).contains(&request.namespace.as_str())
        || request.user().is_some_and(|user| user.field("groups").texts().any(|group| group == NODES_GROUP))
}
