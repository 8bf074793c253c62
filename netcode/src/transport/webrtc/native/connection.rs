//! One WebRTC connection, as a matchbox socket of its own.
//!
//! matchbox cannot time out or close one peer of a socket, and a bad signal ends its whole loop. With a socket for
//! each link, dropping it does the first two, and a bad signal costs one attempt.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, Once};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
};
use matchbox_socket::{
    MessageLoopFuture, PeerEvent, PeerId, PeerRequest, PeerSignal, PeerState, RtcIceServerConfig,
    SignalingError, Signaller, SignallerBuilder, WebRtcSocket, async_trait::async_trait,
};

use crate::transport::messages::Ice;
use crate::transport::webrtc::call::{Channel, Description};

pub struct Connection {
    socket: WebRtcSocket,
    to_matchbox: UnboundedSender<PeerEvent>,
    from_matchbox: UnboundedReceiver<PeerRequest>,
    /// Nothing until it opens.
    state: Option<PeerState>,
    task: Task,
}

/// Each socket has one peer, so any id will do.
fn other() -> PeerId {
    PeerId(Default::default())
}

impl Connection {
    pub fn new(ice: &Ice, offer: Option<String>) -> Self {
        let (to_matchbox, events) = unbounded();
        let (requests, from_matchbox) = unbounded();
        let Ice {
            urls,
            username,
            credential,
            ..
        } = ice.clone();
        let (socket, work) = WebRtcSocket::builder("")
            .ice_server(RtcIceServerConfig {
                urls,
                username,
                credential,
            })
            .signaller_builder(Arc::new(Handover(Mutex::new(Some(Pipe {
                events,
                requests,
            })))))
            .signaling_keep_alive_interval(None)
            .add_unreliable_channel()
            .add_unreliable_channel()
            .build();
        let first = match offer {
            Some(sdp) => PeerEvent::Signal {
                sender: other(),
                data: PeerSignal::Offer(sdp),
            },
            None => PeerEvent::NewPeer(other()),
        };
        to_matchbox.unbounded_send(first).ok();
        Self {
            socket,
            to_matchbox,
            from_matchbox,
            state: None,
            task: Task::spawn(work),
        }
    }

    pub fn hear(&mut self, description: Description) {
        let data = match description {
            Description::Offer(sdp) => PeerSignal::Offer(sdp),
            Description::Answer(sdp) => PeerSignal::Answer(sdp),
            Description::Candidate(json) => PeerSignal::IceCandidate(json),
        };
        self.to_matchbox
            .unbounded_send(PeerEvent::Signal {
                sender: other(),
                data,
            })
            .ok();
    }

    pub fn next_description(&mut self) -> Option<Description> {
        let PeerRequest::Signal { data, .. } = self.from_matchbox.try_recv().ok()? else {
            return None;
        };
        Some(match data {
            PeerSignal::Offer(sdp) => Description::Offer(sdp),
            PeerSignal::Answer(sdp) => Description::Answer(sdp),
            PeerSignal::IceCandidate(json) => Description::Candidate(json),
        })
    }

    pub fn is_open(&mut self) -> bool {
        let changes = self.socket.try_update_peers().unwrap_or_default();
        self.state = changes.last().map(|&(_, state)| state).or(self.state);
        self.state == Some(PeerState::Connected)
    }

    pub fn has_ended(&self) -> bool {
        self.state == Some(PeerState::Disconnected) || self.task.has_failed()
    }

    pub fn send(&mut self, channel: Channel, bytes: &[u8]) {
        self.socket
            .channel_mut(channel as usize)
            .try_send(bytes.to_vec().into(), other())
            .ok();
    }

    pub fn receive(&mut self, channel: Channel) -> Vec<Vec<u8>> {
        self.socket
            .channel_mut(channel as usize)
            .receive()
            .into_iter()
            .map(|(_, bytes)| bytes.into())
            .collect()
    }
}

thread_local!(static IN_MATCHBOX: Cell<bool> = const { Cell::new(false) });

/// matchbox's loop for one connection. Dropping it closes the connection.
///
/// matchbox panics at a bad offer or answer, and with no network. That is a failed call and no bug, so it is caught and not printed.
struct Task(smol::Task<()>);

impl Task {
    fn spawn(work: MessageLoopFuture) -> Self {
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

    fn has_failed(&self) -> bool {
        self.0.is_finished()
    }
}

/// Stands where matchbox expects a signalling server.
#[derive(Debug)]
struct Pipe {
    events: UnboundedReceiver<PeerEvent>,
    requests: UnboundedSender<PeerRequest>,
}

#[async_trait]
impl Signaller for Pipe {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        self.requests.unbounded_send(request).ok();
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        match self.events.next().await {
            Some(event) => Ok(event),
            // matchbox panics if signals end during a handshake. The task is being dropped anyway.
            None => std::future::pending().await,
        }
    }
}

#[derive(Debug)]
struct Handover(Mutex<Option<Pipe>>);

#[async_trait]
impl SignallerBuilder for Handover {
    async fn new_signaller(
        &self,
        _: Option<u16>,
        _: String,
    ) -> Result<Box<dyn Signaller>, SignalingError> {
        let pipe = self.0.lock().ok().and_then(|mut pipe| pipe.take());
        Ok(Box::new(pipe.expect("matchbox asks for one signaller")))
    }
}
