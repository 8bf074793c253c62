//! Who gets into a room, and what the server and the files give away.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::*;
use crate::signalling::Guest;

const KEY: &str = "0123456789abcdef";

fn listed(server: &Server) -> Vec<String> {
    let rooms: Vec<Value> = serde_json::from_str(&server.get("rooms.json")).unwrap();
    Vec::from_iter(
        rooms
            .iter()
            .map(|room| room["room"].as_str().unwrap().to_owned()),
    )
}

#[test]
fn a_typed_room_is_listed_only_if_its_founder_asks() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let _bots = [
            ("maze/friday", "ann"),
            ("maze/friday?listed", "bob"),
            ("maze/open?listed", "cat"),
        ]
        .map(|(room, name)| server.bot(room, name));
        assert_eq!(listed(&server), ["open"]);
    });
}

#[test]
fn a_host_gets_into_a_listed_duel_only_with_the_founders_key_or_the_operators() {
    isolated(Needs::NETWORK, || {
        let operators = "fedcba9876543210";
        let server = Server::bare(&format!("--host-key {operators}"));
        let players = [
            (format!("fighter/a?listed&host-key={KEY}"), "ann"),
            ("fighter/a".into(), "bob"),
        ]
        .map(|(room, name)| server.bot(&room, name));
        wait_for_ticks("bob.replay", 30);
        let host = |options: &str| {
            instep(&format!(
                "host {} --json{options}",
                server.link("fighter/a")
            ))
        };
        for options in ["", " --listed", " --host-key 0000000000000000"] {
            host(options)
                .ends_with(1)
                .says("only on the word of its founder");
        }
        host(" --host-key short")
            .ends_with(2)
            .says("at least 16 characters");
        for key in [KEY, operators] {
            let host = host(&format!(" --host-key {key} --record {key}.replay"));
            wait_for_ticks(&format!("{key}.replay"), 30);
            assert_eq!(host.stop()["players"], 2);
        }
        assert_eq!(players.map(Process::stop)[0]["players"], 2);
    });
}

#[test]
fn a_listed_room_keeps_its_terms_and_its_host_when_host_and_server_restart() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let command = format!(
            "host {} --listed --json --record host.replay",
            server.link("maze/a")
        );
        let host = server.enter(|| instep(&command));
        let _ann = server.bot("maze/a", "ann");
        wait_for_ticks("ann.replay", 30);
        drop((host, server));

        let server = Server::bare("");
        wait_for("the room", || listed(&server).pop().ok_or("none"));
        fs::remove_file("host.replay").unwrap();
        let host = instep(&command);
        wait_for_ticks("host.replay", 30);
        assert_eq!(host.stop()["players"], 1);
    });
}

#[test]
fn a_spectator_of_a_listed_room_watches_through_the_server_and_learns_no_address() {
    isolated(Needs::NETWORK, || {
        for (name, number) in [("ann", 2), ("bob", 3), ("fan", 4)] {
            add_machine(name, number);
        }
        let server = Server::bare("--bind 10.77.0.1");
        let start = |name, options| {
            let link = server.link("maze/a");
            server.enter(|| {
                instep_on(
                    name,
                    &format!("bot {link} --json --record {name}.replay --{options}"),
                )
            })
        };
        let ann = start("ann", "listed");
        // A modified spectator calls a player, and is called by one who comes later.
        let (mut spy, welcome) = Guest::enter_as(&server.address, "maze/a", 1, "spectator", None);
        let to = &welcome["welcome"]["members"][0]["id"];
        spy.call(to, "v=0");
        spy.send(&json!("ping"));
        spy.next("ice");
        assert_eq!(
            server.metric("signals_total"),
            2,
            "only the handshake passed"
        );
        let bob = start("bob", "seed=1");
        sh("ip netns exec fan nft 'add table ip wall
            add chain ip wall in { type filter hook input priority 0; }
            add rule ip wall in ip saddr != 10.77.0.1 counter drop'");
        let fan = start("fan", "watch");
        wait_for_ticks("fan.replay", 180);
        spy.send(&json!("ping"));
        let heard = Vec::from_iter(
            std::iter::repeat_with(|| spy.read()).take_while(|it| it.get("ice").is_none()),
        );
        assert!(!heard.is_empty() && !json!(heard).to_string().contains("sealed"));
        let [fan, ..] = [fan, ann, bob].map(Process::stop);
        assert_eq!(fan["players"], 2);
        assert_same_hashes(&["ann.replay", "fan.replay"], 2);
    });
}

#[test]
fn a_turn_password_goes_only_to_a_peer_with_company_under_the_name_of_its_address() {
    isolated(Needs::NETWORK, || {
        let turn = format!("--turn turn:10.77.0.1:3478 --turn-secret {KEY}");
        let [near, far] =
            ["--port 8081", "--bind 10.77.0.1"].map(|it| Server::bare(&format!("{it} {turn}")));
        let holder = |server: &Server, room, number, forwarded_for| {
            let enter =
                |number| Guest::enter_as(&server.address, room, number, "player", forwarded_for);
            let (mut first, welcome) = enter(number);
            assert_eq!(
                ["urls", "credential"].map(|it| &welcome["welcome"]["ice"][it]),
                [&json!([]), &Value::Null]
            );
            let (_second, welcome) = enter(number + 1);
            let names = [&first.next("ice"), &welcome["welcome"]["ice"]].map(|ice| {
                ice["username"]
                    .as_str()
                    .unwrap()
                    .split_once(':')
                    .unwrap()
                    .1
                    .to_owned()
            });
            assert_eq!(names[0], names[1]);
            names[0].clone()
        };
        // Only a proxy on the server's own machine is believed, and only in what it has added.
        assert_eq!(
            holder(&far, "maze/a", 1, None),
            holder(&far, "maze/b", 3, Some("192.0.2.1"))
        );
        let behind_proxy = holder(&near, "maze/a", 1, Some("192.0.2.1"));
        assert_eq!(
            behind_proxy,
            holder(&near, "maze/b", 3, Some("192.0.2.2, 192.0.2.1"))
        );
        assert_ne!(behind_proxy, holder(&near, "maze/c", 1, Some("192.0.2.2")));
    });
}

fn files_under(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn no_file_name_recording_report_or_log_holds_a_rooms_name_or_a_key() {
    isolated(Needs::NETWORK, || {
        const SECRETS: [&str; 3] = ["5ec2e7a0b1c2d3e4f5061728", "our-friday-game", KEY];
        let server = Server::bare("");
        let links = [
            format!("maze/private-{}", SECRETS[0]),
            format!("goose/{}", SECRETS[1]),
        ]
        .map(|it| server.link(&it));
        let options = format!("--save saves --record matches --json --host-key {KEY}");
        let host = instep(&format!("host {} {} {options}", links[0], links[1]));
        server.wait_for_peers(2);
        for link in &links {
            instep(&format!("bot {link} --seconds 2 --json")).ends_with(0);
        }
        host.stop();
        drop(server);
        instep(&format!("bot {}", links[0]))
            .ends_with(1)
            .says("step 2 of 5");

        let files = files_under(&folder());
        let is = |ending: &str, path: &Path| path.extension().is_some_and(|it| it == ending);
        let counts =
            ["replay", "save", "token"].map(|it| files.iter().filter(|path| is(it, path)).count());
        assert_eq!(counts, [4, 2, 2], "{files:?}");
        let tokens = files
            .iter()
            .filter(|path| is("token", path))
            .map(|path| fs::read(path).unwrap());
        let secrets = Vec::from_iter(tokens.chain(SECRETS.map(Vec::from)));
        for path in &files {
            let mut bytes = path.to_str().unwrap().as_bytes().to_vec();
            bytes.extend(if is("token", path) {
                Vec::new()
            } else {
                fs::read(path).unwrap()
            });
            let holds = |secret: &Vec<u8>| bytes.windows(secret.len()).any(|it| it == secret);
            assert!(!secrets.iter().any(holds), "{}", path.display());
        }
    });
}
