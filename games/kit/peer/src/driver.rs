//! Joins a session to its transport and its journal.

use std::fmt;
use std::time::Duration;

use instep_core::Journal;
use instep_netcode::transport::{Event, Failure, Progress, Transport};
use instep_netcode::{Companion, Controller, Session};

/// Runs one peer: moves packets between a [`Session`] and a [`Transport`], and hands the confirmed
/// ticks to a [`Journal`], such as a [`Recorder`](instep_replay::Recorder).
///
/// `play`, `bot`, `host` and the page all run on this, and so can a loop of your own: each frame,
/// call [`advance`](Self::advance), then take the cues, the notices and the picture from the
/// [`session`](Self::session_mut).
#[doc(alias = "client", alias = "runner")]
pub struct Driver<J = ()> {
    session: Box<dyn Session>,
    transport: Box<dyn Transport>,
    journal: J,
    joinable: bool,
}

impl<J: Journal> Driver<J> {
    /// Connects the three. Pass `()` as the journal to record nothing.
    pub fn new(session: Box<dyn Session>, transport: Box<dyn Transport>, journal: J) -> Self {
        Self {
            session,
            transport,
            journal,
            joinable: true,
        }
    }

    /// Takes in what has arrived, plays the ticks that are due by `now`, and sends what comes of
    /// them. `now` counts from any moment and never goes back.
    ///
    /// # Errors
    /// If this peer cannot get into the room. It is of no use to go on.
    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
    ) -> Result<(), Failure> {
        while let Some(event) = self.transport.poll(now) {
            match event {
                Event::Opened(link) => {
                    self.session.link_opened(link, now);
                    if let Some(binding) = self.transport.binding(link) {
                        self.session.link_bound(link, binding);
                    }
                }
                Event::Closed(link) => self.session.link_closed(link, now),
                Event::Packet(link, packet) => self.session.receive(link, &packet, now),
                Event::SignallingLost => self.joinable = false,
                Event::SignallingRestored => self.joinable = true,
                Event::Failed(failure) => return Err(failure),
                _ => {}
            }
        }
        if self.session.wants_seat() {
            self.transport.take_part();
        }
        let progress = self.transport.progress();
        if let Some(route) = progress.route() {
            self.session.set_route(route);
        }
        if progress.earlier == Some(0) {
            self.session.nobody_to_join();
        }
        self.session.advance(now, controller, &mut self.journal);
        while let Some((link, packet)) = self.session.poll_packet() {
            self.transport.send(link, packet);
        }
        while let Some(link) = self.session.poll_distrusted() {
            self.transport.distrust(link);
        }
        Ok(())
    }

    /// The session, for its picture and report.
    pub fn session(&self) -> &dyn Session {
        &*self.session
    }

    /// The session, to take its cues and notices, or to leave.
    pub fn session_mut(&mut self) -> &mut dyn Session {
        &mut *self.session
    }

    /// How far connecting has got.
    pub fn progress(&self) -> Progress {
        self.transport.progress()
    }

    /// Who else is in the room, with the route to each.
    pub fn company(&self) -> Vec<Companion> {
        let mut company = self.session.company();
        for other in &mut company {
            other.route = other.link.map(|link| self.transport.route(link));
        }
        company
    }

    /// Whether newcomers can find this peer. While the server is out of reach they cannot, and the
    /// match goes on.
    pub fn is_joinable(&self) -> bool {
        self.joinable
    }

    /// The journal.
    pub fn journal(&self) -> &J {
        &self.journal
    }

    /// The journal, to change or replace.
    pub fn journal_mut(&mut self) -> &mut J {
        &mut self.journal
    }

    /// Closes the links, and gives the journal back.
    pub fn into_journal(self) -> J {
        self.journal
    }
}

impl<J> fmt::Debug for Driver<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver")
            .field("report", &self.session.report())
            .field("progress", &self.transport.progress())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, Sender, channel};

    use instep_core::{AnyWorld, Lag, Pad, Rules, Seat, encode};
    use instep_netcode::transport::{Impaired, Impairment};
    use instep_netcode::{LinkId, Room, RoomConfig};
    use instep_replay::{Recorder, Replay};

    use super::*;
    use crate::test_game::{Walk, place};

    const LINK: LinkId = LinkId::new(0);
    /// A little over a tick, so that one is due in every frame even while clocks are levelled.
    const FRAME: Duration = Duration::from_millis(18);

    struct Wire {
        earlier: usize,
        incoming: Receiver<Event>,
        outgoing: Sender<Event>,
    }

    impl Transport for Wire {
        fn poll(&mut self, _: Duration) -> Option<Event> {
            self.incoming.try_recv().ok()
        }

        fn send(&mut self, link: LinkId, packet: &[u8]) {
            self.outgoing
                .send(Event::Packet(link, packet.to_vec()))
                .unwrap();
        }

        fn progress(&self) -> Progress {
            let mut progress = Progress::default();
            progress.earlier = Some(self.earlier);
            progress
        }
    }

    /// Two peers with no local lag, 50 ms apart.
    struct Pair {
        peers: [Driver<Recorder<Vec<u8>>>; 2],
        frames: u32,
        /// What each player has pressed, until a tick reads it.
        taps: [Pad; 2],
    }

    impl Pair {
        fn new() -> Self {
            let rules = Rules::of::<Walk>().unwrap();
            let ((to_first, first), (to_second, second)) = (channel(), channel());
            let ends = [(0, first, to_second), (1, second, to_first)];
            let peers = ends.map(|(earlier, incoming, outgoing)| {
                outgoing.send(Event::Opened(LINK)).unwrap();
                let wire = Wire {
                    earlier,
                    incoming,
                    outgoing,
                };
                let delay = Impairment::new(Duration::from_millis(25), Duration::ZERO, 0.0);
                let config =
                    RoomConfig::new(rules.clone(), earlier as u64 + 1).with_lag(Lag::Fixed(0));
                let room = Box::new(Room::new(config).unwrap());
                Driver::new(
                    room,
                    Box::new(Impaired::new(wire, delay, 1)),
                    Recorder::in_memory(&rules),
                )
            });
            Self {
                peers,
                frames: 0,
                taps: [Pad::NEUTRAL; 2],
            }
        }

        fn frame(&mut self) {
            self.frames += 1;
            for (peer, tap) in self.peers.iter_mut().zip(&mut self.taps) {
                let mut stick = |_, _, _, _: &dyn AnyWorld| encode(&std::mem::take(tap));
                peer.advance(FRAME * self.frames, &mut stick).unwrap();
            }
        }

        /// Where each peer shows the player in `seat(peer)`.
        fn shown(&self, seat: impl Fn(u8) -> u8) -> [Option<i32>; 2] {
            [0, 1].map(|peer| {
                place(
                    self.peers[usize::from(peer)].session().picture()?.current,
                    Seat::new(seat(peer)),
                )
            })
        }
    }

    #[test]
    fn with_no_lag_a_press_shows_in_the_next_frame_and_reaches_the_other_peer_later() {
        let mut pair = Pair::new();
        (0..300).for_each(|_| pair.frame());
        pair.taps = [Pad::NEUTRAL.with_stick(7, 0); 2];
        pair.frame();
        assert_eq!(pair.shown(|own| own), [Some(7); 2]);
        assert_eq!(pair.shown(|own| 1 - own), [Some(0); 2]);
        (0..90).for_each(|_| pair.frame());
        assert_eq!(pair.shown(|own| 1 - own), [Some(7); 2]);

        let [first, second] = pair
            .peers
            .map(|peer| Replay::from_bytes(peer.journal().bytes()).unwrap());
        assert!(second.last_tick().get() > 360);
        assert_eq!(first.hashes().last(), second.hashes().last());
    }
}
