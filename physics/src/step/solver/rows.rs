//! Finds the impulses that satisfy a list of constraints on speeds.
//!
//! Each sweep visits the rows in turn (projected Gauss-Seidel), and then goes on in the direction of
//! the last ones (nonsmooth nonlinear conjugate gradients). Where that is slow, `exact` helps.

use rapier2d_f64::math::Vector;

use super::exact::Exact;

/// Beyond this many sweeps an island goes on as it is, and starts from there on the next tick. One
/// that is too large to be solved exactly gets the fewer.
const MOST_SWEEPS: [u32; 2] = [40, 120];
/// The rows are solved exactly after each this many sweeps.
const PATIENCE: u32 = 8;
/// The last sweep changes no speed by more than this share of what the first did, but the
/// tolerance stays within `TOLERANCES`, in metres a second.
const PROGRESS: f64 = 0.01;
const TOLERANCES: [f64; 2] = [2e-5, 2e-3];

/// A body as the rows see it.
#[derive(Clone, Copy, Default)]
pub(super) struct Mover {
    pub velocity: Vector,
    pub spin: f64,
    /// Zero for one that nothing moves.
    pub per_mass: f64,
    pub per_inertia: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Single,
    /// Solved at once with the next row, on whose speed a unit impulse of this one has this effect.
    Pair(f64),
    /// Bounded by this share of the impulses of so many rows after it.
    Friction(f64, usize),
}

/// An impulse, within bounds, that brings one relative speed to a target.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub movers: [usize; 2],
    /// The impulse pushes the second mover this way, and the first the other.
    axis: Vector,
    levers: [f64; 2],
    pub target: f64,
    pub bounds: [f64; 2],
    pub impulse: f64,
    /// How far the speed may fall short for each unit of impulse.
    softness: f64,
    /// What a unit impulse takes off the shortfall, and the inverse of that.
    yielding: f64,
    mass: f64,
    kind: Kind,
    /// Whether it may add energy, as a motor or a spring does.
    pub drives: bool,
    /// The speed before any impulse.
    start: f64,
    /// What the last sweep added to the impulse, and the direction of all since a fresh start.
    change: f64,
    trend: f64,
}

impl Row {
    /// One that can only push, from an impulse of zero to a speed of zero.
    #[inline]
    pub fn new(all: &[Mover], movers: [usize; 2], axis: Vector, levers: [f64; 2]) -> Self {
        let row = Self {
            movers,
            axis,
            levers,
            target: 0.0,
            bounds: [0.0, f64::MAX],
            impulse: 0.0,
            softness: 0.0,
            yielding: 0.0,
            mass: 0.0,
            kind: Kind::Single,
            drives: false,
            start: 0.0,
            change: 0.0,
            trend: 0.0,
        };
        row.yielding_by(row.coupling(&row, all))
    }

    #[inline]
    fn yielding_by(self, yielding: f64) -> Self {
        let mass = if yielding > 0.0 { 1.0 / yielding } else { 0.0 };
        Self {
            yielding,
            mass,
            ..self
        }
    }

    /// What a unit impulse adds to the speed.
    pub fn hard_yielding(&self) -> f64 {
        self.yielding - self.softness
    }

    /// Sets the softness, once.
    pub fn soften(&mut self, softness: f64) {
        if self.softness == 0.0 {
            *self = Self { softness, ..*self }.yielding_by(self.yielding + softness);
        }
    }

    /// This row as the friction of the `count` that follow it.
    #[inline]
    pub fn friction(self, share: f64, count: usize) -> Self {
        let kind = Kind::Friction(share, count);
        Self { kind, ..self }.within(0.0, 0.0)
    }

    #[inline]
    pub fn within(self, low: f64, high: f64) -> Self {
        let bounds = [low, high];
        Self { bounds, ..self }
    }

    #[inline]
    pub fn aimed(self, target: f64, impulse: f64) -> Self {
        Self {
            target,
            impulse,
            ..self
        }
    }

    /// Has this row solved at once with `next`, which must follow it and have the same bounds:
    /// none, or only that it cannot pull.
    #[inline]
    pub fn pair_with(&mut self, next: &Self, all: &[Mover]) {
        let coupling = self.coupling(next, all);
        if coupling * coupling < 0.9999 * self.yielding * next.yielding {
            self.kind = Kind::Pair(coupling);
        }
    }

    /// Bounds the impulse of a row that is no friction by `most`, either way.
    pub fn cap(&mut self, most: f64) {
        if !matches!(self.kind, Kind::Friction(..)) {
            self.bounds = self.bounds.map(|bound| bound.max(-most).min(most));
            self.kind = Kind::Single;
        }
    }

    pub fn yielding(&self) -> f64 {
        self.yielding
    }

    pub fn is_unbounded(&self) -> bool {
        self.bounds[0] == f64::MIN
    }

    /// Its bounds if the rows after it, each given with its place among them, have these impulses.
    #[inline]
    pub fn bounds_before(&self, rest: &[Self], impulse: impl Fn(usize, &Self) -> f64) -> [f64; 2] {
        let Kind::Friction(share, count) = self.kind else {
            return self.bounds;
        };
        let points = rest[..count].iter().enumerate();
        let load: f64 = points.map(|(at, row)| impulse(at, row)).sum();
        let most = if load > 0.0 { share * load } else { 0.0 };
        [-most, most]
    }

    /// What a unit impulse of this row adds to the speed of another.
    #[inline]
    pub fn coupling(&self, other: &Self, all: &[Mover]) -> f64 {
        let mut sum = 0.0;
        for (own, theirs, sign) in [(0, 0, 1.0), (1, 1, 1.0), (0, 1, -1.0), (1, 0, -1.0)] {
            if self.movers[own] == other.movers[theirs] {
                let mover = &all[self.movers[own]];
                let turning = mover.per_inertia * self.levers[own] * other.levers[theirs];
                sum += sign * (mover.per_mass * self.axis.dot(other.axis) + turning);
            }
        }
        sum
    }

    #[inline]
    pub fn speed(&self, all: &[Mover]) -> f64 {
        let (a, b) = (&all[self.movers[0]], &all[self.movers[1]]);
        (b.velocity - a.velocity).dot(self.axis) + b.spin * self.levers[1] - a.spin * self.levers[0]
    }

    #[inline]
    pub fn shortfall(&self, all: &[Mover]) -> f64 {
        self.target - self.softness * self.impulse - self.speed(all)
    }

    #[inline]
    fn push(&self, impulse: f64, all: &mut [Mover]) {
        for (side, impulse) in [(0, -impulse), (1, impulse)] {
            let mover = &mut all[self.movers[side]];
            mover.velocity += self.axis * (impulse * mover.per_mass);
            mover.spin += self.levers[side] * mover.per_inertia * impulse;
        }
    }

    #[inline]
    pub fn set(&mut self, impulse: f64, all: &mut [Mover]) {
        self.change = impulse - self.impulse;
        self.impulse = impulse;
        if self.change != 0.0 {
            self.push(self.change, all);
        }
    }

    #[inline(always)]
    fn solve(&mut self, [low, high]: [f64; 2], all: &mut [Mover]) {
        let wanted = self.impulse + self.shortfall(all) * self.mass;
        if low < wanted && wanted < high {
            self.set(wanted, all);
        } else {
            self.set(if wanted >= high { high } else { low }, all);
        }
    }

    #[inline]
    fn solve_with(&mut self, next: &mut Self, coupling: f64, all: &mut [Mover]) {
        // The shortfalls if neither pushed.
        let own = self.shortfall(all) + self.yielding * self.impulse + coupling * next.impulse;
        let other = next.shortfall(all) + next.yielding * next.impulse + coupling * self.impulse;
        let scale = 1.0 / (self.yielding * next.yielding - coupling * coupling);
        let both = [
            (next.yielding * own - coupling * other) * scale,
            (self.yielding * other - coupling * own) * scale,
        ];
        let only_own = (own * self.mass).max(0.0);
        let impulses = if self.bounds[0] < 0.0 || (both[0] >= 0.0 && both[1] >= 0.0) {
            both
        } else if other <= coupling * only_own {
            [only_own, 0.0]
        } else {
            [0.0, (other * next.mass).max(0.0)]
        };
        self.set(impulses[0], all);
        next.set(impulses[1], all);
    }
}

/// Applies the impulses that the rows start with.
pub(super) fn warm_start(rows: &mut [Row], all: &mut [Mover]) {
    (rows.iter_mut()).for_each(|row| row.start = row.speed(all));
    rows.iter().for_each(|row| row.push(row.impulse, all));
}

/// The energy that has been added by rows that should add none.
pub(super) fn work(rows: &[Row], all: &[Mover]) -> f64 {
    let work = |row: &Row| row.impulse * (row.speed(all) + row.start) / 2.0;
    rows.iter().filter(|row| !row.drives).map(work).sum()
}

/// Leaves those rows only the targets that standing still would meet, which can add no energy.
pub(super) fn make_passive(rows: &mut [Row]) {
    for row in rows.iter_mut().filter(|row| !row.drives) {
        let only_pushes = row.bounds[0] == 0.0 && row.bounds[1] > 0.0;
        row.target = if only_pushes {
            row.target.min(0.0)
        } else {
            0.0
        };
    }
}

/// Sweeps until the speeds hardly change, and says whether that came about.
pub(super) fn solve(rows: &mut [Row], all: &mut [Mover], exact: &mut Exact, metre: f64) -> bool {
    let (mut last_effort, mut tolerance) = (0.0, 0.0);
    let mut most_sweeps = MOST_SWEEPS[0];
    for sweeps in 1.. {
        sweep(rows, all);
        let (mut effort, mut most) = (0.0, 0.0_f64);
        for row in rows.iter() {
            let gain = row.change * row.yielding;
            effort += gain * row.change;
            most = if gain.abs() > most { gain.abs() } else { most };
        }
        if sweeps == 1 {
            tolerance = (most * PROGRESS).clamp(TOLERANCES[0] * metre, TOLERANCES[1] * metre);
        }
        if most <= tolerance || sweeps == most_sweeps {
            return most <= tolerance;
        }
        if sweeps % PATIENCE == 0 && exact.improve(rows, all) {
            if sweeps == 3 * PATIENCE {
                fix_friction(rows);
            }
            (last_effort, most_sweeps) = (0.0, MOST_SWEEPS[1]);
            tolerance = (tolerance * 2.0).min(TOLERANCES[1] * metre);
            continue;
        }
        if effort < last_effort {
            let share = effort / last_effort;
            for row in rows.iter_mut() {
                let (onward, change) = (share * row.trend, row.change);
                row.set(row.impulse + onward, all);
                row.trend = onward + change;
            }
        } else {
            (rows.iter_mut()).for_each(|row| row.trend = row.change);
        }
        last_effort = effort;
    }
    false
}

/// Holds each friction to the bounds that it has now. In a wedge, friction and load can otherwise
/// chase each other for ever.
fn fix_friction(mut rest: &mut [Row]) {
    while let Some(row) = rest.split_off_first_mut() {
        if let Kind::Friction(..) = row.kind {
            (row.bounds, row.kind) = (row.bounds_before(rest, |_, row| row.impulse), Kind::Single);
        }
    }
}

/// Solves each row once, in turn.
pub(super) fn sweep(mut rest: &mut [Row], all: &mut [Mover]) {
    while let Some(row) = rest.split_off_first_mut() {
        match row.kind {
            Kind::Single => row.solve(row.bounds, all),
            Kind::Pair(coupling) => {
                let next = rest.split_off_first_mut().expect("a pair has two rows");
                row.solve_with(next, coupling, all);
            }
            Kind::Friction(..) => row.solve(row.bounds_before(rest, |_, row| row.impulse), all),
        }
    }
}
