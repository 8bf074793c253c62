//! What the rules can see and do.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use super::kinds::kind_of;
use super::staging::Workbench;
use crate::chance::mix;
use crate::{
    AnyId, Chance, Controls, Entity, Fx, Game, Id, RawCue, Seat, SentMessage, State, TickOutput,
    Timer, Vec2, World, state,
};

/// An entity's window on the world during a phase.
///
/// It dereferences to the [`World`] as the previous phase left it. Spawns, despawns and messages
/// take effect when the phase ends. What the methods here return does not borrow the context, so
/// an entity can send messages while it looks at others.
#[doc(alias("context", "ctx"))]
pub struct Cx<'a, G: Game> {
    world: &'a World<G>,
    pub(super) workbench: &'a mut Workbench<G>,
    output: &'a mut TickOutput,
    /// Tells apart the phases and rounds of messages within a tick.
    pass: u32,
    actor: AnyId,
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
        workbench: &'a mut Workbench<G>,
        output: &'a mut TickOutput,
        pass: u32,
    ) -> Self {
        Self {
            world,
            workbench,
            output,
            pass,
            actor: AnyId::default(),
            spawned: 0,
            streams: Cell::new(0),
        }
    }

    #[inline]
    pub(super) fn acting_as(&mut self, actor: AnyId) -> &mut Self {
        (self.actor, self.spawned, self.streams) = (actor, 0, Cell::new(0));
        self
    }

    fn moment(&self) -> u64 {
        u64::from(self.world.tick.get()) << 32 | u64::from(self.pass)
    }

    /// The world as the previous phase left it.
    #[inline]
    pub fn world(&self) -> &'a World<G> {
        self.world
    }

    /// The id of the entity that is running: `cx.id_of(self)`.
    #[inline]
    pub fn id_of<E: Entity<G>>(&self, _entity: &E) -> Id<E> {
        self.actor.typed()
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
    pub fn get<E: Entity<G>>(&self, id: Id<E>) -> Option<&'a E> {
        self.world.get(id)
    }

    /// Every entity of kind `E`, the running one too, in order of id.
    #[doc(alias("query", "iter"))]
    pub fn all<E: Entity<G>>(
        &self,
    ) -> impl ExactSizeIterator<Item = (Id<E>, &'a E)> + Clone + use<'a, G, E> {
        self.world.all()
    }

    /// Every entity of kind `E` but the running one, in order of id.
    pub fn others<E: Entity<G>>(&self) -> impl Iterator<Item = (Id<E>, &'a E)> + use<'a, G, E> {
        let actor = self.actor;
        self.world
            .all::<E>()
            .filter(move |(id, _)| id.any() != actor)
    }

    /// Every entity of kind `E` within `radius` of `centre` but the running one, in order of id.
    ///
    /// It measures to each [position](Entity::position), so it never finds an entity that has none.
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
    pub fn near<E: Entity<G>>(
        &self,
        centre: Vec2,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &'a E)> + use<'a, G, E> {
        let actor = self.actor;
        self.world
            .near::<E>(centre, radius)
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
        let serial = mix([self.actor.to_bits(), self.moment(), self.spawned.into()]);
        self.spawned += 1;
        let id = AnyId::new(kind_of::<G, E>(), serial);
        self.workbench.staging::<E>().born.push((id, entity));
        id.typed()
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
        self.workbench.doom(self.actor);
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
    pub fn send<E: Entity<G>>(&mut self, to: Id<E>, message: E::Message) {
        if let Some(trace) = &mut self.output.messages {
            let value = state::to_bytes(&message);
            trace.push(SentMessage {
                from: self.actor,
                to: to.any(),
                value,
            });
        }
        self.workbench.post::<E>(to.any(), message);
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

/// The context of a [`Game`]'s hooks. It dereferences to a [`Cx`], and as it runs for no entity,
/// it may change or remove any.
#[doc(alias("context", "callback"))]
pub struct Hook<'a, G: Game>(Cx<'a, G>);

impl<'a, G: Game> Deref for Hook<'a, G> {
    type Target = Cx<'a, G>;

    fn deref(&self) -> &Cx<'a, G> {
        &self.0
    }
}

impl<G: Game> DerefMut for Hook<'_, G> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a, G: Game> Hook<'a, G> {
    pub(super) fn new(cx: Cx<'a, G>) -> Self {
        Self(cx)
    }

    // Through `DerefMut`, the arguments of these three could not read `self`.

    /// See [`Cx::spawn`].
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Arena {
    /// fn joined(seat: Seat, cx: &mut Hook<Self>) {
    ///     cx.spawn(Ship::new(seat, Vec2::X * 10 * i32::from(seat.get())));
    /// }
    /// # }
    ///
    /// let arena = Scenario::<Arena>::new().with_players(3);
    /// assert_eq!(arena.of_seat::<Ship>(Seat::new(2)).unwrap().1.at.x, fx!(20));
    /// ```
    pub fn spawn<E: Entity<G>>(&mut self, entity: E) -> Id<E> {
        self.0.spawn(entity)
    }

    /// See [`Cx::send`].
    pub fn send<E: Entity<G>>(&mut self, to: Id<E>, message: E::Message) {
        self.0.send(to, message);
    }

    /// See [`Cx::cue`].
    pub fn cue(&mut self, cue: G::Cue) {
        self.0.cue(cue);
    }

    /// Changes an entity, unless it is gone.
    pub fn edit<E: Entity<G>>(&mut self, id: Id<E>, change: impl FnOnce(&mut E)) {
        let table = self.0.world.table::<E>();
        let staging = self.0.workbench.staging::<E>();
        if let Some(row) = table.live_row(id.any()) {
            change(staging.drafts.of_row(row, table.entry(row).1));
        } else if let Some(born) = staging.born.iter_mut().find(|born| born.0 == id.any()) {
            change(&mut born.1);
        }
    }

    /// Changes the first entity of kind `E` that belongs to `seat`, if there is one.
    ///
    /// It does not find one that this hook has just spawned: give that id to [`edit`](Self::edit).
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Arena {
    /// fn returned(seat: Seat, cx: &mut Hook<Self>) {
    ///     cx.edit_seat::<Ship>(seat, |ship| ship.health = 50);
    /// }
    /// # }
    ///
    /// # let mut arena = Scenario::<Arena>::new().with_players(1);
    /// arena.away(Seat::new(0));
    /// arena.returned(Seat::new(0));
    /// assert_eq!(arena.of_seat::<Ship>(Seat::new(0)).unwrap().1.health, 50);
    /// ```
    pub fn edit_seat<E: Entity<G>>(&mut self, seat: Seat, change: impl FnOnce(&mut E)) {
        if let Some((id, _)) = self.0.world.of_seat::<E>(seat) {
            self.edit(id, change);
        }
    }

    /// Removes an entity when this hook ends.
    #[doc(alias = "despawn")]
    pub fn remove(&mut self, id: impl Into<AnyId>) {
        self.0.workbench.doom(id.into());
    }

    /// Removes every entity that [belongs](Entity::seat) to `seat`.
    pub fn remove_entities_of(&mut self, seat: Seat) {
        for table in &self.0.world.tables {
            table.visit_seated(&[seat], &mut |id, _| self.0.workbench.doom(id));
        }
    }
}
