//! The thin generic layer between a game's entities and the step, which compiles once.

use std::ops::Range;

use instep_core::{AnyId, Cx, Entity, Game, Phases, Vec2, World};

use crate::float::fixed;
use crate::step::{Event, Step};
use crate::{Body, Other, Ray, RayHit, Space, Touch};

/// An entity with a [`Body`].
#[allow(
    unused_variables,
    reason = "the names document the defaults' parameters"
)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no body in `{G}`",
    note = "write `impl Physical<{G}> for {Self}`, with `body` and `body_mut`"
)]
pub trait Physical<G: Game>: Entity<G> {
    /// The field that is its body.
    fn body(&self) -> &Body;

    /// The same field, to change.
    fn body_mut(&mut self) -> &mut Body;

    /// Its body has begun to touch something. Both sides are told.
    ///
    /// It is called once, however long the contact lasts: [`Body::touching`] has those that go on.
    ///
    /// ```
    /// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
    /// # use court::*;
    /// # impl Ball {
    /// fn touched(&mut self, touch: Touch, cx: &mut Cx<Court>) {
    ///     self.hits += u32::from(cx.get::<Ball>(touch.other.id()).is_some());
    /// }
    /// # }
    ///
    /// # let mut court = Scenario::<Court>::new();
    /// let white = court.spawn(Ball::moving(Vec2::ZERO, Vec2::X * 5));
    /// let red = court.spawn(Ball::new(Vec2::from_ints(3, 0)));
    /// court.run(60);
    /// assert_eq!([white, red].map(|ball| court.get(ball).unwrap().hits), [1, 1]);
    /// ```
    #[doc(alias("on_collision", "begin_contact"))]
    fn touched(&mut self, touch: Touch, cx: &mut Cx<'_, G>) {}

    /// Its body no longer touches `other`, which may be gone. Each touch ends with one such call,
    /// as long as this entity lives.
    #[doc(alias = "end_contact")]
    fn separated(&mut self, other: Other, cx: &mut Cx<'_, G>) {}
}

/// A tuple of up to twelve kinds of [`Physical`] entity, such as `(Car, Cone)` or `(Ball,)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of physical entities of `{G}`",
    note = "name the kinds as `(Car, Cone)`, or one as `(Ball,)`"
)]
pub trait Bodies<G: Game> {
    #[doc(hidden)]
    fn visit(world: &World<G>, visit: impl FnMut(AnyId, &Body));

    #[doc(hidden)]
    fn finish(phases: &mut Phases<'_, G>, step: &Step);
}

macro_rules! tuples_are_bodies {
    () => {};
    ($first:ident $($kind:ident)*) => {
        impl<G: Game, $first: Physical<G>, $($kind: Physical<G>),*> Bodies<G> for ($first, $($kind),*) {
            fn visit(world: &World<G>, mut visit: impl FnMut(AnyId, &Body)) {
                world.all::<$first>().for_each(|(id, entity)| visit(id.any(), entity.body()));
                $(world.all::<$kind>().for_each(|(id, entity)| visit(id.any(), entity.body()));)*
            }

            fn finish(phases: &mut Phases<'_, G>, step: &Step) {
                let mut first = 0;
                let mut slots = [write::<G, $first>, $(write::<G, $kind>),*]
                    .map(|write| write(phases, step, &mut first))
                    .into_iter();
                for tell in [tell::<G, $first>, $(tell::<G, $kind>),*] {
                    tell(phases, step, slots.next().unwrap_or_default());
                }
            }
        }

        tuples_are_bodies!($($kind)*);
    };
}

tuples_are_bodies!(A B C D E F H I J K L M);

/// Hands its results to one kind, whose slots begin at `first`, and returns those slots.
fn write<G: Game, E: Physical<G>>(
    phases: &mut Phases<'_, G>,
    step: &Step,
    first: &mut usize,
) -> Range<usize> {
    let slots = *first..*first + phases.world().all::<E>().len();
    *first = slots.end;
    for (slot, id) in step.changed(slots.clone()) {
        phases.change(id.typed(), |entity: &mut E| {
            step.write(slot, entity.body_mut())
        });
    }
    slots
}

fn tell<G: Game, E: Physical<G>>(phases: &mut Phases<'_, G>, step: &Step, slots: Range<usize>) {
    let events = step.events(slots);
    let ids = events
        .chunk_by(|a, b| a.0 == b.0)
        .map(|of_one| of_one[0].0.typed());
    phases.run_for(ids, |entity: &mut E, cx| {
        let id = cx.id_of(entity).any();
        let own = events[events.partition_point(|event| event.0 < id)..].iter();
        for (_, event) in own.take_while(|event| event.0 == id) {
            match *event {
                Event::Touched(touch) => entity.touched(touch, cx),
                Event::Separated(other) => entity.separated(other, cx),
            }
        }
    });
}

/// Gives [`Phases`] its physics phase.
pub trait PhysicsPhase<G: Game> {
    /// Moves the bodies of the kinds `B` on by one tick, then tells them of touches and
    /// separations: `phases.physics::<(Car, Cone)>(&space)`. Run it once a tick, for all kinds.
    ///
    /// ```
    /// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
    /// # use court::*;
    /// # impl Court {
    /// fn tick(phases: &mut Phases<Self>) {
    ///     phases.tick_all();
    ///     phases.physics::<(Ball,)>(&Space::new().with_gravity(Vec2::from_ints(0, -10)));
    /// }
    /// # }
    ///
    /// # let mut court = Scenario::<Court>::new();
    /// let ball = court.spawn(Ball::new(Vec2::ZERO));
    /// court.run(60); // One second.
    /// assert_eq!(court.get(ball).unwrap().body.position.y.round(), fx!(-5));
    /// ```
    #[doc(alias("step", "simulate"))]
    fn physics<B: Bodies<G>>(&mut self, space: &Space);
}

impl<G: Game> PhysicsPhase<G> for Phases<'_, G> {
    fn physics<B: Bodies<G>>(&mut self, space: &Space) {
        let mut step = Step::begin(space, G::TICK_RATE);
        B::visit(self.world(), |id, body| step.add(id, body));
        step.run(space);
        B::finish(self, &step);
        step.recycle();
    }
}

/// Gives a [`World`], and so every context, ray casts and debug drawing.
pub trait PhysicsQueries<G: Game> {
    /// The first wall of `space`, or body of the kinds `B`, that `ray` meets.
    ///
    /// It tries every body of those kinds; for walls alone,
    /// [`Terrain::cast_ray`](crate::Terrain::cast_ray) uses an index.
    ///
    /// ```
    /// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
    /// # use court::*;
    /// # let mut court = Scenario::<Court>::new();
    /// let ball = court.spawn(Ball::new(Vec2::from_ints(4, 0))); // Of radius 0.5.
    /// let ray = Ray::new(Vec2::ZERO, Vec2::from_ints(8, 0));
    /// let hit = court.cast_ray::<(Ball,)>(&Space::new(), ray).unwrap();
    /// assert_eq!(hit.other.id(), ball);
    /// assert_eq!((hit.distance, hit.normal), (fx!(3.5), -Vec2::X));
    /// ```
    #[doc(alias = "raycast")]
    fn cast_ray<B: Bodies<G>>(&self, space: &Space, ray: Ray) -> Option<RayHit>;

    /// Calls `line` with the ends of each line of a debug picture, and with the body that it
    /// belongs to: the walls, and each body's outline and x axis.
    #[doc(alias("debug_draw", "debug_render"))]
    fn debug_lines<B: Bodies<G>>(&self, space: &Space, line: impl FnMut(Vec2, Vec2, Option<&Body>));
}

impl<G: Game> PhysicsQueries<G> for World<G> {
    fn cast_ray<B: Bodies<G>>(&self, space: &Space, ray: Ray) -> Option<RayHit> {
        let mut first = space
            .terrain
            .as_ref()
            .and_then(|terrain| terrain.cast_ray(ray));
        B::visit(self, |id, body| {
            first = first
                .into_iter()
                .chain(ray.against(id, body))
                .min_by_key(|hit| hit.distance);
        });
        first
    }

    fn debug_lines<B: Bodies<G>>(
        &self,
        space: &Space,
        mut line: impl FnMut(Vec2, Vec2, Option<&Body>),
    ) {
        for wall in space.terrain.iter().flat_map(|terrain| terrain.walls()) {
            wall.points()
                .windows(2)
                .for_each(|ends| line(ends[0], ends[1], None));
        }
        B::visit(self, |_, body| {
            let outline = body.outline();
            for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                line(*from, *to, Some(body));
            }
            let axis = body.angle.direction() * fixed(body.shape.geometry().radii().0);
            line(body.position, body.position + axis, Some(body));
        });
    }
}
