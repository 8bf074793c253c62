//! A computer player. It steers in a few coarse steps, so its input changes as seldom as a person's.

use instep::prelude::*;

use super::{Cell, Labyrinth, Maze, Runner, Side};

const SIGHT: Fx = fx!(4.5);
/// How long a bot keeps to one choice of turnings, in ticks.
const WHIM: u32 = 300;

pub(super) fn play(world: &World<Maze>, seat: Seat, tick: Tick) -> Option<Pad> {
    let (_, labyrinth) = world.single::<Labyrinth>()?;
    let (_, me) = world
        .of_seat::<Runner>(seat)
        .filter(|(_, me)| me.shields > 0)?;
    let rivals = world
        .all::<Runner>()
        .map(|(_, rival)| rival)
        .filter(|rival| rival.seat != seat && rival.is_target(world));
    let distance = |rival: &&Runner| (rival.at - me.at).length_squared();
    let in_sight = rivals.clone().filter(|rival| {
        rival.at.is_within(me.at, SIGHT)
            && (rival.at - me.at).dot(me.heading.direction()) > -Fx::HALF
            && labyrinth.first_wall(me.at, rival.at).is_none()
    });
    if let Some(rival) = in_sight.min_by_key(distance) {
        let error = bearing(me, rival.at);
        return Some(
            Pad::NEUTRAL
                .with_stick(steer(error, 3), 0)
                .with_button(Button::A, error.abs() < 22),
        );
    }
    let quarry = rivals.min_by_key(distance).map(|rival| Cell::at(rival.at));
    let error = bearing(me, next_cell(me, labyrinth, quarry, tick)?.centre());
    Some(Pad::NEUTRAL.with_stick(
        steer(error, 10),
        if error.abs() < 70 { Pad::FULL } else { 0 },
    ))
}

/// Degrees that `me` must turn left to face `point`.
fn bearing(me: &Runner, point: Vec2) -> i32 {
    ((point - me.at).angle() - me.heading).to_degrees().to_int()
}

fn steer(error: i32, tolerance: i32) -> i8 {
    let strength = match error.abs() {
        error if error < tolerance => 0,
        ..22 => 40,
        _ => Pad::FULL,
    };
    if error > 0 { -strength } else { strength }
}

/// Where to go from here: not back, and mostly toward the quarry.
fn next_cell(me: &Runner, labyrinth: &Labyrinth, quarry: Option<Cell>, tick: Tick) -> Option<Cell> {
    let here = Cell::at(me.at);
    let whim = u64::from(tick.get() / WHIM) << 24 | u64::from(me.seat.get()) << 16;
    let mut chance = Chance::new(whim ^ (here.x << 8 | here.y) as u64);
    let exits = Side::ALL
        .into_iter()
        .filter(|&side| labyrinth.lets_out(here, side));
    let exit = exits.min_by_key(|&side| {
        let next = here.beyond(side);
        let remaining = quarry.map_or(0, |quarry| {
            (quarry.x - next.x).abs() + (quarry.y - next.y).abs()
        });
        (side == me.came_from, remaining + chance.int(0..4))
    })?;
    Some(here.beyond(exit))
}
