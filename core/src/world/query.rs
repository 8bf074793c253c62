//! Finding entities by kind, or across kinds by a trait of the game's own.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use super::kinds::kind_of;
use super::rows::Rows;
use crate::{AnyId, Cx, Entity, Fx, Game, Id, Place, World};

/// What [`near`](Cx::near), [`all`](Cx::all), [`others`](Cx::others), [`get`](Cx::get) and
/// [`send`](Cx::send) take: a kind of [`Entity`], or a trait that several kinds have.
///
/// Implement it for `dyn YourTrait`, and let each kind name the trait in [`Entity::traits`].
/// Entities are then found kind by kind in order of name, and within a kind in order of id.
///
/// ```
/// # use instep_core::{Query, Traits, prelude::*};
/// trait Hurtable {
///     fn armour(&self) -> u32;
/// }
///
/// impl Query<Siege> for dyn Hurtable {
///     /// Damage.
///     type Message = u32;
/// }
///
/// #[derive(State)]
/// struct Gate {
///     damage: u32,
/// }
///
/// impl Hurtable for Gate {
///     fn armour(&self) -> u32 { 20 }
/// }
///
/// impl Entity<Siege> for Gate {
///     type Message = u32;
///
///     fn traits(traits: &mut Traits<Siege, Self>) {
///         traits.add::<dyn Hurtable>(|gate| gate, |damage| damage);
///     }
///     # fn position(&self) -> Option<Vec2> { Some(Vec2::X) }
///     # fn receive(&mut self, hits: &[u32], _: &mut Cx<Siege>) { self.damage += hits[0] }
/// }
/// # #[derive(State)] struct Bomb { at: Vec2 }
///
/// impl Entity<Siege> for Bomb {
///     type Message = ();
///
///     fn tick(&mut self, cx: &mut Cx<Siege>) {
///         for (id, target) in cx.near::<dyn Hurtable>(self.at, fx!(3)) {
///             cx.send(id, 50 - target.armour());
///         }
///     }
/// }
/// # struct Siege;
/// # impl Game for Siege {
/// #     const NAME: &'static str = "siege";
/// #     type Entities = (Gate, Bomb);
/// #     type Input = Pad; type Cue = (); type Assets = (); type Settings = (); type Player = ();
/// # }
/// # let mut siege = Scenario::<Siege>::new();
/// # let gate = siege.spawn(Gate { damage: 0 });
/// # siege.spawn(Bomb { at: Vec2::ZERO });
/// # siege.run(1);
/// # assert_eq!(siege.get(gate).unwrap().damage, 30);
/// ```
#[doc(alias("interface", "component", "tag"))]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity of `{G}`, nor a trait that it can ask for",
    note = "for a kind, write `impl Entity<{G}> for {Self}`; for a trait, `impl Query<{G}> for dyn Trait`"
)]
pub trait Query<G: Game>: 'static {
    /// What can be sent to whatever is found.
    type Message;

    #[doc(hidden)]
    fn query_one(world: &World<G>, id: AnyId) -> Option<&Self> {
        let implementor = implementor_of::<G, Self>(world, id)?;
        let row = world.tables[implementor.kind].row_of(id)?;
        Some(implementor.entry(world, row).1)
    }

    #[doc(hidden)]
    fn query_all(world: &World<G>) -> impl ExactSizeIterator<Item = (Id<Self>, &Self)> + Clone {
        let implementors = world.schema.implementors.of::<G, Self>();
        let found = implementors.iter().flat_map(|implementor| {
            (0..world.tables[implementor.kind].len()).map(|row| implementor.entry(world, row))
        });
        Vec::from_iter(found).into_iter()
    }

    #[doc(hidden)]
    fn query_near(
        world: &World<G>,
        centre: Place,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<Self>, &Self)> {
        let implementors = world.schema.implementors.of::<G, Self>();
        implementors.iter().flat_map(move |implementor| {
            let rows = world.tables[implementor.kind].rows_near(centre, radius);
            (rows.into_iter()).map(move |row| implementor.entry(world, row as usize))
        })
    }

    #[doc(hidden)]
    fn query_send(cx: &mut Cx<'_, G>, to: AnyId, message: Self::Message) {
        if let Some(implementor) = implementor_of::<G, Self>(cx.world(), to) {
            implementor.cast.send(cx, to, message);
        }
    }
}

impl<G: Game, E: Entity<G>> Query<G> for E {
    type Message = <E as Entity<G>>::Message;

    #[inline]
    fn query_one(world: &World<G>, id: AnyId) -> Option<&E> {
        Some(world.entry(world.table::<E>().row_of(id)?).1)
    }

    #[inline(always)]
    fn query_all(world: &World<G>) -> impl ExactSizeIterator<Item = (Id<E>, &E)> + Clone {
        let table = world.table::<E>();
        (table.ids().iter().map(|id| id.typed())).zip(table.rows().typed())
    }

    #[inline]
    fn query_near(
        world: &World<G>,
        centre: Place,
        radius: Fx,
    ) -> impl Iterator<Item = (Id<E>, &E)> {
        let rows = world.table::<E>().rows_near(centre, radius);
        rows.into_iter().map(|row| world.entry(row as usize))
    }

    #[inline]
    fn query_send(cx: &mut Cx<'_, G>, to: AnyId, message: <E as Entity<G>>::Message) {
        cx.post(kind_of::<G, E>(), to, message);
    }
}

/// The traits by which a kind `E` is found. See [`Query`].
pub struct Traits<'a, G, E>(&'a mut Implementors, PhantomData<fn(G, E)>);

impl<'a, G: Game, E: Entity<G>> Traits<'a, G, E> {
    pub(super) fn new(implementors: &'a mut Implementors) -> Self {
        Self(implementors, PhantomData)
    }

    /// Lets queries for `Q` find this kind. `view` is usually `|it| it`, and `message` makes this
    /// kind's message of the trait's, as a variant such as `ShipNews::Hurt` does.
    pub fn add<Q: Query<G> + ?Sized>(
        &mut self,
        view: fn(&E) -> &Q,
        message: fn(Q::Message) -> <E as Entity<G>>::Message,
    ) {
        let (name, kind, cast) = (E::NAME, kind_of::<G, E>(), Box::new(Cast { view, message }));
        self.0.add(Implementor { name, kind, cast });
    }
}

/// One kind, seen through one trait.
struct Implementor<G: Game, Q: Query<G> + ?Sized> {
    name: &'static str,
    kind: usize,
    cast: Box<dyn AnyCast<G, Q>>,
}

impl<G: Game, Q: Query<G> + ?Sized> Implementor<G, Q> {
    fn entry<'a>(&self, world: &'a World<G>, row: usize) -> (Id<Q>, &'a Q) {
        let table = &world.tables[self.kind];
        (table.ids()[row].typed(), self.cast.view(table.rows(), row))
    }
}

struct Cast<G: Game, E: Entity<G>, Q: Query<G> + ?Sized> {
    view: fn(&E) -> &Q,
    message: fn(Q::Message) -> <E as Entity<G>>::Message,
}

trait AnyCast<G: Game, Q: Query<G> + ?Sized>: Send + Sync {
    fn view<'a>(&self, rows: &'a Rows, row: usize) -> &'a Q;
    fn send(&self, cx: &mut Cx<'_, G>, to: AnyId, message: Q::Message);
}

impl<G: Game, E: Entity<G>, Q: Query<G> + ?Sized> AnyCast<G, Q> for Cast<G, E, Q> {
    fn view<'a>(&self, rows: &'a Rows, row: usize) -> &'a Q {
        (self.view)(&rows.typed()[row])
    }

    fn send(&self, cx: &mut Cx<'_, G>, to: AnyId, message: Q::Message) {
        cx.post(kind_of::<G, E>(), to, (self.message)(message));
    }
}

fn implementor_of<G: Game, Q: Query<G> + ?Sized>(
    world: &World<G>,
    id: AnyId,
) -> Option<&Implementor<G, Q>> {
    let (schema, list) = (&world.schema, world.schema.implementors.of::<G, Q>());
    let at = list.binary_search_by_key(&schema.rank(id.kind()?)?, |implementor| {
        schema.rank(implementor.kind).unwrap_or_default()
    });
    Some(&list[at.ok()?])
}

/// The kinds that have a trait, in order of name.
type List<G, Q> = Vec<Implementor<G, Q>>;

/// A [`List`] for each trait that any kind has named.
#[derive(Default)]
pub(super) struct Implementors(Vec<(TypeId, Box<dyn Any + Send + Sync>)>);

impl Implementors {
    fn of<G: Game, Q: Query<G> + ?Sized>(&self) -> &[Implementor<G, Q>] {
        let list = self.0.iter().find(|(id, _)| *id == TypeId::of::<Q>());
        list.and_then(|(_, list)| list.downcast_ref::<List<G, Q>>())
            .map_or(&[], Vec::as_slice)
    }

    #[inline(never)]
    fn add<G: Game, Q: Query<G> + ?Sized>(&mut self, implementor: Implementor<G, Q>) {
        if self.of::<G, Q>().is_empty() {
            (self.0).push((TypeId::of::<Q>(), Box::new(List::<G, Q>::new())));
        }
        let list = self.0.iter_mut().find_map(|(_, list)| list.downcast_mut());
        let list: &mut List<G, Q> = list.expect("the list is there");
        if let Err(at) = list.binary_search_by_key(&implementor.name, |other| other.name) {
            list.insert(at, implementor);
        }
    }
}
