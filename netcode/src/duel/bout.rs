//! A duel from the moment that its two players have found each other.

use std::time::Duration;

use ggrs::{P2PSession, PlayerType, SessionBuilder, SessionState};
use instep_core::{AnyWorld, Journal, Origin, Rules, Seat, SeatChange, Tick, WorldHash};

use super::socket::{PackedInput, Socket, Types, screen};
use super::timeline::Timeline;
use crate::{Controller, LinkId, PeerReport, Picture, Rhythm};

/// How many ticks ggrs may predict unless the game says, and the most that its queues of 128 allow for.
const WINDOW: u32 = 12;
const MOST_WINDOW: u32 = 30;
/// The most ticks that one frame catches up on.
const MOST_TICKS_DUE: f64 = 4.0;
/// The duel times out by its caller's clock, so ggrs must not by the wall's.
const NEVER: Duration = Duration::from_secs(365 * 86_400);

pub(super) struct Bout {
    pub link: LinkId,
    pub last_heard: Duration,
    pub socket: Socket,
    pub timeline: Timeline,
    /// The other player's latest hash, until it has been compared.
    pub their_hash: Option<(Tick, WorldHash)>,
    session: P2PSession<Types>,
    rules: Rules,
    seats: [Seat; 1],
    lag: u32,
    /// The local input last read, and the tick that it was read on.
    read: Option<(Tick, PackedInput)>,
    /// When the last frame was; `None` until play has begun.
    last_frame: Option<Duration>,
    ticks_due: f64,
    rhythm: Rhythm,
    stalled_since: Option<Duration>,
}

impl Bout {
    pub fn new(
        rules: Rules,
        start: &dyn AnyWorld,
        seating: [SeatChange; 2],
        seat: Seat,
        lag: u32,
        link: LinkId,
        now: Duration,
    ) -> Self {
        let socket = Socket::default();
        let window = rules
            .netplay()
            .max_rollback()
            .unwrap_or(WINDOW)
            .min(MOST_WINDOW) as usize;
        let start_session = || {
            SessionBuilder::<Types>::new()
                .with_max_prediction_window(window)
                .with_input_delay(lag as usize)
                .with_disconnect_timeout(NEVER)
                .with_fps(rules.tick_rate() as usize)?
                .add_player(PlayerType::Local, seat.index())?
                .add_player(PlayerType::Remote(()), 1 - seat.index())?
                .start_p2p_session(socket.clone())
        };
        Self {
            link,
            last_heard: now,
            session: start_session().expect("ggrs takes two players at any tick rate"),
            socket,
            timeline: Timeline::new(rules.clone(), start, seating, window),
            their_hash: None,
            rules,
            seats: [seat],
            lag,
            read: None,
            last_frame: None,
            ticks_due: 1.5,
            rhythm: Rhythm::default(),
            stalled_since: None,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.last_frame.is_some()
    }

    /// Takes a message for ggrs, and tells whether it was well formed.
    pub fn receive(&mut self, bytes: &[u8]) -> bool {
        let message = screen(bytes, self.session.current_frame());
        message
            .map(|message| self.socket.0.borrow_mut().incoming.push(((), message)))
            .is_some()
    }

    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
        report: &mut PeerReport,
    ) {
        self.session.poll_remote_clients();
        self.session.events().for_each(drop);
        if self.session.current_state() != SessionState::Running {
            return;
        }
        if !self.has_begun() {
            journal.begin(self.timeline.world(Tick::ZERO), Origin::Founded);
        }
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        // Whoever is ahead takes all the rollbacks, so it gives way a little.
        let pace = 1.0 - 0.02 * f64::from(self.session.frames_ahead().clamp(0, 5));
        let frame = elapsed.as_secs_f64() * f64::from(self.rules.tick_rate());
        self.ticks_due = MOST_TICKS_DUE.min(self.ticks_due + frame * pace);
        let (before, due) = (
            self.timeline.current,
            self.rhythm.ticks(self.ticks_due, frame),
        );
        for _ in 0..due {
            self.ticks_due -= 1.0;
            self.tick(controller, journal, report);
        }
        report.frames += 1;
        if self.timeline.current > before {
            self.stalled_since = None;
        } else if due > 0 {
            report.stalled_frames += 1;
            let stall = now - *self.stalled_since.get_or_insert(now - elapsed);
            report.longest_stall_ms = report.longest_stall_ms.max(stall.as_millis() as u64);
        }
        self.fill_in(now, report);
    }

    fn tick(
        &mut self,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
        report: &mut PeerReport,
    ) {
        let ([seat], current) = (self.seats, self.timeline.current);
        // While ggrs waits it keeps the first input that it was given, so no other may be read.
        let input = self
            .read
            .filter(|(tick, _)| *tick == current)
            .map(|(_, input)| input)
            .unwrap_or_else(|| {
                let input = controller.input(
                    0,
                    seat,
                    current.next() + self.lag,
                    self.timeline.world(current),
                );
                PackedInput::new(&input, &self.rules)
            });
        self.read = Some((current, input));
        let requests = self
            .session
            .add_local_input(seat.index(), input)
            .and_then(|()| self.session.advance_frame());
        for request in requests.expect("a running session has its local input") {
            self.timeline.fulfil(request, report);
        }
        self.timeline.confirm(
            Tick::new((self.session.confirmed_frame() + 1).unsigned_abs()),
            journal,
        );
    }

    fn fill_in(&self, now: Duration, report: &mut PeerReport) {
        let stats = self.session.network_stats(1 - self.seats[0].index());
        (report.confirmed, report.final_tick) = (self.timeline.confirmed, self.timeline.confirmed);
        report.predicted_ticks = self.timeline.current.since(self.timeline.confirmed);
        report.ping_ms = stats.ok().and_then(|stats| stats.ping.try_into().ok());
        report.paused_ms = self
            .stalled_since
            .map(|since| (now - since).as_millis() as u64);
        (report.players, report.lag_ticks, report.peer) =
            (2, self.lag, u32::from(self.seats[0].get()) + 1);
    }

    /// The tick whose hash differs from the other player's, if one does.
    pub fn desync(&mut self) -> Option<Tick> {
        let (tick, theirs) = self
            .their_hash
            .take_if(|(tick, _)| *tick <= self.timeline.confirmed)?;
        self.timeline
            .hashes
            .iter()
            .any(|&(own_tick, own)| own_tick == tick && own != theirs)
            .then_some(tick)
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        let Timeline {
            current, confirmed, ..
        } = self.timeline;
        let worlds = [current - 1, current, confirmed].map(|tick| self.timeline.world(tick));
        let blend = if self.stalled_since.is_some() {
            1.0
        } else {
            self.ticks_due.clamp(0.0, 1.0) as f32
        };
        self.has_begun()
            .then(|| Picture::new(worlds, blend, &self.seats))
    }
}
