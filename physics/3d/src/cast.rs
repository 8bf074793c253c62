//! Ray and shape casts.

use instep_core::{AnyId, Fx, Quat, Vec3};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::query;
use rapier3d_f64::parry::shape as parry;

use crate::float::{Pose, Vector, fixed, fixed_vector, pose, vector};
use crate::shape::{Nearest, Solid, sweep};
use crate::{Body, Layers, Other, Shape, Terrain};

/// How far a shape stops short of what it meets.
const SHORT: f64 = 1e-5;

/// A line of sight between two points, or the path of a shape along it.
///
/// It passes through sensors, and through a body that it starts in, so an entity can look out from
/// its own centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    from: Vec3,
    to: Vec3,
    layers: Layers,
}

/// The first thing that a cast meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it is.
    pub other: Other,
    /// Where it is met.
    pub point: Vec3,
    /// Of length 1, out of the surface.
    pub normal: Vec3,
    /// How far the ray or the shape has gone by then.
    pub distance: Fx,
}

impl Ray {
    /// A ray that meets all layers.
    pub const fn new(from: Vec3, to: Vec3) -> Self {
        Self {
            from,
            to,
            layers: Layers::ALL,
        }
    }

    /// This ray, meeting only what is on one of `layers`.
    #[must_use]
    pub const fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    fn motion(self) -> Vector {
        vector(self.to) - vector(self.from)
    }

    fn hit(self, other: Other, share: f64, normal: Vector) -> RayHit {
        let way = self.motion() * share;
        RayHit {
            other,
            point: self.from + fixed_vector(way),
            normal: fixed_vector(normal),
            distance: fixed(way.length()),
        }
    }

    fn notices(self, body: &Body) -> bool {
        !body.sensor && body.layers.overlaps(self.layers) && self.from != self.to
    }

    pub(crate) fn against(self, id: AnyId, body: &Body) -> Option<RayHit> {
        let (ray, place) = (
            query::Ray::new(vector(self.from), self.motion()),
            body.pose(),
        );
        let hits = body
            .shape
            .solids()
            .iter()
            .filter(|_| self.notices(body))
            .filter_map(|solid| {
                let hit =
                    solid
                        .shape
                        .cast_ray_and_get_normal(&(place * solid.pose), &ray, 1.0, true)?;
                Some(self.hit(Other::Entity(id), hit.time_of_impact, hit.normal))
            });
        nearest(hits).filter(|hit| hit.distance > Fx::ZERO)
    }

    pub(crate) fn carrying_against(
        self,
        shape: &Shape,
        rotation: Quat,
        id: AnyId,
        body: &Body,
    ) -> Option<RayHit> {
        let (start, place) = (pose(self.from, rotation), body.pose());
        let hits = body
            .shape
            .solids()
            .iter()
            .filter(|_| self.notices(body))
            .flat_map(|target| {
                let target = (&*target.shape, place * target.pose);
                (shape.solids().iter())
                    .filter_map(move |solid| self.carry(solid, start, Other::Entity(id), target))
            });
        nearest(hits).filter(|hit| hit.distance > Fx::ZERO)
    }

    fn carry(
        self,
        solid: &Solid,
        start: Pose,
        other: Other,
        (target, place): (&dyn parry::Shape, Pose),
    ) -> Option<RayHit> {
        let own = start * solid.pose;
        let meeting = sweep(
            (&*solid.shape, own),
            (target, place),
            self.motion(),
            SHORT,
            SHORT,
        )?;
        let (point, normal) = match meeting.nearest {
            Some(Nearest { normal, points }) => (points[1], -normal),
            None => {
                let overlap = query::contact(&own, &*solid.shape, &place, target, 1.0).ok()??;
                (overlap.point2, overlap.normal2)
            }
        };
        Some(RayHit {
            point: fixed_vector(point),
            ..self.hit(other, meeting.share, normal)
        })
    }
}

pub(crate) fn nearest(hits: impl IntoIterator<Item = RayHit>) -> Option<RayHit> {
    hits.into_iter().min_by_key(|hit| hit.distance)
}

impl Terrain {
    /// The first triangle that `ray` meets.
    #[doc(alias = "raycast")]
    pub fn cast_ray(&self, ray: Ray) -> Option<RayHit> {
        let crossing = self.first_crossing(vector(ray.from), ray.motion(), ray.layers)?;
        Some(ray.hit(Other::Wall(crossing.mesh), crossing.share, crossing.normal))
    }

    /// The first triangle that `shape`, turned by `rotation`, meets as it is carried along `ray`. One
    /// that it touches from the start counts, at a distance of 0, if the ray leads into it.
    #[doc(alias("sweep", "shapecast"))]
    pub fn cast_shape(&self, shape: &Shape, rotation: Quat, ray: Ray) -> Option<RayHit> {
        let (start, motion) = (pose(ray.from, rotation), ray.motion());
        let into = |hit: &RayHit| vector(hit.normal).dot(motion) < -1e-4 * motion.length();
        nearest(shape.solids().iter().filter_map(|solid| {
            let now: Aabb = solid.shape.compute_aabb(&(start * solid.pose));
            let bounds = now.merged(&now.translated(motion));
            let hit = |face: &crate::terrain::Face| {
                ray.carry(
                    solid,
                    start,
                    Other::Wall(face.mesh),
                    (&face.triangle, Pose::IDENTITY),
                )
            };
            nearest(
                self.faces_in(bounds, ray.layers)
                    .filter_map(hit)
                    .filter(into),
            )
        }))
    }
}
