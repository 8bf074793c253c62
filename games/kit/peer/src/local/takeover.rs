//! Playing on from a tick of a recording, against what the others did there.

use std::time::Duration;

use anyhow::{Context, ensure};
use instep_core::{MatchId, Presence, Rules, Seat, Tick, TickInput};
use instep_replay::{Playback, Replay};

use super::LocalMatch;

/// Each attempt stands still for this long, for the hands to get back to the keys.
const RUN_UP: Duration = Duration::from_millis(700);

/// Adds what was recorded of a tick to what the player did on it.
type Fill = Box<dyn Fn(Tick, &mut TickInput)>;

pub struct Takeover {
    /// Boxed, so that a page that takes nothing over need not download the code of replays.
    pub fill: Fill,
    last_tick: Tick,
    run_up: Duration,
}

impl Takeover {
    pub fn start_again(&mut self) {
        self.run_up = RUN_UP;
    }

    /// Lets time pass, and tells whether the attempt has yet to begin.
    pub fn waits(&mut self, elapsed: Duration) -> bool {
        self.run_up = self.run_up.saturating_sub(elapsed);
        !self.run_up.is_zero()
    }
}

impl LocalMatch {
    /// A match that goes on from `tick` of `replay`, in which one person plays `seat`, or else the first
    /// that is playing, and all others do what was recorded. That tick is its saved state.
    pub fn taking_over(
        replay: &Replay,
        rules: &Rules,
        tick: Tick,
        seat: Option<Seat>,
        lag_ticks: u32,
    ) -> anyhow::Result<Self> {
        // On the first tick of a match nobody is seated yet.
        let playback = Playback::starting_at(replay, rules, tick.max(Tick::new(1)))?;
        let world = playback.world().duplicate();
        let seats = (0..rules.netplay().seats()).map(Seat::new);
        let playing = Vec::from_iter(seats.filter(|&it| world.presence(it) == Presence::Playing));
        let first = playing.first();
        let first = first.with_context(|| format!("nobody plays on tick {tick}"))?;
        let seat = seat.unwrap_or(*first);
        ensure!(
            playing.contains(&seat),
            "nobody plays in seat {seat} on tick {tick}; the seats to choose from are {}",
            Vec::from_iter(playing.iter().map(Seat::to_string)).join(", ")
        );
        let fill = move |tick, input: &mut TickInput| {
            let Some(recorded) = playback.input(tick) else {
                return;
            };
            for (other, change) in recorded.changes().iter().filter(|it| it.0 != seat) {
                input.push_change(*other, change.clone());
            }
            // Until the player's lag has passed, its own seat too does what was recorded.
            let is_played = input.inputs().len() > 0;
            for (other, bytes) in recorded.inputs().filter(|it| it.0 != seat || !is_played) {
                input.set_input(other, bytes);
            }
        };
        let id = MatchId::from_bits(getrandom::u64()?);
        let mut local = Self::with_seats(rules.clone(), id, world, vec![seat], lag_ticks);
        local.takeover = Some(Takeover {
            fill: Box::new(fill),
            last_tick: replay.last_tick(),
            run_up: RUN_UP,
        });
        local.save_state();
        Ok(local)
    }

    /// The last tick of the recording that it has taken over, if any. After it the others press nothing.
    pub fn recorded_through(&self) -> Option<Tick> {
        self.takeover.as_ref().map(|it| it.last_tick)
    }
}
