//! The real bugs of the `orchard` example, traced across processes and platforms.

use std::path::Path;
use std::process::Command;

use instep::replay::Event;
use instep::{Origin, SeatChange};
use serde_json::Value;

use crate::harness::*;

const NEEDS: Needs = Needs(&["chromium", "node"]);

fn program() -> Command {
    let path = Path::new(env!("CARGO_BIN_EXE_instep")).with_file_name("examples/orchard");
    assert!(
        path.is_file(),
        "`cargo test` builds the example, but not with --test; run `cargo build -p instep-arcade --examples`"
    );
    Command::new(path)
}

fn orchard(arguments: &str) -> Process {
    Process::start(program().args(arguments.split(' ')))
}

/// Runs the example, which must find a fault, and reads its report.
#[track_caller]
fn finding(arguments: &str) -> Value {
    serde_json::from_str(&orchard(arguments).ends_with(1).stdout()).unwrap()
}

#[track_caller]
fn assert_only_pickers_differ(report: &Value, field: &str) {
    let is_it = |found: &Value| {
        let starts = |key: &str, start| found[key].as_str().unwrap().starts_with(start);
        starts("entity", "Picker#") && starts("field", field)
    };
    let differences = report["differences"].as_array().unwrap();
    assert!(
        !differences.is_empty() && differences.iter().all(is_it),
        "{report:#}"
    );
}

#[test]
fn check_finds_a_static_that_a_prediction_filled() {
    orchard("check --seconds 6").ends_with(0);
    let fault = &finding("check --seconds 6 --set cached=true --json")["fault"];
    assert!(
        fault["kind"] == "rerun" && fault["tick"] == 300,
        "{fault:#}"
    );
    assert_only_pickers_differ(fault, "at.");
}

/// Builds the example's page, and with it checks the rules.
fn check_in_wasm() {
    // Not as a `Process`, which may not take as long as a build.
    let build = program()
        .args(["check", "--wasm", "--seconds", "1"])
        .output()
        .unwrap();
    assert!(
        build.status.success(),
        "{}",
        String::from_utf8_lossy(&build.stderr)
    );
    let fault = &finding("check --seconds 6 --wasm --json")["fault"];
    assert!(fault["kind"] == "wasm" && fault["tick"] == 300, "{fault:#}");
    assert_only_pickers_differ(fault, "apples");
}

#[test]
fn what_differs_in_wasm_is_found_by_check_and_traced_between_a_page_and_a_bot() {
    isolated_after(NEEDS, check_in_wasm, || {
        let server = Server::ready(orchard("serve --no-open --port 8080"));
        let (link, mut browser) = (server.link("orchard/a"), Chromium::start());
        let mut bot = server.enter(|| orchard(&format!("bot {link} --json --record bot.replay")));
        let mut page = browser.open(&link);
        page.wait_to_play_with(2);
        wait_for("the page to be repaired", || {
            page.save_replay("page.replay");
            let replay = open_replay("page.replay");
            let is_repair = |(_, event): &(_, Event)| *event == Event::Began(Origin::Repaired);
            replay
                .events()
                .iter()
                .any(is_repair)
                .then_some(())
                .ok_or("no repair")
        });
        page.wait_to_play_with(2);
        page.wait_until("/Save the evidence/.test(bar.innerText)");
        let evidence = page.download("evidence", |page| page.click("#bar [data-key=F12]"));
        bot.says("games differed at tick");
        bot.interrupt();
        bot.ends_with(1);

        let replay = open_replay("bot.replay");
        let is_join =
            |(_, event): &&(_, Event)| matches!(event, Event::Seat(_, SeatChange::Joined { .. }));
        let (company, _) = replay.events().iter().filter(is_join).nth(1).unwrap();
        let alone = format!("diff {evidence}");
        for command in ["diff bot.replay page.replay", "verify page.replay", &alone] {
            let report = finding(&format!("replay {command} --json"));
            let waited = report["tick"].as_u64().unwrap() + 1 - u64::from(company.get());
            assert_eq!(
                waited % 600,
                300,
                "apples fall on no other tick: {report:#}"
            );
            assert_only_pickers_differ(&report, "apples");
            assert_eq!(
                report["messages"].as_array().unwrap().len(),
                2,
                "{report:#}"
            );
        }
    });
}
