//! A driver. It follows the racing line, passes where there is room, and backs away from a wall.

use instep::physics3d::{Node, Ray, Track, Vec3};
use instep::prelude::*;

use super::{Car, Rally, space};

/// The share of the safe speed that the slowest and the quickest drivers dare.
const NERVE: (Fx, Fx) = (fx!(0.86), fx!(0.97));
/// It aims this many metres ahead, and so many seconds more.
const AIM: (Fx, Fx) = (fx!(3.5), fx!(0.33));
/// From middle to middle: how far it keeps beside another car, and behind one.
const BESIDE: Fx = fx!(2.7);
const BEHIND: Fx = fx!(5.5);
const CRUISING_SPEED: Fx = fx!(18);

pub fn drive(car: &Car, track: &Track, world: &World<Rally>) -> Pad {
    let nerve = world.bot_chance(car.seat, Tick::ZERO).fx(NERVE.0..NERVE.1);
    follow(car, track, world, safe_speed(car, track, world) * nerve)
}

/// How a car drives itself once it has finished.
pub fn cruise(car: &Car, track: &Track, world: &World<Rally>) -> Pad {
    follow(
        car,
        track,
        world,
        (safe_speed(car, track, world) * NERVE.0).min(CRUISING_SPEED),
    )
}

fn safe_speed(car: &Car, track: &Track, world: &World<Rally>) -> Fx {
    let at = |distance| track.safe_speed(distance, &world.assets().tuning, &space(world));
    at(car.progress.distance).min(at(car.progress.distance + car.speed() / 5))
}

fn follow(car: &Car, track: &Track, world: &World<Rally>, safe: Fx) -> Pad {
    let speed = car.speed();
    let ahead = car.progress.distance + AIM.0 + AIM.1 * speed.max(Fx::ZERO);
    let (left, limit) = among_traffic(car, track, world, track.node_at(ahead));
    let target = track.line(ahead) + track.node_at(ahead).left * (left - track.node_at(ahead).line);
    let steer = car.vehicle.steer_towards(&car.body, target);
    let pad = |steer: Fx| Pad::NEUTRAL.toward(Vec2::new(-steer, Fx::ZERO));
    if must_reverse(car, track, target) {
        return pad(-steer.signum()).with(Button::B);
    }
    // At full lock it is running wide, and only less speed helps.
    let wanted = if steer.abs() == Fx::ONE {
        safe.min((speed - 1).max(fx!(6)))
    } else {
        safe
    };
    let spare = wanted.min(limit) - speed;
    let trigger = |share: Fx| (share.clamp(Fx::ZERO, Fx::ONE) * 255).to_int() as u8;
    let brake = if speed > fx!(2) {
        trigger(-spare / 2 - fx!(0.25))
    } else {
        0
    };
    pad(steer).with_triggers(brake, trigger(spare))
}

/// How far left of the centre to aim at `node`, and the speed that keeps it off the car in front.
fn among_traffic(car: &Car, track: &Track, world: &World<Rally>, node: &Node) -> (Fx, Fx) {
    let (own, speed) = (track.offset(&car.progress, car.body.position), car.speed());
    let (mut lowest, mut highest) = (fx!(1.4) - node.road[1], node.road[0] - fx!(1.4));
    let (edges, mut limit) = ((lowest, highest), Fx::MAX);
    let others = world.all::<Car>().map(|(_, other)| other);
    for other in
        others.filter(|other| other.seat != car.seat && !other.is_ghost() && !car.is_ghost())
    {
        let laps = ((other.progress.distance - car.progress.distance) / track.length()).round();
        let gap = other.progress.distance - car.progress.distance - track.length() * laps;
        let closing = (speed - other.speed()).max(Fx::ZERO);
        if gap < -BEHIND || gap > BEHIND + 3 + closing * fx!(1.2) {
            continue;
        }
        let theirs = track.offset(&other.progress, other.body.position);
        let is_behind_it = gap > fx!(3) && (theirs - own).abs() < fx!(2);
        let (fits_left, fits_right) = (theirs + BESIDE <= edges.1, theirs - BESIDE >= edges.0);
        let goes_left = if is_behind_it && fits_left != fits_right {
            fits_left
        } else {
            own > theirs
        };
        match goes_left {
            _ if is_behind_it && !fits_left && !fits_right => {}
            true => lowest = lowest.max(theirs + BESIDE),
            false => highest = highest.min(theirs - BESIDE),
        }
        if is_behind_it {
            limit = limit.min((other.speed() + (gap - BEHIND) * fx!(1.5)).max(fx!(4)));
        }
    }
    let left = if lowest > highest {
        (lowest + highest) / 2
    } else {
        node.line.clamp(lowest, highest)
    };
    (left.clamp(edges.0, edges.1), limit)
}

/// It backs off when its nose is at a wall, until it points near enough to `target` or its tail is at one.
fn must_reverse(car: &Car, track: &Track, target: Vec3) -> bool {
    let (at, rotation) = (car.body.position, car.body.rotation);
    let is_walled = |reach: Fx| {
        [fx!(-0.8), fx!(0.8)].into_iter().any(|side| {
            let from = at + rotation.left() * side;
            let hit = track
                .terrain()
                .cast_ray(Ray::new(from, from + rotation.forward() * reach));
            hit.is_some_and(|hit| hit.normal.z < Fx::HALF)
        })
    };
    let facing = rotation.forward().dot((target - at).normalize_or_zero());
    match car.speed() {
        speed if speed < fx!(-0.3) => facing < fx!(0.85) && !is_walled(fx!(-2.5)),
        speed => speed < fx!(2) && facing < fx!(0.85) && is_walled(fx!(2.4)),
    }
}
