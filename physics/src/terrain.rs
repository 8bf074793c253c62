//! Walls that never move: polylines, indexed once.

use std::fmt;
use std::sync::Arc;

use instep_core::state::{DecodeError, Layout, Reader};
use instep_core::{Fx, State, Vec2, fx};
use rapier2d_f64::math::Vector;
use rapier2d_f64::parry::bounding_volume::Aabb;
use rapier2d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier2d_f64::parry::shape::Segment;

use crate::float::vector;
use crate::{Layers, ShapeError};

/// A polyline with no thickness, solid from both sides. Bodies slide over its seams.
#[doc(alias("polyline", "chain", "edge"))]
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Wall {
    /// A closed wall ends on its first point.
    points: Vec<Vec2>,
    pub(crate) friction: Fx,
    pub(crate) bounciness: Fx,
    pub(crate) layers: Layers,
}

impl Wall {
    /// A wall through these points. A point that repeats the one before it is left out.
    ///
    /// # Errors
    /// If fewer than two remain.
    pub fn open(points: impl Into<Vec<Vec2>>) -> Result<Self, ShapeError> {
        let mut points = points.into();
        points.dedup();
        if points.len() < 2 {
            return Err(ShapeError::ShortWall);
        }
        Ok(Self {
            points,
            friction: fx!(0.5),
            bounciness: Fx::ZERO,
            layers: Layers::DEFAULT,
        })
    }

    /// A wall through these points and back to the first.
    ///
    /// # Errors
    /// If fewer than three differ.
    pub fn closed(points: impl Into<Vec<Vec2>>) -> Result<Self, ShapeError> {
        let mut points = points.into();
        points.extend(points.first().copied());
        Self::open(points)
            .ok()
            .filter(|wall| wall.points.len() > 3)
            .ok_or(ShapeError::ShortWall)
    }

    /// This wall with another [friction](crate::Body::friction) than 0.5.
    #[must_use]
    pub fn with_friction(self, friction: Fx) -> Self {
        Self { friction, ..self }
    }

    /// This wall with another [bounciness](crate::Body::bounciness) than 0.
    #[doc(alias = "restitution")]
    #[must_use]
    pub fn with_bounciness(self, bounciness: Fx) -> Self {
        Self { bounciness, ..self }
    }

    /// This wall on other layers than the default.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Its points in order. Those of a closed wall end with the first again.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    fn pieces(&self, wall: u32) -> impl Iterator<Item = Piece> + use<> {
        // A wall that was read from a file has been through no constructor.
        let mut points: Vec<_> = self.points.iter().copied().map(vector).collect();
        points.dedup();
        let (last, closed) = (
            points.len().saturating_sub(1),
            points.first() == points.last(),
        );
        (0..last).map(move |index| Piece {
            wall,
            segment: Segment::new(points[index], points[index + 1]),
            before: index
                .checked_sub(1)
                .or(closed.then_some(last - 1))
                .map(|at| points[at]),
            after: points
                .get(index + 2)
                .or(closed.then_some(&points[1]))
                .copied(),
        })
    }
}

/// One segment of a wall, with the far ends of its neighbours.
pub(crate) struct Piece {
    pub wall: u32,
    pub segment: Segment,
    pub before: Option<Vector>,
    pub after: Option<Vector>,
}

impl Piece {
    /// The share of the way from `start` by `motion` at which this is crossed, and the normal of
    /// the side that is met.
    pub fn crossing(&self, start: Vector, motion: Vector) -> Option<(f64, Vector)> {
        let (along, offset) = (self.segment.b - self.segment.a, self.segment.a - start);
        let slant = motion.perp_dot(along);
        let (share, place) = (
            offset.perp_dot(along) / slant,
            offset.perp_dot(motion) / slant,
        );
        // The ends overlap by a hair, so that rounding cannot let anything through a seam.
        let crosses = (0.0..=1.0).contains(&share) && (-1e-9..=1.0 + 1e-9).contains(&place);
        crosses.then(|| (share, along.perp().normalize() * slant.signum()))
    }
}

/// The static geometry of a level. Build it once and keep it in the game's assets; clones share it.
///
/// Bodies meet it only in a [`Space`](crate::Space) made
/// [`with_terrain`](crate::Space::with_terrain).
///
/// ```
/// # use instep_core::Vec2;
/// # use instep_physics::{Other, Ray, Terrain, Wall};
/// let corners = [(-8, 0), (8, 0), (8, 6), (-8, 6)].map(|(x, y)| Vec2::from_ints(x, y));
/// let room = Terrain::new([Wall::closed(corners)?]);
/// let floor = room.cast_ray(Ray::new(Vec2::Y, -Vec2::Y)).unwrap();
/// assert_eq!((floor.other, floor.point), (Other::Wall(0), Vec2::ZERO));
/// # Ok::<(), instep_physics::ShapeError>(())
/// ```
#[doc(alias("level", "map"))]
#[derive(Clone)]
pub struct Terrain(Arc<Indexed>);

struct Indexed {
    walls: Vec<Wall>,
    pieces: Vec<Piece>,
    tree: Bvh,
}

impl Terrain {
    /// Indexes these walls.
    pub fn new(walls: impl IntoIterator<Item = Wall>) -> Self {
        let walls: Vec<Wall> = walls.into_iter().collect();
        let pieces: Vec<_> = walls
            .iter()
            .zip(0..)
            .flat_map(|(wall, at)| wall.pieces(at))
            .collect();
        let bounds: Vec<_> = pieces
            .iter()
            .map(|piece| piece.segment.local_aabb())
            .collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        Self(Arc::new(Indexed {
            walls,
            pieces,
            tree,
        }))
    }

    /// The walls, in the order given.
    pub fn walls(&self) -> &[Wall] {
        &self.0.walls
    }

    /// The pieces on `layers` that may reach into `bounds`, each with its number.
    pub(crate) fn pieces_in<'a>(
        &'a self,
        bounds: &'a Aabb,
        layers: Layers,
    ) -> impl Iterator<Item = (u32, &'a Piece)> {
        let found = self.0.tree.intersect_aabb(bounds);
        (found.map(|number| (number, self.piece(number as usize))))
            .filter(move |(_, piece)| self.0.walls[piece.wall as usize].layers.overlaps(layers))
    }

    pub(crate) fn piece(&self, number: usize) -> &Piece {
        &self.0.pieces[number]
    }

    /// The first wall on the way from `start` by `motion`: the share of the way, the normal and
    /// the wall's number.
    pub(crate) fn first_crossing(
        &self,
        start: Vector,
        motion: Vector,
        layers: Layers,
    ) -> Option<(f64, Vector, u32)> {
        let bounds = Aabb::new(start.min(start + motion), start.max(start + motion));
        let crossings = self.pieces_in(&bounds, layers).filter_map(|(_, piece)| {
            piece
                .crossing(start, motion)
                .map(|(share, normal)| (share, normal, piece.wall))
        });
        crossings.reduce(|first, next| if next.0 < first.0 { next } else { first })
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Terrain").field(&self.0.walls).finish()
    }
}

/// Its state is its walls, so that it can be a field of the assets. The index follows from them.
impl State for Terrain {
    const NAME: &'static str = "Terrain";

    fn layout() -> Layout {
        Vec::<Wall>::layout()
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn copy_from(&mut self, other: &Self) {
        self.clone_from(other);
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.0.walls.encode(out);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Vec::<Wall>::decode(input).map(Self::new)
    }
}
