//! What all worlds of a game know of its kinds.

use super::by_kind::ByKind;
use super::kinds::{KindList, KindVisitor};
use super::query::{Implementors, Traits};
use super::table::{AnyTable, Table};
use crate::{Entity, Game};

#[doc(hidden)]
pub struct Schema<G: Game> {
    kinds: Vec<Kind<G>>,
    pub(super) implementors: Implementors,
}

struct Kind<G: Game> {
    name: &'static str,
    /// Its place in the order of names.
    rank: u16,
    table: fn() -> Box<dyn AnyTable<G>>,
}

impl<G: Game, E: Entity<G>> KindVisitor<E> for Schema<G> {
    fn visit(&mut self) {
        self.kinds.push(Kind {
            name: E::NAME,
            rank: 0,
            table: || Box::new(Table::<G, E>::default()),
        });
        E::traits(&mut Traits::new(&mut self.implementors));
    }
}

impl<G: Game> Schema<G> {
    pub(super) fn new() -> Self {
        let mut schema = Self {
            kinds: Vec::new(),
            implementors: Implementors::default(),
        };
        G::Entities::accept(&mut schema);
        let mut names = Vec::new();
        for kind in &schema.kinds {
            names.insert(names.partition_point(|name| *name < kind.name), kind.name);
        }
        for kind in &mut schema.kinds {
            kind.rank = names.partition_point(|name| *name < kind.name) as u16;
        }
        schema
    }

    /// An empty table for each kind.
    pub(super) fn tables(&self) -> ByKind<dyn AnyTable<G>> {
        self.kinds.iter().map(|kind| (kind.table)()).collect()
    }

    #[inline]
    pub(super) fn rank(&self, kind: usize) -> Option<u16> {
        self.kinds.get(kind).map(|kind| kind.rank)
    }
}
