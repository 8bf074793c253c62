//! The traits that tie bodies to a game's entities and phases: a thin generic layer over the step,
//! which compiles once.

use std::ops::Range;

use instep_core::{
    AnyId, Cx, Entity, Game, KindList, KindVisitor, Names, Phase, Phases, Quat, World,
};
use smallvec::SmallVec;

use crate::cast::nearest;
use crate::step::{Event, Step};
use crate::{Body, Other, Ray, RayHit, Shape, Space, Touch};

/// An entity with a [`Body`]. Unless it says otherwise, its [position](Entity::position3) is the body's.
#[allow(
    unused_variables,
    reason = "the names document the defaults' parameters"
)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no 3D body in `{G}`",
    note = "write `impl Physical<{G}> for {Self}`, with `body` and `body_mut`"
)]
pub trait Physical<G: Game>: Entity<G> {
    /// The field that is its body.
    fn body(&self) -> &Body;

    /// The same field, to change.
    fn body_mut(&mut self) -> &mut Body;

    /// Its body has begun to touch something. Both sides are told in one phase, so each finds the
    /// other even if that despawns.
    ///
    /// It is called once, however long the contact lasts: [`Body::touching`] has those that go on.
    #[doc(alias("on_collision", "begin_contact"))]
    fn touched(&mut self, touch: Touch, cx: &mut Cx<'_, G>) {}

    /// Its body no longer touches `other`, which may be gone. Each touch ends with one such call,
    /// as long as this entity lives.
    #[doc(alias = "end_contact")]
    fn separated(&mut self, other: Other, cx: &mut Cx<'_, G>) {}
}

/// A tuple of kinds of [`Physical`] entity, such as `(Car, Cone)` or `(Ball,)`, in any order. It
/// holds up to 24, which may be [`Group`](instep_core::Group)s. None may come twice.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of physical entities of `{G}`",
    note = "name the kinds as `(Car, Cone)`, or one as `(Ball,)`"
)]
pub trait Bodies<G: Game>: KindList<BodyKinds<G>> {}

impl<G: Game, T: KindList<BodyKinds<G>>> Bodies<G> for T {}

/// Gives [`Phases`] its physics phase.
pub trait PhysicsPhase<G: Game> {
    /// Moves the bodies of the kinds `B` on by one tick, then tells them of touches and
    /// separations: `phases.physics::<(Car, Cone)>(&space)`. Run it once a tick, for all kinds.
    #[doc(alias("step", "simulate"))]
    fn physics<B: Bodies<G>>(&mut self, space: &Space);
}

impl<G: Game> PhysicsPhase<G> for Phases<'_, G> {
    fn physics<B: Bodies<G>>(&mut self, space: &Space) {
        let mut step = Step::begin(space, G::TICK_RATE);
        let mut kinds = BodyKinds::of::<B>();
        kinds.visit(self.world(), &mut |id, body| step.add(id, body));
        step.run(space, &|id| self.world().rank_of(id));
        let mut first = 0;
        for kind in &mut kinds.0 {
            kind.slots = (kind.write)(self, &step, first);
            first = kind.slots.end;
        }
        self.run(Tell(&kinds, &step));
        step.recycle();
    }
}

/// Gives a [`World`], and so every context, ray and shape casts.
///
/// They try every body of the kinds named; for meshes alone, [`Terrain`](crate::Terrain) has the same.
pub trait PhysicsQueries<G: Game> {
    /// The first mesh of `space`, or body of the kinds `B`, that `ray` meets.
    #[doc(alias = "raycast")]
    fn cast_ray<B: Bodies<G>>(&self, space: &Space, ray: Ray) -> Option<RayHit>;

    /// The same for `shape`, turned by `rotation` and carried along `ray`.
    #[doc(alias("sweep", "shapecast"))]
    fn cast_shape<B: Bodies<G>>(
        &self,
        space: &Space,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
    ) -> Option<RayHit>;
}

impl<G: Game> PhysicsQueries<G> for World<G> {
    fn cast_ray<B: Bodies<G>>(&self, space: &Space, ray: Ray) -> Option<RayHit> {
        let mut first = space
            .terrain
            .as_ref()
            .and_then(|terrain| terrain.cast_ray(ray));
        BodyKinds::of::<B>().visit(self, &mut |id, body| {
            first = nearest(first.into_iter().chain(ray.against(id, body)));
        });
        first
    }

    fn cast_shape<B: Bodies<G>>(
        &self,
        space: &Space,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
    ) -> Option<RayHit> {
        let mut first = space
            .terrain
            .as_ref()
            .and_then(|terrain| terrain.cast_shape(shape, rotation, ray));
        BodyKinds::of::<B>().visit(self, &mut |id, body| {
            first = nearest(
                first
                    .into_iter()
                    .chain(ray.carrying_against(shape, rotation, id, body)),
            );
        });
        first
    }
}

type Visit<'a> = &'a mut dyn FnMut(AnyId, &Body);

struct BodyKind<G: Game> {
    name: &'static str,
    visit: fn(&World<G>, Visit<'_>),
    write: fn(&mut Phases<'_, G>, &Step, usize) -> Range<usize>,
    tell: fn(&mut Cx<'_, G>, &Step, Range<usize>),
    /// Where its bodies are in the step, once they are written.
    slots: Range<usize>,
}

#[doc(hidden)]
pub struct BodyKinds<G: Game>(SmallVec<[BodyKind<G>; 8]>);

impl<G: Game, E: Physical<G>> KindVisitor<E> for BodyKinds<G> {
    fn visit(&mut self) {
        self.0.push(BodyKind {
            name: E::NAME,
            visit: |world, visit| {
                (world.all::<E>()).for_each(|(id, entity)| visit(id.any(), entity.body()))
            },
            write: write::<G, E>,
            tell: tell::<G, E>,
            slots: 0..0,
        });
    }
}

impl<G: Game> BodyKinds<G> {
    /// In order of name, as the order of the bodies bears on what the solver gives.
    fn of<B: Bodies<G>>() -> Self {
        const {
            assert!(B::NAMES.are_distinct(), "a kind of body is named twice");
        }
        let mut kinds = Self(SmallVec::new());
        B::accept(&mut kinds);
        kinds.0.sort_unstable_by_key(|kind| kind.name);
        kinds
    }

    fn visit(&self, world: &World<G>, visit: Visit<'_>) {
        self.0.iter().for_each(|kind| (kind.visit)(world, visit));
    }
}

/// The phase in which all kinds hear of their touches.
struct Tell<'a, G: Game>(&'a BodyKinds<G>, &'a Step);

impl<G: Game> Phase<G, Step> for Tell<'_, G> {
    const KINDS: Names = Names::Many(&[]);

    fn run(self, cx: &mut Cx<'_, G>) {
        let Self(kinds, step) = self;
        (kinds.0.iter()).for_each(|kind| (kind.tell)(cx, step, kind.slots.clone()));
    }
}

/// Hands its results to one kind, whose slots begin at `first`, and returns those slots.
fn write<G: Game, E: Physical<G>>(
    phases: &mut Phases<'_, G>,
    step: &Step,
    first: usize,
) -> Range<usize> {
    let slots = first..first + phases.world().all::<E>().len();
    for slot in step
        .slots(slots.clone())
        .iter()
        .filter(|slot| slot.has_news())
    {
        phases.change(slot.id.typed(), |entity: &mut E| {
            step.write(slot, entity.body_mut())
        });
    }
    slots
}

fn tell<G: Game, E: Physical<G>>(cx: &mut Cx<'_, G>, step: &Step, slots: Range<usize>) {
    for slot in step
        .slots(slots)
        .iter()
        .filter(|slot| !slot.events.is_empty())
    {
        cx.run_for([slot.id.typed()], |entity: &mut E, cx| {
            for event in &slot.events {
                match *event {
                    Event::Touched(touch) => entity.touched(touch, cx),
                    Event::Separated(other) => entity.separated(other, cx),
                }
            }
        });
    }
}
