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
