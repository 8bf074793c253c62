//! The WebSocket to the server, and the one other request that a peer makes of it.

use std::sync::{Arc, LazyLock};

use futures_util::future::{Either, select};
use futures_util::{SinkExt, StreamExt};
use http::Uri;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto::ring};
use tokio_websockets::{ClientBuilder, Connector, Error, Limits, MaybeTlsStream, Message};

const MAX_NOTICE: usize = 1 << 20;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = (Builder::new_multi_thread().worker_threads(1).enable_io()).build();
    runtime.expect("a thread can be started")
});

/// A WebSocket that is polled.
pub struct Socket {
    outgoing: UnboundedSender<Vec<u8>>,
    incoming: UnboundedReceiver<Result<Vec<u8>, String>>,
    task: JoinHandle<()>,
}

impl Socket {
    pub fn open(url: &str, greeting: String) -> Self {
        let (outgoing, to_send) = unbounded_channel();
        let (received, incoming) = unbounded_channel();
        outgoing.send(greeting.into()).ok();
        let url = url.to_owned();
        let task = RUNTIME.spawn(async move {
            let cause = match converse(&url, to_send, &received).await {
                Ok(()) => "it hung up".to_owned(),
                Err(Error::Io(error)) => error.to_string(),
                Err(error) => error.to_string(),
            };
            received.send(Err(cause)).ok();
        });
        Self {
            outgoing,
            incoming,
            task,
        }
    }

    pub fn send(&mut self, bytes: Vec<u8>) {
        self.outgoing.send(bytes).ok();
    }

    /// The next message, or why the socket closed.
    pub fn receive(&mut self) -> Option<Result<Vec<u8>, String>> {
        self.incoming.try_recv().ok()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Fetches a small file, and hands `done` its bytes or the reason why not.
pub fn fetch(url: &str, done: impl FnOnce(Result<Vec<u8>, String>) + Send + 'static) {
    let url = url.to_owned();
    RUNTIME.spawn(async move { done(get(&url).await.map_err(|error| error.to_string())) });
}

/// In HTTP 1.0, where an answer is all that comes until the connection closes.
async fn get(url: &str) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
    let (uri, mut stream) = connect(url).await?;
    let host = uri.authority().map_or("", |it| it.as_str());
    let request = format!("GET {} HTTP/1.0\r\nHost: {host}\r\n\r\n", uri.path());
    stream.write_all(request.as_bytes()).await?;
    stream.flush().await?;
    let mut answer = Vec::new();
    stream
        .take(MAX_NOTICE as u64)
        .read_to_end(&mut answer)
        .await?;
    let (head, body) = str::from_utf8(&answer)?
        .split_once("\r\n\r\n")
        .ok_or("it hung up")?;
    match head.split([' ', '\r']).nth(1) {
        Some("200") => Ok(body.into()),
        status => Err(format!("it answered {}", status.unwrap_or("nothing")).into()),
    }
}

async fn connect(url: &str) -> Result<(Uri, MaybeTlsStream<TcpStream>), Error> {
    let uri: Uri = url.parse().map_err(std::io::Error::other)?;
    let (connector, usual_port) = match uri.scheme_str() {
        Some("wss" | "https") => (tls(), 443),
        Some("ws" | "http") => (Connector::Plain, 80),
        _ => return Err(Error::UnsupportedScheme),
    };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    // The library's own `connect` tries only the first address of a name.
    let stream = TcpStream::connect((host, uri.port_u16().unwrap_or(usual_port))).await?;
    // Relayed inputs are small, and must not wait for each other.
    stream.set_nodelay(true)?;
    let stream = connector.wrap(host, stream).await?;
    Ok((uri, stream))
}

async fn converse(
    url: &str,
    mut to_send: UnboundedReceiver<Vec<u8>>,
    received: &UnboundedSender<Result<Vec<u8>, String>>,
) -> Result<(), Error> {
    let (uri, stream) = connect(url).await?;
    let client =
        ClientBuilder::from_uri(uri).limits(Limits::default().max_payload_len(Some(MAX_NOTICE)));
    let (mut socket, _) = client.connect_on(stream).await?;
    loop {
        match select(std::pin::pin!(to_send.recv()), socket.next()).await {
            Either::Left((Some(bytes), _)) => socket.send(Message::binary(bytes)).await?,
            Either::Right((Some(message), _)) => {
                let message = message?;
                if message.is_text() || message.is_binary() {
                    received.send(Ok(message.as_payload().to_vec())).ok();
                }
            }
            _ => return Ok(()),
        }
    }
}

/// Names its provider, as rustls panics over the default if a game has turned on a second one.
#[allow(
    deprecated,
    reason = "WebRTC builds ring anyway, and the other provider needs a long C build"
)]
fn tls() -> Connector {
    let roots = RootCertStore::from_iter(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    let config = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("ring has the default versions");
    let config = config.with_root_certificates(roots).with_no_client_auth();
    Connector::Rustls(Arc::new(config).into())
}
