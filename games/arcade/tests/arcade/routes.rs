//! A link that opens also plays: directly where UDP gets through, and through the server where not.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Client::{Chromium as InChromium, Native};
use crate::harness::*;

fn routes(players: [Player; 2]) -> [Value; 2] {
    Player::reports(players).map(|report| json!([report["route"], report["players"]]))
}

fn wait_for_route(player: &mut Player, route: &str) {
    let Player::Page(page, _) = player else {
        panic!("only a page tells while it runs")
    };
    page.wait_until(&format!("instep.status().route === '{route}'"));
    page.play_ticks(60);
}

#[test]
fn a_page_and_a_bot_play_whether_udp_is_blocked_opened_or_blocked_again() {
    isolated(Needs(&["chromium", "nft"]), || {
        let bed = Bed::new(Duration::ZERO, Server::with_page_and);
        bed.suffer(Fault::BlockedUdp);
        let mut players = bed.duel([Native, InChromium], "");
        wait_for_route(&mut players[1], "relay");
        bed.suffer(Fault::None);
        wait_for_route(&mut players[1], "direct");
        bed.suffer(Fault::BlockedUdp);
        wait_for_route(&mut players[1], "relay");
        let [bot, _] = Player::reports(players);
        assert_eq!(
            (&bot["route"], &bot["peer"], &bot["desyncs"]),
            (&json!("relay"), &json!(1), &json!(0))
        );
    });
}

#[test]
fn the_option_relay_sends_no_udp_and_the_others_still_meet_directly() {
    isolated(Needs(&["nft"]), || {
        let bed = Bed::new(Duration::ZERO, Server::bare);
        add_machine("cat", 4);
        sh(
            "ip netns exec cat nft 'table inet count { chain out { type filter hook output priority 0; meta l4proto udp counter; }; }'",
        );
        let mut players = [0, 1].map(|machine| bed.enter(machine, Native, "maze/a"));
        let link = bed.server.link("maze/a?relay");
        let shy = instep_on("cat", &format!("bot {link} --json --record cat.replay"));
        wait_for_ticks("cat.replay", 240);
        players[0].wait_for_tick(240);
        sh("ip netns exec cat nft list ruleset | grep 'counter packets 0 '");
        shy.interrupt();
        assert_eq!(routes(players), [json!(["mixed", 3]), json!(["mixed", 3])]);
        assert_eq!(shy.report()["route"], "relay");
    });
}

#[test]
fn a_relayed_duel_goes_on_after_its_server_restarts_though_one_player_is_late_to_return() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let [ann, bob] = ["ann", "bob"].map(|name| server.bot("fighter/a?relay", name));
        wait_for_ticks("bob.replay", 60);
        sh(&format!("kill -STOP {}", bob.id()));
        drop(server);
        let server = Server::bare("");
        server.wait_for_peers(1);
        std::thread::sleep(Duration::from_secs(4));
        sh(&format!("kill -CONT {}", bob.id()));
        wait_for_ticks("bob.replay", 120);
        assert!(!ann.stderr().contains("left"), "{}", ann.stderr());
        assert_eq!(ann.stop()["players"], 2);
    });
}

#[test]
fn peers_on_a_machine_with_no_network_play_through_its_server() {
    isolated(Needs::CHROMIUM, || {
        sh("ip link del lan; ip link del port");
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let bot = server.bot("goose/a", "bot");
        browser.open(&server.link("goose/a")).wait_to_play_with(2);
        assert_eq!(bot.stop()["route"], "relay");
    });
}

#[test]
fn peers_behind_two_nats_meet_directly_by_the_servers_own_stun() {
    isolated(Needs(&["nft"]), || {
        add_home("ann", 2, "");
        add_home("bob", 3, "");
        let server = Server::bare("--bind 10.77.0.1 --max-relay 0");
        let link = server.link("maze/a");
        let [ann, _bob] = ["ann", "bob"].map(|name| {
            server.enter(|| instep_on(name, &format!("bot {link} --json --record {name}.replay")))
        });
        wait_for_ticks("bob.replay", 60);
        assert_eq!(ann.stop()["route"], "direct");
    });
}

#[test]
fn a_lan_needs_no_default_route() {
    isolated(Needs::NETWORK, || {
        let [ann, _bob] = [("ann", 2), ("bob", 3)].map(|(name, number)| {
            add_machine(name, number);
            sh(&format!("ip -n {name} route del default"));
            let bot = instep_on(
                name,
                &format!("bot lan://maze/a --json --record {name}.replay"),
            );
            wait_for_ticks(&format!("{name}.replay"), 60);
            bot
        });
        assert_eq!(ann.stop()["players"], 2);
    });
}

#[test]
fn a_page_can_call_more_often_than_chromium_has_connections() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (
            Server::with_page_and("--port 8080 --max-rate 10000"),
            Chromium::start(),
        );
        let mut page = server.enter(|| browser.open(&server.link("goose/a")));
        page.eval("made = 0; RTCPeerConnection = class extends RTCPeerConnection { constructor(it) { super(it); made++; } }; 0");
        let (mut guest, answer) = crate::signalling::Guest::enter(&server.address, "goose/a", 1);
        for call in 0..520 {
            guest.call(&answer["welcome"]["members"][0]["id"], "v=0");
            if call % 100 == 99 {
                page.call("HeapProfiler.collectGarbage", json!({}));
            }
        }
        page.wait_until("made === 520");
    });
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn a_window_that_gets_no_frames_stays_in_its_match() {
    isolated(Needs(&["Xvfb"]), || {
        sh("mount -t tmpfs none /tmp");
        let screen =
            Process::start(Command::new("Xvfb").args([":9", "-screen", "0", "320x200x24"]));
        wait_for("the screen", || std::fs::metadata("/tmp/.X11-unix/X9"));
        let server = Server::bare("");
        let bot = server.bot("maze/a", "bot");
        let mut play = Command::new(env!("CARGO_BIN_EXE_instep"));
        let _window = Process::start(
            play.args(["play", &server.link("maze/a")])
                .env("DISPLAY", ":9"),
        );
        bot.says("Player 2 joined");
        wait_for_ticks("bot.replay", 300);
        let said = bot.stderr();
        sh(&format!("kill -STOP {}", screen.id()));
        wait_for_ticks("bot.replay", 480);
        assert_eq!(bot.stderr(), said);
        assert_eq!(bot.stop()["players"], 2);
    });
}
