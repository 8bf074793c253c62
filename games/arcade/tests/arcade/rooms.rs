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
