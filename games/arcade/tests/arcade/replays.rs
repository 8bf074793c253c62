//! `check` and `replay`, from the command line: clean matches, bad files, and a corrupted field.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::*;

/// Runs `instep`, expects this exit status, and reads its output as JSON.
#[track_caller]
fn answer(arguments: &str, status: i32) -> Value {
    serde_json::from_str(&instep(arguments).ends_with(status).stdout()).unwrap()
}

#[test]
fn every_game_passes_check() {
    for game in [
        "fighter",
        "racer",
        "snowballs",
        "maze",
        "forts",
        "goose",
        "rally",
    ] {
        assert_eq!(
            answer(&format!("check {game} --seconds 6 --json"), 0)["passed"],
            true
        );
    }
}

#[test]
fn a_recording_of_rollbacks_joins_and_leaves_plays_to_its_hashes() {
    let events = "--at 2:join --at 3:leave:2 --at 4:isolate:3 --at 7:heal";
    instep(&format!(
        "sim maze --peers 3 --seconds 12 --delay 60 --loss 5 {events} --record ."
    ))
    .ends_with(0);
    for peer in 2..=4 {
        instep(&format!("replay verify peer-{peer}.replay")).ends_with(0);
        assert_eq!(
            answer(
                &format!("replay diff peer-1.replay peer-{peer}.replay --json"),
                0
            )["tick"],
            json!(null)
        );
    }
    let info = answer("replay info peer-4.replay --json", 0);
    assert_eq!(
        (&info["game"], &info["complete"]),
        (&json!("maze"), &json!(true))
    );
    assert!(info["first_tick"].as_u64().unwrap() >= 120, "{info}");
    let shown = answer("replay show peer-4.replay --tick 500 --json", 0);
    assert_eq!(
        shown,
        answer("replay show peer-1.replay --tick 500 --json", 0)
    );
    assert_eq!(shown["world"]["tick"], 500);
}

#[test]
fn a_corrupted_field_is_named_from_two_recordings_or_from_one() {
    let sim = answer(
        "sim snowballs --peers 3 --seconds 8 --delay 50 --at 3.3:corrupt:2 --record . --json",
        1,
    );
    let planted = &sim["desyncs"][0];
    for command in ["diff peer-1.replay peer-2.replay", "verify peer-2.replay"] {
        let found = answer(&format!("replay {command} --json"), 1);
        let is_planted = |one: &Value| {
            ["entity", "field"]
                .iter()
                .all(|key| one[key] == planted[key])
        };
        assert_eq!(
            (&found["tick"], &found["cause"]),
            (&planted["tick"], &json!("state")),
            "{found:#}"
        );
        assert!(
            found["differences"]
                .as_array()
                .unwrap()
                .iter()
                .any(is_planted),
            "{planted} {found:#}"
        );
    }
    instep("replay verify peer-1.replay").ends_with(0);
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    instep("sim fighter --peers 2 --seconds 3 --record .").ends_with(0);
    let good = fs::read(folder().join("peer-1.replay")).unwrap();
    let altered = |at: usize| [&good[..at], &[good[at] + 1], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (altered(good.len() / 2), "it is damaged"),
        (altered(14), "it is in replay format 2"),
        (b"x,y,a,b,c,d\n".to_vec(), "it is not an instep replay"),
        (good[..30].to_vec(), "it ends before its first world"),
    ] {
        fs::write(folder().join("bad.replay"), bytes).unwrap();
        for command in [
            "info",
            "verify",
            "hashes",
            "show --tick 1",
            "diff peer-1.replay",
            "play",
        ] {
            instep(&format!("replay {command} bad.replay"))
                .ends_with(2)
                .says(&format!("bad.replay: {cause}"));
        }
    }
    fs::write(folder().join("cut.replay"), &good[..good.len() - 20]).unwrap();
    instep("replay verify cut.replay")
        .ends_with(0)
        .says("cut.replay is incomplete");
    assert_eq!(
        answer("replay info cut.replay --json", 0)["complete"],
        false
    );
}

#[test]
fn the_recorded_fight_passes_check_and_takes_under_10_kb_a_minute() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/inputs");
    fs::create_dir_all(folder()).unwrap();
    if ["fight-1.csv", "fight-2.csv"]
        .iter()
        .any(|name| fs::copy(shared.join(name), folder().join(name)).is_err())
    {
        let skipped = b"\n*** SKIPPED the recorded fight: it is not in ../shared/data/inputs ***\n";
        return std::io::Write::write_all(&mut std::io::stderr(), skipped).unwrap();
    }
    let inputs = "--inputs fight-1.csv --inputs fight-2.csv";
    instep(&format!("check fighter {inputs}")).ends_with(0);
    instep(&format!(
        "sim fighter --peers 2 --seconds 120 --delay 50 {inputs} --record ."
    ))
    .ends_with(0);
    let rules = instep::Rules::of::<instep_fighter::Fight>().unwrap();
    let of_no_ticks =
        instep::replay::save(&rules, &*rules.start(0, rules.default_settings()).unwrap());
    let assets = of_no_ticks.len() - instep::replay::Recorder::in_memory(&rules).bytes().len();
    assert!(assets < 2000 && open_replay("peer-1.replay").bytes().len() - assets <= 2 * 10_000);
}

#[test]
fn a_folder_of_old_files_is_checked_against_patched_assets() {
    start_afresh();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (old, patch) = (folder().join("old"), folder().join("patch/characters"));
    fs::create_dir_all(&patch).unwrap();
    instep("sim fighter --seconds 10 --record old/new").ends_with(0);
    instep("replay check patch").ends_with(2);
    fs::copy(
        root.join("replays/golden/fighter.replay"),
        old.join("first"),
    )
    .unwrap();
    fs::write(old.join("notes.txt"), "of the final").unwrap();
    let kestrel =
        fs::read_to_string(root.join("games/fighter/assets/characters/kestrel.toml")).unwrap();
    fs::write(
        patch.join("kestrel.toml"),
        kestrel.replace("damage = ", "damage = 1"),
    )
    .unwrap();
    fs::write(patch.join("auk.toml"), kestrel.replace("Kestrel", "Auk")).unwrap();
    let report = answer("replay check old --assets patch --json", 0);
    assert_eq!(report["files"].as_array().unwrap().len(), 3, "{report}");

    // Only assets on which a file plays are kept for it.
    instep("replay keep old/first patch --assets patch").ends_with(2);
    instep("replay keep old/new/peer-1.replay patch --assets patch")
        .ends_with(2)
        .says("holds its assets");
    let kept = instep("replay keep old/first patch").ends_with(0).stdout();
    assert!(folder().join(kept.trim()).is_file());

    fs::write(old.join("cut.replay"), "instep").unwrap();
    assert_eq!(answer("replay check old --json", 1)["failed"], 1);
}

#[test]
fn a_takeover_that_cannot_be_says_why_before_a_window_opens() {
    instep("sim fighter --seconds 3 --record .").ends_with(0);
    for (call, cause) in [
        ("fighter --tick 9999", "cannot take over peer-1.replay"),
        ("fighter --seat 2", "the seats to choose from are 0, 1"),
        ("maze", "fighter"),
        ("fighter --training", "cannot be used with"),
        ("lan://fighter/a", "--from is for one machine"),
    ] {
        instep(&format!("play {call} --from peer-1.replay"))
            .ends_with(2)
            .says(cause);
    }
}
