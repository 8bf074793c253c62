//! The WebSocket to the server.

use std::sync::Arc;

use async_tungstenite::tungstenite::client::{IntoClientRequest, uri_mode};
use async_tungstenite::tungstenite::{Error, Message, protocol::WebSocketConfig, stream::Mode};
use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::{Either, select},
};
use futures_rustls::rustls::{ClientConfig, RootCertStore, crypto::ring};

const MAX_NOTICE: usize = 1 << 20;

/// A WebSocket that is polled.
pub struct Socket {
    outgoing: UnboundedSender<Vec<u8>>,
    incoming: UnboundedReceiver<Result<Vec<u8>, String>>,
    _task: smol::Task<()>,
}

impl Socket {
    pub fn open(url: &str, greeting: String) -> Self {
        let (outgoing, to_send) = unbounded();
        let (received, incoming) = unbounded();
        outgoing.unbounded_send(greeting.into()).ok();
        let url = url.to_owned();
        let _task = smol::spawn(async move {
            let cause = match converse(&url, to_send, &received).await {
                Ok(()) => "it hung up".to_owned(),
                Err(Error::Io(error)) => error.to_string(),
                Err(error) => error.to_string(),
            };
            received.unbounded_send(Err(cause)).ok();
        });
        Self {
            outgoing,
            incoming,
            _task,
        }
    }

    pub fn send(&mut self, bytes: Vec<u8>) {
        self.outgoing.unbounded_send(bytes).ok();
    }

    /// The next message, or why the socket closed.
    pub fn receive(&mut self) -> Option<Result<Vec<u8>, String>> {
        self.incoming.try_recv().ok()
    }
}

async fn converse(
    url: &str,
    mut to_send: UnboundedReceiver<Vec<u8>>,
    received: &UnboundedSender<Result<Vec<u8>, String>>,
) -> Result<(), Error> {
    let config = WebSocketConfig::default()
        .max_message_size(Some(MAX_NOTICE))
        .max_frame_size(Some(MAX_NOTICE));
    let request = url.into_client_request()?;
    let uri = request.uri();
    let usual_port = if matches!(uri_mode(uri)?, Mode::Tls) {
        443
    } else {
        80
    };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let stream =
        smol::net::TcpStream::connect((host, uri.port_u16().unwrap_or(usual_port))).await?;
    // Relayed inputs are small, and must not wait for each other.
    stream.set_nodelay(true)?;
    let connect = async_tungstenite::smol::client_async_tls_with_connector_and_config;
    let (mut socket, _) = connect(request, stream, Some(tls()), Some(config)).await?;
    loop {
        match select(to_send.next(), socket.next()).await {
            Either::Left((Some(bytes), _)) => socket.send(Message::binary(bytes)).await?,
            Either::Right((Some(message), _)) => {
                if let message @ (Message::Text(_) | Message::Binary(_)) = message? {
                    received.unbounded_send(Ok(message.into_data().into())).ok();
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
fn tls() -> futures_rustls::TlsConnector {
    let roots = RootCertStore::from_iter(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    let config = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("ring has the default versions");
    Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into()
}
