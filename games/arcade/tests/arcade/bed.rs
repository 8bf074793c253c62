//! Measurements on real packets. Run them one at a time, with `--ignored --nocapture`.
//!
//! `BED_INPUTS` names two inputs files, with a comma between; `BED_SECONDS` is the length of a row of
//! stalls; and `BED_SERVE` has more flags for the server.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Client::{Chromium, Native};
use crate::harness::*;

const PAIRS: [[Client; 2]; 3] = [[Native, Native], [Native, Chromium], [Chromium, Chromium]];
const NEEDS: Needs = Needs(&["chromium", "nft"]);

fn length() -> Duration {
    Duration::from_secs(std::env::var("BED_SECONDS").map_or(60, |it| it.parse().unwrap()))
}

/// The pairs that `BED_PAIRS` lists by number, or all.
fn pairs() -> impl Iterator<Item = [Client; 2]> {
    let numbers = std::env::var("BED_PAIRS").unwrap_or("123".into());
    let listed = PAIRS.into_iter().zip('1'..);
    listed.filter_map(move |(pair, number)| numbers.contains(number).then_some(pair))
}

fn number(report: &Value, name: &str) -> f64 {
    report[name].as_f64().unwrap()
}

fn stalls(one_way: u64) {
    let bed = Bed::new(Duration::from_millis(one_way), Server::with_page_and);
    for pair in pairs() {
        for percent in [2, 5, 10] {
            bed.suffer(Fault::Loss(percent));
            let players = bed.duel(pair, "");
            sleep(length());
            let sides = Player::reports(players).map(|it| {
                format!(
                    "{:.2}% stalled, {} ms at most, rollbacks of {:.2}, lag {}, {}",
                    100.0 * number(&it, "stalled_frames") / number(&it, "frames"),
                    it["longest_stall_ms"],
                    number(&it, "resimulated_ticks") / number(&it, "rollbacks"),
                    it["lag_ticks"],
                    it["route"],
                )
            });
            println!(
                "{pair:?}, {one_way} ms, {percent}% lost: {}",
                sides.join("; ")
            );
        }
    }
}

#[test]
#[ignore = "a measurement"]
fn stalls_at_no_delay() {
    isolated(NEEDS, || stalls(0));
}

#[test]
#[ignore = "a measurement"]
fn stalls_at_40_ms() {
    isolated(NEEDS, || stalls(40));
}

fn longest_stall(players: [Player; 2]) -> f64 {
    let [first, second] = Player::reports(players).map(|it| {
        assert_eq!(it["players"], 2, "{it}");
        number(&it, "longest_stall_ms").max(it["paused_ms"].as_f64().unwrap_or(0.0))
    });
    first.max(second)
}

#[test]
#[ignore = "a measurement"]
fn play_goes_on_after_a_blackout() {
    /// The picture runs on for so long after the last packet, so a stall begins no later.
    const PREDICTED_MS: f64 = 250.0;
    isolated(NEEDS, || {
        let bed = Bed::new(Duration::from_millis(20), Server::with_page_and);
        for pair in pairs() {
            for seconds in [8, 20] {
                let players = bed.duel(pair, "");
                sleep(Duration::from_secs(3));
                bed.suffer(Fault::Blackout);
                let began = std::time::Instant::now();
                sleep(Duration::from_secs(seconds));
                bed.suffer(Fault::None);
                let lasted = began.elapsed().as_secs_f64() * 1000.0;
                sleep(Duration::from_secs(8));
                let after = longest_stall(players) + PREDICTED_MS - lasted;
                println!("{pair:?}, {seconds} s of blackout: play goes on {after:.0} ms after it");
            }
        }
    });
}

#[test]
#[ignore = "a measurement"]
fn udp_is_blocked_from_the_start_or_in_the_middle() {
    isolated(NEEDS, || {
        let bed = Bed::new(Duration::from_millis(40), Server::with_page_and);
        for (room, pair) in pairs().enumerate() {
            bed.suffer(Fault::BlockedUdp);
            let path = format!("fighter/blocked-{room}?players=2");
            let mut players = [0, 1].map(|machine| bed.enter(machine, pair[machine], &path));
            let took = players[1].time_to_play();
            drop(players);
            println!("{pair:?}, UDP blocked: playing {took:.2?} after the link was opened");

            bed.suffer(Fault::None);
            let players = bed.duel(pair, "");
            sleep(Duration::from_secs(4));
            bed.suffer(Fault::BlockedUdp);
            sleep(Duration::from_secs(8));
            println!(
                "{pair:?}, UDP blocked in the match: a pause of {} ms",
                longest_stall(players)
            );
        }
    });
}

/// Seconds that a reliable data channel between two pages takes for `bytes`.
fn raw_channel(bytes: f64) -> f64 {
    let mut ends = ["ann", "bob"].map(|machine| {
        let mut browser = crate::harness::Chromium::start_on(machine);
        let mut page = browser.open("about:blank");
        page.eval(include_str!("harness/channel.js"));
        (page, browser)
    });
    let [(ann, _), (bob, _)] = &mut ends;
    let answer = bob.eval(&format!("describe({})", ann.eval("describe()")));
    ann.eval(&format!("connection.setRemoteDescription({answer})"));
    ann.eval(&format!("send({bytes})")).as_f64().unwrap() / 1000.0
}

#[test]
#[ignore = "a measurement, which needs an optimised build"]
fn a_large_world_is_joined_at_3_percent_loss() {
    isolated(NEEDS, || {
        let bed = Bed::new(Duration::from_millis(20), Server::with_page_and);
        bed.suffer(Fault::Loss(3));
        for (room, pair) in pairs().enumerate() {
            let path = format!("snowballs/large-{room}?set=snowballs=100000");
            let mut first = bed.enter(0, pair[0], &path);
            first.wait_for_tick(60);
            let mut second = bed.enter(1, pair[1], &path);
            second.wait_to_catch_up();
            let [_, report] = Player::reports([first, second]);
            let bytes = number(&report, "received_bytes");
            println!(
                "{pair:?}: playing after {} ms, caught up after {} ms, {}; a raw channel takes {:.1} s for those {bytes} bytes",
                report["playing_after_ms"],
                report["caught_up_after_ms"],
                report["route"],
                raw_channel(bytes),
            );
        }
    });
}

#[test]
#[ignore = "a measurement"]
fn a_key_reaches_the_network_before_the_picture() {
    isolated(NEEDS, || {
        let (server, mut browser) = (Server::with_page(), crate::harness::Chromium::start());
        let (_bot, mut page) = (server.bot("fighter/a", "bot"), browser.open("about:blank"));
        let source = include_str!("harness/latency.js");
        page.call(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": source }),
        );
        page.go(&server.link("fighter/a?lag=0"));
        page.wait_until("instep.status().route === 'direct'");
        page.play_ticks(120);
        for tap in 0..100 {
            page.tap("KeyJ");
            sleep(Duration::from_millis(200 + tap % 17));
        }
        let times: Vec<[f64; 2]> = serde_json::from_value(page.eval("latencies")).unwrap();
        for (at, name) in ["packet", "picture"].into_iter().enumerate() {
            let mut times = Vec::from_iter(times.iter().map(|it| it[at]));
            times.sort_by(f64::total_cmp);
            println!(
                "key to {name}: median {:.1} ms, 95th of {} keys {:.1} ms",
                times[49],
                times.len(),
                times[94]
            );
        }
    });
}
