//! Recorded fights, after the frame data has changed.

use instep::prelude::*;
use instep::replay::{Playback, Replay, Trial, save};
use instep::{Rules, Tick};

use super::ring::{LEFT, RIGHT, Ring};
use crate::Fight;
use crate::rules::{Fighter, Roster, Settings, Stage};

const KESTREL: &str = include_str!("../../../assets/characters/kestrel.toml");

fn files() -> Files {
    Fight::FOLDER.open(Fight::NAME).unwrap()
}

fn with_character(files: Files, name: &str) -> Files {
    files.with(
        &format!("characters/{name}.toml"),
        KESTREL.replace("Kestrel", name),
    )
}

#[test]
fn a_fight_plays_on_its_own_frame_data_and_its_save_goes_on_with_the_new() {
    let before = Rules::with_files::<Fight>(&with_character(files(), "Wren")).unwrap();
    let replay = Replay::from_bytes(
        Trial::new(&before)
            .with_players(2)
            .with_ticks(1800)
            .record()
            .unwrap(),
    )
    .unwrap();
    let mut ring =
        Ring(Scenario::with_assets(Roster::read(before.files()).unwrap()).with_players(2));
    ring.set(RIGHT, |fighter| fighter.character = Handle::new(2));
    let saved = Replay::from_bytes(save(&before, &**ring)).unwrap();

    let patched = with_character(before.files().clone(), "Auk");
    let patched = patched.with(
        "characters/kestrel.toml",
        KESTREL.replace("damage = ", "damage = 1"),
    );
    let after = Rules::with_files::<Fight>(&patched).unwrap();
    assert!(replay.verify(&after).unwrap().is_none());
    let jab = |world: &dyn instep::AnyWorld| {
        world.typed::<Fight>().assets().characters[Handle::FIRST].moves[Handle::FIRST].damage
    };
    assert_eq!(
        jab(Playback::starting_at(&replay, &after, Tick::new(900))
            .unwrap()
            .world()),
        35
    );

    let resumed = saved.last_world(&after).unwrap();
    assert_eq!(jab(&*resumed), 135);
    let (_, fighter) = resumed.typed::<Fight>().of_seat::<Fighter>(RIGHT).unwrap();
    assert_eq!(fighter.data(resumed.typed::<Fight>().assets()).name, "Wren");
}

#[test]
fn a_character_can_have_charges_and_chords() {
    let modded = KESTREL
        .replace("\"236B\"", "\"[4]6B\"")
        .replace("command = \"C\"", "command = \"A+B\"");
    let roster = || Roster::read(&files().with("characters/kestrel.toml", modded.clone())).unwrap();
    for (words, expected) in [
        ("A AB", "Shoulder Throw"),
        (&*("4 ".repeat(40) + "6B"), "Swift Gale"),
    ] {
        let mut ring = Ring(
            Scenario::with_assets(roster())
                .with_settings(Settings::default())
                .with_players(1),
        );
        ring.run(1);
        assert_eq!(ring.stage(), Stage::Practice);
        ring.plays(LEFT, words);
        assert_eq!(ring.doing(LEFT), expected);
    }
}
