//! A match in a test, driven by hand.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use crate::{
    AnyId, Encoded, Entity, Game, Hook, Id, Seat, SeatChange, SeatKey, Tick, TickInput, TickOutput,
    World, encode, state,
};

/// A match with no network, for tests of the rules. It dereferences to its [`World`].
///
/// ```
/// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
/// # use arena::*;
/// let mut arena = Scenario::<Arena>::new().with_players(2);
/// let (ship, _) = arena.of_seat::<Ship>(Seat::new(1)).unwrap();
/// arena.send(ship, Damage(30));
/// arena.run(60);
/// assert_eq!(arena.get(ship).unwrap().health, 70);
/// assert_eq!(arena.tick(), Tick::new(61)); // Joining took one.
/// ```
#[doc(alias("test", "harness"))]
pub struct Scenario<G: Game> {
    world: World<G>,
    held: BTreeMap<Seat, Encoded>,
    cues: Vec<G::Cue>,
    /// Numbers the changes made by hand, so that what they spawn gets ids of its own.
    stagings: u64,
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
        Self::with_assets(crate::asset::load::<G>().unwrap_or_else(|error| panic!("{error}")))
    }

    /// An empty match with the default settings, on other assets than the game's own.
    pub fn with_assets(assets: G::Assets) -> Self {
        Self::of(World::new(0, G::Settings::default(), Arc::new(assets)))
    }

    /// Starts again with this seed.
    ///
    /// # Panics
    /// If a tick has run: call it before [`with_players`](Self::with_players).
    #[must_use]
    #[track_caller]
    pub fn with_seed(self, seed: u64) -> Self {
        self.restarted(seed, None)
    }

    /// Starts again with these settings.
    ///
    /// # Panics
    /// If a tick has run: call it before [`with_players`](Self::with_players).
    #[must_use]
    #[track_caller]
    pub fn with_settings(self, settings: G::Settings) -> Self {
        self.restarted(self.seed(), Some(settings))
    }

    /// Runs one tick, on which players take the first `count` seats.
    #[must_use]
    pub fn with_players(mut self, count: u8) -> Self {
        self.step((0..count).map(|seat| (Seat::new(seat), joined(&G::Player::default()))));
        self
    }

    /// Runs one tick, on which `player` takes `seat`.
    pub fn join(&mut self, seat: Seat, player: &G::Player) {
        self.step([(seat, joined(player))]);
    }

    /// Runs one tick, on which the player in `seat` goes away.
    pub fn away(&mut self, seat: Seat) {
        self.step([(seat, SeatChange::Away)]);
    }

    /// Runs one tick, on which the player in `seat` is back.
    pub fn returned(&mut self, seat: Seat) {
        self.step([(seat, SeatChange::Returned)]);
    }

    /// Runs one tick, on which the player in `seat` leaves.
    pub fn leave(&mut self, seat: Seat) {
        self.step([(seat, SeatChange::Left)]);
    }

    /// Gives `seat` this input on every tick from now on.
    pub fn hold(&mut self, seat: Seat, input: G::Input) {
        self.held.insert(seat, encode(&input));
    }

    /// Runs one tick with this input for `seat`, which is neutral afterwards.
    ///
    /// Taps on consecutive ticks read as one long press, so run a tick between them.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// #     fn tick(&mut self, cx: &mut Cx<Arena>) {
    /// #         if cx.input(self.seat).pressed(Button::B) { cx.cue(Cue::Horn(self.seat)) }
    /// #     }
    /// # }
    /// let mut arena = Scenario::<Arena>::new().with_players(1);
    /// let horn = Pad::NEUTRAL.with(Button::B);
    /// arena.tap(Seat::new(0), horn);
    /// arena.run(1);
    /// arena.tap(Seat::new(0), horn);
    /// assert_eq!(arena.cues().len(), 2);
    /// ```
    pub fn tap(&mut self, seat: Seat, input: G::Input) {
        self.hold(seat, input);
        self.run(1);
        self.held.remove(&seat);
    }

    /// Runs this many ticks.
    #[doc(alias("step", "advance"))]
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

    /// Adds an entity at once.
    pub fn spawn<E: Entity<G>>(&mut self, entity: E) -> Id<E> {
        self.stage(|cx| cx.spawn(entity))
    }

    /// Removes an entity at once.
    pub fn remove(&mut self, id: impl Into<AnyId>) {
        self.stage(|cx| cx.remove(id));
    }

    /// Delivers a message at once, and any answers to it.
    pub fn send<E: Entity<G>>(&mut self, to: Id<E>, message: E::Message) {
        self.stage(|cx| cx.send(to, message));
    }

    /// Changes an entity at once.
    ///
    /// # Panics
    /// If it is gone.
    #[track_caller]
    pub fn edit<E: Entity<G>>(&mut self, id: Id<E>, change: impl FnOnce(&mut E)) {
        assert!(self.get(id).is_some(), "there is no {}{id:?}", E::NAME);
        self.stage(|cx| cx.edit(id, change));
    }

    /// Changes the first entity of kind `E` that belongs to `seat`, at once.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn edit_seat<E: Entity<G>>(&mut self, seat: Seat, change: impl FnOnce(&mut E)) {
        let Some((id, _)) = self.of_seat::<E>(seat) else {
            panic!("seat {seat} has no {}", E::NAME);
        };
        self.edit(id, change);
    }

    /// Takes the cues emitted since the last call.
    pub fn cues(&mut self) -> Vec<G::Cue> {
        std::mem::take(&mut self.cues)
    }

    fn of(world: World<G>) -> Self {
        Self {
            world,
            held: BTreeMap::new(),
            cues: Vec::new(),
            stagings: 0,
        }
    }

    #[track_caller]
    fn restarted(&self, seed: u64, settings: Option<G::Settings>) -> Self {
        assert!(
            self.tick() == Tick::ZERO,
            "set the seed and the settings before players join"
        );
        Self::of(self.world.restarted(seed, settings))
    }

    fn stage<R>(&mut self, change: impl FnOnce(&mut Hook<'_, G>) -> R) -> R {
        self.stagings += 1;
        let (actor, mut output) = (AnyId::from_bits(self.stagings), TickOutput::default());
        let result = self
            .world
            .with_phases(&mut output, |phases| phases.stage(actor, change));
        self.keep_cues(&output);
        result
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
        self.keep_cues(&output);
    }

    fn keep_cues(&mut self, output: &TickOutput) {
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
