//! An Application has `source` and `revision`, or else `sources` and `revisions`. Here both are one.
//!
//! The revisions of several sources are one text, with `;` between them.

use fairway_manifest::{Text, Value, object};

/// Those of a spec, a sync, its result or an entry of the history.
pub fn of(holder: &Value) -> &[Value] {
    match holder.field("sources").items() {
        [] => holder.given("source").map_or(&[], std::slice::from_ref),
        several => several,
    }
}

pub fn is_several(holder: &Value) -> bool {
    !holder.field("sources").is_empty()
}

/// The field of the holder that has them.
pub fn fields(holder: &Value) -> Value {
    if is_several(holder) {
        object! { "sources": holder.field("sources") }
    } else {
        object! { "source": holder.field("source") }.compact()
    }
}

/// Empty if it has none.
pub fn revision(holder: &Value) -> Text {
    match holder.field("revisions").texts().collect::<Vec<&str>>() {
        several if several.iter().all(|one| one.is_empty()) => holder.field("revision").text().into(),
        several => several.join(";").into(),
    }
}

/// The revision of the source at a position, which may be empty.
pub fn revision_at<'a>(spec: &Value, revision: &'a str, position: usize) -> &'a str {
    if is_several(spec) { revision.split(';').nth(position).unwrap_or_default() } else { revision }
}

/// The field for a revision of the sources of `spec`.
pub fn revision_fields(spec: &Value, revision: &str) -> Value {
    match is_several(spec) && !revision.is_empty() {
        true => object! { "revisions": Value::array(revision.split(';')) },
        false => object! { "revision": revision }.compact(),
    }
}

/// The Application with the sources of `holder`, if that has any.
pub fn replaced(application: &Value, holder: &Value) -> Value {
    let spec = application.field("spec").without(&["source"]).without(&["sources"]).merged(&fields(holder));
    if of(holder).is_empty() { application.clone() } else { application.with(&["spec"], spec) }
}
