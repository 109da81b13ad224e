//! The request that policies judge.

use std::sync::OnceLock;

use fairway_manifest::{Gvk, Text, Value, image::Image, object};

use crate::Requester;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

/// A set of operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operations(u8);

#[derive(Clone, Debug)]
pub struct Request {
    pub operation: Operation,
    /// The type of the resource. For a subresource it is the parent's: Deployment, and not Scale.
    pub kind: Gvk,
    pub subresource: Text,
    /// Empty for what is outside namespaces, a Namespace included.
    pub namespace: Text,
    /// The object, or on deletion the old one.
    pub subject: Value,
    /// Whether it stands for a stored object, which nobody asked for.
    pub is_scan: bool,
    /// The registry of images that name none, if not Docker Hub. Empty for none at all.
    pub default_registry: Option<Text>,
    /// The `request` variable: an AdmissionRequest.
    pub review: Value,
    images: OnceLock<Result<Option<Value>, String>>,
}

impl Operation {
    pub const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operation| operation.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }
}

impl Operations {
    pub const ALL: Self = Self(0b1111);

    pub fn contains(self, operation: Operation) -> bool {
        self.0 & (1 << operation as u8) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Operation> {
        Operation::ALL.into_iter().filter(move |operation| self.contains(*operation))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Those in both, unless there are none.
    pub(crate) fn intersect(self, other: Self) -> Option<Self> {
        Some(Self(self.0 & other.0)).filter(|both| both.0 != 0)
    }
}

impl FromIterator<Operation> for Operations {
    fn from_iter<I: IntoIterator<Item = Operation>>(operations: I) -> Self {
        Self(operations.into_iter().fold(0, |bits, operation| bits | (1 << operation as u8)))
    }
}

impl Request {
    /// Takes the `request` of an AdmissionReview, and the type of the resource that it is about.
    pub fn new(review: Value, kind: Gvk, operation: Operation) -> Self {
        let subject = review.given("object").unwrap_or(review.field("oldObject")).clone();
        let namespace = if is_namespace(&kind) { "" } else { review.field("namespace").text() }.into();
        let subresource = review.field("subResource").text().into();
        Self {
            operation,
            kind,
            subresource,
            namespace,
            subject,
            review,
            is_scan: false,
            default_registry: None,
            images: OnceLock::new(),
        }
    }

    /// A stored object, as if it were being created.
    pub fn for_scan(object: &Value) -> Self {
        let kind = Gvk::of(object);
        let review = object! {
            "operation": "CREATE", "kind": kind.to_fields(), "name": object.name(), "namespace": object.namespace(),
            "object": object, "oldObject": Value::Null,
        };
        Self { is_scan: true, ..Self::new(review, kind, Operation::Create) }
    }

    /// The same request, about a changed object.
    pub fn with_object(&self, object: &Value) -> Self {
        Self {
            subject: object.clone(),
            review: self.review.with(&["object"], object.clone()),
            images: OnceLock::new(),
            ..self.clone()
        }
    }

    /// The object's name, or the prefix that it will be generated from.
    pub fn name(&self) -> &str {
        let names = [self.subject.name(), self.subject.meta("generateName").text(), self.review.field("name").text()];
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
    }

    /// The namespace that it is in, or that it is.
    pub fn home(&self) -> &str {
        if self.is_about_namespace() { self.name() } else { &self.namespace }
    }

    /// The `userInfo`, unless the request has no requester.
    pub fn user(&self) -> Option<&Value> {
        self.review.given("userInfo")
    }

    pub fn is_dry_run(&self) -> bool {
        self.review.field("dryRun").is_true()
    }

    pub(crate) fn is_about_namespace(&self) -> bool {
        is_namespace(&self.kind)
    }

    pub fn requester(&self) -> Option<Requester> {
        self.user().map(|user| Requester {
            name: user.field("username").text().into(),
            groups: user.field("groups").texts().map(Text::from).collect(),
            namespace: self.namespace.clone(),
        })
    }

    /// The requester's namespace and name as a service account. Both are empty for anyone else.
    pub(crate) fn service_account(&self) -> Option<(&str, &str)> {
        let account = self.user()?.field("username").text().strip_prefix("system:serviceaccount:");
        Some(account.and_then(|account| account.split_once(':')).unwrap_or_default())
    }

    /// The request that would have created the old object. It is about that object's own kind and no subresource, so
    /// a rule against scaling or debugging as such finds no earlier violation.
    pub(crate) fn creation_of_old_object(&self) -> Self {
        let review = (self.review.with(&["object"], self.review.field("oldObject").clone()))
            .with(&["oldObject"], Value::Null)
            .without(&["subResource"])
            .with(&["operation"], Operation::Create.name().into());
        Self {
            namespace: self.namespace.clone(),
            default_registry: self.default_registry.clone(),
            ..Self::new(review, Gvk::of(self.review.field("oldObject")), Operation::Create)
        }
    }

    /// The `images` variable, if the object has containers.
    pub(crate) fn images(&self) -> Result<Option<Value>, String> {
        self.images.get_or_init(|| images(&self.subject, self.default_registry.as_deref())).clone()
    }
}

/// The groups that the API server puts a user in by its name alone.
pub fn groups_of(user: &str) -> Vec<String> {
    let home = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split(':').next());
    let own =
        home.into_iter().flat_map(|home| ["system:serviceaccounts".into(), format!("system:serviceaccounts:{home}")]);
    own.chain(["system:authenticated".into()]).collect()
}

fn is_namespace(kind: &Gvk) -> bool {
    kind.kind == "Namespace" && kind.group.is_empty()
}

/// Where a workload has its Pod.
pub(crate) fn template_path(kind: &str) -> Option<&'static [&'static str]> {
    match kind {
        "Pod" => Some(&[]),
        "CronJob" => Some(&["spec", "jobTemplate", "spec", "template"]),
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            Some(&["spec", "template"])
        }
        _ => None,
    }
}

fn images(object: &Value, default_registry: Option<&str>) -> Result<Option<Value>, String> {
    let Some(template) = template_path(object.kind()) else { return Ok(None) };
    let pod_spec = &[template, &["spec"]].concat();
    let mut lists = Vec::new();
    for list in ["containers", "initContainers", "ephemeralContainers"] {
        let mut by_name = Vec::new();
        for (index, container) in object.at(pod_spec).field(list).items().iter().enumerate() {
            let reference = container.field("image").text().trim();
            if reference.is_empty() {
                continue;
            }
            let image = Image::parse_in(reference, default_registry.unwrap_or("docker.io"))
                .map_err(|error| error.to_string())?;
            let fields = object! {
                "registry": image.registry, "path": image.path, "name": image.name(), "tag": image.tag, "digest": image.digest,
                "reference": image.to_string(),
                "referenceWithTag": Image { digest: "", ..image }.to_string(),
                "jsonPointer": format!("/{}/{list}/{index}/image", pod_spec.join("/")),
            };
            let given = fields.entries().iter().filter(|entry| !entry.value.is_empty());
            by_name.push((
                container.field("name").to_text(),
                Value::object(given.map(|entry| (entry.key.clone(), entry.value.clone()))),
            ));
        }
        if !by_name.is_empty() {
            lists.push((list, Value::object(by_name)));
        }
    }
    Ok((!lists.is_empty()).then(|| Value::object(lists)))
}
