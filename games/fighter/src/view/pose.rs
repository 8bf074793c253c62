//! A pose for every state. Poses are for a figure 160 high who faces right, and depend on nothing
//! but the fighter and its frame data, so they are right again at once after a rollback.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use instep::view::*;

use crate::rules::{Action, Fighter, Move, Roster, Style, THROW_BREAK_TICKS, THROW_TICKS};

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

/// The part of the body that a move strikes with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weapon {
    Hand(usize),
    Foot(usize),
    BothHands,
    Shoulder,
}

/// How a style of move looks.
pub struct Swing {
    pub weapon: Weapon,
    /// The radians that the weapon sweeps anticlockwise on its way; 0 for a thrust.
    pub arc: f32,
    wind_up: Pose,
    /// The weapon's own place here is replaced by the hit box's.
    strike: Pose,
}

pub fn swing_of(attack: &Move, frame: u16) -> Swing {
    let twisted = |twist, pose| Pose { twist, ..pose };
    let coiled = twisted(
        -0.4,
        pose(
            (-12.0, 70.0),
            -0.1,
            [(34.0, 120.0), (-34.0, 100.0)],
            PLANTED,
        ),
    );
    let lunging = pose((16.0, 68.0), 0.4, [(26.0, 104.0), (8.0, 98.0)], WIDE);
    let chambered = pose(
        (0.0, 82.0),
        -0.1,
        [(30.0, 126.0), (2.0, 112.0)],
        [(16.0, 48.0), (-8.0, 5.0)],
    );
    let kicking = pose(
        (18.0, 86.0),
        -0.7,
        [(16.0, 124.0), (-52.0, 88.0)],
        [(2.0, 5.0); 2],
    );
    let (weapon, arc, wind_up, strike) = match attack.style {
        Style::Jab => (
            Weapon::Hand(LEAD),
            0.0,
            STANCE,
            Pose {
                lean: 0.28,
                ..STANCE.shifted(point(8.0, 0.0))
            },
        ),
        Style::Straight => (Weapon::Hand(REAR), 0.0, coiled, twisted(1.0, lunging)),
        Style::Flurry => {
            let hand = usize::from(
                frame.saturating_sub(attack.startup) / attack.repeat.unwrap_or(u16::MAX) % 2,
            );
            (
                Weapon::Hand(hand),
                0.0,
                coiled,
                twisted(hand as f32, lunging),
            )
        }
        Style::Uppercut => {
            let rising = pose(
                (8.0, 86.0),
                0.05,
                [(-12.0, 96.0); 2],
                [(26.0, 48.0), (-8.0, 2.0)],
            );
            (Weapon::Hand(REAR), 1.9, CROUCH, twisted(1.0, rising))
        }
        Style::Smash => {
            let raised = pose(
                (-6.0, 84.0),
                -0.3,
                [(-14.0, 180.0), (-22.0, 176.0)],
                PLANTED,
            );
            (
                Weapon::BothHands,
                -1.8,
                raised,
                twisted(
                    0.6,
                    Pose {
                        lean: 0.65,
                        ..lunging
                    },
                ),
            )
        }
        Style::Kick if attack.air => (
            Weapon::Foot(LEAD),
            0.0,
            TUCK,
            Pose {
                lean: -0.35,
                ..TUCK.shifted(point(10.0, 0.0))
            },
        ),
        Style::Kick => (
            Weapon::Foot(LEAD),
            0.0,
            CROUCH,
            Pose {
                lean: 0.0,
                ..CROUCH.shifted(point(16.0, 0.0))
            },
        ),
        Style::Roundhouse => (Weapon::Foot(LEAD), 1.5, chambered, kicking),
        Style::Sweep => {
            let low = pose(
                (22.0, 26.0),
                -0.55,
                [(24.0, 66.0), (-30.0, 8.0)],
                [(0.0, 5.0); 2],
            );
            (Weapon::Foot(LEAD), 0.0, CROUCH, low)
        }
        Style::Charge => (
            Weapon::Shoulder,
            0.0,
            coiled,
            Pose {
                hands: [point(52.0, 112.0), point(-20.0, 76.0)],
                ..RUSH
            },
        ),
        Style::Cast => {
            let gathering = pose((-14.0, 68.0), -0.1, [(-24.0, 100.0), (-36.0, 90.0)], WIDE);
            (
                Weapon::BothHands,
                0.0,
                twisted(-0.3, gathering),
                twisted(0.7, lunging.shifted(point(-10.0, -2.0))),
            )
        }
        Style::Grab => (
            Weapon::BothHands,
            0.0,
            STANCE,
            twisted(0.6, STANCE.shifted(point(8.0, 0.0))),
        ),
    };
    Swing {
        weapon,
        arc,
        wind_up,
        strike,
    }
}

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

/// Winds up during start-up, reaches into the hit box while active, and settles during recovery.
fn attacking(fighter: &Fighter, attack: &Move, roster: &Roster, scale: f32) -> Pose {
    let Swing {
        weapon,
        wind_up,
        mut strike,
        ..
    } = swing_of(attack, fighter.frame);
    let target = aim(attack) / scale;
    match weapon {
        Weapon::Hand(hand) => strike.hands[hand] = target,
        Weapon::Foot(foot) => strike.feet[foot] = target,
        Weapon::BothHands => strike.hands = [target + point(0.0, 6.0), target - point(3.0, 6.0)],
        Weapon::Shoulder => {}
    }
    if attack.air && !matches!(weapon, Weapon::Foot(_)) {
        strike.feet = TUCK.feet;
    }
    let rest = match (fighter.is_airborne(), fighter.is_crouching(roster)) {
        (true, _) => TUCK,
        (false, true) => CROUCH,
        (false, false) => STANCE,
    };
    let active = attack.active_frames();
    if fighter.frame < active.start {
        let early = f32::from(fighter.frame) / f32::from(active.start);
        let early = if fighter.is_flashing(roster) {
            0.5
        } else {
            early
        };
        return rest
            .toward(wind_up, early * 2.0)
            .toward(strike, (early - 0.7) * 2.5);
    }
    let late = f32::from(fighter.frame.saturating_sub(active.end - 1)) / f32::from(attack.recovery);
    strike.toward(rest, (late - 0.25) / 0.7)
}

/// The place in the hit box that the weapon reaches for.
fn aim(attack: &Move) -> Point {
    let hit = attack.hit.area();
    match attack.style {
        Style::Cast => point(hit.x + 16.0, hit.center().y),
        Style::Uppercut => point(hit.center().x, hit.bottom() - 6.0),
        Style::Grab => point(hit.right() - 8.0, hit.bottom() - 14.0),
        _ => point(hit.right() - 14.0, hit.center().y),
    }
}
