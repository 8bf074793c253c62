//! `--screenshot`: a picture of a match that bots play.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use instep_core::Tick;
use instep_peer::platform::{files, is_interrupted};
use instep_replay::{Replay, ReplayError};
use instep_view::backend;
use macroquad::texture::get_screen_data;
use macroquad::window::next_frame;

use crate::running::Game;
use crate::{Error, Match, Setup, Status, Window, stock};

/// How many ticks before it are drawn, so that cameras and effects are under way.
const DRAWN_TICKS: u32 = 30;

/// A picture of a match that bots play.
pub struct Screenshot {
    /// The PNG file to write.
    pub path: PathBuf,
    /// The tick to show.
    pub tick: Tick,
}

impl Screenshot {
    pub(super) async fn take(self, window: Window, setup: Setup) -> Result<(), Error> {
        window.0.speaker.borrow_mut().volumes = crate::Volumes::SILENT;
        let mut game = Match::start(&window, setup)?;
        game.running.borrow_mut().autopilot = true;
        let tick_rate = f64::from(window.0.assets.borrow().rules.tick_rate());
        let (mut clock, mut drawn) = (Duration::ZERO, 0);
        loop {
            let left = self
                .tick
                .get()
                .saturating_sub(game.report().confirmed.get());
            let step = Duration::from_secs(left.min(1).into()).div_f64(tick_rate - 1e-4);
            clock += step;
            if advance(&game, clock, step) && left > DRAWN_TICKS && !is_interrupted() {
                let mut running = game.running.borrow_mut();
                running.time = clock.as_secs_f32();
                (running.game.iter_mut()).for_each(|it| while it.poll_cue().is_some() {});
                continue;
            }
            game.draw();
            stock::training(&mut game);
            stock::waiting(&game);
            stock::seats(&mut game);
            stock::ending(&game);
            super::present(&window);
            // The font's atlas can be replaced in the middle of a first frame.
            if left == 0 && drawn >= 2 || matches!(game.status(), Status::Over(_)) {
                return Ok(self.write(&window)?);
            }
            drawn += 1;
            next_frame().await;
        }
    }

    fn write(&self, window: &Window) -> anyhow::Result<()> {
        let mut image = get_screen_data();
        (image.get_image_data_mut().iter_mut()).for_each(|pixel| pixel[3] = u8::MAX);
        // macroquad panics where it cannot write.
        make_room_for_picture(&self.path)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        image.export_png(
            self.path
                .to_str()
                .context("a screenshot's name must be UTF-8")?,
        );
        if let troubles @ [_, ..] = &backend::troubles()[..] {
            window.0.failure.replace(Some(troubles.join("\n")));
        }
        Ok(())
    }
}

/// Brings a local match to `clock`, and tells whether it is one. A room goes by the real clock.
fn advance(game: &Match, clock: Duration, step: Duration) -> bool {
    let mut running = game.running.borrow_mut();
    running.is_played = matches!(running.game, Some(Game::Local(..)));
    if running.is_played {
        running.advance(&game.window, clock);
        game.window.0.elapsed.set(step.as_secs_f32());
    }
    running.is_played
}

/// A picture replaces an earlier one, but no replay.
fn make_room_for_picture(path: &Path) -> std::io::Result<()> {
    if !matches!(Replay::open(path), Err(ReplayError::NotAReplay)) {
        files::set_aside(path)?;
    }
    std::fs::File::create(path).map(drop)
}

#[test]
fn a_screenshot_replaces_a_picture_but_no_replay() {
    let folder = tempfile::tempdir().unwrap();
    let rules = instep_core::Rules::of::<crate::test_game::Walk>().unwrap();
    let replay = instep_replay::save(&rules, &*rules.start(1, &[]).unwrap());
    let path = folder.path().join("a.png");
    for bytes in [b"\x89PNG", &replay[..]] {
        std::fs::write(&path, bytes).unwrap();
        make_room_for_picture(&path).unwrap();
    }
    assert_eq!(std::fs::read(path.with_extension("1.png")).unwrap(), replay);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
