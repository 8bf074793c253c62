//! No seat and no side has an edge.

use std::fs;

use instep::prelude::*;

use super::ring::{LEFT, RIGHT, Ring};
use crate::Fight;
use crate::rules::{Action, Cue, Fighter, SEATS, Shot};

/// What the mirror image of `fighter` is in the other seat.
fn mirrored(mut fighter: Fighter) -> Fighter {
    fighter.seat = if fighter.seat == LEFT { RIGHT } else { LEFT };
    fighter.position = fighter.position.mirrored();
    fighter.velocity = fighter.velocity.mirrored();
    fighter.facing = -fighter.facing;
    fighter.commands = fighter.commands.mirrored();
    fighter.action = match fighter.action {
        Action::Dash(side) => Action::Dash(-side),
        Action::Squat(x) => Action::Squat(-x),
        action => action,
    };
    fighter
}

/// Plays a match and its mirror image, and returns the first one's cues.
fn assert_mirrored(ticks: usize, mut pads: impl FnMut(&Ring, usize) -> [Pad; 2]) -> Vec<Cue> {
    // Another seed gives other ids, and so another order of entities and messages.
    let [mut ring, mut image] =
        [1, 2].map(|seed| Ring(Scenario::new().with_seed(seed).with_players(2)));
    let shot = |ring: &Ring, seat| {
        ring.all::<Shot>()
            .find(|(_, shot)| shot.owner == seat)
            .map(|(_, shot)| shot.origin)
    };
    for tick in 0..ticks {
        let pairs = [(LEFT, RIGHT), (RIGHT, LEFT)];
        for ((seat, opposite), pad) in pairs.into_iter().zip(pads(&ring, tick)) {
            ring.hold(seat, pad);
            image.hold(opposite, pad.mirrored());
        }
        ring.run(1);
        image.run(1);
        for (seat, opposite) in pairs {
            assert_eq!(
                mirrored(ring.fighter(seat)),
                image.fighter(opposite),
                "tick {tick}"
            );
            assert_eq!(
                shot(&ring, seat).map(Vec2::mirrored),
                shot(&image, opposite),
                "tick {tick}"
            );
        }
    }
    ring.cues()
}

#[test]
fn a_match_of_bots_mirrors_exactly() {
    let cues = assert_mirrored(30_000, |ring, _| {
        SEATS.map(|seat| Fight::bot(ring, seat, ring.tick().next()))
    });
    assert!(cues.contains(&Cue::Knockout));
}

#[test]
fn a_match_of_button_mashers_mirrors_exactly() {
    let (mut chance, mut pads) = (Chance::new(7), [Pad::NEUTRAL; 2]);
    let cues = assert_mirrored(100_000, |_, _| {
        for pad in &mut pads {
            if chance.one_in(6) {
                let [x, y] = [(); 2].map(|()| chance.int(-128..128) as i8);
                *pad = Pad::NEUTRAL
                    .with_stick(x, y)
                    .with(Button::ALL[chance.below(6) as usize]);
            }
        }
        pads
    });
    assert!(cues.contains(&Cue::Knockout));
}

fn recorded(name: &str) -> Option<Vec<Pad>> {
    let path = format!(
        "{}/../../../shared/data/inputs/{name}.csv",
        env!("CARGO_MANIFEST_DIR")
    );
    let text = fs::read_to_string(&path)
        .inspect_err(|_| eprintln!("SKIPPED: there is no {path}"))
        .ok()?;
    let pad = |row: &str| {
        let cells: Vec<i8> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        let buttons = Button::ALL.into_iter().zip(&cells[2..]);
        buttons.fold(
            Pad::NEUTRAL.with_stick(cells[0], cells[1]),
            |pad, (button, &down)| pad.with_button(button, down == 1),
        )
    };
    Some(text.lines().skip(1).map(pad).collect())
}

#[test]
fn recorded_people_fight_to_a_rematch_and_mirror_exactly() {
    let (Some(left), Some(right)) = (recorded("fight-1"), recorded("fight-2")) else {
        return;
    };
    let cues = assert_mirrored(left.len(), |_, tick| [left[tick], right[tick]]);
    let hits = cues
        .iter()
        .filter(|cue| matches!(cue, Cue::Hit(_) | Cue::Counter(_)))
        .count();

    assert!(hits > 40 && cues.contains(&Cue::Knockout));
    assert!(cues.iter().filter(|&&cue| cue == Cue::Round(1)).count() >= 2);
}
