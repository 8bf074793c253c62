//! The traits that tie bodies to a game's entities and phases.

use std::collections::BTreeMap;

use instep_core::{Angle, Cx, Entity, Game, Phases, Vec2, World};

use crate::bodies::BodyKinds;
use crate::float::fixed;
use crate::step::Step;
use crate::{Bodies, Body, Other, Ray, RayHit, Space, Touch};

/// An entity with a [`Body`]. Unless it says otherwise, its [position](Entity::position) is the body's.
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

    /// Its body has begun to touch something. Both sides are told in one phase, so each finds the
    /// other even if that despawns.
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
        let mut kinds = BodyKinds::of::<B>(self.world());
        kinds.visit(self.world(), &mut |id, body| step.add(id, body));
        step.run(space, self.world().edition());
        kinds.finish(self, &mut step);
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
    /// belongs to: the walls, and each body's outlines and x axis, and for a joint the way from the
    /// body to its anchor and on to the far one.
    #[doc(alias("debug_draw", "debug_render"))]
    fn debug_lines<B: Bodies<G>>(&self, space: &Space, line: impl FnMut(Vec2, Vec2, Option<&Body>));
}

impl<G: Game> PhysicsQueries<G> for World<G> {
    fn cast_ray<B: Bodies<G>>(&self, space: &Space, ray: Ray) -> Option<RayHit> {
        let mut first = space
            .terrain
            .as_ref()
            .and_then(|terrain| terrain.cast_ray(ray));
        BodyKinds::of::<B>(self).visit(self, &mut |id, body| {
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
        let (kinds, mut frames) = (BodyKinds::of::<B>(self), BTreeMap::new());
        kinds.visit(self, &mut |id, body| {
            _ = frames.insert(id, (body.position, body.angle))
        });
        kinds.visit(self, &mut |_, body| {
            for outline in body.outlines() {
                for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                    line(*from, *to, Some(body));
                }
            }
            let axis = body.angle.direction() * fixed(body.shape.geometry().radii().0);
            line(body.position, body.position + axis, Some(body));
            for joint in &body.joints {
                let world = (Vec2::ZERO, Angle::ZERO);
                if let Some(&(origin, angle)) =
                    joint.to.entity.map_or(Some(&world), |id| frames.get(&id))
                {
                    let anchor = body.position + joint.anchor.rotate(body.angle);
                    line(body.position, anchor, Some(body));
                    line(anchor, origin + joint.to.point.rotate(angle), Some(body));
                }
            }
        });
    }
}
