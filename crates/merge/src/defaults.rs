//! What the API server fills in before admission sees an object, as far as rules commonly read it.

use std::sync::LazyLock;

use fairway_manifest::{Entry, Gvk, Object, Text, Value, image::Image, object};

/// Each shape is a map of defaults. `key?` has those for a map or the items of a list that is there already.
const SHAPES: &str = r#"
probe: &probe {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3, "httpGet?": &http {path: /, scheme: HTTP}}
container: &container
  resources: {}
  terminationMessagePath: /dev/termination-log
  terminationMessagePolicy: File
  ports?: {protocol: TCP}
  env?: {"valueFrom?": {"fieldRef?": {apiVersion: v1}}}
  livenessProbe?: *probe
  readinessProbe?: *probe
  startupProbe?: *probe
  lifecycle?: {"postStart?": {"httpGet?": *http}, "preStop?": {"httpGet?": *http}}
pod: &pod
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  containers?: *container
  initContainers?: *container
  volumes?: {"secret?": &mode {defaultMode: 420}, "configMap?": *mode, "projected?": *mode, "downwardAPI?": *mode, "hostPath?": {type: ""}}
template: &template {spec: *pod}
claim: &claim {spec: {volumeMode: Filesystem}}
/Pod:
  spec: {<<: *pod, enableServiceLinks: true, serviceAccountName: default}
/PersistentVolumeClaim: *claim
/Secret: {type: Opaque}
/Service: {spec: {type: ClusterIP, sessionAffinity: None, "ports?": {protocol: TCP}}}
/ReplicationController: {spec: {replicas: 1, template: *template}}
apps/ReplicaSet: {spec: {replicas: 1, template: *template}}
apps/Deployment:
  spec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {type: RollingUpdate}, template: *template}
apps/DaemonSet: {spec: {revisionHistoryLimit: 10, updateStrategy: {type: RollingUpdate}, template: *template}}
apps/StatefulSet:
  spec: {replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, updateStrategy: {type: RollingUpdate},
         template: *template, "volumeClaimTemplates?": *claim}
batch/Job: {spec: {backoffLimit: 6, parallelism: 1, completionMode: NonIndexed, suspend: false, template: *template}}
batch/CronJob:
  spec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1,
         jobTemplate: {spec: {template: *template}}}
autoscaling/HorizontalPodAutoscaler: {spec: {minReplicas: 1}}
networking.k8s.io/NetworkPolicy: {spec: {"ingress?": &rule {"ports?": {protocol: TCP}}, "egress?": *rule}}
"#;

/// Go leaves these out where they are false or empty.
const OMITTED: [&str; 7] = ["hostNetwork", "hostPID", "hostIPC", "readOnly", "labels", "annotations", "nodeSelector"];

static BUILT_IN: LazyLock<Value> = LazyLock::new(|| {
    fairway_manifest::read(SHAPES).ok().and_then(|mut all| Some(all.pop()?.value)).unwrap_or_default()
});

/// `crd` is the definition of a custom kind, or null. Lines are kept.
pub fn with_defaults(object: &Value, crd: &Value) -> Value {
    let gvk = Gvk::of(object);
    if !crate::keys::is_built_in(&gvk.group)
        && !matches!(&*gvk.group, "networking.k8s.io" | "rbac.authorization.k8s.io")
    {
        let versions = crd.at(&["spec", "versions"]).items();
        let own = versions.iter().find(|version| version.field("name").text() == gvk.version);
        return by_schema(object, own.map_or(&Value::Null, |version| version.at(&["schema", "openAPIV3Schema"])));
    }
    let object = filled(&decoded(object, false), BUILT_IN.field(&format!("{}/{}", gvk.group, gvk.kind)));
    let spec = object.field("spec");
    let derived = match gvk.kind.as_str() {
        "Namespace" => {
            return object.with(&["metadata", "labels", "kubernetes.io/metadata.name"], object.name().into());
        }
        "Pod" => return object.with(&["spec"], pod(spec, true)),
        "Service" => {
            let port = |port: &Value| filled(port, &object! { "targetPort": port.field("port") });
            return change(&object, &["spec", "ports"], &port);
        }
        "RoleBinding" | "ClusterRoleBinding" => {
            let group = object! { "apiGroup": "rbac.authorization.k8s.io" };
            let subject = |one: &Value| if one.kind() == "ServiceAccount" { one.clone() } else { filled(one, &group) };
            return change(&change(&object, &["subjects"], &subject), &["roleRef"], &subject);
        }
        "NetworkPolicy" => {
            let types = ["Ingress"].into_iter().chain((!spec.field("egress").is_empty()).then_some("Egress"));
            object! { "policyTypes": Value::array(types) }
        }
        "Job" if spec.at(&["parallelism"]) == &Value::Int(1) => object! { "completions": 1 },
        "Deployment" if spec.at(&["strategy", "type"]).text() == "RollingUpdate" => {
            object! { "strategy": object! { "rollingUpdate": object! { "maxSurge": "25%", "maxUnavailable": "25%" } } }
        }
        _ => Value::Null,
    };
    let object = change(&object, &["spec"], &|spec| filled(spec, &derived));
    let templates = [&["spec", "template", "spec"][..], &["spec", "jobTemplate", "spec", "template", "spec"]];
    templates.into_iter().fold(object, |object, keys| change(&object, keys, &|spec| pod(spec, false)))
}

fn pod(spec: &Value, is_real: bool) -> Value {
    let container = |container: &Value| {
        let is_latest = Image::parse(container.field("image").text()).is_ok_and(|image| image.tag == "latest");
        let policy = object! { "imagePullPolicy": if is_latest { "Always" } else { "IfNotPresent" } };
        let limits = container.field("resources").given("limits").filter(|_| is_real);
        filled(&filled(container, &policy), &object! { "resources": object! { "requests": limits }.compact() })
    };
    ["containers", "initContainers"].into_iter().fold(spec.clone(), |spec, key| change(&spec, &[key], &container))
}

/// With `each` applied to the map at `keys`, or to the items of the list there.
fn change(object: &Value, keys: &[&str], each: &dyn Fn(&Value) -> Value) -> Value {
    match object.at(keys) {
        Value::Array(items) => object.with(keys, Value::array(items.iter().map(each))),
        map @ Value::Object(_) => object.with(keys, each(map)),
        _ => object.clone(),
    }
}

fn filled(value: &Value, shape: &Value) -> Value {
    shape.entries().iter().fold(value.clone(), |value, Entry { key, value: default, .. }| match key.strip_suffix('?') {
        Some(key) => change(&value, &[key], &|inner| filled(inner, default)),
        None if default.as_object().is_some() => {
            let empty = Value::Object(Object::default());
            value.with(&[key], filled(value.given(key).unwrap_or(&empty), default))
        }
        None if value.given(key).is_none() => value.with(&[key], default.clone()),
        None => value,
    })
}

/// As it comes out of Go's types. In a map of strings, null is the empty one.
fn decoded(value: &Value, holds_strings: bool) -> Value {
    let each = |entry: &Entry| {
        let is_omitted =
            OMITTED.contains(&entry.key.as_str()) && (entry.value.is_empty() || entry.value == false.into());
        let value = match &entry.value {
            Value::Null if holds_strings => Text::default().into(),
            text if holds_strings => text.clone(),
            Value::Null => return None,
            Value::Array(items) if items.is_empty() => return None,
            _ if is_omitted => return None,
            other => decoded(
                other,
                matches!(&*entry.key, "labels" | "annotations" | "matchLabels" | "nodeSelector" | "data"),
            ),
        };
        Some(Entry { key: entry.key.clone(), value, line: entry.line })
    };
    match value {
        Value::Array(items) => Value::array(items.iter().map(|item| decoded(item, false))),
        Value::Object(map) => Value::Object(Object::take(&mut map.entries().iter().filter_map(each).collect(), 0)),
        other => other.clone(),
    }
}

fn by_schema(value: &Value, schema: &Value) -> Value {
    match value {
        Value::Array(items) if !schema.is_null() => {
            Value::array(items.iter().map(|item| by_schema(item, schema.field("items"))))
        }
        Value::Object(_) => schema.field("properties").entries().iter().fold(value.clone(), |value, property| {
            match value.given(&property.key).or(property.value.given("default")) {
                Some(inner) => value.with(&[&property.key], by_schema(inner, &property.value)),
                None => value,
            }
        }),
        other => other.clone(),
    }
}
