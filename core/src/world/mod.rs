//! The world: every entity, and how a tick changes them.

mod column;
mod cut;
mod cx;
mod drafts;
mod erased;
mod grid;
mod hook;
mod kinds;
mod mail;
mod order;
mod phases;
mod place;
mod query;
mod rows;
mod running;
mod schema;
mod seats;
mod snapshot;
mod staging;
mod table;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_3d;

use std::fmt;
use std::slice::from_ref;
use std::sync::Arc;

pub use cut::NearestFirst;
pub use cx::Cx;
pub use erased::AnyWorld;
pub use hook::Hook;
pub(crate) use kinds::MAX_KINDS;
pub use kinds::{Group, KindList, KindVisitor, Kinds, Names};
pub use phases::{Phase, Phases};
pub use place::Place;
pub use query::{Query, Traits};
pub use snapshot::MAX_WORLD_BYTES;
pub(crate) use snapshot::head_layout;

use self::kinds::kind_of;
use self::schema::Schema;
use self::seats::Seats;
use self::staging::StepBuffers;
use self::table::Table;
use crate::state::Allowance;
use crate::{
    AnyId, Controls, Edition, Entity, Fx, Game, Id, Presence, Seat, Tick, TickInput, TickOutput,
    Vec2, Vec3,
};

/// The state of a match of `G` at one tick.
pub struct World<G: Game> {
    tick: Tick,
    seed: u64,
    edition: Edition,
    rules_version: u32,
    settings: Arc<G::Settings>,
    assets: Arc<G::Assets>,
    seats: Seats<G>,
    schema: Arc<Schema<G>>,
    tables: Vec<Table>,
    /// What the parts of a snapshot have taken so far.
    allowance: Allowance,
    /// Buffers that hold nothing between ticks. Copies that never step never get any.
    buffers: Option<Box<StepBuffers>>,
}

impl<G: Game> World<G> {
    /// Starts a match: the world at tick 0, after [`Game::start`].
    pub fn new(seed: u64, settings: G::Settings, assets: Arc<G::Assets>) -> Self {
        Self::of_version(G::RULES, seed, settings, assets)
    }

    /// As [`new`](Self::new), under an earlier version of the rules.
    pub(crate) fn of_version(
        version: u32,
        seed: u64,
        settings: G::Settings,
        assets: Arc<G::Assets>,
    ) -> Self {
        let mut world = Self::empty(seed, Arc::new(settings), assets);
        world.rules_version = version;
        world.started()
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
        Self::of_schema(Arc::new(Schema::new()), seed, settings, assets)
    }

    fn of_schema(
        schema: Arc<Schema<G>>,
        seed: u64,
        settings: Arc<G::Settings>,
        assets: Arc<G::Assets>,
    ) -> Self {
        Self {
            tick: Tick::ZERO,
            seed,
            edition: Edition::LATEST,
            rules_version: G::RULES,
            settings,
            assets,
            seats: Seats::default(),
            tables: schema.tables(),
            schema,
            allowance: Allowance::default(),
            buffers: None,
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
        let _stepping = self.edition.enter();
        let mut buffers = self.take_buffers();
        let result = run(&mut Phases::new(self, &mut buffers, output));
        self.buffers = Some(buffers);
        result
    }

    fn take_buffers(&mut self) -> Box<StepBuffers> {
        self.buffers.take().unwrap_or_else(|| self.new_buffers())
    }

    fn new_buffers(&self) -> Box<StepBuffers> {
        let mail = self.schema.kinds.iter().map(|kind| (kind.mail)());
        StepBuffers::new(&self.tables, mail.collect())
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
    /// that rounds the tick down keeps its choice for a while.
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

    /// The version of the rules that this match follows: [`Game::RULES`], or in a replay the one
    /// that recorded it, back to [`Game::OLDEST_RULES`].
    #[inline]
    pub fn rules_version(&self) -> u32 {
        self.rules_version
    }

    pub(crate) fn set_rules_version(&mut self, version: u32) {
        self.rules_version = version;
    }

    pub(crate) fn shared_assets(&self) -> &Arc<G::Assets> {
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
    pub fn get<E: Query<G> + ?Sized>(&self, id: Id<E>) -> Option<&E> {
        E::query_one(self, id.any())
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
    #[inline(always)]
    pub fn all<E: Query<G> + ?Sized>(&self) -> impl ExactSizeIterator<Item = (Id<E>, &E)> + Clone {
        E::query_all(self)
    }

    /// Every entity of kind `E` that phases run for: those neither at rest nor frozen by culling.
    pub fn awake<E: Entity<G>>(&self) -> impl Iterator<Item = (Id<E>, &E)> {
        let table = self.table::<E>();
        table.awake_rows().map(|row| self.entry(row))
    }

    /// Visits each entity of kind `E` that is not as in `before`, in order of id, with its state there
    /// and here. It is for keeping a copy, such as a renderer's scene, up to date.
    pub fn visit_changes<'a, E: Entity<G>>(
        &'a self,
        before: &'a Self,
        mut visit: impl FnMut(Id<E>, Option<&'a E>, Option<&'a E>),
    ) {
        let (old, new) = (before.table::<E>(), self.table::<E>());
        let (was, is) = (old.rows().typed::<E>(), new.rows().typed::<E>());
        let has_same_ids = std::ptr::eq(old.ids(), new.ids())
            || bytemuck::cast_slice::<_, u8>(old.ids()) == bytemuck::cast_slice::<_, u8>(new.ids());
        let mut encoded = [Vec::new(), Vec::new()];
        let mut differs = |pair: [&E; 2]| match pair.map(|it| E::plain_bytes(from_ref(it))) {
            [Some(a), Some(b)] => a != b,
            _ => {
                for (entity, bytes) in pair.into_iter().zip(&mut encoded) {
                    bytes.clear();
                    entity.encode(bytes);
                }
                encoded[0] != encoded[1]
            }
        };
        if has_same_ids {
            let rows = if std::ptr::eq(was, is) { &[] } else { is };
            for (row, (was, is)) in was.iter().zip(rows).enumerate() {
                if differs([was, is]) {
                    visit(self.entry::<E>(row).0, Some(was), Some(is));
                }
            }
            return;
        }
        let mut earlier = before.all::<E>().peekable();
        for (id, is) in self.all::<E>() {
            while let Some((gone, was)) = earlier.next_if(|(other, _)| *other < id) {
                visit(gone, Some(was), None);
            }
            match earlier.next_if(|(other, _)| *other == id) {
                Some((_, was)) if !differs([was, is]) => {}
                was => visit(id, was.map(|(_, was)| was), Some(is)),
            }
        }
        earlier.for_each(|(gone, was)| visit(gone, Some(was), None));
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
    pub fn near<E: Query<G> + ?Sized>(
        &self,
        centre: Vec2,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &E)> {
        E::query_near(self, centre.into(), radius)
    }

    /// Every entity of kind `E` whose [position in space](Entity::position3) is within `radius` of
    /// `centre`, in order of id. [`near`](Self::near) takes no heed of height.
    #[doc(alias = "sphere")]
    pub fn near3<E: Query<G> + ?Sized>(
        &self,
        centre: Vec3,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &E)> {
        E::query_near(self, centre.into(), radius)
    }

    /// How many entities there are, of all kinds.
    pub fn entity_count(&self) -> usize {
        self.tables.iter().map(Table::len).sum()
    }

    #[doc(hidden)]
    pub fn edition(&self) -> Edition {
        self.edition
    }

    /// Where the kind of `id` comes when entities of several kinds are put in order. Kinds go by
    /// name, so that the order in which a game lists them decides nothing.
    #[doc(hidden)]
    #[inline]
    pub fn rank_of(&self, id: AnyId) -> u16 {
        match self.edition {
            Edition::First => 0,
            _ => (id.kind().and_then(|kind| self.schema.rank(kind))).unwrap_or(0),
        }
    }

    #[inline]
    fn table<E: Entity<G>>(&self) -> &Table {
        &self.tables[kind_of::<G, E>()]
    }

    #[inline]
    fn entry<E: Entity<G>>(&self, row: usize) -> (Id<E>, &E) {
        let table = self.table::<E>();
        (table.ids()[row].typed(), &table.rows().typed()[row])
    }

    fn copy_head_from(&mut self, source: &Self) {
        self.tick = source.tick;
        self.seed = source.seed;
        self.edition = source.edition;
        self.rules_version = source.rules_version;
        if !Arc::ptr_eq(&self.settings, &source.settings) {
            self.settings = Arc::clone(&source.settings);
        }
        if !Arc::ptr_eq(&self.assets, &source.assets) {
            self.assets = Arc::clone(&source.assets);
        }
        self.seats.copy_from(&source.seats);
    }

    fn without_entities(&self) -> Self {
        let mut copy = Self::of_schema(
            Arc::clone(&self.schema),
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
        for (table, source) in self.tables.iter_mut().zip(source.tables.iter()) {
            table.copy_from(source);
        }
    }
}
