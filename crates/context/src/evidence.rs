//! How a controller tells that a request which admission saw was really stored. A later webhook may still refuse it.

use fairway_cluster::version_of;
use fairway_manifest::{Value, object};
use fairway_policy::{Operation, Request};

const MAX_FIELDS: usize = 8;

/// The `object` that a request is about, and for an update the digests of some fields that it changes.
pub fn of(request: &Request) -> Value {
    let (old, new) = (request.review.field("oldObject"), &request.subject);
    let kind = object! { "apiVersion": request.kind.api_version(), "kind": &request.kind.kind, "namespace": &request.namespace };
    let mut fields = Vec::new();
    if request.operation == Operation::Update {
        let own = |object: &Value| {
            ["managedFields", "generation"]
                .iter()
                .fold(object.clone(), |object, key| object.without(&["metadata", key]))
        };
        changes(&own(old), &own(new), &[], &mut fields);
    }
    object! { "object": new.reference().merged(&kind).compact(), "after": old.meta("resourceVersion"), "fields": fields }.compact()
}

/// An object that is being created has no UID yet while it is mutated. It is known by its name and by what was done to it.
pub fn of_mutation(request: &Request, patched: &Request) -> Value {
    if request.operation != Operation::Create {
        return of(patched);
    }
    let mut fields = Vec::new();
    changes(&request.subject, &patched.subject, &[], &mut fields);
    // The API server goes on to fill in defaults, so only what cannot hold any is compared.
    fields.retain(|field| {
        let value = patched.subject.at(&field.field("path").texts().collect::<Vec<&str>>());
        value.as_array().is_none() && value.as_object().is_none() && !value.is_null()
    });
    of(patched).without(&["object", "uid"]).with(&["fields"], fields.into())
}

pub fn is_shown_by(evidence: &Value, object: &Value) -> bool {
    let is_there = |field: &Value| {
        digest(object.at(&field.field("path").texts().collect::<Vec<&str>>())) == *field.field("digest")
    };
    let fields = evidence.field("fields").items();
    fields.is_empty()
        || (version_of(object) > evidence.field("after").text().parse().unwrap_or(0) && fields.iter().all(is_there))
}

fn changes(old: &Value, new: &Value, path: &[&str], out: &mut Vec<Value>) {
    if old == new || out.len() >= MAX_FIELDS {
    } else if old.as_object().is_some() && new.as_object().is_some() {
        for entry in new.entries().iter().chain(old.entries().iter().filter(|entry| new.get(&entry.key).is_none())) {
            changes(old.field(&entry.key), new.field(&entry.key), &[path, &[&entry.key]].concat(), out);
        }
    } else {
        out.push(object! { "path": Value::array(path.iter().copied()), "digest": digest(new) });
    }
}

/// It is short, so that it gives little away about a Secret. A Scale leaves out the zero that its parent has.
fn digest(value: &Value) -> Value {
    Value::Int(if value.as_i64() == Some(0) { &Value::Null } else { value }.digest() as u16 as i64)
}
