use instep::prelude::*;
use instep::{MAX_INPUT_BYTES, encode};

use super::*;

const ANN: Seat = Seat::new(0);
const BOB: Seat = Seat::new(1);
const MIDDLE: Aim = Aim::Go(Tile { x: 32, y: 32 });

/// Two mustered armies on a map with no trees.
fn meadow() -> Scenario<Forts> {
    let mut game = Scenario::<Forts>::new().with_players(2);
    game.edit(game.single::<Terrain>().unwrap().0, |terrain| {
        *terrain = Terrain::bare()
    });
    game.run(2);
    game
}

fn soldier(game: &World<Forts>, seat: Seat, rank: u8) -> (Id<Soldier>, Soldier) {
    let found = game
        .all::<Soldier>()
        .find(|(_, soldier)| (soldier.seat, soldier.rank) == (seat, rank));
    found
        .map(|(id, soldier)| (id, *soldier))
        .expect("that soldier has fallen")
}

fn army(game: &World<Forts>, seat: Seat) -> Vec<Badge> {
    Soldier::army(seat, game)
        .map(|(_, soldier)| soldier.badge)
        .collect()
}

/// Puts a soldier somewhere, with this much health.
fn post(game: &mut Scenario<Forts>, seat: Seat, rank: u8, (x, y): (i32, i32), health: u8) -> Badge {
    let (id, Soldier { badge, .. }) = soldier(game, seat, rank);
    game.edit(id, |soldier| {
        (soldier.at, soldier.health) = (Vec2::from_ints(x, y), health)
    });
    badge
}

fn order(game: &mut Scenario<Forts>, seat: Seat, soldiers: &[Badge], aim: Aim) {
    game.tap(
        seat,
        Command::Order {
            soldiers: soldiers.to_vec(),
            aim,
        },
    );
}

fn relic_near(game: &World<Forts>, x: i32, y: i32) -> Id<Relic> {
    nearest(Vec2::from_ints(x, y), game.all::<Relic>())
        .unwrap()
        .0
}

fn round(game: &World<Forts>) -> Round {
    game.single::<Referee>().unwrap().1.round
}

#[test]
fn a_map_has_500_trees_and_10_relics_and_each_player_10_soldiers() {
    for seed in 0..10 {
        let mut game = Scenario::<Forts>::new().with_seed(seed).with_players(4);
        game.run(2);
        let (_, terrain) = game.single::<Terrain>().unwrap();
        assert_eq!(
            (terrain.trees().count(), game.all::<Relic>().len()),
            (500, 10)
        );
        assert!(game.seats().all(|seat| army(&game, seat).len() == 10));
        assert!(
            game.all::<Soldier>()
                .all(|(_, soldier)| terrain.is_open_at(soldier.at))
        );
    }
}

#[test]
fn an_army_finds_its_way_out_of_a_cul_de_sac() {
    let mut game = meadow();
    game.edit(game.single::<Terrain>().unwrap().0, |terrain| {
        (4..=20)
            .flat_map(|along| [Tile { x: 20, y: along }, Tile { x: along, y: 20 }])
            .for_each(|tile| terrain.plant(tile));
    });
    let (everyone, beyond) = (army(&game, ANN), Tile { x: 26, y: 26 });
    order(&mut game, ANN, &everyone, Aim::Go(beyond));
    game.run(500);
    for rank in 0..10 {
        let (_, soldier) = soldier(&game, ANN, rank);
        assert!(
            soldier.at.is_within(beyond.centre(), fx!(3)) && soldier.aim.is_none(),
            "{soldier:?}"
        );
    }
}

#[test]
fn a_soldier_sent_off_the_map_or_into_a_thicket_stops_as_near_as_it_can() {
    let mut game = meadow();
    game.edit(game.single::<Terrain>().unwrap().0, |terrain| {
        [(29, 11), (31, 11), (30, 10), (30, 12)]
            .into_iter()
            .for_each(|(x, y)| terrain.plant(Tile { x, y }));
    });
    for (rank, (x, y), end) in [(0, (-128, 127), (0, 63)), (1, (30, 11), (30, 11))] {
        let badge = soldier(&game, ANN, rank).1.badge;
        order(&mut game, ANN, &[badge], Aim::Go(Tile { x, y }));
        game.run(600);
        let (_, soldier) = soldier(&game, ANN, rank);
        assert!(
            soldier
                .at
                .is_within(Vec2::from_ints(end.0, end.1), fx!(2.5))
                && soldier.aim.is_none(),
            "{soldier:?}"
        );
    }
}

#[test]
fn a_relic_is_carried_home_and_spills_out_when_that_fort_falls() {
    let mut game = meadow();
    let (relic, bearer) = (relic_near(&game, 23, 23), soldier(&game, ANN, 0).1.badge);
    order(&mut game, ANN, &[bearer], Aim::Fetch(relic));
    game.run(480);
    assert_eq!(Relic::held_by(ANN, &game), 1);
    game.edit_seat::<Fort>(ANN, |fort| fort.health = 1);
    let raider = post(&mut game, BOB, 0, (3, 3), 100);
    order(&mut game, BOB, &[raider], Aim::Raze(ANN));
    game.run(90);
    assert_eq!(game.get(relic).unwrap().keeper, Keeper::Nobody);
    assert_eq!(
        (army(&game, ANN).len(), round(&game)),
        (0, Round::Won(Some(BOB)))
    );
    game.run(240);
    assert_eq!((army(&game, ANN).len(), round(&game)), (10, Round::Fought));
}

#[test]
fn a_relic_can_be_stolen_from_a_rivals_yard() {
    let mut game = meadow();
    let relic = relic_near(&game, 32, 8);
    game.edit(relic, |relic| {
        (relic.at, relic.keeper) = (Vec2::from_ints(52, 56), Keeper::Fort(BOB))
    });
    let thief = post(&mut game, ANN, 0, (51, 56), 100);
    for rank in 0..10 {
        post(&mut game, BOB, rank, (60, rank.into()), 100);
    }
    order(&mut game, ANN, &[thief], Aim::Fetch(relic));
    game.run(1100);
    assert_eq!([ANN, BOB].map(|seat| Relic::held_by(seat, &game)), [1, 0]);
}

#[test]
fn a_fallen_bearer_drops_the_relic() {
    let mut game = meadow();
    let (relic, bearer) = (
        relic_near(&game, 32, 8),
        post(&mut game, ANN, 0, (32, 8), 1),
    );
    order(&mut game, ANN, &[bearer], Aim::Fetch(relic));
    game.run(30);
    assert!(matches!(
        game.get(relic).unwrap().keeper,
        Keeper::Soldier(_)
    ));
    post(&mut game, BOB, 9, (30, 10), 55);
    game.run(3);
    let relic = game.get(relic).unwrap();
    assert!(relic.keeper == Keeper::Nobody && relic.at.x < fx!(31));
}

#[test]
fn two_equal_swordsmen_fall_together_and_are_replaced() {
    let mut game = meadow();
    let fallen = [
        post(&mut game, ANN, 0, (30, 20), 100),
        post(&mut game, BOB, 0, (34, 20), 100),
    ];
    game.run(230);
    assert_eq!([ANN, BOB].map(|seat| army(&game, seat).len()), [9, 9]);
    game.run(240);
    assert_eq!([ANN, BOB].map(|seat| army(&game, seat).len()), [10, 10]);
    assert!(
        fallen
            .iter()
            .all(|&badge| Soldier::wearing(badge, &game).is_none())
    );
}

#[test]
fn an_order_that_names_a_dead_foreign_or_unknown_soldier_does_nothing() {
    let after = |command: fn(Badge, Badge, Badge) -> Command| {
        let mut game = meadow();
        let dead = post(&mut game, ANN, 0, (30, 20), 1);
        let foreign = post(&mut game, BOB, 0, (31, 20), 100);
        game.run(300);
        let (_, recruit) = soldier(&game, ANN, 0);
        game.tap(ANN, command(dead, foreign, recruit.badge));
        game.run(30);
        game.all::<Soldier>()
            .map(|(_, soldier)| *soldier)
            .collect::<Vec<_>>()
    };
    fn tell(badge: Badge, aim: Aim) -> Command {
        Command::Order {
            soldiers: vec![badge],
            aim,
        }
    }
    let undisturbed = after(|_, _, _| Command::Nothing);
    assert_eq!(after(|dead, _, _| tell(dead, MIDDLE)), undisturbed);
    assert_eq!(after(|_, foreign, _| tell(foreign, MIDDLE)), undisturbed);
    assert_eq!(
        after(|_, _, _| tell(Badge::new(ANN, 999), MIDDLE)),
        undisturbed
    );
    assert_eq!(
        after(|dead, _, own| tell(own, Aim::Attack(dead))),
        undisturbed
    );
    assert_eq!(after(|_, _, own| tell(own, Aim::Attack(own))), undisturbed);
    assert_eq!(
        after(|_, _, own| tell(own, Aim::Raze(Seat::new(200)))),
        undisturbed
    );
    assert_eq!(
        after(|_, _, own| tell(own, Aim::Fetch(Id::default()))),
        undisturbed
    );
    assert_ne!(after(|_, _, own| tell(own, MIDDLE)), undisturbed);
}

#[test]
fn an_order_is_small_and_never_guessed_to_repeat() {
    let order = Command::Order {
        soldiers: army(&meadow(), ANN),
        aim: Aim::Fetch(Id::default()),
    };
    assert!(encode(&order).len() <= MAX_INPUT_BYTES / 7);
    assert_eq!(encode(&Command::Nothing).len(), 1);
    assert_eq!(order.held(), Command::Nothing);
}

#[test]
fn holding_one_button_of_a_pad_wins_against_an_idle_rival() {
    let mut game = Scenario::<Forts>::new().with_players(2);
    game.hold(ANN, Command::from_pad(Pad::NEUTRAL.with(Button::A)));
    while round(&game) != Round::Won(Some(ANN)) {
        game.run(30);
        assert!(
            game.tick().get() < 6000,
            "Ann has only {} relics",
            Relic::held_by(ANN, &game)
        );
    }
    assert_eq!(Relic::held_by(ANN, &game), 6);
}

#[test]
fn a_second_player_ends_practice_and_one_who_leaves_forfeits() {
    let mut game = Scenario::<Forts>::new().with_players(1);
    game.run_bots(900);
    assert!(round(&game) == Round::Practice && Relic::held_by(ANN, &game) > 0);
    game.join(BOB, &Player::default());
    game.run(2);
    assert_eq!(
        (round(&game), Relic::held_by(ANN, &game)),
        (Round::Fought, 0)
    );
    game.leave(BOB);
    assert_eq!(round(&game), Round::Won(Some(ANN)));
}

#[test]
fn bots_fight_a_round_to_its_end() {
    for (seed, players) in (0..).zip([2, 4]) {
        let mut game = Scenario::<Forts>::new()
            .with_seed(seed)
            .with_players(players);
        while !matches!(round(&game), Round::Won(_)) {
            game.run_bots(30);
        }
        let cues = game.cues();
        assert!(
            cues.iter()
                .filter(|cue| matches!(cue, Cue::Enshrined { .. }))
                .count()
                >= 6
        );
        assert!(cues.iter().any(|cue| matches!(cue, Cue::Fallen { .. })));
    }
}
