//! Hits, blocks, throws, combos and shots.

use instep::fighting::BoxKind;
use instep::prelude::*;

use super::ring::{LEFT, RIGHT, Ring};
use crate::rules::{Action, Cue, FULL_METER, Shot, THROW_BREAK_TICKS};

#[test]
fn a_jab_lands_on_its_startup_frame_and_freezes_both() {
    let mut ring = Ring::close();
    ring.plays(LEFT, "A");
    assert_eq!(ring.doing(LEFT), "Jab", "a press shows on its own tick");
    assert_eq!(1 + ring.run_to_contact(), 4);
    assert_eq!(ring.damage(RIGHT), 35);

    let frames = |ring: &Ring| [LEFT, RIGHT].map(|seat| ring.fighter(seat).frame);
    ring.run(7);
    assert_eq!(frames(&ring), [4, 1]);
    ring.run(1);
    assert_eq!(frames(&ring), [5, 2]);
    ring.settle();
    assert_eq!(ring.damage(RIGHT), 35, "three active frames hit once");
}

#[test]
fn lows_are_blocked_crouching_and_overheads_standing() {
    let damage = |attack, guard| {
        let mut ring = Ring::close();
        ring.place(350, 420);
        ring.holds(RIGHT, guard);
        ring.plays(LEFT, attack);
        ring.run_to_contact();
        ring.damage(RIGHT)
    };
    let against_each_guard = |attack| ["4", "1", "2"].map(|guard| damage(attack, guard));
    assert_eq!(against_each_guard("B"), [0, 0, 85]);
    assert_eq!(against_each_guard("2A"), [30, 0, 30]);
    assert_eq!(against_each_guard("6B"), [0, 75, 75]);
}

#[test]
fn frame_advantage_is_what_the_frame_data_says() {
    for (attack, guard, expected) in [
        ("A", "5", 5),
        ("A", "1", 2),
        ("B", "5", 1),
        ("B", "1", -4),
        ("2 3 6A", "5", 3),
        ("2 3 6A", "1", -1),
    ] {
        let mut ring = Ring::close();
        ring.holds(RIGHT, guard);
        ring.plays(LEFT, attack);
        ring.run_to_contact();
        let data = ring.attack(LEFT).unwrap();
        assert_eq!(
            data.advantage(if guard == "1" {
                data.block_stun
            } else {
                data.hit_stun
            }),
            expected
        );

        let [left, right] = [LEFT, RIGHT].map(|seat| ring.fighter(seat));
        let foretold =
            [left, right].map(|fighter| fighter.busy_for(fighter.data(ring.assets())).unwrap());
        assert_eq!(i32::from(foretold[1]) - i32::from(foretold[0]), expected);

        let mut measured = 0;
        for _ in 0..60 {
            ring.run(1);
            measured +=
                i32::from(ring.fighter(LEFT).is_free()) - i32::from(ring.fighter(RIGHT).is_free());
        }
        assert_eq!(measured, expected, "{attack} against {guard}");
    }
}

#[test]
fn two_blows_on_one_tick_trade() {
    let mut ring = Ring::close();
    ring.both_press("A");
    ring.settle();
    assert_eq!(
        [ring.damage(LEFT), ring.damage(RIGHT)],
        [42, 42],
        "both are counter-hits"
    );
}

#[test]
fn a_throw_beats_a_block() {
    let mut ring = Ring::close();
    ring.holds(RIGHT, "1");
    ring.plays(LEFT, "C");
    ring.run_until(|ring| ring.fighter(RIGHT).action == Action::Down);
    assert_eq!(ring.damage(RIGHT), 120);
    assert!(ring.fighter(RIGHT).position.x > ring.fighter(LEFT).position.x);
}

#[test]
fn a_back_throw_changes_sides() {
    let mut ring = Ring::close();
    ring.plays(LEFT, "C");
    ring.holds(LEFT, "4");
    ring.run_until(|ring| ring.fighter(RIGHT).action == Action::Down);
    assert!(ring.fighter(RIGHT).position.x < ring.fighter(LEFT).position.x);
}

#[test]
fn a_throw_is_broken_in_time_and_not_a_tick_later() {
    for (frame, damage) in [(2, 0), (THROW_BREAK_TICKS, 0), (THROW_BREAK_TICKS + 1, 120)] {
        let mut ring = Ring::close();
        ring.plays(LEFT, "C");
        ring.run_until(|ring| ring.fighter(RIGHT).action == Action::Held);
        ring.run_until(|ring| ring.fighter(RIGHT).frame + 1 == frame);
        ring.plays(RIGHT, "C");
        ring.settle();
        assert_eq!(ring.damage(RIGHT), damage, "pressed on frame {frame}");
    }
}

#[test]
fn two_throws_break_each_other_on_one_tick_or_nearly() {
    for later in 0..5 {
        let mut ring = Ring::close();
        ring.holds(LEFT, "C");
        ring.run(later);
        ring.plays(RIGHT, "C");
        ring.run(5);
        assert_eq!(
            [LEFT, RIGHT].map(|seat| ring.fighter(seat).action),
            [Action::Parted; 2],
            "{later} ticks apart"
        );
    }
}

#[test]
fn a_strike_beats_a_throw_on_the_same_tick() {
    let mut ring = Ring::close();
    ring.plays(LEFT, "C");
    ring.plays(RIGHT, "A");
    ring.settle();
    assert_eq!([ring.damage(LEFT), ring.damage(RIGHT)], [42, 0]);
}

#[test]
fn a_move_cancels_upward_and_only_on_contact() {
    let after = |distance, first, second| {
        let mut ring = Ring::apart(distance);
        ring.plays(LEFT, first);
        ring.run_until(|ring| {
            ring.fighter(LEFT)
                .boxes(BoxKind::Hit, ring.assets())
                .count()
                > 0
        });
        ring.plays(LEFT, second);
        ring.run_until(|ring| ring.fighter(LEFT).hit_stop.ticks() == 0);
        ring.run(1);
        ring.doing(LEFT).to_owned()
    };
    assert_eq!(after(70, "A", "B"), "Roundhouse");
    assert_eq!(after(300, "A", "B"), "Jab");
    assert_eq!(after(70, "B", "A"), "Roundhouse");
    assert_eq!(after(70, "A", "C"), "Jab");
}

#[test]
fn light_heavy_and_shot_make_a_combo_that_scales_and_cannot_be_blocked() {
    let mut ring = Ring::close();
    ring.plays(LEFT, "A");
    ring.run_to_contact();
    ring.holds(RIGHT, "4");
    ring.plays(LEFT, "B");
    ring.run_to_contact();
    ring.plays(LEFT, "2 3 6A");
    ring.run_to_contact();
    assert_eq!(ring.fighter(RIGHT).combo, 3);
    assert_eq!(ring.damage(RIGHT), 35 + 85 * 9 / 10 + 70 * 8 / 10);
    ring.settle();
    assert_eq!(ring.fighter(RIGHT).combo, 0);
}

#[test]
fn a_shot_needs_a_whole_quarter_circle_in_time() {
    let after = |seat, words: &str| {
        let mut ring = Ring::apart(400);
        ring.plays(seat, words);
        ring.doing(seat).to_owned()
    };
    assert_eq!(after(LEFT, "2 3 6A"), "Gale");
    assert_eq!(after(RIGHT, "2 2 3 3 6 6 5 A"), "Gale");
    assert_eq!(after(LEFT, "2 6A"), "Jab");
    assert_eq!(after(LEFT, "2 1 4A"), "Jab");
    assert_eq!(after(LEFT, &format!("2 3 {}A", "6 ".repeat(9))), "Gale");
    assert_eq!(after(LEFT, &format!("2 3 {}A", "6 ".repeat(10))), "Jab");
}

#[test]
fn a_motion_toward_a_rival_who_has_just_crossed_over_is_the_shot() {
    for (motion, expected) in [("2 1 4A", "Gale"), ("2 3 6A", "Jab")] {
        let mut ring = Ring::apart(400);
        ring.plays(LEFT, "B");
        let total = ring.attack(LEFT).unwrap().frames.total;
        ring.run_until(|ring| ring.fighter(LEFT).frame + 4 == total);
        ring.place(200, -200);
        ring.plays(LEFT, motion);
        ring.run(3);
        assert_eq!(
            (ring.doing(LEFT), ring.fighter(LEFT).facing.sign()),
            (expected, -1)
        );
    }
}

#[test]
fn a_press_up_to_five_ticks_early_is_buffered() {
    for (early, expected) in [(5, "Gale"), (6, "nothing")] {
        let mut ring = Ring::apart(400);
        ring.plays(LEFT, "B");
        let first_free = ring.attack(LEFT).unwrap().frames.total + 1;
        ring.run_until(|ring| ring.fighter(LEFT).frame + 3 + early == first_free);
        ring.plays(LEFT, "2 3 6A");
        ring.run(early.into());
        assert_eq!(ring.doing(LEFT), expected);
    }
}

#[test]
fn shots_cancel_out_and_each_fighter_has_one() {
    let mut ring = Ring::apart(800);
    ["2", "3", "6A"]
        .into_iter()
        .for_each(|notation| ring.both_press(notation));
    ring.settle();
    assert_eq!(ring.all::<Shot>().len(), 2);
    ring.plays(LEFT, "2 3 6A");
    assert_eq!(ring.doing(LEFT), "Jab");
    ring.run_until(|ring| ring.all::<Shot>().len() == 0);
    assert!(ring.cues().iter().any(|cue| matches!(cue, Cue::Clash(_))));
    assert_eq!([ring.damage(LEFT), ring.damage(RIGHT)], [0, 0]);
}

#[test]
fn a_blocked_shot_chips_but_never_knocks_out() {
    for (health, left) in [(1000, 989), (5, 1)] {
        let mut ring = Ring::apart(200);
        ring.set(RIGHT, |fighter| fighter.health = health);
        ring.holds(RIGHT, "1");
        ring.plays(LEFT, "2 3 6A");
        ring.run_to_contact();
        assert_eq!(ring.fighter(RIGHT).health, left);
    }
}

#[test]
fn a_reversal_goes_through_a_jab() {
    let mut ring = Ring::close();
    ring.plays(RIGHT, "A");
    ring.plays(LEFT, "D");
    ring.settle();
    assert_eq!(ring.damage(LEFT), 0);
    assert!(ring.damage(RIGHT) >= 105);
}

#[test]
fn a_super_costs_a_full_meter_and_all_its_hits_land() {
    for (character, hits) in [(0, 6), (1, 3)] {
        let mut ring = Ring::apart(100);
        ring.set(LEFT, |fighter| {
            (fighter.character, fighter.meter) = (Handle::new(character), FULL_METER)
        });
        ring.plays(LEFT, "2 3 6D");
        ring.run_until(|ring| ring.fighter(RIGHT).action == Action::Down);
        assert_eq!(
            (ring.fighter(RIGHT).combo, ring.fighter(LEFT).meter),
            (hits, 0)
        );
    }
    let mut ring = Ring::close();
    ring.plays(LEFT, "2 3 6D");
    assert_eq!(ring.doing(LEFT), "Updraft");
}
