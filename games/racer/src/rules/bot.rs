//! A driver that chases a point ahead of it on a line of its own, and drifts through bends.

use instep::physics::Other;
use instep::prelude::*;

use super::{Car, Charge, Obstacle, Racer, Track};

/// Bends, as one over their radius: the least that is worth a drift, and the least that keeps one.
const DRIFT_BEND: Fx = fx!(0.014);
const KEEP_BEND: Fx = fx!(0.008);
/// The stick moves in steps, like a thumb. An input that seldom changes is cheap to send.
const STICK_STEPS: i32 = 6;

pub(super) fn drive(car: &Car, track: &Track, world: &World<Racer>) -> Pad {
    let (distance, speed) = (car.progress.distance, car.body.velocity.length());
    let bend = |ahead: Fx| track.node_at(distance + ahead).bend;
    let wanted = turn_toward(car, track, lane(car, track, world));
    if wanted.abs() > fx!(3) && is_nosed_in(car, track) {
        return steering(-wanted).with_button(Button::B, true);
    }
    let side = i32::from(car.drive.drift);
    let drifts = if side == 0 {
        let worth = |ahead: Fx| bend(ahead) * wanted.signum() > DRIFT_BEND;
        speed > fx!(24) && wanted.abs() > fx!(0.6) && worth(speed / 5) && worth(speed * fx!(0.6))
    } else {
        // A daring driver holds on for the long boost.
        let content = car.drive.charge() == Charge::Hot && car.seat.get().is_multiple_of(3);
        bend(speed / 4) * side > KEEP_BEND && wanted * side > fx!(0.1) && !content
    };
    let steer = if drifts && side != 0 {
        (wanted - fx!(1.15) * side) / fx!(0.9)
    } else {
        wanted
    };
    let straight = [fx!(10), fx!(30), fx!(50)]
        .into_iter()
        .all(|ahead| bend(ahead).abs() < fx!(0.012));
    let too_fast = wanted.abs() > if drifts { fx!(3) } else { fx!(2.2) } && speed > fx!(20);
    // Some go easy on the gas, so that a beginner has somebody to beat.
    let gas = u8::MAX - 30 * (car.seat.get() % 4);
    steering(steer)
        .with_triggers(0, if too_fast { 0 } else { gas })
        .with_button(Button::B, too_fast)
        .with_button(
            Button::C,
            straight && speed > fx!(20) && car.seat.get().is_multiple_of(2),
        )
        .with_button(Button::D, drifts)
}

/// Whether it faces the nearer wall, and has stopped against that or is backing away.
fn is_nosed_in(car: &Car, track: &Track) -> bool {
    let (body, node) = (&car.body, track.node_at(car.progress.distance));
    let (nose, left) = (body.angle.direction(), node.offset_of(body.position).y);
    let is_at_wall = body.touching().any(|it| matches!(it, Other::Wall(_)));
    let most = if is_at_wall { Fx::ONE } else { -Fx::HALF };
    node.forward.cross(nose) * left > Fx::ZERO && nose.dot(body.velocity) < most
}

/// An easy lap, for a car that has finished.
pub(super) fn cruise(car: &Car, track: &Track) -> Pad {
    let lane = Fx::from_int(i32::from(car.seat.get()) % 3 - 1) * 3;
    steering(turn_toward(car, track, lane))
        .with_button(Button::A, car.body.velocity.length() < fx!(22))
}

fn steering(left: Fx) -> Pad {
    let steps = (left.clamp(-Fx::ONE, Fx::ONE) * STICK_STEPS)
        .round()
        .to_int();
    Pad::NEUTRAL.with_stick((-steps * i32::from(Pad::FULL) / STICK_STEPS) as i8, 0)
}

fn look_ahead(car: &Car) -> Fx {
    car.body.velocity.length() * fx!(0.42) + 7
}

/// The rate of turn, in radians a second, that brings the car to `lane` a little way ahead.
fn turn_toward(car: &Car, track: &Track, lane: Fx) -> Fx {
    let target = track.place(car.progress.distance + look_ahead(car), lane);
    let (body, speed) = (&car.body, car.body.velocity.length());
    // A sliding car goes on turning toward its nose, so its course lies between the two.
    let course = if speed > fx!(8) {
        body.angle.lerp(body.velocity.angle(), fx!(0.6))
    } else {
        body.angle
    };
    ((target - body.position).angle() - course).to_radians() * fx!(3.8)
}

/// How far left of the centre line to aim: inside in bends, and clear of what is just ahead.
fn lane(car: &Car, track: &Track, world: &World<Racer>) -> Fx {
    let node = track.node_at(car.progress.distance + look_ahead(car));
    let habit = Angle::from_turns(
        car.progress.distance / 310 + Fx::ratio(i32::from(car.seat.get()) * 3, 8),
    );
    let mut lane = habit.sin() * 3 + (node.bend * 70).clamp(fx!(-2), fx!(2));
    let rivals = world
        .all::<Car>()
        .filter(|(_, other)| other.seat != car.seat && !other.is_ghost());
    let obstacles = world
        .all::<Obstacle>()
        .map(|(_, obstacle)| obstacle.body.position);
    for place in rivals
        .map(|(_, other)| other.body.position)
        .chain(obstacles)
    {
        let offset = node.offset_of(place);
        let ahead = offset.x + look_ahead(car);
        if Fx::ZERO < ahead
            && ahead < look_ahead(car) * fx!(1.5)
            && (offset.y - lane).abs() < fx!(2.5)
        {
            lane = offset.y + if offset.y > Fx::ZERO { -3 } else { 3 };
        }
    }
    lane.clamp(3 - node.half_width, node.half_width - 3)
}
