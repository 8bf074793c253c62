//! Ray casts.

use instep_core::{AnyId, Fx, Vec2};
use rapier2d_f64::math::Vector;
use rapier2d_f64::parry::query;

use crate::float::{fixed, fixed_vector, pose, vector};
use crate::{Body, Layers, Other, Terrain};

/// A line of sight between two points.
///
/// It passes through sensors, and through a body that it starts in, so an entity can look out
/// from its own centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    from: Vec2,
    to: Vec2,
    layers: Layers,
}

/// The first thing that a [`Ray`] meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it is.
    pub other: Other,
    /// Where the ray meets it.
    pub point: Vec2,
    /// Of length 1, out of the surface.
    pub normal: Vec2,
    /// From the start of the ray.
    pub distance: Fx,
}

impl Ray {
    /// A ray that meets all layers.
    pub const fn new(from: Vec2, to: Vec2) -> Self {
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
        let (point, normal) = (self.from + fixed_vector(way), fixed_vector(normal));
        RayHit {
            other,
            point,
            normal,
            distance: fixed(way.length()),
        }
    }

    pub(crate) fn against(self, id: AnyId, body: &Body) -> Option<RayHit> {
        if body.sensor || !body.layers.overlaps(self.layers) || self.from == self.to {
            return None;
        }
        let (geometry, pose) = (body.shape.geometry(), pose(body.position, body.angle));
        let ray = query::Ray::new(vector(self.from), self.motion());
        let hits = geometry.parts(&pose).filter_map(|(convex, pose)| {
            (convex.shape()).cast_ray_and_get_normal(&pose, &ray, 1.0, true)
        });
        let hit = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        (hit.time_of_impact > 0.0)
            .then(|| self.hit(Other::Entity(id), hit.time_of_impact, hit.normal))
    }
}

impl Terrain {
    /// The first wall that `ray` meets.
    #[doc(alias = "raycast")]
    pub fn cast_ray(&self, ray: Ray) -> Option<RayHit> {
        let (share, normal, wall) =
            self.first_crossing(vector(ray.from), ray.motion(), ray.layers)?;
        Some(ray.hit(Other::Wall(wall), share, normal))
    }
}
