//! The poses of moves, timed and aimed by their frame data.

use instep::view::*;

use super::{CROUCH, LEAD, PLANTED, Pose, REAR, RUSH, STANCE, TUCK, WIDE, pose};
use crate::rules::{Fighter, Move, Roster, Style};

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
            let hand = attack
                .frames
                .hits()
                .skip(1)
                .filter(|&first| first <= frame)
                .count()
                % 2;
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

/// Winds up during start-up, reaches into the hit box while active, and settles during recovery.
pub fn attacking(fighter: &Fighter, attack: &Move, roster: &Roster, scale: f32) -> Pose {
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
    let active = attack.frames.active();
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
    let late = f32::from(fighter.frame.saturating_sub(active.end - 1))
        / f32::from(attack.frames.recovery().max(1));
    strike.toward(rest, (late - 0.25) / 0.7)
}

/// The place in the hit box that the weapon reaches for.
fn aim(attack: &Move) -> Point {
    let hit = attack.reach().area();
    match attack.style {
        Style::Cast => point(hit.x + 16.0, hit.center().y),
        Style::Uppercut => point(hit.center().x, hit.bottom() - 6.0),
        Style::Grab => point(hit.right() - 8.0, hit.bottom() - 14.0),
        _ => point(hit.right() - 14.0, hit.center().y),
    }
}
