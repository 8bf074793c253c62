//! The world: every entity, and how a tick changes them.

mod cut;
mod cx;
mod erased;
mod grid;
mod kinds;
mod phases;
mod seats;
mod snapshot;
mod staging;
mod table;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub use cut::NearestFirst;
pub use cx::{Cx, Hook};
pub use erased::AnyWorld;
pub use kinds::Kinds;
pub use phases::{Phase, Phases};
pub(crate) use snapshot::head_layout;

use self::kinds::kind_of;
use self::seats::Seats;
use self::staging::Workbench;
use self::table::{AnyTable, Table};
use crate::state::Allowance;
use crate::{Controls, Entity, Fx, Game, Id, Presence, Seat, Tick, TickInput, TickOutput, Vec2};

/// The state of a match of `G` at one tick.
pub struct World<G: Game> {
    tick: Tick,
    seed: u64,
    settings: Arc<G::Settings>,
    assets: Arc<G::Assets>,
    seats: Seats<G>,
    tables: Vec<Box<dyn AnyTable<G>>>,
    /// What the parts of a snapshot have taken so far.
    allowance: Allowance,
    /// Buffers that hold nothing between ticks. Copies that never step never get any.
    workbench: Option<Box<Workbench<G>>>,
}

impl<G: Game> World<G> {
    /// Starts a match: the world at tick 0, after [`Game::start`].
    pub fn new(seed: u64, settings: G::Settings, assets: Arc<G::Assets>) -> Self {
        Self::empty(seed, Arc::new(settings), assets).started()
    }

    /// Another match with the same assets and, given none, the same settings.
    pub(crate) fn restarted(&self, seed: u64, settings: Option<G::Settings>) -> Self {
        let settings = settings.map_or_else(|| Arc::clone(&self.settings), Arc::new);
        Self::empty(seed, settings, Arc::clone(&self.assets)).started()
    }

    fn started(mut self) -> Self {
        self.with_phases(&mut TickOutput::default(), |phases| phases.start());
        self
    }

    fn empty(seed: u64, settings: Arc<G::Settings>, assets: Arc<G::Assets>) -> Self {
        Self {
            tick: Tick::ZERO,
            seed,
            settings,
            assets,
            seats: Seats::default(),
            tables: kinds::tables::<G>(),
            allowance: Allowance::default(),
            workbench: None,
        }
    }

    /// Computes the next tick.
    pub fn step(&mut self, input: &TickInput, output: &mut TickOutput) {
        self.tick = self.tick.next();
        self.with_phases(output, |phases| {
            phases.take_input(input);
            G::tick(phases);
        });
    }

    pub(crate) fn with_phases<R>(
        &mut self,
        output: &mut TickOutput,
        run: impl FnOnce(&mut Phases<'_, G>) -> R,
    ) -> R {
        output.clear();
        let mut workbench = self.take_workbench();
        let result = run(&mut Phases::new(self, &mut workbench, output));
        self.workbench = Some(workbench);
        result
    }

    fn take_workbench(&mut self) -> Box<Workbench<G>> {
        self.workbench
            .take()
            .unwrap_or_else(|| Box::new(Workbench::for_tables(&self.tables)))
    }

    /// The tick that this world is at, or that the rules are computing.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The number that all chance in this match derives from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Random numbers for the [bot](Game::bot) in `seat`: the same for the same `tick`, so a bot
    /// that rounds the tick down keeps to a whim for a while.
    #[doc(alias("rng", "random"))]
    pub fn bot_chance(&self, seat: Seat, tick: Tick) -> crate::Chance {
        let parts = [self.seed, seat.get().into(), tick.get().into()];
        crate::Chance::new(crate::chance::mix(parts))
    }

    /// The room's settings.
    #[doc(alias = "config")]
    pub fn settings(&self) -> &G::Settings {
        &self.settings
    }

    /// The game's assets.
    pub fn assets(&self) -> &G::Assets {
        &self.assets
    }

    /// What the player in `seat` does on this tick and did before; neutral if nobody plays there.
    #[inline]
    pub fn input(&self, seat: Seat) -> Controls<'_, G::Input> {
        self.seats.controls(seat)
    }

    /// The seats that are taken, by players present or away, in order.
    #[doc(alias = "players")]
    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        self.seats.taken()
    }

    /// Who is in `seat`.
    pub fn presence(&self, seat: Seat) -> Presence {
        self.seats.presence(seat)
    }

    /// What the player in `seat` brought along.
    pub fn player(&self, seat: Seat) -> Option<&G::Player> {
        self.seats.player(seat)
    }

    /// The entity with this id, unless it is gone.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # let mut arena = Scenario::<Arena>::new();
    /// let mine = arena.spawn(Mine::new(Vec2::X));
    /// assert_eq!(arena.get(mine).unwrap().at, Vec2::X);
    /// arena.remove(mine);
    /// assert!(arena.get(mine).is_none());
    /// ```
    #[inline]
    pub fn get<E: Entity<G>>(&self, id: Id<E>) -> Option<&E> {
        self.table::<E>().get(id.any())
    }

    /// Every entity of kind `E`, in order of id, which is the same on every peer but arbitrary.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// let mut arena = Scenario::<Arena>::new().with_players(3);
    /// arena.edit_seat::<Ship>(Seat::new(1), |ship| ship.health = 5);
    /// let (_, weakest) = arena.all::<Ship>().min_by_key(|(_, ship)| ship.health).unwrap();
    /// assert_eq!(weakest.seat, Seat::new(1));
    /// ```
    #[doc(alias("query", "iter"))]
    #[inline]
    pub fn all<E: Entity<G>>(&self) -> impl ExactSizeIterator<Item = (Id<E>, &E)> + Clone {
        self.table::<E>().iter()
    }

    /// Every entity of kind `E` that phases run for: those neither at rest nor frozen by culling.
    pub fn awake<E: Entity<G>>(&self) -> impl Iterator<Item = (Id<E>, &E)> {
        let table = self.table::<E>();
        table.awake_rows().map(|row| table.entry(row))
    }

    /// The entity of a kind that has just one, such as a referee.
    ///
    /// If there are several, it gives the first in order of id.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// let arena = Scenario::<Arena>::new(); // `Game::start` spawns the referee.
    /// let (_, referee) = arena.single::<Referee>().unwrap();
    /// assert_eq!(referee.round, 1);
    /// ```
    #[doc(alias = "singleton")]
    pub fn single<E: Entity<G>>(&self) -> Option<(Id<E>, &E)> {
        self.all().next()
    }

    /// The first entity of kind `E` that belongs to `seat`.
    ///
    /// It finds only a kind that implements [`Entity::seat`].
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// let arena = Scenario::<Arena>::new().with_players(2);
    /// let (_, ship) = arena.of_seat::<Ship>(Seat::new(1)).unwrap();
    /// assert_eq!(ship.seat, Seat::new(1));
    /// assert!(arena.of_seat::<Ship>(Seat::new(2)).is_none());
    /// ```
    #[doc(alias = "player")]
    pub fn of_seat<E: Entity<G>>(&self, seat: Seat) -> Option<(Id<E>, &E)> {
        self.all::<E>()
            .find(|(_, entity)| entity.seat() == Some(seat))
    }

    /// Every entity of kind `E` whose [position](Entity::position) is within `radius` of `centre`,
    /// in order of id.
    #[doc(alias("query", "radius", "nearby"))]
    pub fn near<E: Entity<G>>(
        &self,
        centre: Vec2,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &E)> {
        let table = self.table::<E>();
        table
            .rows_near(centre, radius)
            .into_iter()
            .map(|row| table.entry(row as usize))
    }

    /// How many entities there are, of all kinds.
    pub fn entity_count(&self) -> usize {
        self.tables.iter().map(|table| table.len()).sum()
    }

    #[inline]
    fn table<E: Entity<G>>(&self) -> &Table<G, E> {
        let table: &dyn Any = &*self.tables[kind_of::<G, E>()];
        table.downcast_ref().expect(kinds::NAMESAKE)
    }

    #[inline]
    fn table_mut<E: Entity<G>>(&mut self) -> &mut Table<G, E> {
        let table: &mut dyn Any = &mut *self.tables[kind_of::<G, E>()];
        table.downcast_mut().expect(kinds::NAMESAKE)
    }

    fn copy_head_from(&mut self, source: &Self) {
        self.tick = source.tick;
        self.seed = source.seed;
        if !Arc::ptr_eq(&self.settings, &source.settings) {
            self.settings = Arc::clone(&source.settings);
        }
        if !Arc::ptr_eq(&self.assets, &source.assets) {
            self.assets = Arc::clone(&source.assets);
        }
        self.seats.copy_from(&source.seats);
    }

    fn without_entities(&self) -> Self {
        let mut copy = Self::empty(
            self.seed,
            Arc::clone(&self.settings),
            Arc::clone(&self.assets),
        );
        copy.copy_head_from(self);
        copy
    }
}

impl<G: Game> fmt::Debug for World<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, entities) = (self.tick, self.entity_count());
        write!(f, "World({}, tick {tick}, {entities} entities)", G::NAME)
    }
}

impl<G: Game> Clone for World<G> {
    fn clone(&self) -> Self {
        let mut copy = self.without_entities();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_head_from(source);
        for (table, source) in self.tables.iter_mut().zip(&source.tables) {
            table.copy_from(&**source);
        }
    }
}
