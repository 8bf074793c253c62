//! No command loses a match to another, to a full disk or to changed rules.

use std::fs;

use instep::replay::Replay;
use serde_json::{Value, json};

use crate::harness::*;

fn read(name: &str) -> Vec<u8> {
    fs::read(folder().join(name)).unwrap()
}

fn info(arguments: &str) -> Value {
    instep(&format!("replay info {arguments} --json")).report()
}

#[test]
fn recording_to_one_file_twice_or_at_once_keeps_every_match() {
    isolated(Needs::NETWORK, || {
        instep("check maze --seconds 1 --record m.replay").ends_with(0);
        let checked = read("m.replay");
        let server = Server::bare("");
        let first = server.bot("maze/a", "m");
        first.says("The earlier m.replay is kept as m.1.replay");
        let second = server.bot("fighter/b", "m");
        second.says("The earlier m.replay is kept as m.2.replay");
        wait_for_ticks("m.replay", 1);
        for (mut bot, name, game) in [
            (first, "m.2.replay", "maze"),
            (second, "m.replay", "fighter"),
        ] {
            bot.interrupt();
            bot.ends_with(0).says(&format!("{name}\n"));
            let replay = open_replay(name);
            assert!(replay.is_complete() && replay.identity().game == game);
        }
        assert_eq!(read("m.1.replay"), checked);

        let fight = read("m.replay");
        instep("check maze --seconds 1 --record m.replay").ends_with(0);
        assert_eq!(read("m.3.replay"), fight);
    });
}

#[test]
fn a_recording_and_a_save_under_two_names_for_one_file_lose_nothing() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        copy_from_first_release("maze.save", "");
        let (before, link) = (read("maze.save"), server.link("maze/a"));
        instep(&format!(
            "host {link} --record ./maze.save --save maze.save --seconds 2"
        ))
        .ends_with(0)
        .says("so this one is saved to maze.2.save");
        assert_eq!(read("maze.1.save"), before);
        let [old, saved, recorded] = ["maze.1.save", "maze.2.save", "maze.save"].map(open_replay);
        assert_eq!(recorded.first_tick(), old.last_tick());
        assert_eq!([saved.match_id(), recorded.match_id()], [old.match_id(); 2]);
    });
}

#[test]
fn recent_recordings_are_never_deleted() {
    isolated(Needs::NETWORK, || {
        fs::create_dir_all("home/recent").unwrap();
        (0..250).for_each(|number| fs::write(format!("home/recent/{number}.replay"), "").unwrap());
        let server = Server::bare("");
        instep(&format!("bot {} --seconds 0.1", server.link("maze/a"))).ends_with(0);
        assert_eq!(fs::read_dir("home/recent").unwrap().count(), 251);
    });
}

#[test]
fn a_full_disk_is_reported_at_once_and_costs_no_tick() {
    isolated(Needs::NETWORK, || {
        sh("mkdir disk; mount -t tmpfs -o size=64k none disk; head -c 64k /dev/zero >disk/filler");
        let server = Server::bare("");
        let files = "--record disk/host.replay --save disk/a.save";
        let host =
            server.enter(|| instep(&format!("host {} --json {files}", server.link("maze/a"))));
        host.says("warning: cannot record to disk/host.replay: No space left")
            .says("warning: cannot save to disk/a.save: No space left");
        let bot = server.bot("maze/a", "bot");
        wait_for_ticks("bot.replay", 60);

        fs::remove_file("disk/filler").unwrap();
        host.says("Recording to disk/host.replay again")
            .says("Saving to disk/a.save again");
        let _reports = [bot, host].map(Process::stop);
        let replay = open_replay("disk/host.replay");
        let seconds = (0..=replay.last_tick().get()).step_by(60);
        assert!(replay.is_complete() && replay.hashes().map(|(tick, _)| tick.get()).eq(seconds));
        assert_same_hashes(&["disk/host.replay", "bot.replay"], 1);
        assert_eq!(fs::read_dir("disk").unwrap().count(), 2);
    });
}

#[test]
fn no_command_takes_a_file_that_the_rules_now_play_differently() {
    isolated(Needs::NETWORK, || {
        fs::write("old.replay", stale_replay()).unwrap();
        instep("replay show old.replay --tick 60").ends_with(0);
        for command in [
            "replay show old.replay --tick 61",
            "replay show old.replay --tick 200",
            "play maze --ghost old.replay",
            "host lan://maze/a --save old.replay",
        ] {
            let mut process = instep(command);
            (process.ends_with(2)).says("old.replay: it does not play as recorded: on tick 120");
            assert_eq!(process.stdout(), "");
        }
        assert_eq!(read("old.replay"), stale_replay());
    });
}

#[test]
fn a_match_that_the_first_release_gave_up_is_a_branch_for_every_command() {
    start_afresh();
    copy_from_first_release("gave-way.replay", "");
    let (main, branch) = (info("gave-way.replay"), info("gave-way.replay --branch 1"));
    let listed = json!({
        "number": 1,
        "match": branch["match"],
        "first_tick": branch["first_tick"],
        "last_tick": branch["last_tick"],
    });
    assert_eq!(main["branches"], json!([listed]));
    assert_eq!(
        (&main["first_tick"], &branch["players"]),
        (&json!(1117), &json!(2))
    );

    let said = |command: &str| instep(&format!("replay {command}")).ends_with(0).stdout();
    assert!(said("info gave-way.replay").contains("\nbranch 1    ticks 2 to 91 "));
    assert!(said("hashes gave-way.replay --branch 1").starts_with("60 "));
    assert!(said("show gave-way.replay --branch 1 --tick 70").contains("tick = 70"));
    assert!(said("verify gave-way.replay --branch 1").contains("branch 1: ticks 2 to 91 "));
    said("diff gave-way.replay gave-way.replay --branch 1 --other-branch 1");
    for command in [
        "info",
        "verify",
        "hashes",
        "show --tick 1",
        "diff gave-way.replay",
        "play",
    ] {
        instep(&format!("replay {command} gave-way.replay --branch 2"))
            .ends_with(2)
            .says("gave-way.replay: it has no branch 2: it has only branch 1");
    }
}

#[test]
fn a_save_of_the_first_release_resumes_with_its_seats() {
    isolated(Needs::NETWORK, || {
        for name in ["maze.save", "host.replay", "one.replay"] {
            copy_from_first_release(name, "");
            instep(&format!("replay verify {name}")).ends_with(0);
        }
        for name in ["maze-a.1.token", "maze-a.2.token"] {
            copy_from_first_release(name, "home/seats");
        }
        let (server, old) = (Server::bare(""), open_replay("maze.save"));
        assert_eq!(old.match_id(), open_replay("one.replay").match_id());
        let files = "--save maze.save --record resumed.replay";
        let host =
            server.enter(|| instep(&format!("host {} --json {files}", server.link("maze/a"))));
        let [ann, bob] = ["ann", "bob"].map(|name| server.bot("maze/a", name));
        wait_for_ticks("bob.replay", 60);
        let [host, ..] = [host, ann, bob].map(Process::stop);
        assert_eq!(host["players"], 2);

        let resumed = open_replay("resumed.replay");
        assert_eq!(resumed.first_tick(), old.last_tick());
        assert_eq!(resumed.seats().unwrap(), old.seats().unwrap());
        assert_eq!(open_replay("maze.save").match_id(), old.match_id());
        assert!(Replay::open("maze.1.save").is_err());
        assert_same_hashes(&["resumed.replay", "bob.replay"], 1);
    });
}
