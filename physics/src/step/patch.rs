//! The narrow phase: where two hulls touch, or will during the tick.

use rapier2d_f64::math::Vector;

use super::Scale;
use super::hull::Hull;
use crate::terrain::Piece;

/// A sweep goes up to the line between the two again and again. A plain hit takes one step.
const MOST_STEPS: u32 = 12;

/// A place where two outlines meet.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    /// From the first body's centre, and from the second's.
    pub arms: [Vector; 2],
    /// How far apart they are now, along the normal. Negative in an overlap.
    pub gap: f64,
    /// The solver's last impulse along the normal (x) and across it (y).
    pub impulse: Vector,
    /// The whole impulse along the normal during this tick.
    pub total: f64,
}

/// One or two points with a common normal, in their order across it.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// From the first body toward the second.
    pub normal: Vector,
    /// The share of the tick that goes by before they meet.
    pub share: f64,
    /// How far the first body goes in that time.
    pub run_up: Vector,
    pub points: [Point; 2],
    pub count: usize,
}

/// One side of a possible contact: a part of a body, or a piece of wall.
pub(super) struct Side {
    pub hull: Hull,
    pub centre: Vector,
    pub shift: Vector,
    /// How far its spin can move it.
    pub swing: f64,
}

impl From<&Piece> for Side {
    fn from(piece: &Piece) -> Self {
        Self {
            hull: Hull::segment(&piece.segment),
            centre: Vector::ZERO,
            shift: Vector::ZERO,
            swing: 0.0,
        }
    }
}

impl Patch {
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    pub fn points_mut(&mut self) -> &mut [Point] {
        &mut self.points[..self.count]
    }

    #[inline]
    pub fn gap(&self) -> f64 {
        let [first, second] = &self.points;
        if self.count == 2 && second.gap < first.gap {
            second.gap
        } else {
            first.gap
        }
    }

    /// Only the points that `keep` wants, unless that is none.
    #[inline]
    pub fn filter(mut self, keep: impl Fn(&Point) -> bool) -> Option<Self> {
        if self.count == 2 && !keep(&self.points[1]) {
            self.count = 1;
        }
        if self.count > 0 && !keep(&self.points[0]) {
            self.points[0] = self.points[1];
            self.count -= 1;
        }
        (self.count > 0).then_some(self)
    }

    /// The patch of two sides that come near each other within the tick. Its normal is that of the
    /// moment when they meet or, if they miss, of a line that stays between them.
    #[inline]
    pub fn find(a: &Side, b: &Side, scale: Scale) -> Option<Self> {
        let (approach, leeway) = (a.shift - b.shift, a.swing + b.swing + scale.margin());
        let mut share = 0.0;
        let mut axis = a.hull.axis_to(&b.hull, Vector::ZERO, scale.hair());
        for _ in 0..MOST_STEPS {
            let way_left = approach.dot(axis.normal) * (1.0 - share);
            if axis.gap - way_left.max(0.0) > leeway {
                return None;
            }
            if axis.gap <= scale.hair() || axis.gap >= way_left {
                break;
            }
            share += (1.0 - share) * axis.gap / way_left;
            axis = a.hull.axis_to(&b.hull, approach * share, scale.hair());
        }
        let (patch, _) = Self::along(axis.normal, a, b, share, scale);
        if patch.points().iter().all(|point| point.gap <= leeway) {
            return Some(patch);
        }
        // The solver may turn a body that was not turning, and so lay a face flat that nearly is.
        let [first, second] = patch.points.map(|point| point.arms[0]);
        let tilt = (second - first).dot(axis.normal.perp()).abs() / 4.0;
        let reach = (patch.gap() + tilt).max(approach.length() + leeway);
        patch.filter(|point| point.gap <= reach)
    }

    /// The patch with this normal after a `share` of the tick, with its gaps carried back to now,
    /// and whether the two sides then face each other. If not, it joins their nearest ends.
    #[inline]
    pub fn along(normal: Vector, a: &Side, b: &Side, share: f64, scale: Scale) -> (Self, bool) {
        let (advance, across) = ((a.shift - b.shift) * share, normal.perp());
        let first = Span::new(&a.hull, normal, across, advance.dot(across));
        let second = Span::new(&b.hull, -normal, across, 0.0);
        let (low, high) = (
            first.places[0].max(second.places[0]),
            first.places[1].min(second.places[1]),
        );
        // Those that part along the normal were no nearer before.
        let parting = advance.dot(normal).min(0.0);
        let point = |place: f64| {
            let on_first = first.at(place) + normal * a.hull.radius;
            let on_second = second.at(place) - normal * b.hull.radius;
            Point {
                arms: [on_first - a.centre, on_second - b.centre],
                gap: (on_second - on_first).dot(normal) - parting,
                ..Point::default()
            }
        };
        let (points, count) = match high - low > scale.hair() / 10.0 {
            true => ([point(low), point(high)], 2),
            false => ([point(low.midpoint(high)), Point::default()], 1),
        };
        let patch = Self {
            normal,
            share,
            run_up: a.shift * share,
            points,
            count,
        };
        (patch, high >= low)
    }
}

/// A hull's face, with the places of its ends across the normal, lower first.
struct Span {
    ends: [Vector; 2],
    places: [f64; 2],
}

impl Span {
    #[inline]
    fn new(hull: &Hull, toward: Vector, across: Vector, advance: f64) -> Self {
        let (normal, [start, end]) = hull.face_toward(toward);
        let ends = if normal.dot(toward) < 1e-3 {
            // A point, or a segment that is seen from its end.
            [if (end - start).dot(toward) > 0.0 {
                end
            } else {
                start
            }; 2]
        } else if (end - start).dot(across) < 0.0 {
            [end, start]
        } else {
            [start, end]
        };
        let place = |end: Vector| end.dot(across) + advance;
        let places = [place(ends[0]), place(ends[1])];
        Self { ends, places }
    }

    #[inline]
    fn at(&self, place: f64) -> Vector {
        let ([start, end], [low, high]) = (self.ends, self.places);
        if place <= low {
            start
        } else if place >= high {
            end
        } else {
            start + (end - start) * ((place - low) / (high - low))
        }
    }
}
