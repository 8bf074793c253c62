//! The outlines of bodies, and their counterparts in floats.

use instep_core::{Angle, Fx, State, Vec2, fx};
use rapier2d_f64::math::Vector;
use rapier2d_f64::parry::shape::{self as parry, Ball, Capsule, ConvexPolygon, Cuboid};

use crate::float::vector;

/// The range of a radius or half a side.
const SMALLEST: Fx = fx!(0.001);
const LARGEST: Fx = fx!(1_000_000);
const MOST_CORNERS: usize = 16;
const ARC_STEPS: i32 = 12;

/// A convex outline around a body's position, which is also its centre of mass.
///
/// A radius or half a side acts as 0.001 if it is less, and as a million if it is more.
#[doc(alias = "collider")]
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Circle {
        /// From the centre to the edge.
        radius: Fx,
    },
    /// A box.
    Rectangle {
        /// Its full extent along the body's x and y.
        size: Vec2,
    },
    /// A box with round ends, lying along the body's x.
    Capsule {
        /// The distance between the centres of its ends.
        length: Fx,
        /// Half its thickness.
        radius: Fx,
    },
    /// A convex polygon, made by [`Shape::polygon`].
    Polygon(Polygon),
}

/// The corners of a convex polygon.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Polygon {
    corners: Vec<Vec2>,
}

/// Why some points make no polygon or wall.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// Too few corners, or too many.
    #[error("a polygon needs from 3 to {MOST_CORNERS} corners, and this has {0}")]
    CornerCount(usize),
    /// A dent, a crossing, or a corner that is none.
    #[error("the polygon is not convex at {0}: give each corner once, in order around the outline")]
    NotConvex(Vec2),
    /// The centre of mass would be outside.
    #[error("a polygon must surround (0, 0), the body's position: move its corners")]
    OffCentre,
    /// Too few distinct points.
    #[error("a wall needs two different points, and a closed one three")]
    ShortWall,
}

impl Shape {
    /// A disc.
    #[doc(alias = "ball")]
    pub const fn circle(radius: Fx) -> Self {
        Self::Circle { radius }
    }

    /// A box of this full width and height.
    #[doc(alias("box", "cuboid"))]
    pub const fn rectangle(width: Fx, height: Fx) -> Self {
        Self::Rectangle {
            size: Vec2::new(width, height),
        }
    }

    /// A box with round ends, whose centres are `length` apart along the body's x.
    pub const fn capsule(length: Fx, radius: Fx) -> Self {
        Self::Capsule { length, radius }
    }

    /// A convex polygon of 3 to 16 corners around (0, 0), in either direction.
    ///
    /// # Errors
    /// If the corners are not that.
    pub fn polygon(corners: impl Into<Vec<Vec2>>) -> Result<Self, ShapeError> {
        let mut polygon = Polygon {
            corners: corners.into(),
        };
        if polygon
            .edges()
            .map(|(from, to)| from.perp_dot(to))
            .sum::<f64>()
            < 0.0
        {
            polygon.corners.reverse();
        }
        polygon.check().map(|()| Self::Polygon(polygon))
    }

    /// Points around the edge, counter-clockwise, for drawing.
    pub fn outline(&self) -> Vec<Vec2> {
        let round = |half_length: Fx, radius: Fx| {
            let arc = (0..=ARC_STEPS).map(|step| Angle::degrees(180 * step / ARC_STEPS - 90));
            let end = arc.map(|angle| angle.direction() * radius + Vec2::X * half_length);
            end.clone().chain(end.map(|point| -point)).collect()
        };
        match self {
            Self::Circle { radius } => round(Fx::ZERO, *radius),
            Self::Capsule { length, radius } => round(*length / 2, *radius),
            Self::Polygon(polygon) => polygon.corners.clone(),
            Self::Rectangle { size } => {
                let half = *size / 2;
                vec![half, half.mirrored(), -half, -half.mirrored()]
            }
        }
    }

    pub(crate) fn geometry(&self) -> Geometry {
        let extent = |extent: Fx| extent.clamp(SMALLEST, LARGEST).to_f64();
        match self {
            Self::Circle { radius } => Geometry::Ball(Ball::new(extent(*radius))),
            Self::Rectangle { size } => Geometry::Cuboid(Cuboid::new(Vector::new(
                extent(size.x / 2),
                extent(size.y / 2),
            ))),
            Self::Capsule { length, radius } => {
                Geometry::Capsule(Capsule::new_x(extent(*length / 2), extent(*radius)))
            }
            // Only a damaged snapshot holds a polygon that fails its check.
            Self::Polygon(polygon) => polygon.convex().map_or_else(
                || Geometry::Ball(Ball::new(SMALLEST.to_f64())),
                |convex| Geometry::Polygon(Box::new(convex)),
            ),
        }
    }
}

impl Polygon {
    /// The corners, counter-clockwise.
    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    fn edges(&self) -> impl Iterator<Item = (Vector, Vector)> {
        let corners = self.corners.iter().copied().map(vector);
        corners.clone().zip(corners.cycle().skip(1))
    }

    fn check(&self) -> Result<(), ShapeError> {
        let count = self.corners.len();
        if !(3..=MOST_CORNERS).contains(&count) {
            return Err(ShapeError::CornerCount(count));
        }
        for (index, (from, to)) in self.edges().enumerate() {
            let mut others = (2..count).map(|ahead| vector(self.corners[(index + ahead) % count]));
            if others.any(|corner| (to - from).perp_dot(corner - from) <= 0.0) {
                return Err(ShapeError::NotConvex(self.corners[(index + 1) % count]));
            }
        }
        let clear = |(from, to): (Vector, Vector)| {
            from.perp_dot(to) >= SMALLEST.to_f64() * from.distance(to)
        };
        self.edges()
            .all(clear)
            .then_some(())
            .ok_or(ShapeError::OffCentre)
    }

    fn convex(&self) -> Option<ConvexPolygon> {
        self.check().ok()?;
        ConvexPolygon::from_convex_polyline_unmodified(self.edges().map(|edge| edge.0).collect())
    }
}

/// A shape as parry, rapier's geometry library, takes it.
pub(crate) enum Geometry {
    Ball(Ball),
    Cuboid(Cuboid),
    Capsule(Capsule),
    Polygon(Box<ConvexPolygon>),
}

impl Geometry {
    pub fn shape(&self) -> &dyn parry::Shape {
        match self {
            Self::Ball(ball) => ball,
            Self::Cuboid(cuboid) => cuboid,
            Self::Capsule(capsule) => capsule,
            Self::Polygon(polygon) => &**polygon,
        }
    }

    pub fn is_round(&self) -> bool {
        matches!(self, Self::Ball(_))
    }

    /// The least and the greatest distance from the centre to the edge.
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

    /// The mass, and the moment of inertia about the centre. A density acts as at least 10⁻⁶.
    pub fn mass_and_inertia(&self, density: Fx) -> (f64, f64) {
        let properties = self
            .shape()
            .mass_properties(density.max(fx!(0.000_001)).to_f64());
        let mass = properties.mass();
        (
            mass,
            properties.principal_inertia() + mass * properties.local_com.length_squared(),
        )
    }
}
