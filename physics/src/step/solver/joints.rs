//! The rows of a joint.

use instep_core::Fx;
use rapier2d_f64::math::Vector;

use super::Island;
use super::rows::{Mover, Row};
use crate::JointKind;
use crate::step::Scale;
use crate::step::joints::{Freedom, Link};
use crate::step::slot::Slot;

/// The most that a joint is drawn together in a round of mending, in metres or radians.
const MOST_MENDED: f64 = 0.2;
/// The freedom that a joint leaves.
const FREE: usize = 2;
const UNMOVED: [(Vector, f64); 2] = [(Vector::ZERO, 0.0); 2];

/// What a row of a joint is for.
#[derive(Clone, Copy)]
enum Job {
    Motor {
        speed: f64,
        force: f64,
    },
    Spring {
        length: f64,
        stiffness: f64,
        damping: f64,
    },
    /// Keeps the joint above `at` if `sign` is 1, and below if it is −1.
    Limit {
        at: f64,
        sign: f64,
    },
    /// Holds a freedom at a value.
    Lock {
        freedom: usize,
        at: f64,
    },
}

impl Job {
    /// Those of a link's rows, in order: what comes last is met best.
    fn all(link: &Link) -> impl Iterator<Item = Self> + use<> {
        let positive = |value: Fx| value.max(Fx::ZERO).to_f64();
        let motor = link.joint.motor.map(|motor| Self::Motor {
            speed: motor.speed.to_f64(),
            force: positive(motor.max_force),
        });
        let spring = match link.joint.kind {
            JointKind::Spring {
                length,
                stiffness,
                damping,
            } if stiffness.max(damping) > Fx::ZERO => {
                let [length, stiffness, damping] = [length, stiffness, damping].map(positive);
                Some(Self::Spring {
                    length,
                    stiffness,
                    damping,
                })
            }
            _ => None,
        };
        let limit = |at: Fx, sign| {
            Some(Self::Limit {
                at: at.to_f64(),
                sign,
            })
        };
        let lock = |freedom, at: Fx| Self::Lock {
            freedom,
            at: at.to_f64(),
        };
        let [low, high] = match link.joint.limits {
            Some([a, b]) if a == b => [Some(lock(FREE, a)), None],
            Some([a, b]) => [limit(a.min(b), 1.0), limit(a.max(b), -1.0)],
            None => [None; 2],
        };
        let locks = link.locked().map(move |freedom| lock(freedom, Fx::ZERO));
        [motor, spring, low, high]
            .into_iter()
            .flatten()
            .chain(locks)
    }

    fn freedom(self) -> usize {
        match self {
            Self::Lock { freedom, .. } => freedom,
            _ => FREE,
        }
    }

    fn sign(self) -> f64 {
        match self {
            Self::Limit { sign, .. } => sign,
            _ => 1.0,
        }
    }

    /// Where among a link's impulses it keeps its own.
    fn place(self) -> usize {
        match self {
            Self::Spring { .. } => 0,
            Self::Motor { .. } => 2,
            Self::Limit { .. } | Self::Lock { freedom: FREE, .. } => 3,
            Self::Lock { freedom, .. } => freedom,
        }
    }

    fn row(self, freedoms: &[Freedom; 3], ends: [usize; 2], movers: &[Mover]) -> Row {
        let (Freedom { axis, levers, .. }, sign) = (freedoms[self.freedom()], self.sign());
        let mut row = Row::new(movers, ends, axis * sign, levers.map(|lever| lever * sign));
        row.drives = matches!(self, Self::Motor { .. } | Self::Spring { .. });
        match self {
            Self::Limit { .. } => row,
            _ => row.within(f64::MIN, f64::MAX),
        }
    }
}

/// The movers of a link. The one after the last slot is the world.
pub(super) fn ends(link: &Link, slots: &[Slot]) -> [usize; 2] {
    [link.far.unwrap_or(slots.len()), link.near]
}

/// Has a link's two locks, which are its last rows, solved at once.
fn pair_locks(link: &Link, rows: &mut [Row], movers: &[Mover]) {
    if let ([.., first, second], 2) = (rows, link.locked().len()) {
        first.pair_with(second, movers);
    }
}

/// Adds the rows that hold a link during the tick. They have yet to be [aimed](aim).
pub(super) fn add_rows(
    link: &Link,
    slots: &[Slot],
    movers: &[Mover],
    scale: Scale,
    rows: &mut Vec<Row>,
) {
    let freedoms = link.freedoms(slots, UNMOVED);
    rows.extend(Job::all(link).map(|job| {
        let row = job.row(&freedoms, ends(link, slots), movers);
        let row = match job {
            Job::Motor { force, .. } => row.within(-force * scale.seconds, force * scale.seconds),
            _ => row,
        };
        let [low, high] = row.bounds;
        row.aimed(
            0.0,
            (link.impulses[job.place()] * job.sign()).clamp(low, high),
        )
    }));
    pair_locks(link, rows, movers);
}

/// Sets the targets of the joints' rows, which come first in `rows`, for bodies that came into the
/// tick as `before` says and move as `guess` does. Returns the most that a target changed.
///
/// A row knows only straight lines. Aiming off by what the true path bends keeps the joint closed,
/// and unlike closing it afterwards takes no energy from what swings.
pub(super) fn aim(
    island: &Island<'_>,
    [before, guess]: [&[Mover]; 2],
    mut rows: &mut [Row],
) -> f64 {
    let links = island.members.links.iter().map(|&link| &island.links[link]);
    let changes =
        links.map(|link| aim_link(link, island.slots, [before, guess], island.scale, &mut rows));
    changes.fold(0.0, f64::max)
}

/// Takes the link's rows off the front of `rows`.
fn aim_link(
    link: &Link,
    slots: &[Slot],
    [before, guess]: [&[Mover]; 2],
    scale: Scale,
    rows: &mut &mut [Row],
) -> f64 {
    let seconds = scale.seconds;
    let moves = ends(link, slots).map(|end| {
        let spin = guess[end].spin.clamp(-scale.top_spin(), scale.top_spin());
        (guess[end].velocity * seconds, spin * seconds)
    });
    let (now, then) = (link.freedoms(slots, UNMOVED), link.freedoms(slots, moves));
    let mut most = 0.0_f64;
    for job in Job::all(link) {
        let row = rows.split_off_first_mut().expect("each job has a row");
        let Freedom {
            value,
            axis,
            levers,
        } = now[job.freedom()];
        let [(far_shift, far_turn), (near_shift, near_turn)] = moves;
        let straight =
            (near_shift - far_shift).dot(axis) + near_turn * levers[1] - far_turn * levers[0];
        let bend = (then[job.freedom()].value - value - straight) / seconds * job.sign();
        let speed = match job {
            Job::Motor { speed, .. } => speed,
            Job::Lock { .. } => 0.0,
            Job::Limit { at, sign } => ((at - value) * sign).min(0.0) / seconds,
            Job::Spring {
                length,
                stiffness,
                damping,
            } => {
                // The force goes by a mean of the stretch over three ticks, which keeps the energy.
                // A spring too quick for the ticks goes by the last of them, which stills it.
                let quickness = stiffness * seconds * seconds * row.hard_yielding();
                let early = 1.0 / quickness.max(1.0);
                let resistance = stiffness * seconds * (1.0 - 0.75 * early) + damping;
                row.soften(1.0 / (resistance * seconds));
                let stretch = value - length - (row.speed(before) - bend) * seconds * early / 4.0;
                -stiffness * stretch / resistance
            }
        };
        most = most.max((speed - bend - row.target).abs());
        row.target = speed - bend;
    }
    most
}

/// Notes the impulses of the joints' rows.
pub(super) fn keep(island: &mut Island<'_>, rows: &[Row]) {
    let mut rows = rows.iter();
    for &link in &island.members.links {
        let link = &mut island.links[link];
        link.impulses = [0.0; 4];
        for (job, row) in Job::all(link).zip(&mut rows) {
            link.impulses[job.place()] += row.impulse * job.sign();
        }
    }
}

/// Adds the rows that would close a link once its bodies have moved, and says how far it is open.
pub(super) fn add_mending(
    link: &Link,
    slots: &[Slot],
    movers: &[Mover],
    scale: Scale,
    rows: &mut Vec<Row>,
) -> f64 {
    let ends = ends(link, slots);
    let moves = ends.map(|end| slots.get(end).map_or(UNMOVED[0], Slot::moved));
    let (freedoms, mut widest) = (link.freedoms(slots, moves), 0.0_f64);
    for job in Job::all(link) {
        if let Job::Limit { at, .. } | Job::Lock { at, .. } = job {
            let (row, freedom) = (job.row(&freedoms, ends, movers), freedoms[job.freedom()]);
            let unit = if freedom.axis == Vector::ZERO {
                1.0
            } else {
                scale.metre
            };
            let error = ((at - freedom.value) * job.sign()).min(MOST_MENDED * unit);
            let (error, open) = match job {
                Job::Limit { .. } => (error, error),
                _ => (error.max(-MOST_MENDED * unit), error.abs()),
            };
            widest = widest.max(open / unit * scale.metre);
            rows.push(row.aimed(error / scale.seconds, 0.0));
        }
    }
    pair_locks(link, rows, movers);
    widest
}
