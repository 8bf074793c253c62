//! Where an entity is, in a game of two dimensions or of three.

use crate::{Entity, Fx, Game, Vec2, Vec3};

/// A point on the ground, or above it.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub ground: Vec2,
    /// With none it stands like a pillar, at every height.
    pub height: Option<Fx>,
}

impl Place {
    #[inline]
    pub(super) fn of<G: Game, E: Entity<G>>(entity: &E) -> Option<Place> {
        Some(Place {
            ground: entity.position()?,
            height: entity.position3().map(|at| at.z),
        })
    }

    #[inline]
    pub(super) fn is_within(self, other: Place, radius: Fx) -> bool {
        self.ground.is_within(other.ground, radius)
            && (self.height.is_none()
                || other.height.is_none()
                || self.is_within_sphere(other, radius))
    }

    #[inline(never)]
    fn is_within_sphere(self, other: Place, radius: Fx) -> bool {
        self.point().is_within(other.point(), radius)
    }

    /// A pillar's point is its foot.
    #[inline]
    pub(super) fn point(self) -> Vec3 {
        self.ground.extend(self.height.unwrap_or_default())
    }
}

impl From<Vec2> for Place {
    #[inline]
    fn from(ground: Vec2) -> Place {
        let height = None;
        Place { ground, height }
    }
}

impl From<Vec3> for Place {
    #[inline]
    fn from(at: Vec3) -> Place {
        let (ground, height) = (at.xy(), Some(at.z));
        Place { ground, height }
    }
}
