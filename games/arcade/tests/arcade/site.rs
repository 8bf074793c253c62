//! What a site is made of: how it is built and sent, and how much of it a player and a developer need.

use std::os::unix::fs::PermissionsExt;
use std::{fs, process::Command};

use serde_json::Value;

use crate::harness::*;

/// Each file that the page has fetched, with its size as it was sent.
const FETCHED: &str =
    "['navigation', 'resource'].flatMap((kind) => performance.getEntriesByType(kind))";

#[test]
fn the_fighters_page_is_small_and_fetches_the_whole_font_only_for_other_scripts() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let has_whole_font = format!("{FETCHED}.some((it) => it.name.endsWith('whole.ttf'))");
        let mut page = browser.open(&server.link("fighter/a?name=Zo%C3%AB&bots=1"));
        page.wait_to_play_with(2);
        page.play_ticks(60);
        let bytes = page.eval(&format!(
            "{FETCHED}.reduce((sum, it) => sum + it.encodedBodySize, 0)"
        ));
        println!("the fighter's page is {bytes} bytes");
        assert!(
            (300_000..=700_000).contains(&bytes.as_u64().unwrap()),
            "{bytes}"
        );
        assert_eq!(page.eval(&has_whole_font), false);

        page.go(&server.link("maze?name=%D0%96%D0%B5%D0%BD%D1%8F"));
        page.wait_until(&has_whole_font);
        page.resize(1280, 760, false);
        page.play_ticks(30);
        page.screenshot("cyrillic");
    });
}

#[test]
fn files_are_sent_compressed_to_keep_and_pages_that_name_them_are_not_kept() {
    isolated(Needs::CHROMIUM, || {
        sh(&format!(
            "cp -r '{}' site; mkdir site/.git; echo secret > site/.git/config",
            page_folder().display()
        ));
        let server = Server::ready(instep("serve --no-open --page site"));
        let build: Value = serde_json::from_str(&server.get("instep.build/maze")).unwrap();
        let wasm = format!("{}/game_bg.wasm", build["page"].as_str().unwrap());
        let (head, small) = server.answer(&wasm, "Accept-Encoding: gzip\r\n");
        for header in [
            "content-encoding: gzip",
            "application/wasm",
            "immutable",
            "vary: accept-encoding",
        ] {
            assert!(head.contains(header), "{head}");
        }
        let (_, whole) = server.answer(&wasm, "");
        assert!(whole.starts_with(b"\0asm") && whole.len() > 2 * small.len());
        assert_eq!(server.answer(&wasm, "Range: bytes=1-3\r\n").1, b"asm");
        for path in ["", "play.html", "maze/a", "maze/.a", "site.json"] {
            let (head, _) = server.answer(path, "");
            assert!(
                head.contains(" 200 ") && head.contains("no-cache"),
                "{path}: {head}"
            );
        }
        for path in [
            ".git/config",
            "%2egit/config",
            "x/../.git/config",
            "instep.files/x/y",
            "instep.build/chess",
        ] {
            let (head, _) = server.answer(path, "");
            assert!(
                head.contains(" 404 ") && head.contains("no-cache"),
                "{path}: {head}"
            );
        }
    });
}

#[test]
fn a_page_is_built_when_asked_for_and_shows_how_far_that_is_and_if_it_fails() {
    isolated(Needs::CHROMIUM, || {
        // This cargo reports one crate, and fails once the test lets it.
        let artifact = r#"{"reason":"compiler-artifact","package_id":"a","manifest_path":"a","features":[],"filenames":[],"fresh":true,
            "target":{"name":"a","kind":["lib"],"src_path":"a"},
            "profile":{"opt_level":"0","debug_assertions":true,"overflow_checks":true,"test":false}}"#;
        let (here, cargo) = (folder(), folder().join("cargo"));
        let script = format!(
            "#!/bin/sh\ncase $1 in\nbuild) echo '{}'; until [ -e '{}/fail' ]; do sleep 0.1; done; exit 1;;\n\
             tree) printf 'a v1\\nb v1\\nb v1 (*)\\nc v1\\n';;\n*) exec '{}' \"$@\";;\nesac\n",
            artifact.replace('\n', ""),
            here.display(),
            env!("CARGO")
        );
        fs::write(&cargo, script).unwrap();
        fs::set_permissions(&cargo, fs::Permissions::from_mode(0o755)).unwrap();
        let mut serve = Command::new(env!("CARGO_BIN_EXE_instep"));
        serve
            .args(["serve", "--no-open"])
            .env("CARGO", cargo)
            .env("CARGO_TARGET_DIR", &here);
        let server = Server::ready(Process::start(&mut serve));

        let mut browser = Chromium::start();
        let mut page = browser.open(&server.link(""));
        page.wait_until("document.querySelectorAll('.game').length === 7");
        assert!(!server.process.stderr().contains("Building"));
        page.resize(800, 500, false);
        page.go(&server.link("goose/a"));
        page.wait_until("document.querySelector('progress').position === 1 / 3");
        page.screenshot("building");
        fs::write("fail", "").unwrap();
        page.wait_until("instep.status().error?.includes('did not build')");
        let said = server
            .process
            .says("does not build for this target")
            .stderr();
        assert_eq!(said.matches("Building the page").count(), 1, "{said}");
    });
}

/// For this, Cargo.lock holds `half` at 2.4 and `flate2` at 1.1.9: later ones bring three crates more.
#[test]
fn a_new_game_compiles_at_most_200_crates() {
    fs::remove_dir_all(folder()).ok();
    instep("new chase").ends_with(0);
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--edges=no-dev", "--prefix=none"]);
    let tree = tree.current_dir(folder().join("chase")).output().unwrap();
    let tree = String::from_utf8(tree.stdout).unwrap();
    let crates = std::collections::BTreeSet::from_iter(
        tree.lines().filter_map(|line| line.split(" (").next()),
    );
    assert!((100..=200).contains(&crates.len()), "{crates:#?}");
    for absent in ["ggrs", "matchbox_socket", "instep-bench"] {
        assert!(!tree.contains(absent), "{absent}");
    }
}
