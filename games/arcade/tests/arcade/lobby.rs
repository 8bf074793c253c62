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
        page.wait_until("games.children.length === 6 && rooms.children.length === 1");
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
        page.leave_by(|page| page.click(".game:last-child .quick"));
        page.wait_to_play_with(1);
        assert_eq!(page.eval("room.textContent"), "quick-1");

        page.go(&server.link(""));
        page.click(".game:last-child .create");
        page.click("[name=listed]");
        page.screenshot("create");
        server.enter(|| page.leave_by(|page| page.click("[value=create]")));
        assert!(server.get("rooms.json").contains("\"room-"));
        page.wait_until("instep.replay().length");

        page.go(&server.link(""));
        page.click(".game:last-child .create");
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
        assert_shows_viewer(&mut page, "viewer");

        page.go(&server.link(""));
        page.wait_until("replays.children.length");
        drop_file(&mut page, "bot.replay");
        assert_shows_viewer(&mut page, "dropped");
    });
}

#[test]
fn the_viewer_takes_a_recording_over_and_keeps_each_attempt() {
    isolated(Needs::CHROMIUM, || {
        instep("sim fighter --seconds 30 --record .").ends_with(0);
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link(""));
        page.wait_until("games.children.length");
        drop_file(&mut page, "peer-1.replay");
        assert_shows_viewer(&mut page, "before");
        page.tap("KeyT");
        page.wait_until("instep.status().state === 'playing'");
        page.play_ticks(10);
        page.tap("F8");
        wait_for("an attempt to be kept", || {
            page.save_replay("taken.replay");
            let branches =
                instep::replay::Replay::open("taken.replay").map(|it| it.branches().len());
            matches!(branches, Ok(1)).then_some(()).ok_or("none")
        });
        page.tap("Escape");
        page.wait_until("instep.status().state !== 'playing'");
        assert_shows_viewer(&mut page, "back");
    });
}

fn drop_file(page: &mut Page, name: &str) {
    let bytes = json!(std::fs::read(name).unwrap());
    let script = format!(
        "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array({bytes})], '{name}'));
        dispatchEvent(new DragEvent('drop', {{ dataTransfer }}))"
    );
    page.leave_by(|page| _ = page.eval(&script));
}

fn assert_shows_viewer(page: &mut Page, screenshot: &str) {
    page.wait_until("!waiting.checkVisibility() && !empty.checkVisibility()");
    wait_for("the viewer to draw", || {
        Some(page.screenshot(screenshot))
            .filter(|&size| size > 20_000)
            .ok_or("little")
    });
    assert_eq!(page.eval("failure.checkVisibility()"), false);
}

#[test]
fn a_phone_plays_by_touch() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open("about:blank");
        page.resize(360, 700, true);
        page.go(&server.link("fighter"));
        page.wait_until("instep.status().state === 'playing'");
        assert_eq!(page.eval("buttons.textContent"), "LightHeavyThrowSpecial");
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
            page.eval("new Promise(requestAnimationFrame)");
            page.play_ticks(20);
        }
        page.screenshot("upright");
        page.save_replay("page.replay");
        assert_eq!(
            kinds_of_input("page.replay")[0],
            3,
            "nothing, the stick, then the stick and a button"
        );
        for (width, height) in [(360, 700), (700, 340)] {
            page.resize(width, height, true);
            page.wait_until(&format!(
                "[...document.querySelectorAll('nav *, canvas, #touch *')].map((part) => part.getBoundingClientRect())
                    .every((box) => box.left >= 0 && box.top >= 0 && box.right <= {width} && box.bottom <= {height})"
            ));
        }
        page.play_ticks(10);
        page.screenshot("sideways");
    });
}
