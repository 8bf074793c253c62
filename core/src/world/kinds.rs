//! The list of a game's entity kinds, resolved at compile time.

use super::table::{AnyTable, Table};
use crate::{Entity, Game};

pub(super) const NAMESAKE: &str = "two kinds of entity have the same name: rename one";

/// A tuple of up to 24 kinds of [`Entity`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of entities of `{G}`",
    note = "write `type Entities = (Ship, Missile);`, or `(Ship,)` for one kind"
)]
pub trait Kinds<G: Game> {
    #[doc(hidden)]
    const NAMES: &'static [&'static str];

    #[doc(hidden)]
    fn list(into: &mut KindList<G>);
}

#[doc(hidden)]
pub struct KindList<G: Game>(Vec<Box<dyn AnyTable<G>>>);

macro_rules! tuples_are_kinds {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<G: Game, $first: Entity<G>, $($rest: Entity<G>),*> Kinds<G> for ($first, $($rest),*) {
            const NAMES: &'static [&'static str] = &[$first::NAME, $($rest::NAME),*];

            fn list(into: &mut KindList<G>) {
                into.0.push(Box::new(Table::<G, $first>::default()));
                $(into.0.push(Box::new(Table::<G, $rest>::default()));)*
            }
        }

        tuples_are_kinds!($($rest)*);
    };
}

tuples_are_kinds!(A B C D E F H I J K L M N O P Q R S T U V W X Y);

/// An empty table for each kind.
pub(super) fn tables<G: Game>() -> Vec<Box<dyn AnyTable<G>>> {
    let mut list = KindList(Vec::new());
    G::Entities::list(&mut list);
    list.0
}

/// The position of `E` in the game's list. An unlisted kind stops the build.
#[inline]
pub(super) fn kind_of<G: Game, E: Entity<G>>() -> usize {
    const { position(<G::Entities as Kinds<G>>::NAMES, E::NAME) }
}

const fn position(names: &[&str], name: &str) -> usize {
    let (mut found, mut at) = (None, 0);
    while at < names.len() {
        if same(names[at].as_bytes(), name.as_bytes()) {
            assert!(found.is_none(), "{}", NAMESAKE);
            found = Some(at);
        }
        at += 1;
    }
    found.expect("this kind of entity is missing from `Game::Entities`: add it to that tuple")
}

const fn same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([], []) => true,
        ([a, a_rest @ ..], [b, b_rest @ ..]) => *a == *b && same(a_rest, b_rest),
        _ => false,
    }
}
