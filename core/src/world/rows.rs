//! A list of entities whose kind is known only at run time.
//!
//! This and the rules' own code are all that is compiled again for each kind. It keeps to plain
//! loops, as each iterator adaptor here would be compiled hundreds of times in a large game.
#![allow(clippy::needless_range_loop)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr;

use super::column::Items;
use crate::state::{DecodeError, Reader};
use crate::{AnyId, Entity, Fx, Game, Place, Seat, Vec2};

pub(super) struct Rows {
    /// That of the entities in `list`.
    type_id: TypeId,
    list: Box<dyn List>,
}

#[repr(transparent)]
struct Typed<G, E>(Vec<E>, PhantomData<fn() -> G>);

#[cold]
pub(super) fn namesake() -> ! {
    panic!("a kind of entity that is not in `Game::Entities` has the name of one that is")
}

// Every look at the world comes through here. `Any::downcast_ref` asks for the type by a virtual
// call, which took half of a tick of small entities.
#[allow(unsafe_code)]
impl Rows {
    pub fn new<G: Game, E: Entity<G>>() -> Self {
        Self {
            type_id: TypeId::of::<E>(),
            list: Box::new(Typed::<G, E>(Vec::new(), PhantomData)),
        }
    }

    #[inline]
    pub fn typed<E: 'static>(&self) -> &[E] {
        if self.type_id != TypeId::of::<E>() {
            namesake();
        }
        // SAFETY: only `new` sets the fields, so `list` is a transparent `Vec<E>`.
        unsafe { &*ptr::from_ref(&*self.list).cast::<Vec<E>>() }
    }

    #[inline]
    pub fn typed_mut<E: 'static>(&mut self) -> &mut Vec<E> {
        if self.type_id != TypeId::of::<E>() {
            namesake();
        }
        // SAFETY: as above.
        unsafe { &mut *ptr::from_mut(&mut *self.list).cast::<Vec<E>>() }
    }
}

impl Deref for Rows {
    type Target = dyn List;

    fn deref(&self) -> &Self::Target {
        &*self.list
    }
}

impl DerefMut for Rows {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.list
    }
}

impl Items for Rows {
    fn empty(&self) -> Self {
        self.list.empty()
    }

    fn bytes(&self) -> usize {
        self.list.bytes()
    }

    fn copy_from(&mut self, source: &Self) {
        self.list.copy_from(source);
    }

    fn clear(&mut self) {
        self.list.truncate(0);
    }
}

pub(super) trait List: Send + Sync {
    fn empty(&self) -> Rows;
    fn len(&self) -> usize;
    fn bytes(&self) -> usize;
    fn truncate(&mut self, len: usize);
    fn copy_from(&mut self, source: &Rows);
    /// Writes over the entities from `at` on, and past the end, with `rows` of the two lists end to end.
    fn gather(&mut self, at: usize, lists: [&Rows; 2], rows: &[u32]);
    /// Exchanges `rows` for the first entities of `other`.
    fn swap(&mut self, rows: &[u32], other: &mut Rows);

    fn place(&self, row: usize) -> Option<Place>;
    fn is_resting(&self, row: usize) -> bool;
    /// The first row from `row` on that belongs to a seat.
    fn next_seated(&self, row: usize) -> Option<(usize, Seat)>;
    fn visit_ids(&self, rows: &[u32], visit: &mut dyn FnMut(AnyId));
    /// A bit for each of up to 64 rows from `first` that is everywhere, or may be within `radius`.
    fn near_mask(&self, first: usize, centre: Vec2, radius: Fx) -> u64;

    /// All the encodings, if that is how they lie in memory.
    fn plain_bytes(&self) -> Option<&[u8]>;
    fn encode(&self, row: usize, out: &mut Vec<u8>);
    fn decode(&mut self, count: usize, input: &mut Reader<'_>) -> Result<(), DecodeError>;
}

impl<G: Game, E: Entity<G>> List for Typed<G, E> {
    fn empty(&self) -> Rows {
        Rows::new::<G, E>()
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn bytes(&self) -> usize {
        self.0.len() * size_of::<E>()
    }

    fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    fn copy_from(&mut self, source: &Rows) {
        E::copy_vec(&mut self.0, source.typed());
    }

    fn gather(&mut self, mut at: usize, [first, second]: [&Rows; 2], rows: &[u32]) {
        let (first, second) = (first.typed::<E>(), second.typed::<E>());
        for &row in rows {
            let source = match (row as usize).checked_sub(first.len()) {
                None => &first[row as usize],
                Some(row) => &second[row],
            };
            match at < self.0.len() {
                true => self.0[at].copy_from(source),
                false => self.0.push(source.duplicate()),
            }
            at += 1;
        }
    }

    fn swap(&mut self, rows: &[u32], other: &mut Rows) {
        let other = other.typed_mut::<E>();
        for at in 0..rows.len() {
            std::mem::swap(&mut self.0[rows[at] as usize], &mut other[at]);
        }
    }

    fn place(&self, row: usize) -> Option<Place> {
        Place::of(&self.0[row])
    }

    fn is_resting(&self, row: usize) -> bool {
        self.0[row].resting()
    }

    fn next_seated(&self, row: usize) -> Option<(usize, Seat)> {
        for row in row..self.0.len() {
            if let Some(seat) = self.0[row].seat() {
                return Some((row, seat));
            }
        }
        None
    }

    fn visit_ids(&self, rows: &[u32], visit: &mut dyn FnMut(AnyId)) {
        for &row in rows {
            self.0[row as usize].visit_ids(visit);
        }
    }

    fn near_mask(&self, first: usize, centre: Vec2, radius: Fx) -> u64 {
        let (mut block, mut mask) = (&self.0[first..self.0.len().min(first + 64)], 0);
        while let [before @ .., entity] = block {
            let is_near = match entity.position() {
                Some(at) => centre.may_be_within(at, radius),
                None => true,
            };
            (block, mask) = (before, mask << 1 | u64::from(is_near));
        }
        mask
    }

    fn plain_bytes(&self) -> Option<&[u8]> {
        E::plain_bytes(&self.0)
    }

    fn encode(&self, row: usize, out: &mut Vec<u8>) {
        self.0[row].encode(out);
    }

    fn decode(&mut self, count: usize, input: &mut Reader<'_>) -> Result<(), DecodeError> {
        input.reserve::<E>(count)?;
        for _ in 0..count {
            self.0.push(E::decode(input)?);
        }
        Ok(())
    }
}
