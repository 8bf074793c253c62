//! Walking, jumping, push boxes and corners.

use instep::prelude::*;

use super::ring::{LEFT, RIGHT, Ring};
use crate::rules::{Action, Side, WALL};

fn distance(ring: &Ring) -> Fx {
    ring.fighter(RIGHT).position.x - ring.fighter(LEFT).position.x
}

#[test]
fn two_taps_dash_and_one_walks() {
    let mut ring = Ring::apart(400);
    ring.plays(LEFT, "6 6 6");
    assert_eq!(distance(&ring), fx!(400) - fx!(3.8) * 3);
    ring.plays(LEFT, "5 6");
    assert_eq!(ring.fighter(LEFT).action, Action::Dash(Side::Right));
    ring.plays(RIGHT, "4 5 4");
    assert_eq!(ring.fighter(RIGHT).action, Action::Dash(Side::Right));
}

#[test]
fn walking_pushes_the_rival_to_the_wall_and_no_farther() {
    let mut ring = Ring::close();
    ring.holds(LEFT, "6");
    ring.run(400);
    assert_eq!(ring.fighter(RIGHT).position.x, WALL);
    assert_eq!(distance(&ring), fx!(66));
}

#[test]
fn a_jump_clears_the_rival_and_both_turn_round() {
    let mut ring = Ring::close();
    ring.plays(LEFT, "9");
    ring.settle();
    assert!(distance(&ring) < fx!(-65));
    assert_eq!(
        [LEFT, RIGHT].map(|seat| ring.fighter(seat).facing),
        [Side::Left, Side::Right]
    );
}

#[test]
fn a_jump_does_not_steal_the_corner() {
    let mut ring = Ring::close();
    ring.place(350, 420);
    ring.plays(LEFT, "9");
    ring.settle();
    assert_eq!(
        (ring.fighter(RIGHT).position.x, distance(&ring)),
        (WALL, fx!(66))
    );
}

#[test]
fn a_blow_in_the_corner_pushes_the_attacker_out_instead() {
    let after_a_jab = |left| {
        let mut ring = Ring::close();
        ring.place(left, left + 70);
        ring.plays(LEFT, "A");
        ring.settle();
        (
            ring.fighter(LEFT).position.x - Fx::from_int(left),
            distance(&ring),
        )
    };
    let (moved_in_the_open, gap_in_the_open) = after_a_jab(0);
    let (moved_in_the_corner, gap_in_the_corner) = after_a_jab(350);
    assert_eq!(moved_in_the_open, Fx::ZERO);
    assert!(moved_in_the_corner < fx!(-20));
    assert_eq!(gap_in_the_corner, gap_in_the_open);
}
