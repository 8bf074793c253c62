//! The games in the simulator: rooms in which a match was once lost or frozen, and chaos.

use serde_json::Value;

use crate::harness::*;

/// Runs `sim`, which fails a room that ends frozen or split, or has lost play.
#[track_caller]
fn sim(arguments: &str) -> Value {
    start_afresh();
    instep(&format!("sim {arguments} --json")).report()
}

/// One value of each peer's report.
fn each(outcome: &Value, key: &str) -> Vec<u64> {
    let peers = outcome["peers"].as_array().unwrap();
    Vec::from_iter(peers.iter().map(|peer| peer[key].as_u64().unwrap()))
}

#[test]
fn an_old_tab_joins_the_live_match_and_keeps_its_own_as_a_branch() {
    let events = "--at 60:isolate:1 --at 61:join --at 61:join --at 100:heal";
    let outcome = sim(&format!("maze --peers 1 --seconds 120 {events} --record ."));
    assert_eq!(each(&outcome, "players"), [3; 3]);
    let [old, live] = ["peer-1.replay", "peer-2.replay"].map(open_replay);
    assert_eq!(
        (live.branches().len(), old.match_id()),
        (0, live.match_id())
    );
    let own = old.branches().next().unwrap();
    assert!(own.match_id() != live.match_id() && own.last_tick().get() >= 100 * 60);
    instep("replay verify peer-1.replay --branch 1").ends_with(0);
}

#[test]
fn an_empty_host_erases_nothing() {
    let links = "--at 11:connect:1-2 --at 11:connect:1-3 --at 11:connect:2-3";
    sim(&format!(
        "maze --peers 3 --topology host --seconds 60 --at 5:isolate:4 {links} --at 45:heal --record ."
    ));
    let replay = open_replay("peer-1.replay");
    let is_shown = |second: &u32| replay.hashes().any(|(tick, _)| tick.get() == second * 60);
    assert!((15..58).all(|second| is_shown(&second)));
    assert!(
        replay
            .branches()
            .all(|lost| lost.last_tick().get() < 15 * 60)
    );
}

#[test]
fn sides_whose_clocks_have_drifted_become_one_match() {
    let events = "--at 5:isolate:1 --at 15:drift:2:26 --at 25:drift:2:0 --at 30:heal";
    let outcome = sim(&format!(
        "maze --peers 2 --delay 100 --seconds 120 {events}"
    ));
    assert_eq!(outcome["split"], false);
    assert_eq!(each(&outcome, "players"), [2, 2]);
}

#[test]
fn the_corrupt_fighter_is_the_one_that_is_repaired() {
    start_afresh();
    let mut process = instep("sim fighter --at 5:corrupt:1 --record .");
    let said = process.ends_with(1).stdout();
    assert!(said.contains("agree again after the desync"), "{said}");
    instep("replay verify peer-2.replay").ends_with(0);
    instep("replay verify peer-1.replay").ends_with(1);
}

#[test]
fn no_game_that_pauses_waits_for_a_host() {
    for game in ["goose", "fighter", "forts"] {
        let outcome = sim(&format!(
            "{game} --topology host --seconds 40 --at 10:reload:3"
        ));
        let rate = outcome["tick_rate"].as_u64().unwrap();
        let confirmed = each(&outcome, "confirmed");
        assert!(confirmed.iter().all(|&tick| tick > 35 * rate), "{outcome}");
    }
}

#[test]
fn the_last_of_three_plays_on_after_the_games_limit() {
    let outcome = sim("forts --peers 3 --seconds 200 --at 2:crash:1 --at 4:crash:2");
    assert_eq!(each(&outcome, "players")[2], 1);
    assert!((59_000..65_000).contains(&each(&outcome, "longest_stall_ms")[2]));
}

#[test]
fn eight_rotate_through_the_fighter_beside_a_watcher_on_a_bad_link() {
    // A packet can pass every 4 ms, but for 3 s in every 10.
    let trace = (0..7000)
        .step_by(4)
        .chain([10_000])
        .map(|ms| format!("{ms}\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter(trace)).unwrap();
    let duel = "fighter --seconds 120 --delay 50 --set wins=1 --set seconds=8";
    let deepest = each(&sim(duel), "deepest_rollback").into_iter().max();
    let outcome = sim(&format!(
        "{duel} --peers 8 --at 0:watch --trace {} --trace-peer 9",
        file.path().display()
    ));
    assert!(each(&outcome, "rollbacks")[..8].iter().all(|&it| it > 0));
    assert!(each(&outcome, "deepest_rollback").into_iter().max() <= deepest);
    let stalled = each(&outcome, "stalled_frames");
    assert!(stalled[..8] == [0; 8] && stalled[8] > 0, "{stalled:?}");
}

#[test]
fn a_spectator_of_any_game_sits_where_a_player_has_stood() {
    let outcome = sim("maze --delay 50 --at 1:watch --at 3:stand:1 --at 5:sit:3");
    let states = [0, 1, 2].map(|at| outcome["peers"][at]["state"].clone());
    assert_eq!(states, ["watching", "playing", "playing"]);
}

#[test]
fn seeds_that_once_failed() {
    for (game, hosts, seed) in [
        // Peers played together on different inputs.
        ("fighter", 1, 5010205),
        ("goose", 2, 5020905),
        // A fault spread by snapshot, and outvoted those who had computed all along.
        ("racer", 1, 213),
        ("forts", 1, 2200),
        ("goose", 1, 10115),
        ("maze", 2, 7000974),
        // A host that came back was the only way between members, and could not carry them on.
        ("goose", 1, 1229),
        ("goose", 1, 11972),
        ("goose", 2, 20186),
        ("goose", 2, 20297),
        ("forts", 1, 20034),
        ("fighter", 2, 7000963),
        // Ticks that a returning spectator computed again were taken for lost play.
        ("forts", 2, 14001728),
        // A host slept through a fault before it was admitted, and has to follow the only member.
        ("racer", 2, 14001893),
        // Newcomers handed each other a change whose members were all gone.
        ("maze", 0, 7001926),
        // A host that had slept took the only player for silent.
        ("racer", 1, 40014),
        // A newcomer whose door's clock was behind took itself for such a sleeper.
        ("forts", 2, 7000948),
        // A host that had been cut off stayed accused of not answering, although it did.
        ("goose", 2, 9101045),
        // A host was told to fetch a log from a peer that could only get it through that host.
        ("goose", 2, 9101074),
        // The end of a log was refused, as its owner had crashed and no head of it had come.
        ("goose", 1, 9300141),
        // Nobody who was left had a world that could be played on.
        ("goose", 2, 11435),
        ("maze", 2, 30961),
        ("racer", 1, 40881),
        // A tick was called final on a side that had split off.
        ("fighter", 1, 20537),
        ("maze", 2, 31890),
    ] {
        let topology = ["mesh", "host", "host --hosts 2"][hosts];
        sim(&format!(
            "{game} --chaos --fixed-seats --topology {topology} --seed {seed}"
        ));
    }
}

#[test]
fn seeds_that_once_failed_as_seats_changed_hands() {
    // Players who were cut off counted for ever on one in their queue, who had joined the host.
    sim("forts --chaos --topology host --hosts 2 --seed 27000114");
    // One who stood crashed before the others had agreed, so the match waits for it by right.
    sim("goose --chaos --seed 27000381");
    sim("goose --chaos --topology host --seed 27000388");
    // One who stood outlived its heirs, and took the only world away from a newcomer.
    sim("forts --chaos --seed 31000210");
    // A sleeper woke to a change that dropped it, and whose only other member had stood.
    sim("fighter --chaos --topology host --hosts 2 --seed 31000615");
}

#[test]
fn seeds_in_which_a_new_host_could_not_pass_on_an_old_log() {
    // To a player, and to the host that coordinates.
    sim("goose --chaos --topology host --hosts 2 --seed 31000269");
    sim("goose --chaos --topology host --hosts 2 --seed 31000283");
}

#[test]
fn players_whom_a_change_holds_up_are_not_dropped_with_the_one_that_it_waits_for() {
    sim("forts --chaos --topology host --hosts 2 --seed 31001832");
    let events = "--at 1:crash:5 --at 4:reload:5 --at 6.7:crash:4";
    let outcome = sim(&format!(
        "forts --peers 4 --topology host --delay 30 --seconds 90 {events}"
    ));
    assert_eq!(each(&outcome, "players")[..3], [3; 3]);
    assert_eq!(outcome["rare_paths"]["ChangeRefused"], 0);
}

#[test]
fn a_modified_client_is_named_in_the_report_and_changes_nothing() {
    for (event, misconduct) in [
        ("impersonate:3:1", "impersonation"),
        ("usurp:3", "usurpation"),
        ("accuse:3:1", "accusation"),
        ("forge:4:1 --topology host", "forgery"),
    ] {
        let outcome = sim(&format!("maze --peers 3 --delay 30 --at 2:{event}"));
        let offender = &outcome["peers"][1]["offenders"][0];
        assert_eq!(offender["misconduct"], misconduct);
        assert_eq!(
            offender["peer"].to_string(),
            event.split(':').nth(1).unwrap()
        );
        assert_eq!(each(&outcome, "stalled_frames")[..2], [0; 2]);
    }
    for topology in ["mesh", "host"] {
        sim(&format!(
            "maze --chaos --offender --seeds 12 --topology {topology}"
        ));
    }
}

/// `.ci/sweep` plays thousands.
#[test]
fn every_game_weathers_chaos_in_a_mesh_and_with_one_or_two_hosts() {
    for game in ["fighter", "racer", "snowballs", "maze", "forts", "goose"] {
        for topology in ["mesh", "host", "host --hosts 2"] {
            let weather = sim(&format!("{game} --chaos --seeds 4 --topology {topology}"));
            assert_eq!(weather["seeds"], 4);
        }
    }
}
