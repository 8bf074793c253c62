//! Two peers fight over WebRTC, on ggrs and in a room.

use std::path::Path;

use instep::state::Value;
use instep_fighter::Fight;

use crate::harness::*;

const LEAST_FULL_HEALTH: u64 = 900;

fn two_pages_fight(path: &str) {
    let (server, mut browser) = (Server::with_page(), Chromium::start());
    let mut one = server.enter(|| browser.open(&server.link(path)));
    one.wait_until(&format!(
        "waiting.checkVisibility() && link.value === '{}'",
        server.link(path)
    ));
    let mut two = browser.open(&server.link(path));
    one.wait_to_play_with(2);
    two.wait_to_play_with(2);
    let rules = instep::Rules::of::<Fight>().unwrap();
    two.key("ArrowLeft", true);
    wait_for("a blow to land", || {
        one.mash();
        two.tap("KeyK");
        one.save_replay("one.replay");
        let replay = open_replay("one.replay");
        let world = replay.dump(replay.last_tick(), Some(&rules)).unwrap();
        (world
            .entities()
            .filter_map(|entity| entity.value.field("health")))
        .any(|health| matches!(health, Value::Unsigned(_, ..LEAST_FULL_HEALTH)))
        .then_some(())
        .ok_or("nobody hurt")
    });
    one.screenshot("one");
    one.save_replay("one.replay");
    two.save_replay("two.replay");
    assert_same_hashes(&["one.replay", "two.replay"], 2);
    assert!(
        kinds_of_input("two.replay").iter().all(|&kinds| kinds > 1),
        "both played"
    );
}

#[test]
fn two_pages_fight_in_a_room() {
    isolated(Needs::CHROMIUM, || two_pages_fight("fighter/a?players=2"));
}

#[test]
fn two_pages_fight_on_ggrs() {
    isolated(Needs::CHROMIUM, || {
        two_pages_fight("fighter/a?netcode=ggrs&players=2")
    });
}

#[test]
fn a_page_fights_a_native_bot_on_ggrs_and_is_told_when_it_leaves() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = server.enter(|| browser.open(&server.link("fighter/a?netcode=ggrs")));
        let bot = server.bot("fighter/a?netcode=ggrs", "bot");
        page.wait_to_play_with(2);
        page.mash();
        page.play_ticks(150);
        bot.stop();
        page.wait_until(
            "failure.checkVisibility() && failure.innerText.includes('other player left')",
        );
        page.save_replay("page.replay");
        assert_same_hashes(&["bot.replay", "page.replay"], 2);
    });
}

#[test]
#[ignore = "plays a whole match in real time, about four minutes"]
fn two_bots_play_a_recorded_match_to_its_end() {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/inputs");
    assert!(
        inputs.is_dir(),
        "this needs fight-1.csv and fight-2.csv in {}",
        inputs.display()
    );
    isolated(Needs::NETWORK, || {
        let server = Server::bare("");
        let start = |netcode: &str, seat| {
            let (link, file) = (
                server.link(&format!("fighter/{netcode}")),
                format!("fight-{seat}.csv"),
            );
            std::fs::copy(inputs.join(&file), &file).unwrap();
            let flags = format!(
                "--netcode {netcode} --players 2 --inputs {file} --record {netcode}-{seat}.replay"
            );
            server.enter(|| instep(&format!("bot {link} {flags} --json")))
        };
        let bots = [
            start("ggrs", 1),
            start("ggrs", 2),
            start("room", 1),
            start("room", 2),
        ];
        let rows = std::fs::read_to_string("fight-1.csv")
            .unwrap()
            .lines()
            .count() as u64
            - 1;
        std::thread::sleep(std::time::Duration::from_secs(rows / 60));
        for report in bots.map(Process::report) {
            println!("{report}");
            assert!(report["confirmed"].as_u64().unwrap() >= rows);
        }
        assert_same_hashes(&["ggrs-1.replay", "ggrs-2.replay"], rows as usize / 60);
        assert_same_hashes(&["room-1.replay", "room-2.replay"], rows as usize / 60);
    });
}
