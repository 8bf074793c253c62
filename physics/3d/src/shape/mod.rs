//! The shapes of bodies, and their counterparts in floats.

mod hull;
mod mass;
mod sweep;

use std::fmt;
use std::sync::Arc;

use instep_core::{Fx, Quat, State, Vec3, fx};
use rapier3d_f64::parry::shape::{
    self as parry, Ball, Capsule, ConvexPolyhedron, Cuboid, RoundShape, SupportMap,
};

pub(crate) use self::mass::Mass;
pub(crate) use self::sweep::{Nearest, sweep};
use crate::float::{Pose, Vector, fixed_rotation, fixed_vector, pose, vector};

/// The range of a radius or half a side.
const SMALLEST: Fx = fx!(0.001);
const LARGEST: Fx = fx!(1_000_000);
const MOST_PARTS: usize = 256;
const MOST_CORNERS: usize = 256;

/// The solid that a body fills: one convex part, or several. Clones share it.
///
/// A radius or half a side acts as 0.001 if it is less, and as a million if it is more.
#[doc(alias = "collider")]
#[derive(Clone)]
pub struct Shape(Arc<Built>);

struct Built {
    parts: Vec<Part>,
    solids: Vec<Solid>,
    mass: Mass,
    /// From the centre of mass to the farthest point.
    radius: f64,
}

crate::state_as!(Shape, parts: Vec<Part>, |parts| Ok(Shape::build(parts)));

/// A convex part of a [`Shape`], and its place in the body.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What it is.
    pub convex: Convex,
    /// Where its centre is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
}

/// What a [`Part`] is.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convex {
    /// A ball.
    Sphere {
        /// From the centre to the surface.
        radius: Fx,
    },
    /// A box.
    Cuboid {
        /// Its full extent along x, y and z.
        size: Vec3,
        /// The radius of its edges.
        rounding: Fx,
    },
    /// A cylinder with round ends, standing along z.
    Capsule {
        /// The distance between the centres of its ends.
        length: Fx,
        /// Half its thickness.
        radius: Fx,
    },
    /// The least convex solid around some points.
    Hull {
        /// Those that it has for corners.
        corners: Vec<Vec3>,
    },
}

/// Why some points make no shape or mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A hull with no volume.
    #[error("a hull needs four points that are not in one plane")]
    Flat,
    /// A hull with too many corners.
    #[error("a hull has at most {MOST_CORNERS} corners: give it fewer points")]
    CornerCount,
    /// A compound of nothing, or of too much.
    #[error("a compound needs from 1 to {MOST_PARTS} parts, and this has {0}")]
    PartCount(usize),
    /// A triangle with a corner that is not there.
    #[error("a triangle names vertex {0}, and the mesh has only {1}")]
    NoSuchVertex(u32, usize),
    /// Heights that fill no grid.
    #[error(
        "a height field needs two or more whole rows of two or more, and has {0} heights in rows of {1}"
    )]
    RaggedRows(usize, usize),
}

impl Shape {
    /// A ball.
    #[doc(alias = "ball")]
    pub fn sphere(radius: Fx) -> Self {
        Self::of(Convex::Sphere { radius })
    }

    /// A box of this full size.
    #[doc(alias = "box")]
    pub fn cuboid(size: Vec3) -> Self {
        Self::rounded_cuboid(size, Fx::ZERO)
    }

    /// A box of this full size, whose edges have the radius `rounding`. It glances off what a sharp one catches on.
    pub fn rounded_cuboid(size: Vec3, rounding: Fx) -> Self {
        Self::of(Convex::Cuboid { size, rounding })
    }

    /// A cylinder with round ends, whose centres are `length` apart along the body's z.
    pub fn capsule(length: Fx, radius: Fx) -> Self {
        Self::of(Convex::Capsule { length, radius })
    }

    /// The least convex solid around `points`, such as the vertices of a model.
    ///
    /// # Errors
    /// If they lie in one plane, or more than 256 of them are corners.
    #[doc(alias = "convex_hull")]
    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        let (corners, _) = hull::around(points)?;
        Ok(Self::of(Convex::Hull { corners }))
    }

    /// Several shapes as one rigid whole, each at a place and a rotation in the body.
    ///
    /// ```
    /// # use instep_core::fx;
    /// # use instep_physics3d::*;
    /// let weight = |x| (Shape::sphere(fx!(0.5)), Vec3::from_ints(x, 0, 0), Quat::IDENTITY);
    /// let dumbbell = Body::new(Shape::compound([weight(0), weight(4)])?, Vec3::ZERO);
    /// assert_eq!(dumbbell.centre_of_mass().x.round(), fx!(2));
    /// # Ok::<(), ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// If that makes no convex part, or more than 256.
    pub fn compound(
        shapes: impl IntoIterator<Item = (Shape, Vec3, Quat)>,
    ) -> Result<Self, ShapeError> {
        let mut parts = Vec::new();
        for (shape, position, rotation) in shapes {
            parts.extend(shape.parts().iter().map(|part| {
                let place = pose(position, rotation) * pose(part.position, part.rotation);
                Part {
                    convex: part.convex.clone(),
                    position: fixed_vector(place.translation),
                    rotation: fixed_rotation(place.rotation),
                }
            }));
        }
        match parts.len() {
            1..=MOST_PARTS => Ok(Self::build(parts)),
            count => Err(ShapeError::PartCount(count)),
        }
    }

    /// What it is made of, for drawing.
    pub fn parts(&self) -> &[Part] {
        &self.0.parts
    }

    fn of(convex: Convex) -> Self {
        Self::build(vec![Part {
            convex,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
        }])
    }

    /// Takes any parts, as a snapshot may come from anyone.
    fn build(parts: Vec<Part>) -> Self {
        let built = (parts.iter().take(MOST_PARTS))
            .map(|part| Solid::new(&part.convex, pose(part.position, part.rotation)));
        let (mut solids, mut masses): (Vec<_>, Vec<_>) = built.unzip();
        if solids.is_empty() {
            let (solid, mass) = Solid::new(&Convex::Sphere { radius: SMALLEST }, Pose::IDENTITY);
            (solids, masses) = (vec![solid], vec![mass]);
        }
        let mass = Mass::of(&masses);
        let reach = |solid: &Solid| {
            let ball = solid.shape.compute_bounding_sphere(&solid.pose);
            ball.center.distance(mass.centre) + ball.radius
        };
        let radius = solids.iter().map(reach).fold(0.0, f64::max);
        Self(Arc::new(Built {
            parts,
            solids,
            mass,
            radius,
        }))
    }

    pub(crate) fn solids(&self) -> &[Solid] {
        &self.0.solids
    }

    /// At a density of 1.
    pub(crate) fn mass(&self) -> &Mass {
        &self.0.mass
    }

    /// How far a turn of one radian can move its surface.
    pub(crate) fn swing_radius(&self) -> f64 {
        match self.solids() {
            [only] if only.shape.as_ball().is_some() => 0.0,
            _ => self.0.radius,
        }
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Shape {}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shape").field(&self.0.parts).finish()
    }
}

/// A part in floats.
pub(crate) struct Solid {
    pub shape: Box<dyn parry::Shape>,
    /// In the body.
    pub pose: Pose,
    /// A point well inside it, in its own frame.
    pub middle: Vector,
}

impl Solid {
    fn new(convex: &Convex, pose: Pose) -> (Self, mass::Lump) {
        let extent = |length: Fx| length.clamp(SMALLEST, LARGEST).to_f64();
        let plain = |shape: Box<dyn parry::Shape>| (mass::Lump::of_primitive(&*shape), shape);
        let (lump, shape) = match *convex {
            Convex::Sphere { radius } => plain(Box::new(Ball::new(extent(radius)))),
            Convex::Capsule { length, radius } => {
                plain(Box::new(Capsule::new_z(extent(length / 2), extent(radius))))
            }
            Convex::Cuboid { size, rounding } => {
                let half = Vector::from_array((size / 2).to_array().map(extent));
                let border_radius = rounding.to_f64().min(half.min_element() * 0.99);
                let (lump, sharp) = plain(Box::new(Cuboid::new(half)));
                let inner_shape = Cuboid::new(half - border_radius);
                match border_radius > 0.0 {
                    true => (
                        lump,
                        Box::new(RoundShape {
                            inner_shape,
                            border_radius,
                        }) as _,
                    ),
                    false => (lump, sharp),
                }
            }
            Convex::Hull { ref corners } => {
                polyhedron(corners).unwrap_or_else(|| plain(Box::new(Ball::new(SMALLEST.to_f64()))))
            }
        };
        (
            Self {
                shape,
                pose,
                middle: lump.centre,
            },
            lump.placed(pose),
        )
    }

    pub fn support(&self) -> &dyn SupportMap {
        self.shape.as_support_map().expect("every part is convex")
    }
}

fn polyhedron(corners: &[Vec3]) -> Option<(mass::Lump, Box<dyn parry::Shape>)> {
    let (corners, faces) = hull::around(&corners[..corners.len().min(MOST_CORNERS)]).ok()?;
    let corners = Vec::from_iter(corners.into_iter().map(vector));
    let lump = mass::Lump::of_polyhedron(&corners, &faces);
    Some((
        lump,
        Box::new(ConvexPolyhedron::from_convex_mesh(corners, &faces)?),
    ))
}
