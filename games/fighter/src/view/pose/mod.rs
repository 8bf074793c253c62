//! A pose for every state. Poses are for a figure 160 high who faces right, and depend on nothing
//! but the fighter and its frame data, so they are right again at once after a rollback.

mod attacks;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use instep::view::*;

use self::attacks::attacking;
pub use self::attacks::{Weapon, swing_of};
use crate::rules::{Action, Fighter, Roster, THROW_BREAK_TICKS, THROW_TICKS};

/// Hands and feet come in this order: the side nearer the rival, then the other.
pub const LEAD: usize = 0;
pub const REAR: usize = 1;

/// Where the ends of the body are. The skeleton finds elbows and knees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub hip: Point,
    /// Radians forward of upright.
    pub lean: f32,
    /// At 1 the rear shoulder has come right round to the front.
    pub twist: f32,
    /// Radians that the whole body has fallen over backward.
    pub roll: f32,
    pub hands: [Point; 2],
    pub feet: [Point; 2],
}

type Xy = (f32, f32);

const fn pose(hip: Xy, lean: f32, hands: [Xy; 2], feet: [Xy; 2]) -> Pose {
    const fn at((x, y): Xy) -> Point {
        point(x, y)
    }
    let (hands, feet) = ([at(hands[0]), at(hands[1])], [at(feet[0]), at(feet[1])]);
    Pose {
        hip: at(hip),
        lean,
        twist: 0.0,
        roll: 0.0,
        hands,
        feet,
    }
}

const PLANTED: [Xy; 2] = [(27.0, 5.0), (-30.0, 5.0)];
const WIDE: [Xy; 2] = [(36.0, 5.0), (-42.0, 5.0)];

pub const STANCE: Pose = pose((-3.0, 76.0), 0.12, [(44.0, 120.0), (18.0, 108.0)], PLANTED);
const CROUCH: Pose = pose((-10.0, 34.0), 0.5, [(46.0, 72.0), (28.0, 60.0)], PLANTED);
const TUCK: Pose = pose(
    (-4.0, 72.0),
    0.35,
    [(40.0, 112.0), (16.0, 96.0)],
    [(18.0, 44.0), (-14.0, 30.0)],
);
const LEAP: Pose = pose(
    (0.0, 84.0),
    0.05,
    [(32.0, 140.0), (-24.0, 92.0)],
    [(16.0, 36.0), (-14.0, 2.0)],
);
const RUSH: Pose = pose(
    (6.0, 62.0),
    0.7,
    [(58.0, 88.0), (-24.0, 84.0)],
    [(38.0, 8.0), (-58.0, 14.0)],
);
const RETREAT: Pose = pose(
    (-10.0, 78.0),
    -0.1,
    [(26.0, 124.0), (8.0, 112.0)],
    [(34.0, 16.0), (-34.0, 10.0)],
);
const GUARD: Pose = pose(
    (-12.0, 72.0),
    0.1,
    [(22.0, 146.0), (20.0, 126.0)],
    [(27.0, 5.0), (-40.0, 5.0)],
);
const LOW_GUARD: Pose = pose((-16.0, 33.0), 0.35, [(28.0, 96.0), (26.0, 76.0)], PLANTED);
const REEL: Pose = pose(
    (-6.0, 76.0),
    -0.55,
    [(22.0, 104.0), (-52.0, 84.0)],
    [(30.0, 10.0), (-34.0, 5.0)],
);
const LOW_REEL: Pose = pose((-14.0, 35.0), -0.3, [(22.0, 62.0), (-46.0, 42.0)], PLANTED);
const FLUNG: Pose = pose(
    (0.0, 76.0),
    -0.4,
    [(34.0, 138.0), (-52.0, 100.0)],
    [(30.0, 10.0), (-6.0, 4.0)],
);
const LYING: Pose = Pose {
    roll: FRAC_PI_2,
    ..pose(
        (0.0, 14.0),
        0.0,
        [(6.0, 10.0), (-6.0, 104.0)],
        [(-6.0, -52.0), (-7.0, -70.0)],
    )
};
const CHEER: Pose = pose(
    (0.0, 85.0),
    -0.08,
    [(24.0, 190.0), (-14.0, 92.0)],
    [(20.0, 5.0), (-22.0, 5.0)],
);
const HEAVE: Pose = pose((-6.0, 70.0), -0.2, [(36.0, 164.0), (24.0, 150.0)], WIDE);

impl Pose {
    /// The pose of `fighter`, whose figure is drawn `scale` times as large as poses are.
    pub fn of(fighter: &Fighter, roster: &Roster, scale: f32, time: f32) -> Self {
        let data = fighter.data(roster);
        let frame = f32::from(fighter.frame);
        let progress = fighter
            .length(data)
            .map_or(0.0, |length| frame / f32::from(length));
        match fighter.action {
            Action::Stand if fighter.velocity.x != Fx::ZERO => walking(fighter),
            Action::Stand => STANCE.breathing(time),
            Action::Crouch => CROUCH.breathing(time),
            Action::Dash(side) => (if side == fighter.facing {
                RUSH
            } else {
                RETREAT
            })
            .toward(STANCE, progress.powi(3)),
            Action::Squat(_) | Action::Land => STANCE.toward(CROUCH, 0.55),
            Action::Jump => TUCK.toward(LEAP, (fighter.velocity.y.to_f32() / 16.0).powi(2)),
            Action::Attack(attack) => attacking(fighter, &data.moves[attack], roster, scale),
            Action::Throw(_) if fighter.frame < THROW_TICKS => {
                grappling().toward(HEAVE, lift(fighter))
            }
            Action::Throw(_) => RUSH.toward(STANCE, progress.powi(4)),
            Action::Held => REEL.toward(FLUNG.raised(40.0), lift(fighter)),
            Action::Parted => RETREAT.toward(STANCE, progress),
            Action::Stunned {
                blocked, crouched, ..
            } => match (blocked, crouched) {
                (true, true) => LOW_GUARD,
                (true, false) => GUARD,
                (false, true) => LOW_REEL.toward(CROUCH, progress.powi(3)),
                (false, false) => REEL.toward(STANCE, progress.powi(3)),
            },
            Action::Launched | Action::Tossed => {
                let fallen = (frame / 18.0).min(1.0);
                Self {
                    roll: 0.2 + fallen * 1.2,
                    ..FLUNG.raised(-45.0 * fallen)
                }
            }
            Action::Down => LYING,
            Action::Rise => LYING
                .toward(CROUCH, progress * 2.0)
                .toward(STANCE, progress * 2.0 - 1.0),
            Action::Cheer => CHEER.breathing(time),
        }
    }

    pub fn of_select(fighter: &Fighter, time: f32) -> Self {
        (if fighter.ready { CHEER } else { STANCE }).breathing(time)
    }

    /// The pose that lies `share` of the way to `other`.
    pub fn toward(self, other: Self, share: f32) -> Self {
        let share = share.clamp(0.0, 1.0);
        let number = |from: f32, to: f32| from + (to - from) * share;
        let pair = |from: [Point; 2], to: [Point; 2]| {
            [LEAD, REAR].map(|end| from[end].lerp(to[end], share))
        };
        Self {
            hip: self.hip.lerp(other.hip, share),
            lean: number(self.lean, other.lean),
            twist: number(self.twist, other.twist),
            roll: number(self.roll, other.roll),
            hands: pair(self.hands, other.hands),
            feet: pair(self.feet, other.feet),
        }
    }

    /// Moves all but the feet.
    fn shifted(self, by: Point) -> Self {
        Self {
            hip: self.hip + by,
            hands: self.hands.map(|hand| hand + by),
            ..self
        }
    }

    fn raised(self, height: f32) -> Self {
        let by = point(0.0, height);
        Self {
            feet: self.feet.map(|foot| foot + by),
            ..self.shifted(by)
        }
    }

    fn breathing(self, time: f32) -> Self {
        let mut pose = self.shifted(point(0.0, (time * 5.0).sin() * 2.0));
        pose.hands[LEAD] += Point::from_angle(time * 5.0) * 1.5;
        pose
    }
}

/// Steps follow the ground covered, so feet do not slide.
fn walking(fighter: &Fighter) -> Pose {
    const STRIDE: f32 = 84.0;
    let phase = fighter.facing.turn(fighter.position).x.to_f32() / STRIDE * TAU;
    let mut pose = STANCE.shifted(point(0.0, (phase * 2.0).cos() * 1.5));
    for (foot, phase) in pose.feet.iter_mut().zip([phase, phase + PI]) {
        *foot = point(
            foot.x * 0.8 + phase.sin() * 16.0,
            foot.y + phase.cos().max(0.0) * 9.0,
        );
    }
    pose
}

fn grappling() -> Pose {
    Pose {
        twist: 0.6,
        hands: [point(54.0, 122.0), point(48.0, 104.0)],
        ..STANCE
    }
}

/// How far a throw's victim is off their feet: only once it is too late to break it.
fn lift(fighter: &Fighter) -> f32 {
    f32::from(fighter.frame.saturating_sub(THROW_BREAK_TICKS))
        / f32::from(THROW_TICKS - THROW_BREAK_TICKS)
}
