//! gRPC, gRPC-web and REST, told apart by their content type.

use std::{convert::Infallible, sync::Arc};

use bytes::Bytes;
use fairway_gitops::url::without_credentials;
use fairway_manifest::{Value, json, object};
use fairway_server::{Request, Response, read_body, response};
use futures::{Stream, StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use percent_encoding::{CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::{
    Api,
    call::Call,
    error::{Code, Error, Result, internal},
    methods::{METHODS, Method, Reply},
    push,
};

const MAX_REQUEST_BYTES: usize = 4 << 20;
const MAX_OPEN_REQUEST_BYTES: usize = 16 << 10;
/// A flag and a length stand before each gRPC message.
const PREFIX_BYTES: usize = 5;
static ESCAPED: percent_encoding::AsciiSet = CONTROLS.add(b'%');

pub(crate) async fn respond(api: Arc<Api>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let path =
        head.uri.path().strip_prefix(&api.root_path).filter(|rest| rest.starts_with('/')).unwrap_or(head.uri.path());
    if path == push::PATH && head.method == "POST" {
        return push::respond(&api.workspace, &head.headers, body).await;
    }
    let content_type = header_text(&head.headers, "content-type");
    if !content_type.starts_with("application/grpc") {
        return rest(api, &head, path, body).await.unwrap_or_else(|error| {
            response(error.code.http_status(), "application/json", error_json(&error).to_string())
        });
    }
    let is_web = content_type.starts_with("application/grpc-web");
    let mut answer = grpc(api, &head, path, body, is_web).await.unwrap_or_else(|error| {
        // The CLI's gRPC-web reads an error only from the headers.
        let mut failed = Response::default();
        *failed.headers_mut() = grpc_status(Some(&error));
        failed
    });
    answer.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static(if is_web { "application/grpc-web+proto" } else { "application/grpc" }),
    );
    answer
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Checks the session before the body is read.
async fn begin(api: Arc<Api>, head: &Parts, method: &Method, body: Incoming) -> Result<(Call, Bytes)> {
    let cookie =
        header_text(&head.headers, "cookie").split(';').find_map(|pair| pair.trim().strip_prefix("argocd.token="));
    let bearer = header_text(&head.headers, "authorization").strip_prefix("Bearer ");
    let token = Some(header_text(&head.headers, "token")).filter(|token| !token.is_empty()).or(bearer).or(cookie);
    let call = Call::begin(api, token.unwrap_or_default().to_owned(), method.is_open())?;
    let bytes = read_body(body, if method.is_open() { MAX_OPEN_REQUEST_BYTES } else { MAX_REQUEST_BYTES }).await;
    Ok((call, bytes.map_err(|(_, message)| Code::InvalidArgument.says(message))?))
}

/// Every reply leaves through here, so no URL in one keeps its password.
async fn handle(method: &Method, call: Call) -> Result<Reply> {
    let scrub = |value: Value| match value.any_string(&|text| text.contains('@') && without_credentials(text) != text) {
        true => value.map_strings(&|text| without_credentials(text).into()),
        false => value,
    };
    Ok(match (method.handle)(call).await? {
        Reply::One(value) => Reply::One(scrub(value)),
        Reply::Stream(values) => Reply::Stream(values.map(move |value| value.map(scrub)).boxed()),
    })
}

fn unimplemented(what: &str) -> Error {
    Code::Unimplemented.says(format!("{what} is not supported by Fairway yet"))
}

fn streamed(frames: impl Stream<Item = Frame<Bytes>> + Send + 'static) -> Response {
    Response::new(StreamBody::new(frames.map(Ok::<Frame<Bytes>, Infallible>)).boxed_unsync())
}

async fn grpc(api: Arc<Api>, head: &Parts, path: &str, body: Incoming, is_web: bool) -> Result<Response> {
    let name = path.trim_start_matches('/');
    let method = METHODS.iter().find(|method| method.name == name).ok_or_else(|| unimplemented(name))?;
    let (mut call, bytes) = begin(api, head, method, body).await?;
    let message = bytes
        .get(PREFIX_BYTES..)
        .filter(|_| bytes.first() == Some(&0))
        .ok_or_else(|| unimplemented("a compressed or text-encoded message"))?;
    call.request = fairway_wire::decode(method.request, message).map_err(|cause| Code::InvalidArgument.says(cause))?;
    let values = match handle(method, call).await? {
        Reply::One(value) => stream::iter([Ok(value)]).boxed(),
        Reply::Stream(values) => values,
    };
    let framed = |flag: u8, message: &[u8]| {
        Frame::data(Bytes::from([&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()))
    };
    Ok(streamed(stream::unfold(Some(values), move |values| async move {
        let mut values = values?;
        let status =
            match values.next().await.map(|value| fairway_wire::encode(method.reply, &value?).map_err(internal)) {
                Some(Ok(message)) => return Some((framed(0, &message), Some(values))),
                ended => grpc_status(ended.and_then(Result::err).as_ref()),
            };
        let lines: Vec<u8> = status
            .iter()
            .flat_map(|(name, value)| [name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat())
            .collect();
        Some((if is_web { framed(0x80, &lines) } else { Frame::trailers(status) }, None))
    })))
}

fn grpc_status(error: Option<&Error>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert("grpc-status", error.map_or(0, |error| error.code as u16).into());
    let message = error
        .map(|error| utf8_percent_encode(&error.message.chars().take(2000).collect::<String>(), &ESCAPED).to_string());
    headers.extend(
        message
            .and_then(|message| message.parse().ok())
            .map(|message| (http::HeaderName::from_static("grpc-message"), message)),
    );
    headers
}

async fn rest(api: Arc<Api>, head: &Parts, path: &str, body: Incoming) -> Result<Response> {
    let routed = |method: &'static Method| {
        let mut words = method.route.split(' ');
        let captures = (words.next()? == head.method.as_str()).then(|| captures(words.next()?, path))??;
        Some((method, captures, words.next()))
    };
    // The CLI's `logout` asks for this page.
    let logout = METHODS
        .iter()
        .find(|method| path == "/auth/logout" && method.name.ends_with("SessionService/Delete"))
        .map(|method| (method, Vec::new(), None));
    let (method, captures, body_field) =
        METHODS.iter().find_map(routed).or(logout).ok_or_else(|| unimplemented(&format!("{} {path}", head.method)))?;
    // A page of another site can send a form with the user's cookie, but not JSON.
    let is_json = header_text(&head.headers, "content-type").starts_with("application/json");
    Code::InvalidArgument.unless(
        is_json || head.method == "GET" || method.is_open() || !head.headers.contains_key("cookie"),
        "the content type must be application/json",
    )?;
    let (mut call, bytes) = begin(api, head, method, body).await?;
    let mut request = Value::Object(Default::default());
    if let Some(field) = body_field.filter(|_| !bytes.is_empty()) {
        let given = json::parse(&bytes)
            .map_err(|error| Code::InvalidArgument.says(format!("the body is not JSON: {error}")))?;
        request = if field == "*" { given } else { request.with(&[field], given) };
    }
    for (name, text) in url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes())
        .take(256)
        .filter(|(_, text)| !text.is_empty())
    {
        request = fairway_wire::set_text(method.request, &request, &name, &text);
    }
    call.request = captures
        .iter()
        .fold(request, |request, (name, text)| fairway_wire::set_text(method.request, &request, name, text));
    Ok(match handle(method, call).await? {
        Reply::One(value) => response(StatusCode::OK, "application/json", value.to_string()),
        Reply::Stream(values) => streamed(values.map(|value| {
            let line =
                value.map_or_else(|error| object! { "error": error_json(&error) }, |value| object! { "result": value });
            Frame::data(format!("{line}\n").into())
        })),
    })
}

/// The fields that a path gives, if it fits the template.
fn captures(template: &'static str, path: &str) -> Option<Vec<(&'static str, String)>> {
    let (mut found, mut parts) = (Vec::new(), path.split('/'));
    for wanted in template.split('/') {
        let Some(field) = wanted.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            parts.next().filter(|part| *part == wanted)?;
            continue;
        };
        let text = if field.ends_with("=**") {
            parts.by_ref().collect::<Vec<&str>>().join("/")
        } else {
            parts.next()?.to_owned()
        };
        found.push((field.trim_end_matches("=**"), percent_decode_str(&text).decode_utf8_lossy().into_owned()));
    }
    parts.next().is_none().then_some(found)
}

fn error_json(error: &Error) -> Value {
    object! { "error": error.message.as_str(), "code": error.code as i64, "message": error.message.as_str() }
}
