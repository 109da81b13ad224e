//! Base64, digests, and documents held in strings.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::json;
use sha2::Digest;

use super::{Call, Function, Returned, Type as T, function};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("base64_decode", &[T::String], "string", "the text that base64 stands for", base64_decode),
    function("base64_encode", &[T::String], "string", "the text in base64", |call| Ok(STANDARD.encode(call.text(0)).into())),
    function("md5", &[T::String], "string", "the MD5 digest, in hex", digest::<md5::Md5>),
    function("parse_json", &[T::String], "any", "the value that JSON text stands for", parse_json),
    function("parse_yaml", &[T::String], "any", "the value that the first YAML document stands for", parse_yaml),
    function("sha1", &[T::String], "string", "the SHA-1 digest, in hex", digest::<sha1::Sha1>),
    function("sha256", &[T::String], "string", "the SHA-256 digest, in hex", digest::<sha2::Sha256>),
];

fn base64_decode(call: &Call<'_>) -> Returned {
    let bytes = STANDARD.decode(call.text(0).replace(['\r', '\n'], "")).map_err(|error| call.error(error))?;
    Ok((*String::from_utf8_lossy(&bytes)).into())
}

fn digest<D: Digest>(call: &Call<'_>) -> Returned {
    Ok(D::digest(call.text(0)).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into())
}

fn parse_json(call: &Call<'_>) -> Returned {
    call.host.budget().spend(call.text(0).len() / 2)?;
    json::parse(call.text(0).as_bytes()).map_err(|error| call.error(error))
}

fn parse_yaml(call: &Call<'_>) -> Returned {
    call.host.budget().spend(call.text(0).len())?;
    let documents = fairway_manifest::read(call.text(0)).map_err(|error| call.error(error))?;
    Ok(documents.first().map(|document| &document.value).into())
}
