//! The replay viewer in a page, beside what the command line says of the same files.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// What a command prints, with its warnings first.
fn said(command: &str, status: i32) -> Value {
    let mut process = instep(&format!("replay {command}"));
    let process = process.ends_with(status);
    let warnings = process.stderr().replace("warning: ", "");
    (warnings + &process.stdout()).trim_end().into()
}

#[test]
fn it_opens_on_the_first_difference_and_says_what_the_command_line_says() {
    isolated(Needs::CHROMIUM, || {
        instep("sim goose --seconds 40 --at 7:corrupt:2 --record .").ends_with(1);
        instep("sim fighter --seconds 6 --at 3:corrupt:2 --record fight").ends_with(1);
        fs::rename("fight/peer-2.replay", "fight.replay").unwrap();
        instep("sim goose --seconds 10 --seed 5 --record other").ends_with(0);
        fs::rename("other/peer-1.replay", "a.replay").unwrap();
        fs::rename("other/peer-2.replay", "b.replay").unwrap();
        let whole = fs::read("b.replay").unwrap();
        fs::write("cut.replay", &whole[..whole.len() - 30]).unwrap();
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link(""));
        page.resize(960, 600, false);
        for (files, status, tick, is_marked) in [
            // The field is soon overwritten, so no peer notices, and only the hash of tick 70 tells.
            ("peer-1.replay peer-2.replay", 1, Some(70), false),
            ("peer-2.replay peer-1.replay", 1, Some(70), false),
            ("a.replay cut.replay", 0, None, false),
            ("a.replay peer-1.replay", 1, None, false),
            ("fight.replay", 1, Some(180), true),
        ] {
            let shown = page.view(&Vec::from_iter(files.split(' ')));
            assert_eq!(shown["words"], said(&format!("diff {files}"), status));
            assert_eq!(shown["marked"] != json!([]), is_marked, "{shown}");
            if let Some(tick) = tick {
                assert_eq!(
                    [&shown["tick"], &shown["is_playing"], &shown["trouble"]],
                    [&json!(tick), &json!(false), &json!(null)]
                );
                page.screenshot(&format!("tick-{tick}"));
            }
        }
        page.resize(360, 640, true);
        page.screenshot("phone");
        fs::write("old.replay", stale_replay()).unwrap();
        page.view(&["old.replay"]);
        page.press("End");
        page.wait_until("/does not play as recorded/.test(instep.viewer().trouble)");
        fs::write("cat.png", b"\x89PNG").unwrap();
        page.view(&["cat.png"]);
        page.wait_until("/cat.png: .*not/i.test(failure.innerText)");
    });
}

/// The picture, without the panels.
fn picture(page: &mut Page) -> Value {
    page.eval(
        "isDrawn = true, new Promise(requestAnimationFrame).then(() => new Promise((done) => requestAnimationFrame(() => {
            const copy = new OffscreenCanvas(160, 90).getContext('2d');
            copy.drawImage(glcanvas, 0, 0, glcanvas.width * 0.6, glcanvas.height * 0.5, 0, 0, 160, 90);
            isDrawn = false;
            done(copy.getImageData(0, 0, 160, 90).data.reduce((hash, byte) => (hash * 31 + byte) | 0));
        })))",
    )
}

#[test]
fn a_link_opens_a_moment_and_a_paused_picture_is_that_of_its_tick_and_seat() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link(""));
        page.resize(960, 600, false);
        instep("sim goose --seconds 30 --record .").ends_with(0);
        // Another site's server would do as well, if it allows this one to read it.
        fs::copy("peer-1.replay", page_folder().join("shared.replay")).unwrap();
        let at = |page: &mut Page, tick: u32| {
            page.go(&server.link(&format!("play.html?url=shared.replay&tick={tick}")));
            page.wait_until(&format!(
                "window.instep?.viewer()?.tick === {tick} && !instep.viewer().is_playing"
            ));
            picture(page)
        };
        let before = at(&mut page, 100);
        page.press("KeyH");
        page.wait_until("instep.viewer().tick > 100 && location.search.endsWith(`tick=${instep.viewer().tick}`)");
        let rolled = page.eval("instep.viewer().tick").as_u64().unwrap() as u32;
        page.press("ArrowLeft ArrowRight");
        let stepped = picture(&mut page);
        assert_ne!(stepped, before);
        assert_eq!(stepped, at(&mut page, rolled));
        page.go(&server.link("play.html?url=gone.replay"));
        page.wait_until("/no such replay/.test(failure.innerText)");

        instep("sim forts --seconds 5 --record forts").ends_with(0);
        page.view(&["forts/peer-1.replay"]);
        page.press("End");
        let first_seat = picture(&mut page);
        assert_eq!(picture(&mut page), first_seat);
        page.press("KeyS");
        assert_ne!(picture(&mut page), first_seat);
    });
}

#[test]
fn the_viewer_takes_a_recording_over_and_keeps_each_attempt() {
    isolated(Needs::CHROMIUM, || {
        instep("sim fighter --seconds 30 --record .").ends_with(0);
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = browser.open(&server.link(""));
        page.view(&["peer-1.replay"]);
        page.wait_until("instep.viewer().tick > 10");
        page.press("KeyT");
        page.wait_until("instep.status().state === 'playing'");
        page.play_ticks(10);
        page.click("#bar [data-key=F8]");
        wait_for("an attempt to be kept", || {
            page.save_replay("taken.replay");
            let branches =
                instep::replay::Replay::open("taken.replay").map(|it| it.branches().len());
            matches!(branches, Ok(1)).then_some(()).ok_or("none")
        });
        page.press("Escape");
        page.wait_until("instep.status().state !== 'playing' && !bar.querySelector('button')");
        page.press("End");
        page.wait_until("instep.viewer().tick > 1700");
    });
}
