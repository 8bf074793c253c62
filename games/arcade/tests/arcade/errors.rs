//! What goes wrong on the way into a room is said, with its cause.

use std::time::Instant;

use instep::net::transport::{Role, WebRtc};
use instep::net::{Bots, Room, RoomConfig};
use instep::{Driver, Game, Link, Rules};

use crate::harness::*;

#[test]
fn a_port_in_use() {
    isolated(Needs::NETWORK, || {
        let _server = Server::bare("");
        instep("serve --no-open")
            .ends_with(2)
            .says("port 8080 is already in use");
    });
}

#[test]
fn no_network_and_no_relay() {
    isolated(Needs::NETWORK, || {
        sh("ip link del lan; ip link del port");
        let server = Server::bare("--max-relay 0");
        let _first = server.bot("maze/a", "first");
        instep(&format!("bot {}", server.link("maze/a")))
            .ends_with(1)
            .says("step 5 of 5")
            .says("the server's relay is off or full, and this machine has no address");
    });
}

#[test]
fn no_server() {
    isolated(Needs::NETWORK, || {
        instep("bot http://127.0.0.1:8080/maze/a")
            .ends_with(1)
            .says("step 2 of 5")
            .says("Connection refused");
    });
}

#[test]
fn an_unknown_game() {
    isolated(Needs::NETWORK, || {
        instep("bot http://127.0.0.1:8080/chess/a")
            .ends_with(2)
            .says("unknown game \"chess\"");
    });
}

#[test]
fn a_full_duel_and_an_opponent_who_leaves() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        for (room, third, farewell) in [
            ("fighter/a?netcode=ggrs", "", "The other player left"),
            ("racer/b", " --bots 7", "Player 2 left"),
        ] {
            let name = &room.split_once('/').unwrap().1[..1];
            let (first, second) = (server.bot(room, "first"), server.bot(room, name));
            wait_for_ticks(&format!("{name}.replay"), 0);
            instep(&format!("bot {}{third}", server.link(room)))
                .ends_with(1)
                .says("the room is full");
            assert_eq!(second.stop()["players"], 2);
            first.says(farewell);
        }
    });
}

/// Has the fighter's name and nothing else.
struct NextFighter;

#[derive(instep::State)]
struct Nobody {
    age: u8,
}

impl instep::Entity<NextFighter> for Nobody {
    type Message = ();
}

impl Game for NextFighter {
    const NAME: &'static str = "fighter";
    const RULES: u32 = 999;
    type Entities = (Nobody,);
    type Input = instep::Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();
}

#[test]
fn a_peer_with_other_rules() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let bot = server.bot("fighter/a", "bot");
        let link: Link = server.link("fighter/a").parse().unwrap();
        let room = Room::new(RoomConfig::new(Rules::of::<NextFighter>().unwrap(), 1)).unwrap();
        let mut other = Driver::new(
            Box::new(room),
            Box::new(WebRtc::connect(
                &link.signalling_url().unwrap(),
                Role::Player,
            )),
            (),
        );
        let start = Instant::now();
        let notice = wait_for("a refusal", || {
            other.advance(start.elapsed(), &mut Bots).unwrap();
            other.session_mut().poll_notice().ok_or("nothing")
        });
        assert!(
            notice.to_string().contains("this build has rules 999"),
            "{notice}"
        );
        bot.says("it has fighter rules 999");
        assert_eq!(bot.stop()["state"], "playing");
    });
}
