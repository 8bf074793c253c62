//! What the hooks of a game can do.

use std::ops::{Deref, DerefMut};

use super::kinds::kind_of;
use crate::{AnyId, Cx, Edition, Entity, Game, Id, Query, Seat};

/// The context of a [`Game`]'s hooks. It dereferences to a [`Cx`], and as it runs for no entity,
/// it may change or remove any.
///
/// What it finds is the world as the hook began. What it edits or removes is the world with the
/// hook's own work done, so it can edit what it has just spawned.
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
    pub fn send<E: Query<G> + ?Sized>(&mut self, to: Id<E>, message: E::Message) {
        self.0.send(to, message);
    }

    /// See [`Cx::cue`].
    pub fn cue(&mut self, cue: G::Cue) {
        self.0.cue(cue);
    }

    /// Changes an entity, unless it is gone.
    pub fn edit<E: Entity<G>>(&mut self, id: Id<E>, change: impl FnOnce(&mut E)) {
        let table = self.0.world().table::<E>();
        if let Some((drafts, at)) = (self.0.buffers.drafts(kind_of::<G, E>())).edit(table, id.any())
        {
            change(&mut drafts.typed_mut()[at]);
        }
    }

    /// Changes the first entity of kind `E` that belongs to `seat`, if there is one.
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
        let mut found = Vec::new();
        self.find_seated(kind_of::<G, E>(), seat, &mut found);
        if let Some(id) = found.first() {
            self.edit(id.typed(), change);
        }
    }

    fn find_seated(&mut self, kind: usize, seat: Seat, found: &mut Vec<AnyId>) {
        let (edition, table) = (self.edition, &self.0.world().tables[kind]);
        match edition {
            Edition::First => table.visit_seated(&[seat], &mut |row| found.push(table.ids()[row])),
            _ => self.0.buffers.drafts(kind).find_seated(table, seat, found),
        }
    }

    /// Removes an entity when this hook ends.
    #[doc(alias = "despawn")]
    pub fn remove(&mut self, id: impl Into<AnyId>) {
        self.0.buffers.queue_despawn(id.into());
    }

    /// Removes every entity that [belongs](Entity::seat) to `seat`.
    pub fn remove_entities_of(&mut self, seat: Seat) {
        let mut found = Vec::new();
        (0..self.tables.len()).for_each(|kind| self.find_seated(kind, seat, &mut found));
        found.into_iter().for_each(|id| self.remove(id));
    }

    /// Hides [`Cx::despawn`], which would have nothing to remove.
    ///
    /// ```compile_fail,E0277
    /// # use instep_core::prelude::*;
    /// fn left<G: Game>(cx: &mut Hook<G>) {
    ///     cx.despawn();
    /// }
    /// ```
    #[doc(hidden)]
    pub fn despawn(&mut self)
    where
        Self: RunsForAnEntity,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "a hook runs for no entity, so it has none to despawn",
    note = "use `cx.remove(id)` or `cx.remove_entities_of(seat)`"
)]
pub trait RunsForAnEntity {}
