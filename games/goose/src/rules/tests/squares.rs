//! Where a roll leads.

use crate::rules::{Special, Square};

fn stops(from: i32, dice: [u8; 2]) -> Vec<i32> {
    Square::new(from)
        .journey(dice)
        .iter()
        .map(|leg| leg.end().number())
        .collect()
}

#[test]
fn the_geese_stand_where_they_always_have() {
    let geese: Vec<_> = (0..=63)
        .filter(|&at| Square::new(at).special() == Some(Special::Goose))
        .collect();
    assert_eq!(geese, [5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54, 59]);
}

#[test]
fn a_goose_repeats_the_roll() {
    assert_eq!(stops(0, [3, 4]), [7]);
    assert_eq!(stops(1, [2, 2]), [5, 9, 13]);
}

#[test]
fn the_bridge_the_maze_and_death_move_a_pawn() {
    assert_eq!(stops(0, [2, 4]), [6, 12]);
    assert_eq!(stops(40, [1, 1]), [42, 39]);
    assert_eq!(stops(55, [1, 2]), [58, 0]);
}

#[test]
fn a_nine_from_the_start_does_not_win_at_once() {
    assert_eq!(stops(0, [6, 3]), [26]);
    assert_eq!(stops(0, [4, 5]), [53]);
}

#[test]
fn too_high_a_roll_bounces_back_and_geese_then_carry_backward() {
    assert_eq!(stops(60, [1, 2]), [63]);
    assert_eq!(stops(60, [2, 3]), [63, 61]);
    assert_eq!(stops(60, [4, 4]), [63, 58, 0]);
    assert_eq!(stops(60, [6, 6]), [63, 54, 42, 39]);
    assert_eq!(stops(51, [4, 4]), [59, 63, 59, 51]);
}

#[test]
fn every_journey_ends_where_a_pawn_can_stay() {
    for from in 0..63 {
        for dice in (0..36).map(|roll| [1 + roll / 6, 1 + roll % 6]) {
            let end = Square::new(*stops(from, dice).last().unwrap());
            let moves_on = [
                Special::Goose,
                Special::Bridge,
                Special::Maze,
                Special::Death,
            ];
            assert!(
                end.special()
                    .is_none_or(|special| !moves_on.contains(&special)),
                "{dice:?} from {from}"
            );
        }
    }
}
