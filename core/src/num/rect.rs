//! Upright boxes, for hit boxes and regions.

use bytemuck::{Pod, Zeroable};

use super::{Fx, Vec2};

/// A box whose sides run along the axes.
///
/// ```
/// # use instep_core::{Rect, Vec2};
/// let punch = Rect::new(Vec2::from_ints(1, 2), Vec2::from_ints(4, 3)); // From the feet, facing right.
/// let target = Rect::centered(Vec2::from_ints(6, 2), Vec2::from_ints(2, 4));
/// let feet = Vec2::from_ints(10, 0);
/// assert!(!punch.translated(feet).overlaps(target));
/// assert!(punch.mirrored().translated(feet).overlaps(target));
/// ```
#[doc(alias("aabb", "hitbox", "bounds"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, crate::State)]
#[repr(C)]
pub struct Rect {
    /// The lower left corner.
    pub min: Vec2,
    /// The upper right corner.
    pub max: Vec2,
}

impl Rect {
    /// The box between two opposite corners, in any order.
    #[inline]
    pub const fn new(corner: Vec2, opposite: Vec2) -> Rect {
        Rect {
            min: corner.min(opposite),
            max: corner.max(opposite),
        }
    }

    /// The box of this full `size` around `center`.
    #[inline]
    pub fn centered(center: Vec2, size: Vec2) -> Rect {
        Rect::new(center - size / 2, center + size / 2)
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec2 {
        let middle = |low: Fx, high: Fx| Fx::from_bits(low.to_bits().midpoint(high.to_bits()));
        Vec2::new(
            middle(self.min.x, self.max.x),
            middle(self.min.y, self.max.y),
        )
    }

    /// Width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Moved by `offset`.
    #[inline]
    pub fn translated(self, offset: Vec2) -> Rect {
        Rect {
            min: self.min + offset,
            max: self.max + offset,
        }
    }

    /// Larger by `margin` on every side.
    #[doc(alias("inflate", "expand"))]
    #[inline]
    pub fn grown(self, margin: Fx) -> Rect {
        Rect {
            min: self.min - Vec2::splat(margin),
            max: self.max + Vec2::splat(margin),
        }
    }

    /// Flipped about x = 0, as for a figure that faces the other way.
    #[inline]
    pub fn mirrored(self) -> Rect {
        Rect::new(self.min.mirrored(), self.max.mirrored())
    }

    /// Whether the point is inside or on an edge.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.min.x <= point.x
            && point.x <= self.max.x
            && self.min.y <= point.y
            && point.y <= self.max.y
    }

    /// Whether the boxes overlap. Boxes that only meet along an edge do not.
    #[doc(alias = "intersects")]
    #[inline]
    pub fn overlaps(self, other: Rect) -> bool {
        self.min.x < other.max.x
            && other.min.x < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }

    /// The part in both, if they [overlap](Rect::overlaps).
    #[inline]
    pub fn intersection(self, other: Rect) -> Option<Rect> {
        self.overlaps(other).then(|| Rect {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        })
    }

    /// The smallest box around both.
    #[inline]
    pub const fn union(self, other: Rect) -> Rect {
        Rect {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}
