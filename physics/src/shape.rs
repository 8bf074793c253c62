//! The outlines of bodies.

use instep_core::{Angle, Fx, State, Vec2, fx};
use rapier2d_f64::math::Vector;
use rapier2d_f64::parry::shape::ConvexPolygon;

use crate::Compound;
use crate::compound::MOST_PARTS;
use crate::float::vector;
use crate::geometry::Geometry;

/// The range of a radius or half a side.
pub(crate) const SMALLEST: Fx = fx!(0.001);
pub(crate) const LARGEST: Fx = fx!(1_000_000);
const MOST_CORNERS: usize = 16;
const ARC_STEPS: i32 = 12;

/// An outline around a body's position. That is also its centre of mass, unless it is a compound.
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
    /// Several convex parts, made by [`Shape::compound`].
    Compound(Compound),
}

/// The corners of a convex polygon.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Polygon {
    corners: Vec<Vec2>,
}

/// Why some points or parts make no shape or wall.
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
    /// No part, or too many.
    #[error("a compound needs from 1 to {MOST_PARTS} parts, and this has {0}")]
    PartCount(usize),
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

    /// One rigid shape of 1 to 256 parts, each at a place and an angle. They need not touch. A part
    /// that is a compound counts as its parts, and where parts overlap their masses add up.
    ///
    /// ```
    /// # use instep_core::{Angle, Vec2, fx};
    /// # use instep_physics::{Body, Shape};
    /// let handle = (Shape::rectangle(fx!(4), fx!(0.5)), Vec2::ZERO, Angle::ZERO);
    /// let head = (Shape::rectangle(fx!(2), fx!(1)), Vec2::X * fx!(2.5), Angle::QUARTER);
    /// let hammer = Body::new(Shape::compound([handle, head])?, Vec2::ZERO);
    /// assert_eq!((hammer.mass(), hammer.centre_of_mass().x), (fx!(4), fx!(1.25)));
    /// # Ok::<(), instep_physics::ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// If there are no parts, or too many.
    pub fn compound(
        parts: impl IntoIterator<Item = (Shape, Vec2, Angle)>,
    ) -> Result<Self, ShapeError> {
        Compound::new(parts).map(Self::Compound)
    }

    /// Points around the edge, counter-clockwise, for drawing. For a compound they go around its
    /// convex hull: see [`outlines`](Self::outlines).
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
            Self::Compound(_) => convex_hull(self.outlines().concat()),
            Self::Rectangle { size } => {
                let half = *size / 2;
                vec![half, half.mirrored(), -half, -half.mirrored()]
            }
        }
    }

    /// An outline for each convex part.
    pub fn outlines(&self) -> Vec<Vec<Vec2>> {
        let Self::Compound(compound) = self else {
            return vec![self.outline()];
        };
        let placed = |(shape, offset, angle): (Shape, Vec2, Angle)| {
            Vec::from_iter(shape.outline().iter().map(|it| offset + it.rotate(angle)))
        };
        compound.parts().map(placed).collect()
    }

    pub(crate) fn geometry(&self) -> Geometry {
        Geometry::of(self)
    }
}

/// Counter-clockwise. parry's panics if the points coincide.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by_key(|point| (point.x, point.y));
    let mut hull = Vec::new();
    for _ in ["lower", "upper"] {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (vector(b) - vector(a)).perp_dot(vector(point) - vector(a)) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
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

    /// None if it is from a damaged snapshot.
    pub(crate) fn convex(&self) -> Option<ConvexPolygon> {
        self.check().ok()?;
        ConvexPolygon::from_convex_polyline_unmodified(self.edges().map(|edge| edge.0).collect())
    }
}
