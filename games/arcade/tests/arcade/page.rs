//! The page's menu, its room, and what it survives.

use serde_json::json;

use crate::harness::*;

/// A standard gamepad, and a way to hear how loud the page is.
const DEVICES: &str = "
    window.pad = { id: 'pad', mapping: 'standard', axes: [0, 0, 0, 0], buttons: Array.from({ length: 17 }, () => ({ pressed: false })) };
    navigator.getGamepads = () => [pad];
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to) { if (to instanceof AudioDestinationNode) window.master = this; return connect.call(this, to) };";

fn push(page: &mut Page, buttons: &[u8]) {
    for is_down in [true, false] {
        page.eval(&format!(
            "for (const it of {buttons:?}) pad.buttons[it].pressed = {is_down}"
        ));
        page.frames();
    }
}

fn open_controls(page: &mut Page) {
    page.wait_until("window.instep?.status().confirmed > 0");
    page.press("Escape");
    page.eval("controls.open = true");
}

/// The keys of the first two buttons.
const KEYS: &str = "[...controls.querySelectorAll('td')].slice(4, 6).map((it) => it.innerText.split(',')[0]).join()";

#[test]
fn a_key_in_use_is_swapped_for_this_game_and_a_rebinding_that_is_left_binds_nothing() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page =
            browser.open(&server.link("fighter?set=wins=1&set=seconds=3&local=1&bots=1"));
        open_controls(&mut page);
        let first = "#controls tr:nth-child(5) button";
        page.click(first);
        page.wait_until("/Press its new key/.test(controls.innerText)");
        page.click("#menu .close");
        page.press("KeyX");
        open_controls(&mut page);
        assert_eq!(page.eval(KEYS), "J,K");
        page.click(first);
        page.press("KeyK");
        assert_eq!(page.eval(KEYS), "K,J");
        page.press("Escape");
        wait_for("the prompt after the match", || {
            page.press("KeyK");
            let prompt = page.eval("captions.textContent.match(/Light \\(.\\)/)?.[0]");
            (prompt == "Light (K)").then_some(()).ok_or(prompt)
        });
        for (game, keys) in [("fighter", "K,J"), ("racer", "J,K")] {
            page.go(&server.link(game));
            open_controls(&mut page);
            assert_eq!(page.eval(KEYS), keys);
        }
    });
}

#[test]
fn the_menu_works_by_keyboard_and_by_gamepad_and_keeps_its_volume() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open("about:blank");
        page.inject(DEVICES);
        page.go(&server.link("snowballs"));
        page.play_ticks(5);
        page.press("Tab");
        assert_eq!(page.eval("document.activeElement === glcanvas"), false);
        page.eval("document.getElementById('open-menu').focus()");
        page.press("Enter");
        page.wait_until("menu.open && /Score the most/.test(menu.innerText)");
        let paused = page.status()["confirmed"].clone();
        push(&mut page, &[1]);
        assert_eq!(
            page.eval("[menu.open, document.activeElement.id]"),
            json!([false, "glcanvas"])
        );
        page.wait_until(&format!("instep.status().confirmed > {paused}"));

        push(&mut page, &[8, 9]);
        let paused = page.status()["confirmed"].clone();
        push(&mut page, &[12]);
        push(&mut page, &[12]);
        assert_eq!(page.eval("document.activeElement.textContent"), "Sound");
        for button in [0, 13, 0, 13, 14, 14] {
            push(&mut page, &[button]);
        }
        assert_eq!(page.status()["confirmed"], paused);
        page.save_replay("page.replay");
        assert_eq!(
            kinds_of_input("page.replay")[0],
            1,
            "the game saw none of it"
        );

        page.reload();
        open_controls(&mut page);
        assert_eq!(
            page.eval("[mute.checked, effects.value, master.gain.value]"),
            json!([true, "90", 0])
        );
        page.leave_by(|page| page.click("#leave"));
        page.wait_until("games.children.length");
        push(&mut page, &[13]);
        assert_eq!(page.eval("document.activeElement.id"), "name");
        let cards = server.get("site.json");
        assert!(
            cards.contains("Score the most by hitting"),
            "the maze has a goal too"
        );
    });
}

#[test]
fn one_who_waits_warms_up_and_a_friend_plays_with_no_click() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open("about:blank");
        page.inject("const fill = CanvasRenderingContext2D.prototype.fillText; window.lettered = [];
            CanvasRenderingContext2D.prototype.fillText = function (words, ...at) { lettered.push(words); fill.call(this, words, ...at) };
            navigator.share = async (data) => (window.shared = data);");
        page.resize(900, 560, false);
        page.go(&server.link("racer/a?players=2&name=Ann"));
        page.click("#waiting .invite");
        page.click("#share");
        let link = page.eval("shared.url");
        assert_eq!(link, server.link("racer/a?players=2"));
        page.press("Escape");
        page.click("#waiting [data-key=F5]");
        page.wait_until("waiting.hidden && /Warming up/.test(bar.innerText)");
        assert!(page.screenshot("warming-up") > 50_000, "the track is drawn");

        let name = "%E7%8E%8B%E5%B0%8F%E6%98%8E%F0%9F%8F%81".repeat(4);
        let mut friend = browser.open(&format!("{}&name={name}", link.as_str().unwrap()));
        friend.wait_to_play_with(2);
        page.wait_until(
            "!/Warming up/.test(bar.innerText) && lettered.some((it) => it.includes('王小明🏁'))",
        );
        assert_eq!(
            page.eval("lettered.every((it) => [...it].length < 14)"),
            true
        );
        page.screenshot("names");
        friend.click("#open-menu");
        friend
            .wait_until("/You\\splaying\\s+Ann\\splaying\\sdirect, \\d+ ms/.test(menu.innerText)");
        page.go(&server.link(""));
        page.wait_until("replays.children.length === 2");
    });
}

#[test]
fn a_solo_game_plays_on_at_two_frames_a_second_with_no_database_and_through_a_dropped_file() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link("maze"));
        page.play_ticks(5);
        page.drop_files(&[("cat.png", b"\x89PNG")]);
        page.wait_until("/cat.png is ready/.test(dropped.innerText)");
        page.play_ticks(30);

        page.inject("indexedDB.open = () => { throw new Error('denied') };
            window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);");
        page.reload();
        page.wait_until("window.instep?.status().confirmed > 0");
        page.play_ticks(120);
        page.wait_until("/not being kept/.test(unkept.innerText)");
    });
}

/// A host such as itch.io serves no folder's index.
#[test]
fn no_link_of_the_site_is_to_a_folder() {
    for name in ["index.html", "play.html", "play.js", "bar.js", "lobby.js"] {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../kit/server/site");
        let text = std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
        let text = text.replace("<base href=\"./\">", "");
        for link in ["href=\"./\"", "href=\"./#", "assign(document.baseURI)"] {
            assert!(!text.contains(link), "{name} has {link}");
        }
    }
}
