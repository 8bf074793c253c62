//! Sockets and tasks for native programs, on the executor that matchbox's WebRTC already runs.

use std::{cell::Cell, collections::BTreeMap, panic::AssertUnwindSafe, sync::Once, time::Duration};

use async_tungstenite::tungstenite::{Error, Message, protocol::WebSocketConfig};
use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::{Either, select},
};
use matchbox_socket::MessageLoopFuture;

use super::link::Link;
pub use crate::transport::machine::check_network;
use crate::transport::messages::MemberId;

const MAX_NOTICE: usize = 1 << 20;

/// Lets the last packets, such as a goodbye, leave before the program can end.
pub fn hang_up(links: BTreeMap<MemberId, Link>) {
    if links.values().any(|link| link.is_open) {
        std::thread::sleep(Duration::from_millis(100));
        drop(links);
        std::thread::sleep(Duration::from_millis(30));
    }
}

thread_local!(static IN_MATCHBOX: Cell<bool> = const { Cell::new(false) });

/// matchbox's loop for one connection. Dropping it closes the connection.
///
/// matchbox panics at a bad offer or answer. That is a failed call and no bug, so it is caught and not printed.
pub struct Task(smol::Task<()>);

impl Task {
    pub fn spawn(work: MessageLoopFuture) -> Self {
        static HOOKED: Once = Once::new();
        HOOKED.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| match IN_MATCHBOX.get() {
                true => log::debug!("a call failed: {panic}"),
                false => report(panic),
            }));
        });
        let mut work = AssertUnwindSafe(work).catch_unwind();
        Self(smol::spawn(std::future::poll_fn(move |context| {
            IN_MATCHBOX.set(true);
            let poll = work.poll_unpin(context);
            IN_MATCHBOX.set(false);
            poll.map(drop)
        })))
    }

    pub fn has_failed(&self) -> bool {
        self.0.is_finished()
    }
}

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
    let (mut socket, _) =
        async_tungstenite::smol::connect_async_with_config(url, Some(config)).await?;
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
