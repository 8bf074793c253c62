//! A match in a test, driven by hand.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use crate::{
    Assets, Encoded, Entity, Game, Id, Seat, SeatChange, SeatKey, TickInput, TickOutput, World,
    encode, state,
};

/// A match with no network, for tests of the rules. It dereferences to its [`World`].
pub struct Scenario<G: Game> {
    world: World<G>,
    held: BTreeMap<Seat, Encoded>,
    cues: Vec<G::Cue>,
}

impl<G: Game> Default for Scenario<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Scenario<G> {
    /// An empty match with the default settings.
    ///
    /// # Panics
    /// If the assets do not load.
    pub fn new() -> Self {
        Self::with_settings(0, G::Settings::default())
    }

    /// An empty match with this seed and these settings.
    ///
    /// # Panics
    /// If the assets do not load.
    pub fn with_settings(seed: u64, settings: G::Settings) -> Self {
        let assets = G::Assets::load().unwrap_or_else(|error| panic!("{error}"));
        Self {
            world: World::new(seed, settings, Arc::new(assets)),
            held: BTreeMap::new(),
            cues: Vec::new(),
        }
    }

    /// Runs one tick, on which players take the first `count` seats.
    #[must_use]
    pub fn with_players(mut self, count: u8) -> Self {
        self.step((0..count).map(|seat| (Seat::new(seat), joined(&G::Player::default()))));
        self
    }

    /// Runs one tick, on which `player` takes `seat`.
    pub fn join(&mut self, seat: Seat, player: &G::Player) {
        self.change_seat(seat, joined(player));
    }

    /// Runs one tick, on which a player goes away, returns or leaves.
    pub fn change_seat(&mut self, seat: Seat, change: SeatChange) {
        self.step([(seat, change)]);
    }

    /// Gives `seat` this input on every tick from now on.
    pub fn hold(&mut self, seat: Seat, input: G::Input) {
        self.held.insert(seat, encode(&input));
    }

    /// Runs one tick with this input for `seat`, which is neutral afterwards.
    pub fn tap(&mut self, seat: Seat, input: G::Input) {
        self.hold(seat, input);
        self.run(1);
        self.held.remove(&seat);
    }

    /// Runs this many ticks.
    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step([]));
    }

    /// Runs this many ticks with the game's bot in every seat.
    pub fn run_bots(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let next = self.world.tick().next();
            self.held = self
                .world
                .seats()
                .map(|seat| (seat, encode(&G::bot(&self.world, seat, next))))
                .collect();
            self.step([]);
        }
        self.held.clear();
    }

    /// Changes an entity, to set a scene.
    ///
    /// # Panics
    /// If it is gone.
    pub fn edit<E: Entity<G>>(&mut self, id: Id<E>, change: impl FnOnce(&mut E)) {
        let mut found = None;
        self.world
            .with_phases(&mut TickOutput::default(), |phases| {
                found = phases.change(id, change)
            });
        assert!(found.is_some(), "there is no {}{id:?}", E::NAME);
    }

    /// Takes the cues emitted since the last call.
    pub fn cues(&mut self) -> Vec<G::Cue> {
        std::mem::take(&mut self.cues)
    }

    fn step(&mut self, changes: impl IntoIterator<Item = (Seat, SeatChange)>) {
        let (mut input, mut output) = (TickInput::default(), TickOutput::default());
        changes
            .into_iter()
            .for_each(|(seat, change)| input.push_change(seat, change));
        self.held
            .iter()
            .for_each(|(&seat, held)| input.set_input(seat, held));
        self.world.step(&input, &mut output);
        self.cues.extend(
            output
                .cues
                .iter()
                .filter_map(|cue| state::from_bytes(&cue.value).ok()),
        );
    }
}

fn joined(player: &impl state::State) -> SeatChange {
    SeatChange::Joined {
        key: SeatKey::default(),
        player: state::to_bytes(player),
    }
}

impl<G: Game> Deref for Scenario<G> {
    type Target = World<G>;

    fn deref(&self) -> &World<G> {
        &self.world
    }
}
