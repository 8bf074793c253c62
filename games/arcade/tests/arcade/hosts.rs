//! A host that starts, or starts again, in a room where people are.

use instep::MatchId;
use instep::replay::Replay;

use crate::harness::*;

fn host(server: &Server, room: &str, options: &str) -> Process {
    let link = server.link(room);
    server.enter(|| instep(&format!("host {link} --json --record host.replay{options}")))
}

fn wait_for_match(recording: &str, id: MatchId) {
    wait_for(&format!("{recording} to be of match {id}"), || {
        let found = Replay::open(recording).map_err(|error| error.to_string())?;
        (found.match_id() == id)
            .then_some(())
            .ok_or(found.match_id().to_string())
    });
}

fn goose_goes_on_after_a_restart(options: &str) {
    let server = Server::bare("");
    let killed = host(&server, "goose/a", options);
    let [ann, bob] = ["ann", "bob"].map(|name| server.bot("goose/a", name));
    wait_for_ticks("bob.replay", 10);
    let id = open_replay("host.replay").match_id();
    drop(killed);

    let host = host(&server, "goose/a", options);
    host.says("host.replay is kept as host.1.replay");
    wait_for_match("host.replay", id);
    for name in ["ann.replay", "host.replay"] {
        wait_for_ticks(name, 20);
    }
    let [host, ..] = [host, ann, bob].map(Process::stop);
    assert_eq!(host["players"], 2);
    let played = open_replay("ann.replay");
    assert_eq!((played.match_id(), played.branches().len()), (id, 0));
    assert_eq!(played.seats().unwrap().len(), 2);
    assert_same_hashes(&["ann.replay", "bob.replay", "host.replay"], 2);
}

#[test]
fn a_goose_game_goes_on_when_its_host_is_killed_and_restarted() {
    isolated(Needs::NETWORK, || goose_goes_on_after_a_restart(""));
}

#[test]
fn a_goose_game_goes_on_when_its_host_is_killed_and_resumes_its_save() {
    isolated(Needs::NETWORK, || {
        goose_goes_on_after_a_restart(" --save a.save");
        assert_eq!(
            open_replay("a.save").match_id(),
            open_replay("ann.replay").match_id()
        );
        // A host confirms first, so the kill may leave its players behind the save, which is then kept.
        let resumed = open_replay("host.replay");
        let is_ahead = |own: Replay| own.first_tick() > resumed.first_tick();
        assert!(
            Replay::open("a.1.save").is_err() || resumed.branches().any(is_ahead),
            "a restart leaves no second save"
        );
    });
}

#[test]
fn a_saved_match_goes_on_although_a_visitor_was_there_first() {
    isolated(Needs::NETWORK, || {
        copy_from_first_release("maze.save", "");
        let (server, saved) = (Server::bare(""), open_replay("maze.save").match_id());
        // The first host ends in a kill, so the second is a restart.
        for name in ["ann", "bob"] {
            let (visitor, recording) = (server.bot("maze/a", name), format!("{name}.replay"));
            wait_for_ticks(&recording, 60);
            let own = open_replay(&recording);
            let before = open_replay("maze.save").last_tick();

            let host = host(&server, "maze/a", " --save maze.save");
            visitor
                .says("the one that the host keeps saved")
                .says(&format!("What was played here is kept in {recording}"));
            wait_for_match(&recording, saved);
            wait_for_ticks("maze.save", 1);
            visitor.stop();
            drop(host);
            server.wait_for_peers(0);

            let (save, replay) = (open_replay("maze.save"), open_replay(&recording));
            assert!(save.match_id() == saved && save.last_tick() > before);
            let branch = replay.branches().next().unwrap();
            assert!(branch.match_id() == own.match_id() && branch.last_tick() >= own.last_tick());
            instep(&format!("replay verify {recording} --branch 1")).ends_with(0);
        }
        assert!(Replay::open("maze.1.save").is_err());
    });
}

#[test]
fn two_who_play_another_match_go_on_and_the_save_is_kept() {
    isolated(Needs::NETWORK, || {
        copy_from_first_release("maze.save", "");
        let (server, old) = (Server::bare(""), open_replay("maze.save"));
        let [ann, bob] = ["ann", "bob"].map(|name| server.bot("maze/a", name));
        wait_for_ticks("bob.replay", 60);
        let theirs = open_replay("bob.replay").match_id();

        let host = host(&server, "maze/a", " --save maze.save");
        host.says("more people are playing that one")
            .says("maze.save is kept as maze.1.save");
        wait_for_match("maze.save", theirs);
        wait_for_ticks("host.replay", 60);
        let _reports = [host, ann, bob].map(Process::stop);

        let kept = open_replay("maze.1.save");
        assert!(kept.match_id() == old.match_id() && kept.last_tick() >= old.last_tick());
        let played = open_replay("ann.replay");
        assert_eq!((played.match_id(), played.branches().len()), (theirs, 0));
        assert_same_hashes(&["ann.replay", "host.replay"], 1);
    });
}
