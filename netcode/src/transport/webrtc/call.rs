//! One WebRTC connection, as a matchbox socket of its own.
//!
//! matchbox cannot time out or close one peer of a socket, and a bad signal ends its whole loop. With a socket for
//! each link, dropping it does the first two, and a bad signal costs one attempt.

use std::sync::{Arc, Mutex};

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
};
use matchbox_socket::{
    PeerEvent, PeerId, PeerRequest, PeerSignal, PeerState, RtcIceServerConfig, SignalingError,
    Signaller, SignallerBuilder, WebRtcSocket, async_trait::async_trait,
};

use super::platform::Task;
use crate::transport::messages::{Ice, Signal};

/// The data channels of a connection, in matchbox's order.
#[derive(Clone, Copy)]
pub enum Channel {
    Packets,
    Probes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallState {
    Ringing,
    Open,
    Ended,
}

pub struct Call {
    socket: WebRtcSocket,
    to_matchbox: UnboundedSender<PeerEvent>,
    from_matchbox: UnboundedReceiver<PeerRequest>,
    state: CallState,
    task: Task,
}

/// Each socket has one peer, so any id will do.
fn other() -> PeerId {
    PeerId(Default::default())
}

impl Call {
    /// Starts a call, or answers one if there is an `offer`.
    pub fn new(ice: &Ice, offer: Option<String>) -> Self {
        let (to_matchbox, events) = unbounded();
        let (requests, from_matchbox) = unbounded();
        let Ice {
            urls,
            username,
            credential,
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
            state: CallState::Ringing,
            task: Task::spawn(work),
        }
    }

    pub fn hear(&mut self, signal: Signal) {
        let data = match signal {
            Signal::Offer(sdp) => PeerSignal::Offer(sdp),
            Signal::Answer(sdp) => PeerSignal::Answer(sdp),
            Signal::Candidate(json) => PeerSignal::IceCandidate(json),
        };
        self.to_matchbox
            .unbounded_send(PeerEvent::Signal {
                sender: other(),
                data,
            })
            .ok();
    }

    pub fn next_signal(&mut self) -> Option<Signal> {
        let PeerRequest::Signal { data, .. } = self.from_matchbox.try_recv().ok()? else {
            return None;
        };
        Some(match data {
            PeerSignal::Offer(sdp) => Signal::Offer(sdp),
            PeerSignal::Answer(sdp) => Signal::Answer(sdp),
            PeerSignal::IceCandidate(json) => Signal::Candidate(json),
        })
    }

    pub fn update(&mut self) -> CallState {
        match self.socket.try_update_peers().as_deref() {
            Err(_) | Ok([.., (_, PeerState::Disconnected)]) => self.state = CallState::Ended,
            Ok([.., (_, PeerState::Connected)]) => self.state = CallState::Open,
            Ok([]) if self.task.has_failed() => self.state = CallState::Ended,
            Ok([]) => {}
        }
        self.state
    }

    pub fn send(&mut self, channel: Channel, bytes: &[u8]) {
        self.socket
            .channel_mut(channel as usize)
            .try_send(bytes.to_vec().into(), other())
            .ok();
    }

    pub fn receive(&mut self, channel: Channel) -> impl Iterator<Item = Vec<u8>> + use<> {
        self.socket
            .channel_mut(channel as usize)
            .receive()
            .into_iter()
            .map(|(_, bytes)| bytes.into())
    }
}

/// Stands where matchbox expects a signalling server.
#[derive(Debug)]
struct Pipe {
    events: UnboundedReceiver<PeerEvent>,
    requests: UnboundedSender<PeerRequest>,
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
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

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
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
