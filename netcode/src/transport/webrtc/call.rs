//! The direct route of a link: one WebRTC connection.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::gauge::Gauge;
use super::platform::Connection;
use crate::transport::messages::Ice;

const SET_UP_WITHIN: Duration = Duration::from_secs(10);
const GREET_EVERY: Duration = Duration::from_millis(100);

/// What the ends of a call tell each other through the server.
#[derive(Serialize, Deserialize)]
pub enum Description {
    Offer(String),
    Answer(String),
    /// An `RTCIceCandidateInit`, as JSON.
    Candidate(String),
}

/// The data channels, by their ids. Both are unordered, and send nothing twice.
#[derive(Clone, Copy)]
pub enum Channel {
    /// rtc 0.21 leaves a channel ordered and reliable if a message comes on it before it has been set
    /// up, and one packet that is lost twice then holds up all others for a second or more. So nothing
    /// goes on `Packets` until the other end is heard, which shows that it has set up both.
    Greetings,
    Packets,
}

pub struct Call {
    connection: Connection,
    pub gauge: Gauge,
    began_at: Duration,
    greeted_at: Option<Duration>,
    is_heard: bool,
}

impl Call {
    /// Starts a call, or answers one if there is an `offer`.
    pub fn new(ice: &Ice, offer: Option<String>, now: Duration) -> Self {
        Self {
            connection: Connection::new(ice, offer),
            gauge: Gauge::default(),
            began_at: now,
            greeted_at: None,
            is_heard: false,
        }
    }

    pub fn hear(&mut self, description: Description) {
        self.connection.hear(description);
    }

    pub fn next_description(&mut self) -> Option<Description> {
        self.connection.next_description()
    }

    pub fn is_over(&self, now: Duration) -> bool {
        self.connection.has_ended()
            || !self.gauge.is_proven() && now - self.began_at > SET_UP_WITHIN
    }

    pub fn send(&mut self, packet: &[u8], now: Duration) {
        if self.gauge.is_proven()
            && let Some(frame) = self.gauge.wrap(packet, now)
        {
            self.connection.send(Channel::Packets, &frame);
        }
    }

    /// Gives `take` what has arrived, and tells whether there was anything.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(Vec<u8>)) -> bool {
        let frames = self.connection.receive(Channel::Packets);
        let has_any = !frames.is_empty();
        self.is_heard |= has_any | !self.connection.receive(Channel::Greetings).is_empty();
        (frames.into_iter())
            .for_each(|it| self.gauge.unwrap(it, now).into_iter().for_each(&mut take));
        has_any
    }

    /// Greets, answers and probes. A link that `is_quiet` asks for a sign of life.
    pub fn tend(&mut self, is_quiet: bool, now: Duration) {
        if !self.connection.is_open() {
            return;
        }
        if self.is_heard {
            let frame = self.gauge.poll(is_quiet || !self.gauge.is_sound(now), now);
            (frame.iter()).for_each(|frame| self.connection.send(Channel::Packets, frame));
        } else if self.greeted_at.is_none_or(|at| now - at >= GREET_EVERY) {
            self.greeted_at = Some(now);
            self.connection.send(Channel::Greetings, &[0]);
        }
    }
}
