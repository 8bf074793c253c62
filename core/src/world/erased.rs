//! A world whose game is known only at run time, so that netcode and tools compile once.

use std::any::Any;

use super::cut::Row;
use crate::state::DecodeError;
use crate::{
    AnyId, Edition, Encoded, Fx, Game, NearestFirst, Presence, Seat, SeatKey, Tick, TickInput,
    TickOutput, Vec3, World, WorldHash,
};

/// A [`World`] of any game. [`Rules`](crate::Rules) makes them.
///
/// Only `World` implements this. Methods that take two worlds panic unless they are of one game.
pub trait AnyWorld: Any + Send {
    /// See [`World::tick`].
    fn tick(&self) -> Tick;
    /// The seed of the match.
    fn seed(&self) -> u64;
    #[doc(hidden)]
    fn edition(&self) -> Edition;
    /// Computes the next ticks as that edition does.
    #[doc(hidden)]
    fn set_edition(&mut self, edition: Edition);
    /// See [`World::step`].
    fn step(&mut self, input: &TickInput, output: &mut TickOutput);
    /// See [`World::hash`].
    fn hash(&self) -> WorldHash;
    /// See [`World::write_snapshot`].
    fn write_snapshot(&self, out: &mut Vec<u8>);
    /// A copy of this world.
    fn duplicate(&self) -> Box<dyn AnyWorld>;
    /// Makes this a copy of `source`, in the memory that it has.
    fn copy_from(&mut self, source: &dyn AnyWorld);
    /// Makes this a copy of what `whole` has within `radius` of `seats`.
    #[doc(hidden)]
    fn cut_from(&mut self, whole: &dyn AnyWorld, seats: &[Seat], radius: Fx);
    /// A snapshot in parts, of which the first holds what is within `radius` of `seats`.
    #[doc(hidden)]
    fn nearest_first(&self, seats: &[Seat], radius: Fx) -> NearestFirst;
    /// Adds a later part of a [`NearestFirst`]. After the last, call [`sort_parts`](Self::sort_parts).
    ///
    /// # Errors
    /// If the bytes are not such a part.
    #[doc(hidden)]
    fn append_part(&mut self, part: &[u8]) -> Result<(), DecodeError>;
    /// Makes the world usable again after [`append_part`](Self::append_part).
    #[doc(hidden)]
    fn sort_parts(&mut self);
    /// See [`World::entity_count`].
    fn entity_count(&self) -> usize;
    /// How many entities a tick runs for.
    #[doc(hidden)]
    fn awake_count(&self) -> usize;
    /// See [`World::presence`].
    fn presence(&self, seat: Seat) -> Presence;
    /// How many seats are playing.
    #[doc(hidden)]
    fn playing_count(&self) -> usize;
    /// What recognises the player in `seat`.
    #[doc(hidden)]
    fn seat_key(&self, seat: Seat) -> SeatKey;
    /// Visits every entity that has a position.
    #[doc(hidden)]
    fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec3));
    /// Visits, in order of id, each entity that `before` has elsewhere, with its position there and here.
    #[doc(hidden)]
    fn visit_moves(&self, before: &dyn AnyWorld, visit: &mut dyn FnMut(AnyId, Vec3, Vec3));
    /// See [`Game::lag_may_change`].
    #[doc(hidden)]
    fn lag_may_change(&self) -> bool;
    /// See [`Game::is_turn_over`].
    #[doc(hidden)]
    fn is_turn_over(&self, seat: Seat) -> bool;
    /// The encoded input of [`Game::bot`].
    fn bot(&self, seat: Seat, tick: Tick) -> Encoded;
    #[doc(hidden)]
    fn write_rows(&self, rows: &[Row], out: &mut Vec<u8>);
}

impl dyn AnyWorld {
    /// This world with its game known.
    ///
    /// # Panics
    /// If it is a world of another game.
    pub fn typed<G: Game>(&self) -> &World<G> {
        (self as &dyn Any)
            .downcast_ref()
            .expect("this is a world of another game")
    }

    /// The whole state as bytes.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        self.write_snapshot(&mut snapshot);
        snapshot
    }
}

impl<G: Game> AnyWorld for World<G> {
    fn tick(&self) -> Tick {
        self.tick
    }

    fn seed(&self) -> u64 {
        self.seed()
    }

    fn edition(&self) -> Edition {
        self.edition
    }

    fn set_edition(&mut self, edition: Edition) {
        self.edition = edition;
    }

    fn step(&mut self, input: &TickInput, output: &mut TickOutput) {
        self.step(input, output);
    }

    fn hash(&self) -> WorldHash {
        self.hash()
    }

    fn write_snapshot(&self, out: &mut Vec<u8>) {
        self.write_snapshot(out);
    }

    fn duplicate(&self) -> Box<dyn AnyWorld> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn AnyWorld) {
        self.clone_from(source.typed());
    }

    fn cut_from(&mut self, whole: &dyn AnyWorld, seats: &[Seat], radius: Fx) {
        self.cut_from(whole.typed(), seats, radius);
    }

    fn nearest_first(&self, seats: &[Seat], radius: Fx) -> NearestFirst {
        self.nearest_first(seats, radius)
    }

    fn append_part(&mut self, part: &[u8]) -> Result<(), DecodeError> {
        self.append_part(part)
    }

    fn sort_parts(&mut self) {
        self.sort_parts();
    }

    fn entity_count(&self) -> usize {
        self.entity_count()
    }

    fn awake_count(&self) -> usize {
        self.tables.iter().map(|table| table.awake_len()).sum()
    }

    fn presence(&self, seat: Seat) -> Presence {
        self.presence(seat)
    }

    fn playing_count(&self) -> usize {
        self.seats()
            .filter(|&seat| self.presence(seat) == Presence::Playing)
            .count()
    }

    fn seat_key(&self, seat: Seat) -> SeatKey {
        self.seats.key(seat)
    }

    fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec3)) {
        self.tables
            .iter()
            .for_each(|table| table.visit_positions(visit));
    }

    fn visit_moves(&self, before: &dyn AnyWorld, visit: &mut dyn FnMut(AnyId, Vec3, Vec3)) {
        (self.tables.iter().zip(before.typed::<G>().tables.iter()))
            .for_each(|(table, before)| table.visit_moves(before, visit));
    }

    fn lag_may_change(&self) -> bool {
        G::lag_may_change(self)
    }

    fn is_turn_over(&self, seat: Seat) -> bool {
        G::is_turn_over(self, seat)
    }

    fn bot(&self, seat: Seat, tick: Tick) -> Encoded {
        crate::encode(&G::bot(self, seat, tick))
    }

    fn write_rows(&self, rows: &[Row], out: &mut Vec<u8>) {
        self.write_part(rows, out);
    }
}
