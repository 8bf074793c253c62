//! The life of one link: set up within a time limit, probed when quiet, given up when dead.

use std::{collections::VecDeque, time::Duration};

use super::call::{Call, CallState, Channel};
use crate::transport::{
    Binding, Event, Failure, LinkId, MAX_PACKET, Role, Step,
    messages::{CallId, Ice, Signal},
    no_network,
};

const SET_UP_WITHIN: Duration = Duration::from_secs(15);
const OVERDUE_AFTER: Duration = Duration::from_secs(5);
const PING: &[u8] = b"?";
const PONG: &[u8] = b"!";

/// What the signalling server says of the other end. It only sets how soon silence counts as death.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Present,
    Gone,
    /// The server is out of reach, so a link that is given up could not be made again.
    Unknown,
}

impl Standing {
    /// After how much silence to probe, and after how much to give up.
    fn patience(self) -> (Duration, Duration) {
        let (probe, give_up) = match self {
            Self::Present => (3_000, 10_000),
            Self::Gone => (150, 3_000),
            Self::Unknown => (3_000, 60_000),
        };
        (Duration::from_millis(probe), Duration::from_millis(give_up))
    }
}

pub struct Link {
    pub id: LinkId,
    pub call_id: CallId,
    /// The role of the other end.
    pub role: Role,
    pub is_caller: bool,
    pub is_open: bool,
    call: Call,
    /// The offer and the answer. They hold both ends' DTLS fingerprints, and so bind the link.
    descriptions: [Option<String>; 2],
    /// When the other end was last heard, or the call began.
    heard: Duration,
    probed: Duration,
    /// Whether this end found any address of its own, one through STUN, and one through TURN.
    found: [bool; 3],
}

impl Link {
    pub fn new(
        id: LinkId,
        call_id: CallId,
        role: Role,
        ice: &Ice,
        offer: Option<String>,
        now: Duration,
    ) -> Self {
        let is_caller = offer.is_none();
        let call = Call::new(ice, offer.clone());
        let (heard, probed) = (now, now);
        Self {
            id,
            call_id,
            role,
            is_caller,
            is_open: false,
            call,
            descriptions: [offer, None],
            heard,
            probed,
            found: [false; 3],
        }
    }

    pub fn hear(&mut self, signal: Signal) {
        // Any further description could change the certificate that is taken.
        match (&signal, &mut self.descriptions) {
            (Signal::Answer(sdp), [_, answer @ None]) if self.is_caller => {
                *answer = Some(sdp.clone())
            }
            (Signal::Candidate(_), _) => {}
            _ => return,
        }
        self.call.hear(signal);
    }

    pub fn binding(&self) -> Binding {
        let handshake = postcard::to_stdvec(&self.descriptions).expect("text serialises");
        Binding::new(&handshake, self.role)
    }

    pub fn next_signal(&mut self) -> Option<Signal> {
        let signal = self.call.next_signal()?;
        let (Signal::Offer(text) | Signal::Answer(text) | Signal::Candidate(text)) = &signal;
        for (found, mark) in self
            .found
            .iter_mut()
            .zip([" typ ", " typ srflx", " typ relay"])
        {
            *found |= text.contains(mark);
        }
        if !matches!(signal, Signal::Candidate(_)) {
            self.descriptions[usize::from(!self.is_caller)] = Some(text.clone());
        }
        Some(signal)
    }

    pub fn send(&mut self, packet: &[u8]) {
        if self.is_open && packet.len() <= MAX_PACKET {
            self.call.send(Channel::Packets, packet);
        }
    }

    pub fn is_overdue(&self, now: Duration) -> bool {
        !self.is_open && now - self.heard >= OVERDUE_AFTER
    }

    /// Whether the link can be counted on, as far as is known.
    pub fn is_sound(&self, standing: Standing, now: Duration) -> bool {
        self.is_open && now - self.heard < standing.patience().0 * 2
    }

    /// Reports what arrived, and returns whether the link goes on.
    pub fn update(
        &mut self,
        standing: Standing,
        now: Duration,
        events: &mut VecDeque<Event>,
    ) -> bool {
        let state = self.call.update();
        if state == CallState::Open && !self.is_open {
            (self.is_open, self.heard) = (true, now);
            events.push_back(Event::Opened(self.id));
        }
        if !self.is_open {
            return state == CallState::Ringing
                && standing != Standing::Gone
                && now - self.heard < SET_UP_WITHIN;
        }
        for packet in self.call.receive(Channel::Packets) {
            self.heard = now;
            events.push_back(Event::Packet(self.id, packet));
        }
        self.probe(standing, now);
        state == CallState::Open && now - self.heard < standing.patience().1
    }

    fn probe(&mut self, standing: Standing, now: Duration) {
        let mut asked = false;
        for probe in self.call.receive(Channel::Probes) {
            self.heard = now;
            asked |= probe == PING;
        }
        let (quiet, _) = standing.patience();
        if asked {
            self.call.send(Channel::Probes, PONG);
        } else if now - self.heard >= quiet && now - self.probed >= quiet / 6 {
            self.probed = now;
            self.call.send(Channel::Probes, PING);
        }
    }

    /// Why this link never opened.
    pub fn failure(&self, ice: &Ice) -> Failure {
        if self.is_caller && self.descriptions[1].is_none() {
            let advice = "Its page or program may be frozen. Reload it, then try again.";
            return Failure::new(Step::Handshake, "the other peer did not answer", advice);
        }
        let offers = |scheme| ice.urls.iter().any(|url| url.starts_with(scheme));
        let (cause, advice) = match self.found {
            [false, ..] => return no_network("it has no address that another peer could reach"),
            [.., true] => (
                "not even the TURN relay got through",
                "Check that the relay's UDP ports are open.",
            ),
            _ if offers("turn") => (
                "the TURN server gave no relay address",
                "Check that it is running and within reach, and that it shares its secret with `serve`.",
            ),
            [_, false, _] if offers("stun") => (
                "the STUN server gave no public address",
                "Check that it is running, and that this network lets UDP out.",
            ),
            _ if offers("stun") => (
                "a NAT or firewall blocks every direct path",
                "Such networks need a relay: start `serve` with --turn.",
            ),
            _ => (
                "no direct path works, and the server names no STUN or TURN server",
                "Peers on different networks need `serve` started with --stun, and some with --turn.",
            ),
        };
        Failure::new(Step::Path, cause, advice)
    }
}
