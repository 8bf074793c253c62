//! A match played by a script, with no network.

use instep_core::{
    AnyWorld, Journal, Origin, Pad, Presence, Rules, Seat, SeatChange, SeatKey, SettingsError,
    Tick, TickInput, TickOutput,
};

use crate::Recorder;

/// A match played by the game's bot or by lists of inputs, to [record](Self::record) or to
/// [check](Self::check).
#[derive(Clone, Debug)]
#[must_use]
pub struct Trial {
    pub(crate) rules: Rules,
    pub(crate) ticks: u32,
    seed: u64,
    settings: Vec<u8>,
    players: u8,
    inputs: Vec<Vec<Pad>>,
}

impl Trial {
    /// A minute of play by up to four bots, with the default settings.
    pub fn new(rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            ticks: 60 * rules.tick_rate(),
            seed: 1,
            settings: rules.default_settings().to_vec(),
            players: rules.netplay().seats().min(4),
            inputs: Vec::new(),
        }
    }

    /// Sets the length.
    pub fn with_ticks(self, ticks: u32) -> Self {
        Self { ticks, ..self }
    }

    /// Sets the match's seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the encoded settings.
    pub fn with_settings(self, settings: Vec<u8>) -> Self {
        Self { settings, ..self }
    }

    /// Sets how many play, up to the game's seats.
    pub fn with_players(self, players: u8) -> Self {
        Self {
            players: players.min(self.rules.netplay().seats()),
            ..self
        }
    }

    /// Gives the first seats a list of inputs each, one a tick, which repeats. Bots play the rest.
    pub fn with_inputs(self, inputs: Vec<Vec<Pad>>) -> Self {
        Self { inputs, ..self }
    }

    /// Plays the match, and returns its replay file.
    pub fn record(&self) -> Result<Vec<u8>, SettingsError> {
        let mut world = self.first_world()?;
        let mut recorder = self.recorder(&*world);
        let (mut input, mut output) = (TickInput::default(), TickOutput::default());
        for _ in 0..self.ticks {
            self.fill(&mut input, &*world);
            world.step(&input, &mut output);
            let hash = world
                .tick()
                .is_every(self.rules.tick_rate())
                .then(|| world.hash());
            recorder.tick(&input, &*world, hash);
        }
        Ok(recorder.bytes())
    }

    pub(crate) fn recorder(&self, first: &dyn AnyWorld) -> Recorder<Vec<u8>> {
        let mut recorder = Recorder::in_memory(&self.rules);
        recorder.begin(first, Origin::Founded);
        recorder
    }

    pub(crate) fn first_world(&self) -> Result<Box<dyn AnyWorld>, SettingsError> {
        self.rules.start(self.seed, &self.settings)
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.players).map(Seat::new)
    }

    pub(crate) fn joining(&self, seat: Seat) -> SeatChange {
        let (key, player) = (
            SeatKey::new(seat.get().into()),
            self.rules.default_player().to_vec(),
        );
        SeatChange::Joined { key, player }
    }

    /// Makes `input` that of the tick after `world`.
    pub(crate) fn fill(&self, input: &mut TickInput, world: &dyn AnyWorld) {
        input.clear();
        let tick = world.tick().next();
        for seat in self.seats() {
            if world.tick() == Tick::ZERO {
                input.push_change(seat, self.joining(seat));
            }
            let listed = self
                .inputs
                .get(seat.index())
                .filter(|pads| !pads.is_empty());
            let encoded = match listed {
                Some(pads) => self
                    .rules
                    .input_from_pad(pads[world.tick().get() as usize % pads.len()]),
                None if world.presence(seat) == Presence::Playing => world.bot(seat, tick),
                None => continue,
            };
            input.set_input(seat, &encoded);
        }
    }
}
