//! The order of play.

use instep::prelude::*;

use crate::Goose;
use crate::rules::{Act, Cue, Hold, Pawn, Player, Square, Table};

const RED: Seat = Seat::new(0);
const BLUE: Seat = Seat::new(1);
const YELLOW: Seat = Seat::new(2);

type Party = Scenario<Goose>;

fn table(party: &Party) -> &Table {
    party.single().unwrap().1
}

fn pawn(party: &Party, seat: Seat) -> Pawn {
    *party.of_seat(seat).unwrap().1
}

/// A game whose pawns stand on these squares.
fn party_on(squares: &[i32]) -> Party {
    let mut party = Party::new().with_players(squares.len() as u8);
    for (seat, &square) in (0..).map(Seat::new).zip(squares) {
        let (id, _) = party.of_seat::<Pawn>(seat).unwrap();
        party.edit(id, |pawn| pawn.square = Square::new(square));
    }
    party
}

/// Has `seat` roll, with dice loaded to show a one and a two.
#[track_caller]
fn rolls_three(party: &mut Party, seat: Seat) {
    assert_eq!(table(party).turn, Some(seat));
    let is_loaded = |luck: &Chance| {
        let mut luck = luck.clone();
        [luck.below(6), luck.below(6)] == [0, 1]
    };
    let (id, _) = party.single::<Table>().unwrap();
    party.edit(id, |table| {
        table.luck = (0..).map(Chance::new).find(is_loaded).unwrap()
    });
    party.tap(seat, Act::Roll);
}

#[test]
fn a_move_out_of_turn_does_nothing() {
    let mut party = party_on(&[0, 0]);
    let before = table(&party).clone();
    party.tap(BLUE, Act::Roll);
    party.tap(RED, Act::PlayAgain);
    assert_eq!(
        (table(&party), pawn(&party, BLUE).square),
        (&before, Square::START)
    );
    assert_eq!(party.cues(), []);
}

#[test]
fn waiting_does_not_change_the_dice() {
    let [soon, late] = [0, 77].map(|wait| {
        let mut party = party_on(&[0, 0]);
        party.run(wait);
        party.tap(RED, Act::Roll);
        party.cues()
    });
    assert!(matches!(soon[0], Cue::Rolled(RED, _)));
    assert_eq!(soon, late);
}

#[test]
fn landing_on_a_pawn_changes_places_with_it() {
    let mut party = party_on(&[10, 13]);
    rolls_three(&mut party, RED);
    assert_eq!(
        [RED, BLUE].map(|seat| pawn(&party, seat).square.number()),
        [13, 10]
    );
}

#[test]
fn the_inn_costs_one_turn() {
    let mut party = party_on(&[16, 1]);
    for seat in [RED, BLUE, BLUE, RED] {
        rolls_three(&mut party, seat);
    }
    assert!(party.cues().contains(&Cue::Slept(RED)));
}

#[test]
fn the_well_holds_a_pawn_until_another_falls_in() {
    let mut party = party_on(&[28, 22]);
    for seat in [RED, BLUE, BLUE, BLUE] {
        rolls_three(&mut party, seat);
    }
    assert_eq!(
        [RED, BLUE].map(|seat| pawn(&party, seat).hold),
        [None, Some(Hold::Well)]
    );
    assert_eq!(
        (pawn(&party, RED).square.number(), table(&party).turn),
        (28, Some(RED))
    );
}

#[test]
fn when_all_are_stuck_the_next_is_let_out() {
    let mut party = party_on(&[28, 49]);
    rolls_three(&mut party, RED);
    rolls_three(&mut party, BLUE);
    assert_eq!(party.cues().last(), Some(&Cue::Pardoned(RED)));
    rolls_three(&mut party, RED);
    assert_eq!(pawn(&party, BLUE).hold, Some(Hold::Prison));
}

#[test]
fn the_last_free_player_leaving_does_not_stop_the_game() {
    let mut party = party_on(&[28, 49, 0]);
    rolls_three(&mut party, RED);
    rolls_three(&mut party, BLUE);
    party.leave(YELLOW);
    rolls_three(&mut party, RED);
}

#[test]
fn play_needs_two_and_a_newcomer_joins_the_round() {
    let mut party = party_on(&[0]);
    party.tap(RED, Act::Roll);
    assert_eq!(
        (table(&party).turn, pawn(&party, RED).square),
        (None, Square::START)
    );
    party.join(BLUE, &Player::default());
    rolls_three(&mut party, RED);
    party.join(YELLOW, &Player::default());
    for seat in [BLUE, YELLOW, RED] {
        rolls_three(&mut party, seat);
    }
}

#[test]
fn an_absent_player_keeps_the_dice() {
    let mut party = party_on(&[0, 0]);
    party.away(RED);
    party.run_bots(3000);
    party.returned(RED);
    assert_eq!(party.cues(), []);
    rolls_three(&mut party, RED);
}

#[test]
fn an_exact_roll_wins_and_anyone_starts_the_next_game() {
    let mut party = party_on(&[60, 7]);
    rolls_three(&mut party, RED);
    party.tap(BLUE, Act::Roll);
    assert_eq!(
        (table(&party).winner, pawn(&party, BLUE).square.number()),
        (Some(RED), 7)
    );
    party.tap(BLUE, Act::PlayAgain);
    assert_eq!(
        (pawn(&party, RED).square, pawn(&party, RED).wins),
        (Square::START, 1)
    );
    assert_eq!(table(&party).turn, Some(BLUE));
}

#[test]
fn bots_finish_games_at_every_size_of_table() {
    for players in 2..=6 {
        let mut party = Party::new().with_seed(players.into()).with_players(players);
        for _ in 0..3000 {
            party.run_bots(10);
            assert!(table(&party).turn.is_some() != table(&party).winner.is_some());
            let mut taken: Vec<_> = party.all::<Pawn>().map(|(_, pawn)| pawn.square).collect();
            taken.sort();
            assert!(
                taken
                    .windows(2)
                    .all(|pair| pair[0] != pair[1] || pair[0] == Square::START)
            );
        }
        let games: u16 = party.all::<Pawn>().map(|(_, pawn)| pawn.wins).sum();
        assert!(games >= 5, "{players} players finished {games} games");
    }
}
