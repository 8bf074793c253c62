//! Convex outlines in the world, and the line that best parts two of them.

use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::shape::Segment;
use smallvec::SmallVec;

use crate::geometry::Convex;

/// A corner, and the outward normal of the face from there to the next.
#[derive(Clone, Copy)]
struct Face {
    start: Vector,
    normal: Vector,
}

/// All that is within `radius` of a convex core: a point, a segment or a polygon.
pub(super) struct Hull {
    /// Counter-clockwise. A point has one, with no normal.
    faces: SmallVec<[Face; 4]>,
    pub radius: f64,
}

/// A direction from one hull toward another, and the gap between them along it.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub normal: Vector,
    pub gap: f64,
}

impl Hull {
    #[inline]
    pub fn of((convex, pose): (&Convex, Pose)) -> Self {
        let face = |start, normal| Face { start, normal };
        let (centre, x) = (pose.translation, pose.rotation * Vector::X);
        let y = x.perp();
        match convex {
            Convex::Ball(ball) => Self {
                faces: SmallVec::from_buf_and_len([face(centre, Vector::ZERO); 4], 1),
                radius: ball.radius,
            },
            Convex::Capsule(capsule) => {
                let half = x * capsule.segment.b.x;
                Self::line(centre - half, centre + half, x, capsule.radius)
            }
            Convex::Cuboid(cuboid) => {
                let (right, up) = (x * cuboid.half_extents.x, y * cuboid.half_extents.y);
                let faces = SmallVec::from_buf([
                    face(centre - right - up, -y),
                    face(centre + right - up, x),
                    face(centre + right + up, y),
                    face(centre - right + up, -x),
                ]);
                Self { faces, radius: 0.0 }
            }
            Convex::Polygon(polygon) => Self {
                faces: (polygon.points().iter().zip(polygon.normals()))
                    .map(|(&corner, &normal)| face(pose * corner, pose.rotation * normal))
                    .collect(),
                radius: 0.0,
            },
        }
    }

    pub fn segment(&Segment { a, b }: &Segment) -> Self {
        Self::line(a, b, (b - a).normalize(), 0.0)
    }

    fn line(start: Vector, end: Vector, along: Vector, radius: f64) -> Self {
        let normal = along.perp();
        let right = Face {
            start,
            normal: -normal,
        };
        let left = Face { start: end, normal };
        let faces = SmallVec::from_buf_and_len([right, left, left, left], 2);
        Self { faces, radius }
    }

    /// How far it reaches along `direction`.
    #[inline]
    pub fn reach(&self, direction: Vector) -> f64 {
        let heights = self.faces.iter().map(|face| face.start.dot(direction));
        heights.fold(f64::MIN, greater) + self.radius
    }

    /// The normal, and the ends in the core, of the face that looks most along `direction`.
    #[inline]
    pub fn face_toward(&self, direction: Vector) -> (Vector, [Vector; 2]) {
        let faces = &self.faces[..];
        let mut best = (0, f64::MIN);
        for (index, face) in faces.iter().enumerate() {
            let lean = face.normal.dot(direction);
            if lean > best.1 {
                best = (index, lean);
            }
        }
        let (face, next) = (faces[best.0], faces.get(best.0 + 1).unwrap_or(&faces[0]));
        (face.normal, [face.start, next.start])
    }

    /// The axis with the widest gap, once this hull has moved by `advance`. A face of `other` wins
    /// unless it is worse by `bias`, so that rounding does not choose between faces that lie flat.
    #[inline]
    pub fn axis_to(&self, other: &Self, advance: Vector, bias: f64) -> Axis {
        let (own, theirs) = (self.widest(other, -advance), other.widest(self, advance));
        let mut best = if own.gap > theirs.gap + bias {
            own
        } else {
            let normal = -theirs.normal;
            Axis { normal, ..theirs }
        };
        if self.radius + other.radius > 0.0 {
            // Round corners can be nearest to each other along no face's normal.
            let normal = self.between_corners(other, advance);
            let gap = -other.reach(-normal) - self.reach(normal) - advance.dot(normal);
            if gap > best.gap {
                best = Axis { normal, gap };
            }
        }
        best
    }

    /// The face that `other`, moved by `advance`, is farthest outside of.
    #[inline]
    fn widest(&self, other: &Self, advance: Vector) -> Axis {
        let (normal, gap) = (Vector::ZERO, f64::MIN);
        let mut best = Axis { normal, gap };
        if self.faces.len() > 1 {
            for &Face { start, normal } in &self.faces {
                let gap = (advance - start).dot(normal) - other.reach(-normal) - self.radius;
                if gap > best.gap {
                    best = Axis { normal, gap };
                }
            }
        }
        best
    }

    /// The direction between the two nearest corners.
    fn between_corners(&self, other: &Self, advance: Vector) -> Vector {
        let mut shortest = (Vector::ZERO, f64::MAX);
        for own in &self.faces {
            for theirs in &other.faces {
                let way = theirs.start - own.start - advance;
                if way.length_squared() < shortest.1 {
                    shortest = (way, way.length_squared());
                }
            }
        }
        shortest.0.normalize_or(Vector::Y)
    }
}

/// Quicker than `f64::max`, which looks out for NaN.
#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
