use instep::prelude::*;

use super::*;

const ANN: Seat = Seat::new(0);
const BOB: Seat = Seat::new(1);
const LEFT: Pad = Pad::NEUTRAL.with_stick(-Pad::FULL, 0);

/// Two players, and a snowball at rest at each of these places.
fn field_with(places: &[(i32, i32)]) -> (Scenario<Snowballs>, Vec<Id<Snowball>>) {
    let settings = Settings {
        snowballs: places.len() as u32,
    };
    let mut game = Scenario::<Snowballs>::new()
        .with_settings(settings)
        .with_players(2);
    let ids: Vec<_> = game.all::<Snowball>().map(|(id, _)| id).collect();
    for (&id, &(x, y)) in ids.iter().zip(places) {
        game.edit(id, |snowball| {
            snowball.put(Vec2::from_ints(x, y), Vec2::ZERO)
        });
    }
    (game, ids)
}

fn fly(game: &mut Scenario<Snowballs>, seat: Seat, x: i32, heading: Angle) {
    game.edit_seat::<Aircraft>(seat, |aircraft| {
        (aircraft.at, aircraft.heading) = (Vec2::from_ints(x, 0), heading);
    });
}

fn aircraft(game: &World<Snowballs>, seat: Seat) -> Aircraft {
    *game.of_seat::<Aircraft>(seat).unwrap().1
}

fn scores(game: &World<Snowballs>) -> [u32; 2] {
    [ANN, BOB].map(|seat| game.single::<Referee>().unwrap().1.score(seat))
}

#[test]
fn ann_ploughs_a_snowball_into_her_goal_and_it_falls_again() {
    let (mut game, snowballs) = field_with(&[(-8, 1)]);
    fly(&mut game, ANN, 0, Angle::HALF);
    game.hold(ANN, LEFT);
    game.run(100);
    assert_eq!(scores(&game), [1, 0]);
    assert!(
        game.get(snowballs[0])
            .unwrap()
            .at()
            .is_within(Vec2::ZERO, fx!(25))
    );
}

#[test]
fn a_gust_scores_from_afar_even_in_the_wrong_goal() {
    let (mut game, _) = field_with(&[(-13, 0)]);
    fly(&mut game, BOB, -10, Angle::HALF);
    fly(&mut game, ANN, 20, Angle::ZERO);
    game.tap(BOB, Pad::NEUTRAL.with(Button::B));
    game.run(90);
    assert_eq!(scores(&game), [1, 0]);
}

#[test]
fn a_rolling_snowball_wakes_one_at_rest_and_both_come_to_rest() {
    let (mut game, snowballs) = field_with(&[(0, 10), (5, 10)]);
    game.edit(snowballs[0], |snowball| {
        snowball.put(snowball.at(), Vec2::X * fx!(0.4))
    });
    game.run(300);
    let [striker, struck] = [0, 1].map(|at| game.get(snowballs[at]).unwrap().at().x);
    assert!(
        striker < fx!(6) && struck > fx!(12),
        "they stopped at {striker} and {struck}"
    );
    assert_eq!(game.awake::<Snowball>().count(), 0);
}

#[test]
fn a_missile_numbs_bob_for_a_moment_and_a_second_one_does_not() {
    let (mut game, _) = field_with(&[(0, 40)]);
    fly(&mut game, ANN, 0, Angle::ZERO);
    fly(&mut game, BOB, 12, Angle::ZERO);
    game.hold(ANN, Pad::NEUTRAL.with(Button::A));
    game.run(20);
    game.hold(BOB, Pad::NEUTRAL.with(Button::A));
    game.run(60);
    assert!(
        !aircraft(&game, BOB).reload.is_running(),
        "a numb player fired"
    );
    game.run(60);
    assert!(aircraft(&game, BOB).reload.is_running());
    assert_eq!(
        game.cues()
            .iter()
            .filter(|cue| matches!(cue, Cue::Numbed { seat: BOB, .. }))
            .count(),
        1
    );
}

#[test]
fn bots_score_a_round_ends_and_a_newcomer_starts_from_nothing() {
    let mut game = Scenario::<Snowballs>::new().with_players(2);
    game.run_bots(120 * 60 + 10);
    let result = scores(&game);
    assert!(game.single::<Referee>().unwrap().1.interval);
    assert!(
        result.iter().all(|&score| score > 15),
        "the bots scored {result:?}"
    );
    game.leave(BOB);
    game.join(BOB, &Player::default());
    game.run_bots(300);
    assert_eq!(scores(&game), [result[0], 0]);
    game.run(60);
    assert!(scores(&game)[0] < 4);
}

#[test]
fn a_large_field_keeps_its_density_and_a_steady_share_in_motion() {
    let mut game = Scenario::<Snowballs>::new()
        .with_seed(1)
        .with_settings(Settings { snowballs: 2500 });
    let reach = Field::of(&game).reach();
    assert_eq!(reach, fx!(300));
    for _ in 0..4 {
        game.run(450);
        let moving = game.awake::<Snowball>().count();
        assert!((156..250).contains(&moving), "{moving} of 2,500 are moving");
    }
    assert!(
        game.all::<Snowball>().all(|(_, snowball)| snowball
            .at()
            .x
            .abs()
            .max(snowball.at().y.abs())
            < reach)
    );
}

#[test]
fn a_snowball_is_sixteen_plain_bytes() {
    let snowball = Snowball::fallen(0, Vec2::X, &mut Chance::new(0));
    assert_eq!(
        Snowball::plain_bytes(&[snowball]).map(<[u8]>::len),
        Some(16)
    );
}

#[test]
fn too_many_snowballs_are_refused() {
    let refusal = Snowballs::check_settings(&Settings { snowballs: 100_001 }, &());
    assert_eq!(
        refusal,
        Err("`snowballs` is 1 to 100000, not 100001".into())
    );
}
