//! Accepts connections, and speaks HTTP on them.

use std::{convert::Infallible, pin::pin, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header::CONTENT_TYPE};
use http_body_util::Full;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::{conn::auto::Builder, graceful::GracefulShutdown},
};
use tokio::{net::TcpListener, time::timeout};
use tokio_rustls::TlsAcceptor;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that it is never we who close one under a request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) type Request = http::Request<Incoming>;
pub(crate) type Response = http::Response<Full<Bytes>>;

pub(crate) fn response(status: StatusCode, content_type: &'static str, body: String) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(crate) fn text(status: StatusCode, body: &str) -> Response {
    response(status, "text/plain; charset=utf-8", format!("{body}\n"))
}

pub(crate) async fn serve<Handler, Answer>(
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    stop: impl Future<Output = ()>,
    handler: Handler,
) where
    Handler: Fn(Request) -> Answer + Clone + Send + 'static,
    Answer: Future<Output = Response> + Send + 'static,
{
    let (open, mut stop) = (GracefulShutdown::new(), pin!(stop));
    loop {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)),
            () = &mut stop => break,
        };
        let Ok(stream) = accepted.inspect_err(|error| tracing::warn!("cannot accept a connection: {error}")) else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (handler, tls, watcher) = (handler.clone(), tls.clone(), open.watcher());
        tokio::spawn(async move {
            let service =
                service_fn(move |request| futures::FutureExt::map(handler(request), Ok::<Response, Infallible>));
            let mut builder = Builder::new(TokioExecutor::new());
            builder.http1().timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
            let served = match tls {
                None => watcher.watch(builder.serve_connection(TokioIo::new(stream), service)).await,
                Some(tls) => match timeout(HANDSHAKE_TIMEOUT, tls.accept(stream)).await {
                    Ok(Ok(stream)) => watcher.watch(builder.serve_connection(TokioIo::new(stream), service)).await,
                    Ok(Err(error)) => Err(error.into()),
                    Err(elapsed) => Err(elapsed.into()),
                },
            };
            if let Err(error) = served {
                tracing::debug!("a connection ended badly: {error}");
            }
        });
    }
    drop(socket);
    if timeout(DRAIN_TIMEOUT, open.shutdown()).await.is_err() {
        tracing::warn!("stopping with requests still open");
    }
}
