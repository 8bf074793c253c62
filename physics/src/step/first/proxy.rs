//! Hands rapier the contacts that were already found.
//!
//! rapier has no way in for a contact but its narrow phase. So each body goes in as a [`Proxy`],
//! a shape that is only its bounds and a number, and [`Handover`] takes the place of the narrow
//! phase. That saves finding each contact twice, and lets the kept impulses in.

use std::sync::Arc;

use rapier2d_f64::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier2d_f64::parry::mass_properties::MassProperties;
use rapier2d_f64::parry::query::details::NormalConstraints;
use rapier2d_f64::parry::query::{
    self, ClosestPoints, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, PointProjection, PointQuery, QueryDispatcher, Ray, RayCast,
    RayIntersection, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    TrackedContact, Unsupported,
};
use rapier2d_f64::parry::shape::{FeatureId, PackedFeatureId, Shape, ShapeType, TypedShape};
use rapier2d_f64::pipeline::{ContactModificationContext, PhysicsHooks};

use crate::step::patch::Patch;

/// A contact between two proxies, whose arms both reach one pivot.
pub(super) struct Link {
    pub proxies: [u32; 2],
    /// Its place among the step's contacts.
    pub contact: usize,
    pub patch: Patch,
    pub friction: f64,
}

impl Link {
    pub fn key(&self) -> [u32; 2] {
        sorted(self.proxies)
    }

    fn manifold(&self, number: usize, flipped: bool) -> ContactManifold {
        let mut manifold =
            ContactManifold::with_data(number as u32, 0, ContactManifoldData::default());
        manifold.local_n1 = if flipped {
            -self.patch.normal
        } else {
            self.patch.normal
        };
        manifold.local_n2 = -manifold.local_n1;
        for point in self.patch.points() {
            // rapier levers at the middle of the gap, so the gap is laid around the pivot.
            let half_gap = self.patch.normal * (point.gap / 2.0);
            let (first, second) = (point.arms[0] - half_gap, point.arms[1] + half_gap);
            let feature = PackedFeatureId::UNKNOWN;
            let mut tracked = TrackedContact::<ContactData>::flipped(
                first, second, feature, feature, point.gap, flipped,
            );
            tracked.data.warmstart_impulse = point.impulse.x;
            tracked.data.warmstart_tangent_impulse[0] = point.impulse.y;
            manifold.points.push(tracked);
        }
        manifold
    }
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The links, sorted by key. A manifold's first subshape is its link's place here.
#[derive(Clone)]
pub(super) struct Handover(pub Arc<Vec<Link>>);

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Handover {
    fn contact_manifolds(
        &self,
        _: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        _: f64,
        manifolds: &mut Vec<ContactManifold>,
        _: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let number = |shape: &dyn Shape| shape.as_shape::<Proxy>().map(|proxy| proxy.number);
        let proxies = [
            number(first).ok_or(Unsupported)?,
            number(second).ok_or(Unsupported)?,
        ];
        let key = sorted(proxies);
        let start = self.0.partition_point(|link| link.key() < key);
        let links = self.0[start..].iter().take_while(|link| link.key() == key);
        manifolds.reserve_exact(links.clone().count());
        manifolds.extend(
            links
                .zip(start..)
                .map(|(link, at)| link.manifold(at, link.proxies != proxies)),
        );
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f64,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

impl PhysicsHooks for Handover {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        if let Some(contact) = context.rigid_mut() {
            *contact.friction = self.0[contact.manifold.subshape1 as usize].friction;
        }
    }
}

/// Queries that a step without sensors or sweeps of rapier's own never makes.
macro_rules! unsupported {
    ($($query:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $query(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl QueryDispatcher for Handover {
    unsupported! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f64) -> Option<query::Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f64) -> ClosestPoints;
        cast_shapes(&Pose, Vector, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f64, f64, bool
        ) -> Option<ShapeCastHit>;
    }
}

/// Stands for a body, or for all that is static. It has no mass.
#[derive(Clone)]
pub(super) struct Proxy {
    pub number: u32,
    pub bounds: Aabb,
}

impl Shape for Proxy {
    fn compute_local_aabb(&self) -> Aabb {
        self.bounds
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.bounds.bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vector, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, _: f64) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f64 {
        f64::MAX
    }

    fn ccd_angular_thickness(&self) -> f64 {
        f64::MAX
    }
}

impl RayCast for Proxy {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        most: f64,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.bounds.cast_local_ray_and_get_normal(ray, most, solid)
    }
}

impl PointQuery for Proxy {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.bounds.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.bounds.project_local_point_and_get_feature(point)
    }
}
