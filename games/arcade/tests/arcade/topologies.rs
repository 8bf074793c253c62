//! Hosts, relays and the LAN, between machines.

use crate::harness::*;

const ROOM: &str = "http://10.77.0.1:8080/maze/a";

/// With no relay, so that machines which are kept apart have no link.
fn server() -> Server {
    Server::bare("--bind 10.77.0.1 --max-relay 0")
}

fn join(server: &Server, machine: &str, command: &str, options: &str) -> Process {
    server.enter(|| {
        instep_on(
            machine,
            &format!("{command} {ROOM} --json --record {machine}.replay{options}"),
        )
    })
}

fn add_machines(names: &[&str]) {
    names
        .iter()
        .zip(2..)
        .for_each(|(name, number)| add_machine(name, number));
}

/// Isolated ports of a bridge reach all but each other.
fn keep_apart(machines: &[&str]) {
    machines
        .iter()
        .for_each(|name| sh(&format!("bridge link set dev {name} isolated on")));
}

#[test]
fn players_who_cannot_reach_each_other_move_to_another_host_when_theirs_dies() {
    isolated(Needs::NETWORK, || {
        add_machines(&["host1", "host2", "ann", "bob"]);
        keep_apart(&["ann", "bob"]);
        let server = server();
        let first_host = join(&server, "host1", "host", "");
        let players = ["ann", "bob"].map(|name| join(&server, name, "bot", ""));
        wait_for_ticks("bob.replay", 60);
        let second_host = join(&server, "host2", "host", "");
        wait_for_ticks("host2.replay", 60);

        drop(first_host);
        wait_for_ticks("host2.replay", 300);
        for name in ["ann.replay", "bob.replay"] {
            wait_for_ticks(name, 60);
        }
        let [ann, _bob] = players.map(Process::stop);
        assert_eq!(ann["players"], 2);
        second_host.stop();
        assert_same_hashes(&["host2.replay", "ann.replay", "bob.replay"], 3);
    });
}

#[test]
fn a_player_who_cannot_reach_the_host_plays_through_another() {
    isolated(Needs::NETWORK, || {
        add_machines(&["host1", "ann", "bob"]);
        keep_apart(&["host1", "bob"]);
        let server = server();
        let host = join(&server, "host1", "host", "");
        let [ann, bob] = ["ann", "bob"].map(|name| join(&server, name, "bot", ""));
        wait_for_ticks("bob.replay", 180);
        let [bob, ..] = [bob, ann, host].map(Process::stop);
        assert_eq!(bob["players"], 2);
        assert_same_hashes(&["host1.replay", "ann.replay", "bob.replay"], 3);
    });
}

#[test]
fn a_killed_host_resumes_its_save_and_a_player_gets_its_seat_back() {
    isolated(Needs::NETWORK, || {
        add_machines(&["host1", "ann"]);
        let server = server();
        let running = [
            join(&server, "host1", "host", " --save a.save"),
            join(&server, "ann", "bot", ""),
        ];
        wait_for_ticks("ann.replay", 120);
        drop(running);
        let saved = open_replay("a.save").last_tick();
        server.wait_for_peers(0);
        std::fs::remove_file("ann.replay").unwrap();

        let host = join(&server, "host1", "host", " --save a.save");
        let ann = join(&server, "ann", "bot", "");
        wait_for_ticks("ann.replay", 120);
        let _reports = [ann, host].map(Process::stop);
        assert_eq!(open_replay("host1.replay").first_tick(), saved);
        assert_eq!(
            open_replay("ann.replay").seats().unwrap().len(),
            1,
            "the player took no second seat"
        );
        assert_same_hashes(&["host1.replay", "ann.replay"], 2);
    });
}

#[test]
fn on_a_lan_two_goose_players_who_never_meet_play_through_a_third() {
    isolated(Needs::NETWORK, || {
        add_machines(&["ann", "bob", "cat"]);
        keep_apart(&["ann", "bob"]);
        let join = |name: &str| {
            let bot = instep_on(
                name,
                &format!("bot lan://goose/attic --json --record {name}.replay"),
            );
            wait_for_ticks(&format!("{name}.replay"), 0);
            bot
        };
        let bots = ["cat", "ann", "bob"].map(join);
        wait_for_ticks("bob.replay", 60);
        bots[0].says("Player 3 joined");
        let [cat, ..] = bots.map(Process::stop);
        assert_eq!(cat["players"], 3);
        assert_same_hashes(&["cat.replay", "ann.replay", "bob.replay"], 3);
    });
}
