//! The Bevy example, which is built apart: `BEVY_RALLY` names its program.

use std::{env, process::Command};

use crate::harness::*;

#[test]
#[ignore = "it needs the example built, which takes a quarter of an hour, and Xvfb with Mesa"]
fn bevy_races_a_page_that_macroquad_draws() {
    isolated(Needs(&["chromium", "Xvfb", "xdotool"]), || {
        let program = env::var_os("BEVY_RALLY").expect("BEVY_RALLY names the program");
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let mut page = server.enter(|| browser.open(&server.link("rally/a?bots=2")));
        page.wait_to_play_with(3);
        page.key("KeyJ", true);
        let display = Process::start(Command::new("Xvfb").args(["-displayfd", "2"]));
        let display = format!(":{}", display.says("\n").stderr().trim());
        let mut bevy = Command::new(program);
        bevy.args(["play", &server.link("rally/a"), "--record", "bevy.replay"]);
        let mut bevy = Process::start(bevy.env("DISPLAY", &display));
        // Software draws a small window in time.
        let mut drive = Command::new("xdotool");
        let script =
            "search --sync --name ^Rally: windowsize 160 90 windowfocus keydown --window 0 Up";
        Process::start(drive.args(script.split(' ')).env("DISPLAY", &display)).ends_with(0);
        page.wait_to_play_with(4);
        (0..6).for_each(|_| page.play_ticks(600));
        page.save_replay("page.replay");
        bevy.interrupt();
        bevy.ends_with(0);
        assert!(kinds_of_input("page.replay")[3] > 1, "Bevy's keys drove");
        assert_same_hashes(&["page.replay", "bevy.replay"], 30);
    });
}
