//! What the rules can see and do.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr;

use super::kinds::kind_of;
use super::rows::Rows;
use super::running::run_each;
use super::staging::StepBuffers;
use crate::chance::mix;
use crate::{
    AnyId, Chance, Controls, Edition, Entity, Fx, Game, Id, Query, RawCue, Seat, SentMessage,
    State, TickOutput, Timer, Vec2, Vec3, World, state,
};

/// An entity's window on the world during a phase.
///
/// It dereferences to the [`World`] as the previous phase left it. Spawns, despawns and messages
/// take effect when the phase ends. What the methods here return does not borrow the context, so
/// an entity can send messages while it looks at others.
#[doc(alias("context", "ctx"))]
pub struct Cx<'a, G: Game> {
    world: &'a World<G>,
    pub(super) buffers: &'a mut StepBuffers,
    output: &'a mut TickOutput,
    /// Tells apart the phases and rounds of messages within a tick.
    pass: u32,
    actor: AnyId,
    /// The address of the actor's draft, which is its `self`.
    draft: usize,
    spawned: u32,
    /// How many streams of chance the actor has had in this pass.
    streams: Cell<u64>,
}

impl<G: Game> Deref for Cx<'_, G> {
    type Target = World<G>;

    #[inline]
    fn deref(&self) -> &World<G> {
        self.world
    }
}

impl<'a, G: Game> Cx<'a, G> {
    pub(super) fn new(
        world: &'a World<G>,
        buffers: &'a mut StepBuffers,
        output: &'a mut TickOutput,
        pass: u32,
    ) -> Self {
        Self {
            world,
            buffers,
            output,
            pass,
            actor: AnyId::default(),
            draft: 0,
            spawned: 0,
            streams: Cell::new(0),
        }
    }

    #[inline]
    pub(super) fn reborrow(&mut self) -> Cx<'_, G> {
        Cx::new(self.world, self.buffers, self.output, self.pass)
    }

    #[inline]
    pub(super) fn acting_as<E>(&mut self, actor: AnyId, draft: *const E) -> &mut Self {
        (self.actor, self.draft) = (actor, draft.addr());
        (self.spawned, self.streams) = (0, Cell::new(0));
        self
    }

    /// [`Phases::run_for`](crate::Phases::run_for) as one part of a [`Phase`](crate::Phase).
    #[doc(hidden)]
    pub fn run_for<E: Entity<G>>(
        &mut self,
        ids: impl IntoIterator<Item = Id<E>>,
        act: impl FnMut(&mut E, &mut Cx<'_, G>),
    ) {
        run_each(self, ids.into_iter().map(Id::any), act);
    }

    fn moment(&self) -> u64 {
        u64::from(self.world.tick.get()) << 32 | u64::from(self.pass)
    }

    /// The world as the previous phase left it.
    #[inline]
    pub fn world(&self) -> &'a World<G> {
        self.world
    }

    /// The id of the running entity, `cx.id_of(self)`, or of one that was found in the world.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     for (id, other) in cx.others::<Ship>() {
    ///         assert!(cx.id_of(other) == id && cx.id_of(self) != id);
    ///     }
    /// }
    /// # }
    /// # let _ = Scenario::<Arena>::new().with_players(2);
    /// ```
    ///
    /// # Panics
    /// If it is given a copy, which has no id. Entities with no fields cannot be told apart, so one
    /// of the running entity's kind counts as that entity.
    #[inline]
    #[track_caller]
    pub fn id_of<E: Entity<G>>(&self, entity: &E) -> Id<E> {
        let is_running = self.actor.kind() == Some(kind_of::<G, E>())
            && (size_of::<E>() == 0 || ptr::from_ref(entity).addr() == self.draft);
        if is_running || self.world.edition == Edition::First {
            return self.actor.typed();
        }
        let table = self.world.table::<E>();
        let row = match size_of::<E>() {
            0 => (table.len() == 1).then_some(0),
            _ => table.rows().typed().element_offset(entity),
        };
        let Some(row) = row else {
            panic!(
                "this `{}` is a copy, and has no id: give `id_of` the running entity itself, or keep \
                 the id that the entity was found with",
                E::NAME
            )
        };
        table.ids()[row].typed()
    }

    /// What the player in `seat` does on this tick and did before.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     self.at += cx.input(self.seat).stick() * 2;
    /// }
    /// # }
    ///
    /// let mut arena = Scenario::<Arena>::new().with_players(1);
    /// arena.tap(Seat::new(0), Pad::NEUTRAL.toward(Vec2::X));
    /// assert_eq!(arena.of_seat::<Ship>(Seat::new(0)).unwrap().1.at, Vec2::from_ints(2, 0));
    /// ```
    #[inline]
    pub fn input(&self, seat: Seat) -> Controls<'a, G::Input> {
        self.world.input(seat)
    }

    /// The game's assets.
    #[inline]
    pub fn assets(&self) -> &'a G::Assets {
        self.world.assets()
    }

    /// The room's settings.
    #[doc(alias = "config")]
    #[inline]
    pub fn settings(&self) -> &'a G::Settings {
        self.world.settings()
    }

    /// The entity with this id, unless it is gone.
    #[inline]
    pub fn get<E: Query<G> + ?Sized>(&self, id: Id<E>) -> Option<&'a E> {
        self.world.get(id)
    }

    /// Every entity of kind `E`, the running one too, in order of id.
    #[doc(alias("query", "iter"))]
    // A page is built for size, and would otherwise make a call of this for each entity.
    #[inline(always)]
    pub fn all<E: Query<G> + ?Sized>(
        &self,
    ) -> impl ExactSizeIterator<Item = (Id<E>, &'a E)> + Clone + use<'a, G, E> {
        self.world.all()
    }

    /// Every entity of kind `E` but the running one, in order of id.
    pub fn others<E: Query<G> + ?Sized>(
        &self,
    ) -> impl Iterator<Item = (Id<E>, &'a E)> + use<'a, G, E> {
        let actor = self.actor;
        self.world
            .all::<E>()
            .filter(move |(id, _)| id.any() != actor)
    }

    /// Every entity of kind `E` within `radius` of `centre` but the running one, in order of id.
    ///
    /// It measures to each [position](Entity::position), so it never finds an entity that has none.
    /// To find several kinds at once, name a [trait](Query): `cx.near::<dyn Hurtable>(at, radius)`.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Mine {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     self.armed = cx.near::<Ship>(self.at, fx!(5)).next().is_some();
    /// }
    /// # }
    ///
    /// let mut arena = Scenario::<Arena>::new().with_players(1); // A ship at (0, 0).
    /// let mines = [5, 6].map(|x| arena.spawn(Mine::new(Vec2::from_ints(x, 0))));
    /// arena.run(1);
    /// assert_eq!(mines.map(|mine| arena.get(mine).unwrap().armed), [true, false]);
    /// ```
    #[doc(alias("query", "radius", "nearby"))]
    pub fn near<E: Query<G> + ?Sized>(
        &self,
        centre: Vec2,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &'a E)> + use<'a, G, E> {
        let actor = self.actor;
        self.world
            .near::<E>(centre, radius)
            .filter(move |(id, _)| id.any() != actor)
    }

    /// As [`near`](Self::near), within a sphere, by [positions in space](Entity::position3).
    #[doc(alias = "sphere")]
    pub fn near3<E: Query<G> + ?Sized>(
        &self,
        centre: Vec3,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &'a E)> + use<'a, G, E> {
        let actor = self.actor;
        self.world
            .near3::<E>(centre, radius)
            .filter(move |(id, _)| id.any() != actor)
    }

    /// The entity of a kind that has just one, such as a referee.
    #[doc(alias = "singleton")]
    pub fn single<E: Entity<G>>(&self) -> Option<(Id<E>, &'a E)> {
        self.world.single()
    }

    /// The first entity of kind `E` that belongs to `seat`.
    #[doc(alias = "player")]
    pub fn of_seat<E: Entity<G>>(&self, seat: Seat) -> Option<(Id<E>, &'a E)> {
        self.world.of_seat(seat)
    }

    /// A timer that runs for this many seconds.
    pub fn timer(&self, seconds: u32) -> Timer {
        Timer::ticks(seconds.saturating_mul(G::TICK_RATE))
    }

    /// Random numbers of the running entity's own, from the match's seed, its id and the tick. Each
    /// call gives another stream.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     self.at += cx.chance().angle().direction();
    /// }
    /// # }
    ///
    /// let play = |seed| Scenario::<Arena>::new().with_seed(seed).with_players(1);
    /// let drift = |seed| play(seed).of_seat::<Ship>(Seat::new(0)).unwrap().1.at;
    /// assert_eq!(drift(7), drift(7));
    /// assert_ne!(drift(7), drift(8));
    /// ```
    #[doc(alias("rng", "random"))]
    pub fn chance(&self) -> Chance {
        let stream = self.streams.replace(self.streams.get() + 1);
        let seed = mix([self.world.seed, self.actor.to_bits(), self.moment()]);
        Chance::new(seed.wrapping_add(stream))
    }

    /// Adds an entity when this phase ends.
    ///
    /// The id can be kept or sent to at once, but [`get`](Self::get) finds nothing until then.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     let mine = cx.spawn(Mine::new(self.at));
    ///     assert!(cx.get(mine).is_none());
    /// }
    /// # }
    ///
    /// let arena = Scenario::<Arena>::new().with_players(2); // One tick of two ships.
    /// assert_eq!(arena.all::<Mine>().len(), 2);
    /// ```
    pub fn spawn<E: Entity<G>>(&mut self, entity: E) -> Id<E> {
        let (id, spawned) = self.begin_spawn(kind_of::<G, E>());
        spawned.typed_mut().push(entity);
        id.typed()
    }

    fn begin_spawn(&mut self, kind: usize) -> (AnyId, &mut Rows) {
        let serial = mix([self.actor.to_bits(), self.moment(), self.spawned.into()]);
        self.spawned += 1;
        let id = AnyId::new(kind, serial);
        (id, self.buffers.drafts(kind).spawn(id))
    }

    /// Removes the running entity when this phase ends.
    ///
    /// Until then its method runs on, and others still see it.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Mine {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     if self.fuse.rings() {
    ///         cx.despawn();
    ///     }
    /// }
    /// # }
    ///
    /// # let mut arena = Scenario::<Arena>::new();
    /// let mine = arena.spawn(Mine { fuse: Timer::ticks(30), ..Mine::default() });
    /// arena.run(30);
    /// assert!(arena.get(mine).is_none());
    /// ```
    #[doc(alias = "destroy")]
    pub fn despawn(&mut self) {
        self.buffers.queue_despawn(self.actor);
    }

    /// Sends a message, which `to` [receives](Entity::receive) after this phase if it still exists.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     for (other, _) in cx.others::<Ship>() {
    ///         cx.send(other, Damage(30));
    ///     }
    /// }
    /// # }
    ///
    /// let arena = Scenario::<Arena>::new().with_players(2); // One tick, on which the blows trade.
    /// assert!(arena.all::<Ship>().map(|(_, ship)| ship.health).eq([70, 70]));
    /// ```
    pub fn send<E: Query<G> + ?Sized>(&mut self, to: Id<E>, message: E::Message) {
        E::query_send(self, to.any(), message);
    }

    pub(super) fn post<M: State>(&mut self, kind: usize, to: AnyId, message: M) {
        if let Some(trace) = &mut self.output.messages {
            let (from, value) = (self.actor, state::to_bytes(&message));
            trace.push(SentMessage { from, to, value });
        }
        let rank = self.world.rank_of(self.actor);
        self.buffers.mail_for(kind).post(to, rank, message);
    }

    /// Asks the view for a sound, a spark or an announcement.
    ///
    /// A cue is no part of the state, so the rules cannot read it back.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     if cx.input(self.seat).pressed(Button::B) {
    ///         cx.cue(Cue::Horn(self.seat));
    ///     }
    /// }
    /// # }
    ///
    /// # let mut arena = Scenario::<Arena>::new().with_players(2);
    /// arena.tap(Seat::new(1), Pad::NEUTRAL.with(Button::B));
    /// assert_eq!(arena.cues(), [Cue::Horn(Seat::new(1))]);
    /// ```
    #[doc(alias("effect", "event", "emit"))]
    pub fn cue(&mut self, cue: G::Cue) {
        self.output.cues.push(RawCue {
            tick: self.world.tick,
            source: self.actor,
            variant: cue.variant(),
            value: crate::encode(&cue),
        });
    }
}
