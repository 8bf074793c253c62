//! The fighter's own menus, which use only the public API; and gamepads in the page.

use crate::harness::*;

fn open_title(server: &Server, browser: &mut Chromium) -> Page {
    let mut page = browser.open(&server.link("fighter?title"));
    page.resize(640, 400, false);
    page.wait_until("window.instep && waiting.hidden");
    page.frames();
    page
}

fn leave_match(page: &mut Page) {
    page.press("Escape");
    page.click("#leave");
    page.frames();
}

#[test]
fn a_page_goes_from_its_title_through_matches_and_rooms_and_keeps_each() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = open_title(&server, &mut browser);
        page.screenshot("title");
        assert_eq!(page.status()["confirmed"], 0);
        page.press("ArrowUp ArrowUp KeyJ KeyJ");
        page.reload();
        page.wait_until("window.instep && waiting.hidden");
        page.frames();
        page.press("KeyJ");
        page.play_ticks(70);
        page.save_replay("alone.replay");
        let shown = instep("replay show alone.replay --tick 0")
            .ends_with(0)
            .stdout();
        assert!(shown.contains("wins: 3"), "{shown}");
        leave_match(&mut page);

        let bot = server.bot("fighter/open?listed", "bot");
        page.press("ArrowDown ArrowDown KeyJ");
        page.wait_until(
            "performance.getEntriesByType('resource').some((it) => it.name.endsWith('rooms.json'))",
        );
        page.frames();
        page.screenshot("online");
        page.press("ArrowUp KeyJ");
        page.wait_until(
            "instep.status().state === 'watching' && instep.status().suggested_lag !== null",
        );
        page.screenshot("offer");
        assert_eq!(page.status()["players"], 1);
        page.press("Enter");
        page.wait_to_play_with(2);
        assert_eq!(page.eval("location.pathname"), "/fighter/open");
        page.play_ticks(130);
        page.save_replay("page.replay");
        leave_match(&mut page);
        bot.says("Player 2 left");
        page.wait_until("location.pathname === '/fighter'");
        bot.stop();
        assert_same_hashes(&["bot.replay", "page.replay"], 2);

        page.go(&server.link(""));
        page.wait_until("replays.children.length === 2");
    });
}

/// Two pads with no standard layout, whose hat is axis 2.
const PADS: &str = "
    window.pads = ['stick', 'pad'].map((id) => ({ id, mapping: '', axes: [0, 0, 9 / 7], buttons: [{ pressed: false }] }));
    navigator.getGamepads = () => pads;
    const Context = AudioContext;
    window.AudioContext = function (options) { return (window.sound = new Context(options)) };";

#[test]
fn a_hat_steers_a_gamepad_keeps_its_player_and_its_button_wakes_the_sound() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link("fighter?local=2"));
        page.play_ticks(5);
        page.eval(PADS);
        page.frames();
        page.eval("pads[0] = null; pads[1].axes[2] = -3 / 7");
        page.play_ticks(20);
        page.save_replay("hat.replay");
        assert_eq!(kinds_of_input("hat.replay"), [1, 2]);
        assert_eq!(page.eval("window.sound === undefined"), true);
        page.eval("pads[1].buttons[0].pressed = true");
        page.wait_until("window.sound");
    });
}
