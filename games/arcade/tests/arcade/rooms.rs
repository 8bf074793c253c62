//! Coming and going, over WebRTC.

use instep::SeatChange;
use instep::replay::Event;
use serde_json::json;

use crate::harness::*;

#[test]
fn a_page_joins_two_bots_reloads_into_its_seat_and_outlives_the_first_bot() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let (first, second) = (
            server.bot("maze/a", "first"),
            server.bot("maze/a", "second"),
        );
        wait_for_ticks("second.replay", 30);
        let mut page = browser.open(&server.link("maze/a"));
        page.wait_to_play_with(3);
        wait_for("the page to record a few hashes", || {
            page.save_replay("before.replay");
            let hashes = instep::replay::Replay::open("before.replay")
                .map_or(0, |replay| replay.hashes().count());
            (hashes >= 3).then_some(()).ok_or(hashes)
        });

        page.reload();
        page.wait_to_play_with(3);
        let earlier: Vec<u8> =
            serde_json::from_value(page.eval("Array.from(instep.earlierReplay())")).unwrap();
        std::fs::write("earlier.replay", earlier).unwrap();

        assert!(
            open_replay("earlier.replay").last_tick() >= open_replay("before.replay").last_tick()
        );

        drop(first);
        page.wait_to_play_with(2);
        page.mash();
        page.play_ticks(150);
        page.save_replay("page.replay");
        assert_eq!(second.stop()["desyncs"], 0);
        assert_same_hashes(
            &[
                "second.replay",
                "first.replay",
                "earlier.replay",
                "page.replay",
            ],
            1,
        );
        let replay = open_replay("second.replay");
        assert_eq!(
            replay.seats().unwrap().len(),
            3,
            "the page took no second seat"
        );
        // How often the seat is away is a matter of timing: a quick reload replaces the old stay at once,
        // and a first picture in software can take over a second.
        let events = replay.events();
        let changes = events.iter().filter_map(|(_, event)| match event {
            Event::Seat(seat, change) if seat.index() == 2 => Some(change.clone()),
            _ => None,
        });
        let later = Vec::from_iter(changes.skip(1));
        assert!(
            (later.chunks(2)).all(|pair| pair == [SeatChange::Away, SeatChange::Returned]),
            "{later:?}"
        );
    });
}

#[test]
fn a_hidden_page_keeps_a_duel_going() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let _bot = server.bot("fighter/a", "bot");
        let mut page = browser.open(&server.link("fighter/a"));
        page.wait_to_play_with(2);
        let window = page.call("Browser.getWindowForTarget", json!({}))["windowId"].clone();
        page.call(
            "Browser.setWindowBounds",
            json!({ "windowId": window, "bounds": { "windowState": "minimized" } }),
        );
        page.wait_until("document.hidden");
        page.eval("requestAnimationFrame(() => (window.hasDrawn = true))");
        page.play_ticks(180);
        assert_eq!(
            page.eval("[window.hasDrawn, instep.status().players]"),
            json!([null, 2])
        );
        page.call(
            "Browser.setWindowBounds",
            json!({ "windowId": window, "bounds": { "windowState": "normal" } }),
        );
        page.wait_until("window.hasDrawn");
        page.wait_to_play_with(2);
    });
}

#[test]
fn a_match_outlives_the_server_and_can_be_joined_once_it_is_back() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let (first, second) = (
            server.bot("maze/a", "first"),
            server.bot("maze/a", "second"),
        );
        wait_for_ticks("second.replay", 30);
        drop(server);
        second.says("The server is out of reach");
        wait_for_ticks("second.replay", 120);

        let server = Server::bare("");
        first.says("The server is back");
        second.says("The server is back");
        let third = server.bot("maze/a", "third");
        wait_for_ticks("third.replay", 120);
        let _reports = [third, second, first].map(Process::stop);
        assert_same_hashes(&["first.replay", "second.replay", "third.replay"], 2);
        assert_eq!(open_replay("third.replay").seats().unwrap().len(), 3);
    });
}

/// Who sat in the two seats after each change, by the order in which they first did.
fn sitters(replay: &str) -> Vec<[Option<usize>; 2]> {
    let (mut keys, mut seats) = (Vec::new(), [None; 2]);
    let replay = open_replay(replay);
    let changes = replay.events().iter().filter_map(|(_, event)| {
        let Event::Seat(seat, change) = event else {
            return None;
        };
        seats[seat.index()] = match change {
            SeatChange::Joined { key, .. } => {
                keys.extend((!keys.contains(key)).then_some(*key));
                keys.iter().position(|known| known == key)
            }
            SeatChange::Left => None,
            _ => return None,
        };
        Some(seats)
    });
    changes.collect()
}

#[test]
fn the_winner_stays_on_while_bots_and_a_page_take_turns() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let room = "fighter/a?set=wins=1&set=seconds=3";
        let first = server.bot(&format!("{room}&name=Ann"), "first");
        let mut page = browser.open(&server.link("fighter/a?watch&name=Cy"));
        page.wait_until("instep.status().state === 'watching'");
        // It and the page come as spectators, which have no link to each other until they sit.
        let call = format!("bot {} --watch --name Bob --at 0:sit", server.link(room));
        let second = instep(&format!("{call} --json --record second.replay"));
        page.wait_until("instep.status().players === 2");
        page.tap("F2");
        page.wait_until("instep.status().queue_place === 1 || instep.status().state === 'playing'");
        page.resize(960, 580, false);
        page.screenshot("waiting");
        page.resize(400, 260, false);

        // A loser makes way for the page, which loses in turn as it only presses a button to begin.
        page.wait_to_play_with(2);
        assert_eq!(page.eval("location.search"), "?name=Cy");
        let waiting = page.status()["queue"].clone();
        assert!(waiting == json!(["Ann"]) || waiting == json!(["Bob"]));
        wait_for("the page to lose", || {
            page.tap("KeyJ");
            let status = page.status();
            (status["queue"] == json!(["Cy"]))
                .then_some(())
                .ok_or(status)
        });
        page.tap("F2");
        page.wait_until("instep.status().queue.length === 0 && instep.status().players === 2");
        page.play_ticks(130);
        page.save_replay("page.replay");
        for report in [page.status(), second.stop(), first.stop()] {
            assert_eq!(report["desyncs"], 0);
        }
        assert_same_hashes(&["first.replay", "second.replay", "page.replay"], 10);
        let duels = sitters("first.replay")
            .into_iter()
            .filter_map(|[a, b]| Some(a? + b?));
        let duels = Vec::from_iter(duels);
        assert!(matches!(duels[..], [1, 2 | 3, .., 1]), "{duels:?}");
        assert_eq!(open_replay("page.replay").branches().len(), 0);
    });
}
