//! With no WebRTC, two pages play a game to its end, have a rematch, and download replays that agree.

use crate::harness::*;

/// The game's bot plays on each page. A game with no end is played for a few seconds.
fn play_out(game: &str, settings: &str, has_end: bool) {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let link = server.link(&format!("{game}/a?players=2&local=0&bots=1{settings}"));
        let mut pages = [(); 2].map(|()| {
            let mut page = browser.open("about:blank");
            page.inject("delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection");
            server.enter(|| page.go(&link));
            page
        });
        pages[1].wait_to_play_with(2);
        pages[1].play_ticks(if has_end { 5 } else { 240 });
        let is_over =
            |page: &mut Page| page.eval("/wins|takes the match|draw/.test(bar.innerText)") == true;
        while has_end && !is_over(&mut pages[1]) {
            pages[1].play_ticks(5);
        }
        pages[1].resize(700, 420, false);
        pages[1].screenshot("result");
        let first = download(&mut pages, "first");
        choose(&mut pages[0], "F6");
        pages[1].wait_until("/asks for a rematch/.test(bar.innerText)");
        pages[1].click("#bar [data-key=F6]");
        for page in &mut pages {
            page.wait_until("location.pathname.endsWith('a~2')");
            page.wait_to_play_with(2);
        }
        let tick_rate = open_replay(&first[0]).identity().tick_rate;
        pages[0].play_ticks((3 * tick_rate).into());
        let second = download(&mut pages, "second");
        assert_ne!(
            open_replay(&first[0]).match_id(),
            open_replay(&second[0]).match_id()
        );
        for [a, b] in [first, second] {
            assert_same_hashes(&[&a, &b], 2);
        }
    });
}

fn download(pages: &mut [Page; 2], name: &str) -> [String; 2] {
    [0, 1].map(|at| {
        assert_eq!(pages[at].status()["route"], "relay");
        pages[at].download(&format!("{name}-{at}"), |page| choose(page, "F12"))
    })
}

fn choose(page: &mut Page, key: &str) {
    page.click("#open-menu");
    page.click(&format!("#menu [data-key={key}]"));
}

#[test]
fn fighter() {
    play_out("fighter", "&set=wins=1&set=seconds=4", true);
}

#[test]
#[ignore = "a lap takes most of a minute"]
fn racer() {
    play_out("racer", "&set=laps=1", true);
}

#[test]
#[ignore = "a lap takes over a minute"]
fn rally() {
    play_out("rally", "&set=laps=1", true);
}

#[test]
#[ignore = "a round takes minutes"]
fn forts() {
    play_out("forts", "", true);
}

#[test]
#[ignore = "a game takes minutes"]
fn goose() {
    play_out("goose", "", true);
}

#[test]
#[ignore = "it shows nothing that the fighter does not"]
fn snowballs() {
    play_out("snowballs", "", false);
}

#[test]
#[ignore = "it shows nothing that the fighter does not"]
fn maze() {
    play_out("maze", "", false);
}
