//! What all worlds of a game know of its kinds.

use super::kinds::{KindList, KindVisitor};
use super::mail::Mail;
use super::query::{Implementors, Traits};
use super::rows::Rows;
use super::running::{deliver, run_awake};
use super::table::Table;
use crate::{Cx, Entity, Game, KindLayout};

#[doc(hidden)]
pub struct Schema<G: Game> {
    pub(super) kinds: Vec<Kind<G>>,
    pub(super) implementors: Implementors,
}

pub(super) struct Kind<G: Game> {
    name: &'static str,
    /// Its place in the order of names.
    rank: u16,
    rows: fn() -> Rows,
    pub mail: fn() -> Mail,
    pub layout: fn() -> KindLayout,
    pub tick: fn(&mut Cx<'_, G>),
    pub deliver: fn(&mut Cx<'_, G>),
}

impl<G: Game, E: Entity<G>> KindVisitor<E> for Schema<G> {
    fn visit(&mut self) {
        self.add(Kind {
            name: E::NAME,
            rank: 0,
            rows: Rows::new::<G, E>,
            mail: Mail::new::<E::Message>,
            layout: KindLayout::of::<G, E>,
            tick: |cx| run_awake(cx, E::tick),
            deliver: deliver::<G, E>,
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

    #[inline(never)]
    fn add(&mut self, kind: Kind<G>) {
        self.kinds.push(kind);
    }

    /// An empty table for each kind.
    pub(super) fn tables(&self) -> Vec<Table> {
        let table = |kind: &Kind<G>| Table::new((kind.rows)());
        self.kinds.iter().map(table).collect()
    }

    #[inline]
    pub(super) fn rank(&self, kind: usize) -> Option<u16> {
        self.kinds.get(kind).map(|kind| kind.rank)
    }
}
