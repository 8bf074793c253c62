//! A browser plays each game against a native bot.

use crate::harness::*;

fn page_plays(game: &str, play: impl Fn(&mut Page)) {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser, room) = (
            Server::with_page(),
            Chromium::start(),
            format!("{game}/a?players=2"),
        );
        let mut page = server.enter(|| browser.open(&server.link(&room)));
        let bot = server.bot(&room, "bot");
        page.wait_to_play_with(2);
        wait_for("the page's presses to reach the bot", || {
            play(&mut page);
            let is_long_enough = instep::replay::Replay::open("bot.replay")
                .is_ok_and(|replay| replay.hashes().count() >= 3);
            (is_long_enough && kinds_of_input("bot.replay")[0] > 1)
                .then_some(())
                .ok_or("none")
        });
        assert!(page.screenshot(game) > 8_000, "the page is all but blank");
        page.save_replay("page.replay");
        assert_eq!(bot.stop()["desyncs"], 0);
        assert_same_hashes(&["bot.replay", "page.replay"], 2);
    });
}

#[test]
fn fighter() {
    page_plays("fighter", Page::mash);
}

#[test]
fn racer() {
    page_plays("racer", Page::mash);
}

#[test]
fn snowballs() {
    page_plays("snowballs", Page::mash);
}

#[test]
fn maze() {
    page_plays("maze", Page::mash);
}

#[test]
fn forts() {
    page_plays("forts", |page| {
        page.drag("left", (40.0, 60.0), (360.0, 200.0));
        page.drag("right", (260.0, 120.0), (260.0, 120.0));
    });
}

#[test]
fn goose() {
    page_plays("goose", |page| page.tap("KeyJ"));
}

#[test]
fn two_pages_race() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut pages =
            [(); 2].map(|()| server.enter(|| browser.open(&server.link("racer/a?players=2"))));
        for page in &mut pages {
            page.wait_to_play_with(2);
            page.key("KeyJ", true);
        }
        // The countdown takes 240 ticks.
        pages[0].play_ticks(330);
        pages[0].screenshot("one");
        pages[0].save_replay("one.replay");
        pages[1].save_replay("two.replay");
        assert_same_hashes(&["one.replay", "two.replay"], 5);
        assert_eq!(
            kinds_of_input("one.replay"),
            [2, 2],
            "each idled, then held the gas"
        );
    });
}

#[test]
fn rally() {
    page_plays("rally", Page::mash);
}

/// WebGL takes shaders and uniforms otherwise than OpenGL does, and fails without a word.
#[test]
fn a_page_draws_rally_in_3d() {
    const SHARES: &str = "isDrawn = true, new Promise(requestAnimationFrame).then(() => new Promise((done) =>
        requestAnimationFrame(() => {
            const copy = new OffscreenCanvas(64, 36).getContext('2d');
            copy.drawImage(document.querySelector('canvas'), 0, 0, 64, 36);
            const pixels = [...new Uint32Array(copy.getImageData(0, 0, 64, 36).data.buffer)];
            const share = (is) => pixels.filter((it) => is(it & 255, it >> 8 & 255, it >> 16 & 255)).length / pixels.length;
            isDrawn = false;
            done([share((r, g, b) => g > r + 20 && g > b + 20), share((r, g, b) => r > g + 60 && r > b + 60)]);
        })))";
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link("rally"));
        page.wait_until("instep.status().confirmed > 120");
        page.screenshot("grid");
        let [grass, car]: [f64; 2] = serde_json::from_value(page.eval(SHARES)).unwrap();
        assert!(grass > 0.08 && car > 0.015, "{grass} green, {car} red");
    });
}

#[test]
fn a_phone_drives_rally_by_touch() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open("about:blank");
        page.resize(700, 340, true);
        page.go(&server.link("rally"));
        page.wait_until("instep.status().state === 'playing'");
        assert_eq!(page.eval("buttons.textContent"), "GasBrakeRescueDrift");
        let (x, y) = page.middle_of("#buttons b:nth-child(4)");
        let touch =
            serde_json::json!({ "type": "touchStart", "touchPoints": [{ "x": x, "y": y }] });
        page.call("Input.dispatchTouchEvent", touch);
        wait_for("Drift to pull away on the gas", || {
            page.play_ticks(60);
            page.save_replay("page.replay");
            let world = last_world("page.replay");
            let own = world
                .split("\nCar#")
                .find(|car| car.contains("\n  seat = 0\n"));
            own.filter(|car| car.contains("vehicle.gear = ") && !car.contains("vehicle.gear = 1"))
                .map(drop)
                .ok_or("first gear")
        });
        page.screenshot("sideways");
    });
}

fn last_world(replay: &str) -> String {
    let tick = open_replay(replay).last_tick().get();
    instep(&format!("replay show {replay} --tick {tick}"))
        .ends_with(0)
        .stdout()
}

/// The people only hold the gas, and the walls steer for them.
#[test]
#[ignore = "a lap takes over a minute"]
fn two_browsers_race_a_lap_of_rally() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browsers) = (Server::with_page(), [(); 2].map(|()| Chromium::start()));
        let link = server.link("rally/a?players=2&bots=2&set=laps=2");
        let mut pages = (browsers.each_mut()).map(|browser| server.enter(|| browser.open(&link)));
        for page in &mut pages {
            page.wait_to_play_with(6);
            page.key("KeyJ", true);
        }
        let have_all_lapped = |name: &str| {
            let shown = last_world(name);
            shown.matches("\n  laps = ").count() == 6 && !shown.contains("\n  laps = 0")
        };
        let is_over = (0..8).any(|_| {
            pages[0].play_ticks(900);
            pages[0].save_replay("one.replay");
            have_all_lapped("one.replay")
        });
        assert!(is_over);
        pages[1].save_replay("two.replay");
        assert_same_hashes(&["one.replay", "two.replay"], 30);
    });
}
