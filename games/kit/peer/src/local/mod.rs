//! A match on one machine, with no session: alone, against bots, on one keyboard, or in training.

mod takeover;

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{
    AnyWorld, Encoded, Journal, MatchId, Origin, Rules, Seat, SeatChange, SeatKey, Tick, TickInput,
    TickOutput, WorldHash,
};
use instep_netcode::{Controller, CueEvent, CueTracker, PeerReport, PeerState, Picture, Rhythm};
use instep_replay::Replay;

use self::takeover::Takeover;

/// After a longer hitch the match does not try to catch up.
pub const MAX_CATCH_UP: Duration = Duration::from_millis(250);

/// What the second seat does in training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dummy {
    /// Whatever its controller says.
    Free,
    /// It presses nothing.
    Still,
    /// The first player controls it, and it remembers.
    Recording,
    /// It repeats what it remembers.
    Replaying,
}

/// A match with no session, which can pause, step and go back.
pub struct LocalMatch {
    rules: Rules,
    id: MatchId,
    world: Box<dyn AnyWorld>,
    previous: Box<dyn AnyWorld>,
    seats: Vec<Seat>,
    /// The next tick's input, then one more for each tick of lag.
    inputs: VecDeque<TickInput>,
    output: TickOutput,
    cues: CueTracker,
    /// The share of the next tick that has passed.
    blend: f64,
    rhythm: Rhythm,
    last_frame: Option<Duration>,
    paused: bool,
    saved: Option<Box<dyn AnyWorld>>,
    dummy: Dummy,
    dummy_inputs: Vec<Encoded>,
    dummy_position: usize,
    takeover: Option<Takeover>,
}

impl LocalMatch {
    /// Seats `players`, by their encoded `Game::Player`, on the first tick after `world`.
    pub fn new(
        rules: Rules,
        id: MatchId,
        mut world: Box<dyn AnyWorld>,
        players: Vec<Vec<u8>>,
        lag_ticks: u32,
    ) -> Self {
        world.set_edition(instep_core::Edition::LATEST);
        let seats = (0..=u8::MAX).take(players.len()).map(Seat::new).collect();
        let mut local = Self::with_seats(rules, id, world, seats, lag_ticks);
        for (&seat, player) in local.seats.iter().zip(players) {
            let key = SeatKey::new(u64::from(seat.get()) + 1);
            local.inputs[0].push_change(seat, SeatChange::Joined { key, player });
        }
        local
    }

    fn with_seats(
        rules: Rules,
        id: MatchId,
        world: Box<dyn AnyWorld>,
        seats: Vec<Seat>,
        lag_ticks: u32,
    ) -> Self {
        Self {
            rules,
            id,
            previous: world.duplicate(),
            world,
            seats,
            inputs: vec![TickInput::default(); lag_ticks as usize + 1].into(),
            output: TickOutput::default(),
            cues: CueTracker::default(),
            blend: 0.0,
            rhythm: Rhythm::default(),
            last_frame: None,
            paused: false,
            saved: None,
            dummy: Dummy::Free,
            dummy_inputs: Vec::new(),
            dummy_position: 0,
            takeover: None,
        }
    }

    /// Starts the journal and seats the players. Call it once, before all else.
    pub fn begin(&mut self, journal: &mut dyn Journal) {
        journal.identify(self.id);
        journal.begin(&*self.world, Origin::Founded);
        if self.takeover.is_none() {
            self.compute_tick(journal);
        }
    }

    /// Goes on from where `rules` bring the inputs of `played`, a recording of this match. `journal` is
    /// a new one, and gets all of it.
    pub fn restage(
        &mut self,
        played: &Replay,
        rules: &Rules,
        journal: &mut dyn Journal,
    ) -> anyhow::Result<()> {
        let mut keeping = Keeping {
            journal,
            tick: self.saved.as_ref().map(|it| it.tick()),
            world: None,
        };
        self.world = played.restage(rules, &mut keeping)?;
        self.saved = keeping.world;
        (self.rules, self.id) = (rules.clone(), played.match_id());
        self.previous = self.world.duplicate();
        self.inputs.iter_mut().for_each(TickInput::clear);
        self.cues = CueTracker::default();
        self.rest();
        Ok(())
    }

    /// Plays the ticks that are due by `now`.
    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        if self.paused || self.takeover.as_mut().is_some_and(|it| it.waits(elapsed)) {
            return;
        }
        let frame = elapsed.min(MAX_CATCH_UP).as_secs_f64() * f64::from(self.rules.tick_rate());
        self.blend += frame;
        for _ in 0..self.rhythm.ticks(self.blend, frame) {
            self.blend -= 1.0;
            self.step(controller, journal);
        }
    }

    /// Lets the time until the next [`advance`](Self::advance) pass with no ticks.
    pub fn rest(&mut self) {
        self.last_frame = None;
    }

    /// Plays one tick, paused or not.
    pub fn step(&mut self, controller: &mut dyn Controller, journal: &mut dyn Journal) {
        let tick = self.world.tick() + self.inputs.len() as u32;
        let ask = |(player, &seat)| controller.input(player, seat, tick, &*self.world);
        let mut answers: Vec<_> = self.seats.iter().enumerate().map(ask).collect();
        if let [player, dummy, ..] = answers.as_mut_slice() {
            self.direct_dummy(player, dummy);
        }
        let latest = self.inputs.len() - 1;
        for (&seat, answer) in self.seats.iter().zip(&answers) {
            self.inputs[latest].set_input(seat, answer);
        }
        self.compute_tick(journal);
    }

    fn direct_dummy(&mut self, player: &mut Encoded, dummy: &mut Encoded) {
        let neutral = Encoded::from_slice(self.rules.neutral_input());
        match self.dummy {
            Dummy::Free => {}
            Dummy::Recording => {
                *dummy = std::mem::replace(player, neutral);
                self.dummy_inputs.push(dummy.clone());
            }
            Dummy::Replaying if !self.dummy_inputs.is_empty() => {
                *dummy = self.dummy_inputs[self.dummy_position].clone();
                self.dummy_position = (self.dummy_position + 1) % self.dummy_inputs.len();
            }
            Dummy::Still | Dummy::Replaying => *dummy = neutral,
        }
    }

    fn compute_tick(&mut self, journal: &mut dyn Journal) {
        if let Some(takeover) = &self.takeover {
            (takeover.fill)(self.world.tick().next(), &mut self.inputs[0]);
        }
        self.previous.copy_from(&*self.world);
        self.world.step(&self.inputs[0], &mut self.output);
        let tick = self.world.tick();
        let hash = tick.is_every(self.rules.tick_rate());
        journal.tick(
            &self.inputs[0],
            &*self.world,
            hash.then(|| self.world.hash()),
        );
        self.cues.confirm(tick, &self.output.cues);
        self.inputs[0].clear();
        self.inputs.rotate_left(1);
    }

    /// What to draw.
    pub fn picture(&self) -> Picture<'_> {
        let blend = if self.paused {
            1.0
        } else {
            self.blend.clamp(0.0, 1.0) as f32
        };
        Picture::new(
            [&*self.previous, &*self.world, &*self.world],
            blend,
            &self.seats,
        )
    }

    /// The next news of a cue.
    pub fn poll_cue(&mut self) -> Option<CueEvent> {
        self.cues.poll()
    }

    /// The match, as a peer would report it.
    pub fn report(&self) -> PeerReport {
        let mut report = PeerReport::default();
        report.peer = 1;
        report.state = PeerState::Playing;
        (report.confirmed, report.final_tick) = (self.world.tick(), self.world.tick());
        report.players = self.world.playing_count() as u32;
        report.lag_ticks = self.inputs.len() as u32 - 1;
        report
    }

    /// Whether only [`step`](Self::step) moves it.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, or goes on.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// What the second seat does.
    pub fn dummy(&self) -> Dummy {
        self.dummy
    }

    /// Changes that.
    pub fn set_dummy(&mut self, dummy: Dummy) {
        if dummy == Dummy::Recording {
            self.dummy_inputs.clear();
        }
        (self.dummy, self.dummy_position) = (dummy, 0);
    }

    /// Keeps the world for [`load_state`](Self::load_state).
    pub fn save_state(&mut self) {
        self.saved = Some(self.world.duplicate());
    }

    /// Goes back to the saved state, if there is one. What was played since becomes a branch
    /// of the recording, and the dummy starts its own again.
    pub fn load_state(&mut self, journal: &mut dyn Journal) -> bool {
        let Some(saved) = &self.saved else {
            return false;
        };
        self.world.copy_from(&**saved);
        self.previous.copy_from(&**saved);
        self.inputs.iter_mut().for_each(TickInput::clear);
        journal.abandon(saved.tick());
        journal.identify(self.id);
        journal.begin(&**saved, Origin::Founded);
        self.set_dummy(self.dummy);
        self.takeover.iter_mut().for_each(Takeover::start_again);
        true
    }
}

/// Passes a match on to a journal, and keeps its world of one tick.
struct Keeping<'a> {
    journal: &'a mut dyn Journal,
    tick: Option<Tick>,
    world: Option<Box<dyn AnyWorld>>,
}

impl Keeping<'_> {
    fn see(&mut self, world: &dyn AnyWorld) {
        if self.tick == Some(world.tick()) {
            self.world = Some(world.duplicate());
        }
    }
}

impl Journal for Keeping<'_> {
    fn identify(&mut self, id: MatchId) {
        self.journal.identify(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.see(world);
        self.journal.begin(world, origin);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.see(world);
        self.journal.tick(input, world, hash);
    }
}

#[cfg(test)]
mod tests;
