//! Shapes in floats, as parry, rapier's geometry library, takes them.

use instep_core::{Fx, fx};
use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::mass_properties::MassProperties;
use rapier2d_f64::parry::shape::{self as parry, Ball, Capsule, ConvexPolygon, Cuboid};

use crate::Shape;
use crate::float::pose;
use crate::shape::{LARGEST, SMALLEST};

pub(crate) enum Convex {
    Ball(Ball),
    Cuboid(Cuboid),
    Capsule(Capsule),
    Polygon(Box<ConvexPolygon>),
}

impl Convex {
    /// What stands in for a shape that only a damaged snapshot can hold.
    fn speck() -> Self {
        Self::Ball(Ball::new(SMALLEST.to_f64()))
    }

    #[inline]
    fn of(shape: &Shape) -> Self {
        let extent = |extent: Fx| extent.clamp(SMALLEST, LARGEST).to_f64();
        match shape {
            Shape::Circle { radius } => Self::Ball(Ball::new(extent(*radius))),
            Shape::Rectangle { size } => Self::Cuboid(Cuboid::new(Vector::new(
                extent(size.x / 2),
                extent(size.y / 2),
            ))),
            Shape::Capsule { length, radius } => {
                Self::Capsule(Capsule::new_x(extent(*length / 2), extent(*radius)))
            }
            Shape::Polygon(polygon) => {
                (polygon.convex()).map_or_else(Self::speck, |it| Self::Polygon(Box::new(it)))
            }
            Shape::Compound(_) => Self::speck(),
        }
    }

    pub fn shape(&self) -> &dyn parry::Shape {
        match self {
            Self::Ball(ball) => ball,
            Self::Cuboid(cuboid) => cuboid,
            Self::Capsule(capsule) => capsule,
            Self::Polygon(polygon) => &**polygon,
        }
    }

    /// The least and the greatest distance from the origin to the edge.
    #[inline]
    pub fn radii(&self) -> (f64, f64) {
        match self {
            Self::Ball(ball) => (ball.radius, ball.radius),
            Self::Cuboid(Cuboid { half_extents }) => {
                (half_extents.min_element(), half_extents.length())
            }
            Self::Capsule(capsule) => (capsule.radius, capsule.segment.b.x + capsule.radius),
            Self::Polygon(polygon) => polygon.points().iter().zip(polygon.normals()).fold(
                (f64::MAX, 0.0),
                |(inner, outer), (corner, normal)| {
                    (inner.min(corner.dot(*normal)), corner.length().max(outer))
                },
            ),
        }
    }
}

pub(crate) enum Geometry {
    Convex(Convex),
    /// At least one part.
    Compound(Box<[(Convex, Pose)]>),
}

impl Geometry {
    #[inline]
    pub fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Compound(compound) if compound.parts().next().is_some() => {
                let parts = compound.parts();
                let parts = parts.map(|(shape, at, angle)| (Convex::of(&shape), pose(at, angle)));
                Self::Compound(parts.collect())
            }
            _ => Self::Convex(Convex::of(shape)),
        }
    }

    #[inline]
    pub fn part_count(&self) -> usize {
        match self {
            Self::Convex(_) => 1,
            Self::Compound(parts) => parts.len(),
        }
    }

    /// One part, and where it is if the whole is at `pose`.
    #[inline]
    pub fn part(&self, number: usize, pose: &Pose) -> (&Convex, Pose) {
        match self {
            Self::Convex(convex) => (convex, *pose),
            Self::Compound(parts) => (&parts[number].0, *pose * parts[number].1),
        }
    }

    #[inline]
    pub fn parts(&self, pose: &Pose) -> impl Iterator<Item = (&Convex, Pose)> {
        (0..self.part_count()).map(|number| self.part(number, pose))
    }

    pub fn is_round(&self) -> bool {
        matches!(self, Self::Convex(Convex::Ball(_)))
    }

    /// Half the thickness of the thinnest part, and how far the edge can be from the origin.
    #[inline]
    pub fn radii(&self) -> (f64, f64) {
        match self {
            Self::Convex(convex) => convex.radii(),
            Self::Compound(parts) => parts.iter().fold((f64::MAX, 0.0), |all, (convex, pose)| {
                let (inner, outer) = convex.radii();
                let outer = outer + pose.translation.length();
                (all.0.min(inner), all.1.max(outer))
            }),
        }
    }

    /// The centre of mass.
    #[inline]
    pub fn centre(&self) -> Vector {
        match self {
            Self::Convex(_) => Vector::ZERO,
            Self::Compound(_) => {
                let (mass, moment) = (self.masses(1.0)).fold((0.0, Vector::ZERO), |sum, part| {
                    (sum.0 + part.mass(), sum.1 + part.local_com * part.mass())
                });
                moment / mass
            }
        }
    }

    /// The mass, and the moment of inertia about the centre. A density acts as at least 10⁻⁶.
    pub fn mass_and_inertia(&self, density: Fx) -> (f64, f64) {
        let (density, centre) = (density.max(fx!(0.000_001)).to_f64(), self.centre());
        let about_centre = |part: MassProperties| {
            let apart = part.mass() * (part.local_com - centre).length_squared();
            (part.mass(), part.principal_inertia() + apart)
        };
        match self {
            Self::Convex(convex) => about_centre(convex.shape().mass_properties(density)),
            Self::Compound(_) => (self.masses(density).map(about_centre))
                .fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1)),
        }
    }

    fn masses(&self, density: f64) -> impl Iterator<Item = MassProperties> {
        (self.parts(&Pose::IDENTITY))
            .map(move |(convex, pose)| convex.shape().mass_properties(density).transform_by(&pose))
    }
}
