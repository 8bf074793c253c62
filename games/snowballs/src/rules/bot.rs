//! A computer player. It steers in sixteen directions, so its input changes as seldom as a person's.

use instep::prelude::*;

use super::{Aircraft, Goal, SIGHT, Snowball, Snowballs};

const GUST_RANGE: Fx = fx!(17);
const MISSILE_RANGE: Fx = fx!(24);

pub(super) fn play(world: &World<Snowballs>, seat: Seat) -> Option<Pad> {
    let (_, me) = world.of_seat::<Aircraft>(seat)?;
    let goal = Goal::of(seat).at;
    let loaded = me.load(world).next().is_some();
    let target = if loaded {
        goal
    } else {
        best_snowball(world, me, goal).unwrap_or(Vec2::ZERO)
    };
    let faces = |point: Vec2, range: Fx| {
        point.is_within(me.at, range)
            && ((point - me.at).angle() - me.heading).to_degrees().abs() < fx!(12)
    };
    let fire = world.all::<Aircraft>().any(|(_, rival)| {
        rival.seat != seat && !rival.immune.is_running() && faces(rival.at, MISSILE_RANGE)
    });
    let pad = toward(target - me.at).with_button(Button::A, fire);
    Some(pad.with_button(Button::B, loaded && faces(goal, GUST_RANGE)))
}

/// The snowball that scores soonest, leaving alone those that a gust has sent on their way.
fn best_snowball(world: &World<Snowballs>, me: &Aircraft, goal: Vec2) -> Option<Vec2> {
    let slow = world
        .near::<Snowball>(me.at, SIGHT)
        .filter(|(_, snowball)| snowball.velocity().is_within(Vec2::ZERO, fx!(0.2)));
    let detour = |snowball: &Snowball| {
        snowball.at().distance(me.plough()) + snowball.at().distance(goal) / 2
            - Fx::from_int(snowball.points.into()) * 5
    };
    slow.min_by_key(|(_, snowball)| detour(snowball))
        .map(|(_, snowball)| snowball.at())
}

fn toward(way: Vec2) -> Pad {
    let bearing = Angle::from_turns((way.angle().to_turns() * 16).round() / 16);
    Pad::NEUTRAL.toward(bearing.direction())
}
