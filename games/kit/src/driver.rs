//! Joins a session to its transport and its journal.

use std::time::Duration;

use instep_core::Journal;
use instep_netcode::transport::{Event, Failure, Progress, Transport};
use instep_netcode::{Controller, Session};

/// Runs one peer: moves packets between a [`Session`] and a [`Transport`], and hands the confirmed
/// ticks to a [`Journal`], such as a [`Recorder`](crate::replay::Recorder).
///
/// `play`, `bot`, `host` and the page all run on this, and so can a loop of your own: each frame,
/// call [`advance`](Self::advance), then take the cues, the notices and the picture from the
/// [`session`](Self::session_mut).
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
                Event::Opened(link) => self.session.link_opened(link, now),
                Event::Closed(link) => self.session.link_closed(link, now),
                Event::Packet(link, packet) => self.session.receive(link, &packet, now),
                Event::SignallingLost => self.joinable = false,
                Event::SignallingRestored => self.joinable = true,
                Event::Failed(failure) => return Err(failure),
                _ => {}
            }
        }
        if self.transport.progress().earlier == Some(0) {
            self.session.nobody_to_join();
        }
        self.session.advance(now, controller, &mut self.journal);
        while let Some((link, packet)) = self.session.poll_packet() {
            self.transport.send(link, packet);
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
