//! A peer with no window, as `bot` and `host` run it.

use std::time::Duration;

use instep_core::{AnyWorld, Arrivals, Journal, MatchId, Origin, Tick, TickInput, WorldHash};
use instep_netcode::{Controller, Ending, Notice, PeerReport, PeerState};
use instep_peer::platform::{self, Recording, Save};
use instep_peer::{Peer, note};

/// The files that such a peer writes.
pub struct Journals {
    pub recording: Option<Recording>,
    pub save: Option<Save>,
}

impl Journal for Journals {
    fn identify(&mut self, id: MatchId) {
        self.recording.identify(id);
        self.save.identify(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.recording.begin(world, origin);
        self.save.begin(world, origin);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.recording.tick(input, world, hash);
        self.save.tick(input, world, hash);
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.recording.abandon(last_shared);
        self.save.abandon(last_shared);
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.recording.desync(tick, recent);
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.recording.evidence(agreed, theirs);
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.recording.shown(arrivals);
    }
}

pub struct Headless {
    pub peer: Peer<Journals>,
    /// What each line on standard error begins with.
    label: String,
    joinable: bool,
    /// Whether the peer is out of the room against its will.
    pub is_lost: bool,
}

impl Headless {
    pub fn new(peer: Peer<Journals>, label: String) -> Self {
        Self {
            peer,
            label,
            joinable: true,
            is_lost: false,
        }
    }

    /// Plays what is due, and prints what a player would be told.
    pub fn advance(&mut self, controller: &mut dyn Controller) {
        if let Err(failure) = self.peer.advance(platform::now(), controller) {
            note!("{}{failure}", self.label);
            self.is_lost = true;
        }
        let driver = &mut self.peer.driver;
        while driver.session_mut().poll_cue().is_some() {}
        while let Some(notice) = driver.session_mut().poll_notice() {
            if notice != Notice::Ended(Ending::Left) {
                self.is_lost |= matches!(notice, Notice::Ended(_));
                note!("{}{notice}", self.label);
            }
            if let (Notice::GaveWay(_), Some(recording)) = (notice, &driver.journal().recording) {
                note!("{}{}", self.label, recording.where_kept());
            }
        }
        let Journals { recording, save } = driver.journal_mut();
        recording.iter_mut().for_each(Recording::catch_up);
        save.iter_mut().for_each(Save::catch_up);
        match (
            std::mem::replace(&mut self.joinable, driver.is_joinable()),
            self.joinable,
        ) {
            (true, false) => note!(
                "{}The server is out of reach; the match goes on, but nobody can join",
                self.label
            ),
            (false, true) => note!("{}The server is back", self.label),
            _ => {}
        }
    }

    pub fn report(&self) -> PeerReport {
        self.peer.driver.session().report()
    }

    pub fn has_passed(&self) -> bool {
        !self.is_lost && self.report().desyncs == 0
    }

    /// Leaves the room, and waits until the others have heard.
    pub fn leave(&mut self, controller: &mut dyn Controller) {
        while !self.peer.leave(platform::now())
            && self.peer.advance(platform::now(), controller).is_ok()
        {
            rest();
        }
    }
}

/// Sleeps for a small part of a tick, so that packets are answered promptly.
pub fn rest() {
    std::thread::sleep(Duration::from_millis(4));
}

pub fn state_of(report: &PeerReport) -> String {
    format!("{:?}", report.state).to_lowercase()
}

/// A peer report for people.
pub fn describe(report: &PeerReport) -> String {
    if report.state == PeerState::Connecting {
        return "This peer never got into a match".to_owned();
    }
    let late = (report.late.iter()).map(|it| {
        format!(
            "\nPlayer {}'s inputs came too late: {}×",
            it.seat.index() + 1,
            it.times
        )
    });
    let offenders = report
        .offenders
        .iter()
        .map(|offender| format!("\n{offender}"));
    format!(
        "peer {}, {}: tick {} confirmed, {} playing, {} desyncs\n\
         {} of {} frames stalled, at most for {} ms\n\
         {} rollbacks over {} ticks, the deepest {}; lag {} ticks\n\
         sent {} bytes in {} packets, received {} bytes{}{}",
        report.peer,
        state_of(report),
        report.confirmed,
        report.players,
        report.desyncs,
        report.stalled_frames,
        report.frames,
        report.longest_stall_ms,
        report.rollbacks,
        report.resimulated_ticks,
        report.deepest_rollback,
        report.lag_ticks,
        report.sent_bytes,
        report.sent_packets,
        report.received_bytes,
        report
            .route
            .map_or(String::new(), |route| format!("; route: {route}")),
        String::from_iter(late.chain(offenders)),
    )
}
