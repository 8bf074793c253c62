//! What the page keeps: matches, and seats.

use serde_json::json;

use crate::harness::*;

/// Stores matches of this size as the first release did.
fn store_matches(page: &mut Page, count: u32, bytes: u32) {
    page.eval(&format!(
        "new Promise((done) => {{
            const request = indexedDB.open('instep');
            request.onupgradeneeded = () => request.result.createObjectStore('replays', {{ keyPath: 'id' }});
            request.onsuccess = () => {{
                const all = request.result.transaction('replays', 'readwrite').objectStore('replays');
                const bytes = Uint8Array.from({{ length: {bytes} }}, () => Math.random() * 256);
                for (let time = 0; time < {count}; time++) all.put({{ id: `old-${{time}}`, time, game: 'maze', name: 'a.replay', bytes }});
                all.transaction.oncomplete = () => done(true);
            }};
        }})"
    ));
}

#[test]
fn neither_visits_nor_opened_files_displace_a_match() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link("health"));
        store_matches(&mut page, 30, 100);
        page.go(&server.link("goose"));
        page.wait_until("!save.hidden");
        page.go(&server.link(""));
        std::fs::write("cat.png", b"\x89PNG").unwrap();
        page.view(&["cat.png"]);
        copy_from_first_release("gave-way.replay", "");
        page.view(&["gave-way.replay"]);

        page.go(&server.link("#replays"));
        page.wait_until("replays.children.length");
        assert_eq!(page.eval("replays.children.length"), 31);
        page.screenshot("lobby");
        page.click("#replays .rename");
        page.eval("rename.querySelector('input').value = ' <b>Finál/1 '");
        page.click("#rename [value=save]");
        page.reload();
        page.wait_until("replays.querySelector('.title')?.textContent === '<b>Finál/1'");
        let file = page.download("named", |page| page.click("#replays .save"));
        assert_eq!(open_replay(&file).identity().game, "goose");
        assert!(file.ends_with("b_Finál_1.replay"), "{file}");
        page.eval("window.confirm = () => true");
        page.click("#delete-all");
        page.wait_until("replays.children.length === 0");
    });
}

#[test]
fn a_full_storage_is_reported_and_the_match_is_kept_once_the_player_makes_room() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut lobby = browser.open(&server.link("health"));
        store_matches(&mut lobby, 1, 3_000_000);
        let quota =
            json!({ "origin": format!("http://{}", server.address), "quotaSize": 1_000_000 });
        lobby.call("Storage.overrideQuotaForOrigin", quota);
        // The browser goes by the room it last found, until the database is closed or 30 s pass.
        lobby.reload();

        let mut page = browser.open(&server.link("goose"));
        page.wait_until("unkept.checkVisibility() && unkept.innerText.includes('storage is full')");
        page.resize(700, 420, false);
        page.screenshot("full");
        lobby.go(page
            .eval("unkept.querySelector('a').href")
            .as_str()
            .unwrap());
        lobby.eval("window.confirm = () => true");
        lobby.click("#replays li:last-child .delete");
        page.wait_until("!unkept.checkVisibility()");
        lobby.reload();
        lobby.wait_until("replays.children.length === 1 && /Goose/i.test(replays.innerText)");
    });
}

#[test]
fn a_duellist_who_closes_the_tab_and_opens_the_link_again_has_their_seat() {
    isolated(Needs::CHROMIUM, || {
        let server = Server::with_page_and("--bind 10.77.0.1");
        let (mut browser, link) = (Chromium::start(), server.link("fighter/a"));
        let mut stayer = server.enter(|| browser.open(&link));
        assert_eq!(
            stayer.eval("[isSecureContext, navigator.locks]"),
            json!([false, null])
        );
        let mut page = browser.open(&link);
        // A tab that crashes cannot say that it is gone.
        for ending in ["Page.close", "Page.crash"] {
            page.wait_to_play_with(2);
            page.play_ticks(30);
            page.end_by(ending);
            page = browser.open(&link);
        }
        page.wait_to_play_with(2);
        stayer.play_ticks(90);
        stayer.save_replay("stayer.replay");
        page.save_replay("page.replay");
        let replay = open_replay("stayer.replay");
        let has_left =
            |(_, event): &(_, instep::replay::Event)| event.to_string().ends_with("leaves");
        assert!(
            !replay.events().iter().any(has_left),
            "{:?}",
            replay.events()
        );
        assert_same_hashes(&["stayer.replay", "page.replay"], 1);
    });
}

#[test]
fn a_visitor_is_told_why_their_match_gives_way_and_where_it_is() {
    isolated(Needs::CHROMIUM, || {
        copy_from_first_release("maze.save", "");
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link("maze/a"));
        page.wait_to_play_with(1);
        page.play_ticks(30);
        let _host = instep(&format!("host {} --save maze.save", server.link("maze/a")));
        page.wait_until("/keeps saved.*kept under Your replays/.test(document.body.innerText)");
        page.resize(700, 420, false);
        page.screenshot("told");
        wait_for("a branch", || {
            page.save_replay("page.replay");
            open_replay("page.replay").branches().next().ok_or("none")
        });
    });
}
