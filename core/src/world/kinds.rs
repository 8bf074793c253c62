//! Lists of kinds of entity, resolved at compile time.

use std::marker::PhantomData;

use super::schema::Schema;
use crate::{Entity, Game, State};

/// How many kinds of entity a game may have. Ids have room for no more.
pub(crate) const MAX_KINDS: usize = 2048;

/// A tuple of up to 24 kinds of [`Entity`] or [`Group`]s of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of entities of `{G}`",
    note = "write `type Entities = (Ship, Missile);`, or `(Ship,)` for one kind",
    note = "a tuple holds up to 24; put more in a `Group<(Bat, Rat)>`"
)]
pub trait Kinds<G: Game>: KindList<Schema<G>> {}

impl<G: Game, T: KindList<Schema<G>>> Kinds<G> for T {}

/// Several kinds as one member of a tuple of kinds, so that a module or a crate can list its own.
/// Groups may hold groups, up to 2,048 kinds in all.
///
/// ```
/// # use instep_core::{Group, prelude::*};
/// mod vermin {
///     # use instep_core::{Group, prelude::*};
///     pub type Kinds = Group<(Bat, Rat)>;
///
///     #[derive(State)]
///     pub struct Bat;
///     #[derive(State)]
///     pub struct Rat;
///
///     impl<G: Game> Entity<G> for Bat { type Message = (); }
///     impl<G: Game> Entity<G> for Rat { type Message = (); }
/// }
/// # #[derive(State)] struct Hero;
/// # impl Entity<Cellar> for Hero { type Message = (); }
/// # struct Cellar;
///
/// impl Game for Cellar {
///     type Entities = (Hero, vermin::Kinds);
///     # const NAME: &'static str = "cellar";
///     # type Input = Pad; type Cue = (); type Assets = (); type Settings = (); type Player = ();
/// }
///
/// let mut cellar = Scenario::<Cellar>::new();
/// cellar.spawn(vermin::Rat);
/// assert_eq!(cellar.all::<vermin::Rat>().len(), 1);
/// ```
#[doc(alias("bundle", "plugin"))]
pub struct Group<Kinds>(PhantomData<Kinds>);

/// What is told of each kind of a [`KindList`]. Its bound on `E` says which kinds may be listed.
#[doc(hidden)]
pub trait KindVisitor<E> {
    fn visit(&mut self);
}

/// A tuple or a group.
#[doc(hidden)]
pub trait KindList<V> {
    const NAMES: Names;

    fn accept(visitor: &mut V);
}

/// A kind or a group. Tuples are `State`, so they could be kinds, and cannot stand for groups.
#[doc(hidden)]
pub trait Member<V> {
    const NAMES: Names;

    fn accept(visitor: &mut V);
}

impl<V: KindVisitor<E>, E: State> Member<V> for E {
    const NAMES: Names = Names::One(E::NAME);

    fn accept(visitor: &mut V) {
        visitor.visit();
    }
}

impl<V, T: KindList<V>> Member<V> for Group<T> {
    const NAMES: Names = T::NAMES;

    fn accept(visitor: &mut V) {
        T::accept(visitor);
    }
}

impl<V, T: KindList<V>> KindList<V> for Group<T> {
    const NAMES: Names = T::NAMES;

    fn accept(visitor: &mut V) {
        T::accept(visitor);
    }
}

macro_rules! tuples_are_lists {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Visitor, $first: Member<Visitor>, $($rest: Member<Visitor>),*> KindList<Visitor> for ($first, $($rest),*) {
            const NAMES: Names = Names::Many(&[$first::NAMES, $($rest::NAMES),*]);

            fn accept(visitor: &mut Visitor) {
                $first::accept(visitor);
                $($rest::accept(visitor);)*
            }
        }

        tuples_are_lists!($($rest)*);
    };
}

tuples_are_lists!(A B C D E F G H I J K L M N O P Q R S T U V W X);

/// The names in a list of kinds.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Names {
    One(&'static str),
    Many(&'static [Names]),
}

impl Names {
    /// Whether no name comes twice.
    pub const fn are_distinct(self) -> bool {
        !Index::of(self).has_twins
    }
}

/// A hash table of names that exists only in the compiler. With a search through the list for
/// each kind, build time would grow with the square of their number.
struct Index {
    slots: [Option<Slot>; 2 * MAX_KINDS],
    len: usize,
    has_twins: bool,
}

#[derive(Clone, Copy)]
struct Slot {
    name: &'static str,
    kind: usize,
    has_twin: bool,
}

impl Index {
    const fn of(names: Names) -> Self {
        let mut index = Self {
            slots: [None; _],
            len: 0,
            has_twins: false,
        };
        index.add(names);
        index
    }

    const fn add(&mut self, names: Names) {
        match names {
            Names::One(name) => {
                assert!(self.len < MAX_KINDS, "a game has at most 2,048 kinds");
                let (at, kind) = (self.place_of(name), self.len);
                let has_twin = self.slots[at].is_some();
                self.slots[at] = Some(Slot {
                    name,
                    kind,
                    has_twin,
                });
                self.has_twins |= has_twin;
                self.len += 1;
            }
            Names::Many(mut rest) => {
                while let [first, after @ ..] = rest {
                    self.add(*first);
                    rest = after;
                }
            }
        }
    }

    /// The slot that has `name`, or would get it.
    const fn place_of(&self, name: &str) -> usize {
        let (mut hash, mut rest) = (0_u32, name.as_bytes());
        while let [byte, after @ ..] = rest {
            (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x9e37_79b1), after);
        }
        let mut at = (hash >> 16) as usize % self.slots.len();
        while let Some(slot) = &self.slots[at]
            && !same(slot.name.as_bytes(), name.as_bytes())
        {
            at = (at + 1) % self.slots.len();
        }
        at
    }

    const fn kind(&self, name: &str) -> usize {
        let slot = self.slots[self.place_of(name)]
            .expect("this kind of entity is missing from `Game::Entities`: add it to that tuple");
        assert!(
            !slot.has_twin,
            "`Game::Entities` has this kind twice, or two of its name: remove or rename one"
        );
        slot.kind
    }
}

const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([one, a_rest @ ..], [other, b_rest @ ..]) = (a, b)
        && *one == *other
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

struct Listed<G>(G);

impl<G: Game> Listed<G> {
    const INDEX: &'static Index = &Index::of(<G::Entities as KindList<Schema<G>>>::NAMES);
}

/// The position of `E` among the game's kinds. An unlisted kind stops the build.
#[inline]
pub(super) fn kind_of<G: Game, E: Entity<G>>() -> usize {
    const { Listed::<G>::INDEX.kind(E::NAME) }
}
