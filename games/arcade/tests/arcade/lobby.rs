//! The front page, and the page's own controls.

use serde_json::json;

use crate::harness::*;

const HOSTILE: &str = "<img src=x onerror=alert(1)>/\"?#";
const HOSTILE_PATH: &str = "goose/%3Cimg%20src%3Dx%20onerror%3Dalert(1)%3E%2F%22%3F%23";

#[test]
fn the_lobby_lists_open_rooms_as_text_and_leads_into_them() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        assert!(server.get("chess/a").contains("no game called \"chess\""));
        let _bot = server.bot(&format!("{HOSTILE_PATH}?listed"), "bot");
        let mut page = browser.open(&server.link(""));
        page.resize(1120, 980, false);
        page.wait_until("games.children.length === 7 && rooms.children.length === 1");
        assert_eq!(
            page.eval("[rooms.querySelector('.title').textContent, rooms.querySelector('img')]"),
            json!([HOSTILE, null])
        );
        page.screenshot("lobby");
        page.resize(400, 400, false);

        page.leave_by(|page| page.click("#rooms .watch"));
        page.wait_until("instep.status().state === 'watching' && instep.replay().length");
        assert_eq!(page.eval("room.textContent"), HOSTILE);

        page.go(&server.link(""));
        page.leave_by(|page| page.click(".game:nth-child(6) .quick"));
        page.wait_to_play_with(1);
        assert_eq!(page.eval("room.textContent"), "quick-1");

        page.go(&server.link(""));
        page.click(".game:nth-child(6) .create");
        page.click("[name=listed]");
        page.screenshot("create");
        server.enter(|| page.leave_by(|page| page.click("[value=create]")));
        assert!(server.get("rooms.json").contains("\"room-"));
        page.wait_until("instep.replay().length");

        page.go(&server.link(""));
        page.click(".game:nth-child(6) .create");
        server.enter(|| page.leave_by(|page| page.click("[value=create]")));
        assert_eq!(
            page.eval("/^.goose.private-[0-9a-f]{32}$/.test(location.pathname)"),
            true
        );
        assert!(!server.get("rooms.json").contains("private"));
        page.wait_until("instep.replay().length");

        page.go(&server.link(""));
        page.wait_until("replays.children.length === 4");
        assert_eq!(
            page.eval("/private|quick|room-/.test(replays.innerHTML)"),
            false
        );
        page.leave_by(|page| page.click("#replays li:last-child .watch"));
        page.wait_until("window.instep?.viewer()?.tick > 0");
    });
}

#[test]
fn a_room_has_one_name_however_it_is_typed_and_a_taken_one_is_refused() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let _bots = [
            ("Caf%C3%A9%20Friday?listed", "a"),
            ("%20cafe%CC%81%20friday", "b"),
        ]
        .map(|(room, name)| server.bot(&format!("maze/{room}"), name));
        assert_eq!(server.metric("rooms"), 1);
        let mut page = browser.open(&server.link(""));
        page.click(".game:nth-child(4) .create");
        page.click("[name=listed]");
        for (typed, refusal) in [
            (" CAFE\\u0301 friday", "called café friday already"),
            ("..", "not only dots"),
        ] {
            page.eval(&format!(
                "document.querySelector('[name=room]').value = '{typed}'"
            ));
            page.click("[value=create]");
            page.wait_until(&format!("refusal.textContent.includes('{refusal}')"));
        }
        page.go(&server.link("maze/CAF%C3%89%20FRIDAY%20"));
        page.wait_to_play_with(3);
    });
}

#[test]
fn a_server_that_is_down_is_said_at_the_top_and_no_button_leads_to_it() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link(""));
        page.wait_until("rooms.dataset.empty && trouble.hidden");
        drop(server);
        page.wait_until(
            "/out of reach/.test(trouble.innerText) && trouble.getBoundingClientRect().top === 0",
        );
        let usable = "[...games.querySelectorAll('a, button')].filter((it) => !it.inert).length";
        assert_eq!(page.eval(usable), 0);
        page.screenshot("down");
        let _server = Server::with_page();
        page.wait_until(&format!("trouble.hidden && {usable} > 20"));
    });
}
