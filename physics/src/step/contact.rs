//! A contact: a patch, and what is on each side of it.

use instep_core::Fx;
use rapier2d_f64::math::Vector;
use rapier2d_f64::parry::bounding_volume::BoundingVolume;

use super::Scale;
use super::patch::{Patch, Point};
use super::slot::Slot;
use crate::terrain::Piece;
use crate::{Motion, Other, Terrain};

/// A contact's `piece` has the first body's part above this many bits.
const PIECE_BITS: u32 = 24;

/// Two bodies, or a body and a piece of wall, that touch or may do so within the tick.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// The slot of the first body, which is dynamic if either is.
    pub first: usize,
    pub second: Option<usize>,
    /// The second, as the first body's state names it.
    pub other: Other,
    /// Both [`parts`](Self::parts) in one number.
    pub piece: u32,
    pub patch: Patch,
    pub friction: f64,
    pub bounciness: f64,
    /// False if a sensor takes part.
    pub solid: bool,
    /// Whether it goes to the solver.
    pub solved: bool,
}

/// The slots of a pair, with the one that is first in its contacts first.
pub(super) fn ordered(slots: &[Slot], (low, high): (u32, u32)) -> [usize; 2] {
    let (low, high) = (low as usize, high as usize);
    if slots[low].is_dynamic() {
        [low, high]
    } else {
        [high, low]
    }
}

/// The pieces of wall that a body may meet, each with its number.
pub(super) fn near_walls(
    slot: &Slot,
    terrain: &Terrain,
    scale: Scale,
    mut visit: impl FnMut(u32, &Piece),
) {
    if slot.motion != Motion::Static && (slot.is_dynamic() || slot.sensor) {
        let bounds = slot.bounds.loosened(scale.margin() / 2.0);
        let pieces = terrain.pieces_in(&bounds, slot.collides_with);
        pieces.for_each(|(number, piece)| visit(number, piece));
    }
}

impl Contact {
    #[inline]
    pub fn between(slots: &[Slot], pair: [usize; 2], parts: [usize; 2], patch: Patch) -> Self {
        let [a, b] = pair.map(|slot| &slots[slot]);
        let (other, surface) = (Other::Entity(b.id), (b.friction, b.bounciness));
        Self {
            second: Some(pair[1]),
            solid: !a.sensor && !b.sensor,
            ..Self::new(slots, pair[0], other, parts, patch, surface)
        }
    }

    #[inline]
    pub fn with_wall(
        slots: &[Slot],
        first: usize,
        terrain: &Terrain,
        parts: [usize; 2],
        patch: Patch,
    ) -> Self {
        let number = terrain.piece(parts[1]).wall;
        let wall = &terrain.walls()[number as usize];
        let surface = (wall.friction, wall.bounciness);
        Self::new(slots, first, Other::Wall(number), parts, patch, surface)
    }

    #[inline]
    fn new(
        slots: &[Slot],
        first: usize,
        other: Other,
        parts: [usize; 2],
        patch: Patch,
        (friction, bounciness): (Fx, Fx),
    ) -> Self {
        let slot = &slots[first];
        let grip = |friction: Fx| friction.max(Fx::ZERO).to_f64();
        Self {
            first,
            second: None,
            other,
            piece: (parts[0] << PIECE_BITS | parts[1]) as u32,
            patch,
            friction: (grip(slot.friction) * grip(friction)).sqrt(),
            bounciness: slot
                .bounciness
                .max(bounciness)
                .clamp(Fx::ZERO, Fx::ONE)
                .to_f64(),
            solid: !slot.sensor,
            solved: false,
        }
    }

    /// The part of the first body, and the part of the second or the piece of the terrain.
    pub fn parts(&self) -> [usize; 2] {
        [self.piece >> PIECE_BITS, self.piece % (1 << PIECE_BITS)].map(|part| part as usize)
    }

    /// The slots of its one or two bodies.
    pub fn bodies(&self) -> impl Iterator<Item = usize> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// How hard it pushed during this tick.
    pub fn impulse(&self) -> f64 {
        self.patch.points().iter().map(|point| point.total).sum()
    }

    /// How fast the bodies near each other at `point`.
    pub fn closing_speed(&self, slots: &[Slot], point: &Point) -> f64 {
        self.closing(point, |slot| (slots[slot].velocity, slots[slot].spin))
    }

    /// What the bodies' shifts and turns leave of the gap at `point`.
    pub fn gap_left(&self, slots: &[Slot], point: &Point) -> f64 {
        point.gap - self.closing(point, |slot| slots[slot].moved())
    }

    /// What a linear and an angular motion of each body come to at `point`, along the normal.
    #[inline]
    pub fn closing(&self, point: &Point, motion: impl Fn(usize) -> (Vector, f64)) -> f64 {
        let at = |slot: usize, arm: Vector| {
            let (linear, angular) = motion(slot);
            linear + arm.perp() * angular
        };
        let second = (self.second).map_or(Vector::ZERO, |slot| at(slot, point.arms[1]));
        (at(self.first, point.arms[0]) - second).dot(self.patch.normal)
    }

    /// The least gap that flying on would leave, now or at the end of the tick.
    pub fn least_gap(&self, slots: &[Slot], scale: Scale) -> f64 {
        let least =
            |point: &Point| point.gap - self.closing_speed(slots, point).max(0.0) * scale.seconds;
        self.patch
            .points()
            .iter()
            .map(least)
            .fold(f64::MAX, f64::min)
    }

    /// Whether the bodies overlap too far, or free flight would drive them into each other.
    pub fn presses(&self, slots: &[Slot], scale: Scale) -> bool {
        let gap = self.patch.gap();
        gap < -scale.slop() || self.least_gap(slots, scale) < gap.min(0.0)
    }
}
