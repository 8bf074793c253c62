use instep::Scenario;
use instep::prelude::*;

use super::*;

const ANN: Seat = Seat::new(0);
const BOB: Seat = Seat::new(1);
const FORWARD: Pad = Pad::NEUTRAL.with_stick(0, Pad::FULL);
const FIRE: Pad = Pad::NEUTRAL.with(Button::A);

/// Ann faces Bob along a corridor of four cells, with this wall, as Ann sees it, in the middle.
fn corridor(middle: Wall) -> Scenario<Maze> {
    let mut game = Scenario::<Maze>::new().with_players(2);
    let cell = |x| Cell { x, y: 0 };
    let mut corridor = Labyrinth::walled(4);
    corridor.open(cell(0), Side::East);
    corridor.open(cell(2), Side::East);
    if matches!(middle, Wall::Open | Wall::WayOut) {
        corridor.open_one_way(cell(1), Side::East);
    }
    if matches!(middle, Wall::Open | Wall::NoEntry) {
        corridor.open_one_way(cell(2), Side::West);
    }
    game.edit(game.single::<Labyrinth>().unwrap().0, |labyrinth| {
        *labyrinth = corridor
    });
    for (seat, x, facing) in [(ANN, 0, Side::East), (BOB, 3, Side::West)] {
        game.edit_seat::<Runner>(seat, |runner| {
            (runner.at, runner.heading, runner.grace) =
                (cell(x).centre(), facing.heading(), Timer::default());
        });
    }
    game
}

fn runner(game: &World<Maze>, seat: Seat) -> Runner {
    *game.of_seat::<Runner>(seat).unwrap().1
}

#[test]
fn every_cell_can_be_reached_without_a_one_way_wall_and_none_leads_outside() {
    for (seed, size) in (0..30).zip([4, 16, 33].into_iter().cycle()) {
        let labyrinth = Labyrinth::generate(size, &mut Chance::new(seed));
        let mut reached = vec![Cell { x: 0, y: 0 }];
        let mut one_way = 0;
        for visited in 0..labyrinth.cells().count() {
            let cell = *reached.get(visited).expect("some cells are cut off");
            for side in Side::ALL {
                let (wall, next) = (labyrinth.wall(cell, side), cell.beyond(side));
                assert!(labyrinth.contains(next) || wall == Wall::Solid);
                one_way += usize::from(wall == Wall::WayOut);
                if wall == Wall::Open && !reached.contains(&next) {
                    reached.push(next);
                }
            }
        }
        assert!(size < 16 || one_way > 5);
    }
}

#[test]
fn a_one_way_wall_lets_ann_through_and_stops_bob() {
    let mut game = corridor(Wall::WayOut);
    game.hold(ANN, FORWARD);
    game.hold(BOB, FORWARD);
    game.run(120);
    assert_eq!(runner(&game, ANN).at.x, fx!(4) - Runner::RADIUS);
    assert_eq!(runner(&game, BOB).at.x, fx!(2) + Runner::RADIUS);
}

#[test]
fn ann_shoots_through_a_one_way_wall_scores_and_bob_comes_back() {
    let mut game = corridor(Wall::WayOut);
    game.hold(ANN, FIRE);
    game.hold(BOB, FIRE);
    game.run(70);
    let (ann, bob) = (runner(&game, ANN), runner(&game, BOB));
    assert_eq!((ann.shields, ann.score), (Runner::SHIELDS, 1));
    assert_eq!((bob.shields, bob.score, bob.falls), (0, 0, 1));
    assert!(game.cues().contains(&Cue::Downed {
        at: bob.at,
        victim: BOB,
        by: ANN
    }));
    game.hold(BOB, Pad::NEUTRAL);
    game.run(160);
    let bob = runner(&game, BOB);
    assert_eq!((bob.shields, bob.falls), (Runner::SHIELDS, 1));
}

#[test]
fn two_who_fire_together_down_each_other() {
    let mut game = corridor(Wall::Open);
    game.hold(ANN, FIRE);
    game.hold(BOB, FIRE);
    game.run(70);
    assert_eq!(
        [ANN, BOB].map(|seat| (runner(&game, seat).score, runner(&game, seat).falls)),
        [(1, 1); 2]
    );
}

#[test]
fn a_bolt_bounces_once_and_spares_who_fired_it() {
    let mut game = corridor(Wall::Solid);
    game.tap(ANN, FIRE);
    game.run(40);
    assert_eq!(
        game.cues()
            .iter()
            .filter(|cue| matches!(cue, Cue::Ricochet { .. }))
            .count(),
        2
    );
    assert_eq!(game.all::<Bolt>().len(), 0);
    assert_eq!(
        [ANN, BOB].map(|seat| runner(&game, seat).shields),
        [Runner::SHIELDS; 2]
    );
}

#[test]
fn a_player_who_is_away_cannot_be_hit_until_they_return() {
    let mut game = corridor(Wall::Open);
    game.away(BOB);
    game.hold(ANN, FIRE);
    game.run(120);
    assert_eq!(runner(&game, BOB).shields, Runner::SHIELDS);
    game.returned(BOB);
    game.run(70);
    assert_eq!(runner(&game, ANN).score, 1);
    game.leave(BOB);
    assert_eq!(game.all::<Runner>().len(), 1);
}

#[test]
fn nobody_gets_through_a_wall_however_they_move() {
    let mut game = Scenario::<Maze>::new().with_players(16);
    let labyrinth = game.single::<Labyrinth>().unwrap().1.clone();
    let mut chance = Chance::new(7);
    for tick in 0..3000 {
        let seat = Seat::new((tick % 16) as u8);
        let pad = Pad::NEUTRAL.with_stick(chance.int(-127..128) as i8, chance.int(-60..128) as i8);
        game.hold(seat, pad.with_button(Button::B, chance.one_in(3)));
        game.run(1);
        for (_, runner) in game.all::<Runner>() {
            assert_eq!(
                labyrinth.first_wall(runner.at - runner.velocity, runner.at),
                None,
                "{runner:?}"
            );
        }
    }
}

#[test]
fn two_bots_find_each_other_and_change_their_input_at_a_human_rate() {
    let mut game = Scenario::<Maze>::new().with_players(2);
    let (ticks, mut changes) = (7200, 0);
    for _ in 0..ticks {
        game.run_bots(1);
        changes += u32::from(*game.input(ANN) != *game.input(ANN).ago(1));
    }
    let downed = runner(&game, ANN).score + runner(&game, BOB).score;
    assert!(downed >= 5, "only {downed} were downed in two minutes");
    assert!(
        changes < ticks / 8,
        "the input changed on {changes} of {ticks} ticks"
    );
}

#[test]
fn a_size_out_of_range_is_refused() {
    assert_eq!(
        Maze::check_settings(&Settings { size: 0 }, &()),
        Err("`size` is 4 to 64 cells, not 0".into())
    );
}
