//! `--assets`, `asset`, and what `export` writes of a game's files.

use std::fs;
use std::process::Command;

use crate::harness::*;

const KESTREL: &str = include_str!("../../../fighter/assets/characters/kestrel.toml");
const DOJO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../kit/examples/dojo/assets");

fn write(path: &str, text: &str) {
    let path = folder().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn write_patch() {
    write(
        "patch/Characters/Kestrel.toml",
        &KESTREL.replace("walk = 3.8", "walk = 5"),
    );
}

#[test]
fn other_assets_make_another_match_unless_the_rules_read_the_same() {
    start_afresh();
    write_patch();
    write(
        "skin/characters/kestrel.toml",
        &KESTREL.replace('\n', " # mine\r\n"),
    );
    write(
        "broken/characters/third.toml",
        &KESTREL.replace("walk = 3.8", "walk = fast"),
    );
    instep("sim fighter --seconds 2 --assets patch --record .").ends_with(0);
    let recorded = fs::read_dir(folder())
        .unwrap()
        .flatten()
        .map(|it| it.file_name().into_string().unwrap());
    let name = recorded.filter(|it| it.ends_with(".replay")).min().unwrap();
    instep(&format!("replay verify {name} --assets patch")).ends_with(0);
    instep(&format!("replay verify {name}")).ends_with(0);
    let assets = |option| {
        instep(&format!("sim fighter --seconds 1 --record one{option}")).ends_with(0);
        open_replay("one/peer-1.replay").identity().assets
    };
    assert_ne!(assets(""), assets(" --assets patch"));
    assert_eq!(assets(""), assets(" --assets skin"));
    instep("check fighter --seconds 1 --assets patch").ends_with(0);
    let golden = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../replays/golden/fighter.replay"
    );
    instep(&format!("--assets skin replay verify {golden}")).ends_with(0);
    instep("sim fighter --assets broken")
        .ends_with(2)
        .says("characters/third.toml, line 5");
    instep("sim fighter --assets nowhere")
        .ends_with(2)
        .says("nowhere is not a folder");
}

#[test]
fn asset_says_what_a_file_is_or_what_it_lacks() {
    start_afresh();
    let facts = |path: &str| instep(&format!("asset --json {DOJO}/{path}")).report();
    let sprite = facts("fighters/moss.aseprite");
    assert_eq!(
        ["frames", "tags", "boxes"].map(|key| sprite[key].clone()),
        [22, 8, 3]
    );
    assert_eq!(
        ["width", "height"].map(|key| facts("stage.tmx")[key].clone()),
        [28, 12]
    );
    assert_eq!(facts("sounds/gong.ogg")["seconds"], 2.0);
    fs::copy(format!("{DOJO}/stage.tmx"), folder().join("stage.tmx")).unwrap();
    instep("asset stage.tmx")
        .ends_with(2)
        .says("tiles.png: there is no such asset");
    for name in [
        "a.ase", "a.json", "a.png", "a.tmx", "a.tsx", "a.wav", "a.ogg", "a.ttf", "a.txt",
    ] {
        write(name, "<RIFF");
        instep(&format!("asset {name}")).ends_with(2).says(name);
    }
}

#[test]
fn a_native_export_moves_with_its_assets_and_replaces_only_itself() {
    start_afresh();
    write_patch();
    // Outside the folder `debug`, a program exports itself and builds nothing.
    fs::hard_link(env!("CARGO_BIN_EXE_instep"), folder().join("instep")).unwrap();
    let run = |program: &str, arguments: &str| {
        Process::start(
            Command::new(folder().join(program))
                .args(arguments.split_whitespace())
                .env_remove("DISPLAY")
                .env_remove("WAYLAND_DISPLAY"),
        )
    };
    run("instep", "export patch --native")
        .ends_with(2)
        .says("files of its own");
    write("patch/old.txt", "");
    run("instep", "export game --native --assets patch").ends_with(0);
    fs::remove_file(folder().join("patch/old.txt")).unwrap();
    run("instep", "export game --native --assets patch").ends_with(0);
    fs::rename(folder().join("game"), folder().join("moved")).unwrap();
    assert!(!folder().join("moved/assets/fighter/old.txt").exists());
    run("moved/instep", "")
        .ends_with(2)
        .says("cannot open a window");
    write("moved/assets/fighter/Characters/Kestrel.toml", "");
    run("moved/instep", "")
        .ends_with(2)
        .says("kestrel.toml, line 1: the file is empty");
    ["instep", "moved/instep"]
        .iter()
        .for_each(|it| fs::remove_file(folder().join(it)).unwrap());
}

#[test]
fn a_page_fetches_its_assets_and_plays_on_them() {
    isolated(Needs::CHROMIUM, || {
        write_patch();
        write("patch/.secret", "hidden");
        instep("export site --assets patch").ends_with(0);
        let site = fs::read_to_string("site/site.json").unwrap();
        assert!(
            site.contains("Kestrel.toml") && !site.contains("basalt") && !site.contains("secret")
        );
        let (server, mut browser) = (
            Server::ready(instep("serve --no-open --page site")),
            Chromium::start(),
        );
        let link = server.link("fighter/a");
        let bot = server.enter(|| instep(&format!("bot {link} --json --assets patch")));
        let mut page = browser.open(&link);
        page.wait_to_play_with(2);
        page.play_ticks(130);
        assert_eq!(bot.stop()["desyncs"], 0);
        page.save_replay("page.replay");
        // It holds the assets that it was played on.
        instep("replay verify page.replay").ends_with(0);
    });
}
