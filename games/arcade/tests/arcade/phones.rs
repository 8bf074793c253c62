//! The page on a phone, upright and on its side.

use serde_json::json;

use crate::harness::*;

const LAYOUT_FAULTS: &str = include_str!("harness/layout.js");

fn open(browser: &mut Chromium, link: &str) -> Page {
    let mut page = browser.open("about:blank");
    page.resize(360, 640, true);
    page.go(link);
    page
}

#[track_caller]
fn assert_fits(page: &mut Page, screen: &str) {
    for (width, height) in [(667, 375), (360, 640)] {
        page.resize(width, height, true);
        page.frames();
        assert_eq!(page.eval(LAYOUT_FAULTS), json!([]), "{screen} at {width}");
        if std::env::var_os("CI").is_none() {
            page.screenshot(&format!("{screen}-{width}"));
        }
    }
}

#[test]
fn every_screen_fits_and_what_is_too_small_in_the_picture_is_repeated() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let _bot = server.bot(
            &format!(
                "racer/{}?listed&name=WWWWWWWWWWWWWWWWWWWWWWWW",
                "w".repeat(64)
            ),
            "bot",
        );
        let mut page = open(&mut browser, &server.link(""));
        page.wait_until("rooms.children.length");
        assert_fits(&mut page, "lobby");
        page.leave_by(|page| page.click("#rooms .join"));
        page.wait_to_play_with(2);
        assert_eq!(page.eval("buttons.textContent"), "GasBrakeBoostDriftRescue");
        page.wait_until("/km.h/i.test(captions.innerText)");
        assert_fits(&mut page, "race");

        page.eval("buttons.style.translate = '-200px'");
        assert!(
            page.eval(LAYOUT_FAULTS)
                .to_string()
                .contains("stick overlaps")
        );
        page.eval("buttons.style.translate = ''");

        page.click("#open-menu");
        page.eval("for (const part of menu.querySelectorAll('details')) part.open = true");
        page.wait_until(
            "/How to play[^]*Rescue[^]*Mute/.test(menu.innerText) && leave.checkVisibility()",
        );
        assert_fits(&mut page, "menu");
        page.click("#menu .invite");
        page.wait_until("qr.naturalWidth > 0");
        assert_fits(&mut page, "invitation");

        page.go(&server.link("fighter/a?players=2"));
        page.wait_until("/another player/.test(waiting.innerText)");
        assert_fits(&mut page, "waiting");
        page.go(&server.link("fighter?training"));
        page.play_ticks(5);
        assert_fits(&mut page, "training");
        page.go(&server.link("goose?set=none=1"));
        page.wait_until("failure.checkVisibility()");
        assert_fits(&mut page, "failure");
        page.go(&server.link("#replays"));
        page.wait_until("replays.children.length");
        assert_fits(&mut page, "replays");
    });
}

#[test]
fn a_phone_plays_by_touch() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = open(&mut browser, &server.link("fighter"));
        page.wait_until("instep.status().state === 'playing'");
        let (stick, button) = (page.middle_of("#stick"), page.middle_of("#buttons b"));
        let fingers = [
            json!({ "id": 0, "x": stick.0 + 60.0, "y": stick.1 }),
            json!({ "id": 1, "x": button.0, "y": button.1 }),
        ];
        for down in [&fingers[..1], &fingers] {
            page.call(
                "Input.dispatchTouchEvent",
                json!({ "type": "touchStart", "touchPoints": down }),
            );
            page.frames();
            page.play_ticks(20);
        }
        page.save_replay("page.replay");
        assert_eq!(
            kinds_of_input("page.replay")[0],
            3,
            "nothing, the stick, then the stick and a button"
        );
    });
}
