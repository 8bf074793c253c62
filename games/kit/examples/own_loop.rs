//! Plays in a room from a loop of your own, with no macroquad: how another engine takes in instep.
//!
//! ```text
//! cargo run --example own_loop -- serve --no-page
//! cargo run --example own_loop -- http://localhost:8080/tug/a     (twice)
//! ```

mod tug;

use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use instep::net::transport::{Role, WebRtc};
use instep::net::{PeerState, Room, RoomConfig};
use instep::replay::Recorder;
use instep::{AnyWorld, App, Driver, Link, Rules, encode};
use tug::Tug;

fn main() -> anyhow::Result<ExitCode> {
    match std::env::args().nth(1).map(|first| first.parse()) {
        Some(Ok(link)) => play(&link).map(|()| ExitCode::SUCCESS),
        // A game with no view still has `serve`, `bot`, `sim`, `check` and `replay`.
        _ => Ok(App::new().with_game::<Tug>().run()),
    }
}

fn play(link: &Link) -> anyhow::Result<()> {
    let rules = Rules::of::<Tug>()?;
    let entropy = RandomState::new().hash_one(0);
    let room = Room::new(RoomConfig::new(rules.clone(), entropy))?;
    let url = link.signalling_url().context("give an http:// link")?;
    let transport = WebRtc::connect(&url, Role::Player);
    let mut driver = Driver::new(
        Box::new(room),
        Box::new(transport),
        Recorder::in_memory(&rules),
    );
    let mut devices = |_player, seat, tick, _: &dyn AnyWorld| encode(&tug::hammer(seat, tick));

    let start = Instant::now();
    while driver.session().report().state != PeerState::Gone {
        driver.advance(start.elapsed(), &mut devices)?;
        let session = driver.session_mut();
        while let Some(notice) = session.poll_notice() {
            eprintln!("\n{notice}");
        }
        // This game has no cues, but a loop must take them all the same.
        while session.poll_cue().is_some() {}
        if let Some(picture) = session.picture() {
            tug::draw(picture.current.typed());
        }
        if start.elapsed() > Duration::from_secs(10) {
            session.leave();
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    println!("The replay has {} bytes", driver.journal().bytes().len());
    Ok(())
}
