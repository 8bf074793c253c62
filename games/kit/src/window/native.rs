//! What a native window does around the [`Shell`], and the page does in HTML.

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use instep_netcode::Notice;
use instep_replay::{Replay, ReplayError};
use macroquad::input::{is_quit_requested, prevent_quit};
use macroquad::miniquad::window::clipboard_set;
use macroquad::texture::get_screen_data;
use macroquad::window::{next_frame, set_fullscreen};

use super::overlay::{self, FAINT, button};
use super::unattended::Unattended;
use super::{Match, Shell};
use crate::cli::{Verdict, is_interrupted};
use crate::recording::Recording;
use crate::view::{Area, CENTER, HEIGHT, KeyCode, is_key_pressed, point, text};
use crate::{files, platform};

pub const EVIDENCE: &str = "F12 saves the evidence";
/// How many ticks before a screenshot are drawn, so that cameras and effects are under way.
const DRAWN_TICKS: u32 = 30;

/// Plays until the window is closed.
pub(crate) async fn play(mut shell: Shell) -> anyhow::Result<Verdict> {
    prevent_quit();
    let (mut fullscreen, unattended) = (false, Unattended::start(shell.people()));
    while !(is_quit_requested()
        || is_interrupted()
        || shell.ending.is_some() && is_key_pressed(KeyCode::Escape))
    {
        if is_key_pressed(KeyCode::F11) {
            fullscreen = !fullscreen;
            set_fullscreen(fullscreen);
        }
        if is_key_pressed(KeyCode::F12) {
            keep_recording(&mut shell);
        }
        if let Some(tape) = shell.game.tape_mut() {
            tape.catch_up();
            if let Some(news) = tape.take_news() {
                shell.overlay.tell(news);
            }
        }
        shell.frame(platform::now());
        let (mut rest, game) = shell.exchange(());
        let game = match game {
            Match::Room(peer, link) => {
                let (peer, failure) = unattended.until(next_frame(), peer).await;
                rest.ending = rest.ending.or(failure.map(|it| it.to_string()));
                Match::Room(peer, link)
            }
            local => {
                next_frame().await;
                local
            }
        };
        (shell, ()) = rest.exchange(game);
    }
    while let Match::Room(peer, _) = &mut shell.game
        && !peer.leave(platform::now())
    {
        shell.unseen_frame(platform::now());
        std::thread::sleep(Duration::from_millis(5));
    }
    finish(shell)
}

/// Lets bots play `ticks` ticks, and writes the picture then as a PNG.
pub(crate) async fn screenshot(
    mut shell: Shell,
    ticks: u32,
    tick_rate: u32,
    path: &Path,
) -> anyhow::Result<Verdict> {
    shell.autopilot();
    let mut clock = Duration::ZERO;
    let mut drawn = 0;
    // The font's atlas can be replaced in the middle of a first frame.
    while (shell.game.report().confirmed.get() < ticks || drawn < 2)
        && shell.ending.is_none()
        && !is_interrupted()
    {
        let left = ticks.saturating_sub(shell.game.report().confirmed.get());
        clock = match shell.game {
            Match::Local(..) => {
                clock + Duration::from_secs(left.min(1).into()).div_f64(f64::from(tick_rate) - 1e-4)
            }
            Match::Room(..) => platform::now(),
        };
        if left > DRAWN_TICKS && matches!(shell.game, Match::Local(..)) {
            shell.skip_frame(clock);
        } else {
            shell.frame(clock);
            drawn += 1;
            next_frame().await;
        }
    }
    shell.frame(clock);
    let mut image = get_screen_data();
    image
        .get_image_data_mut()
        .iter_mut()
        .for_each(|pixel| pixel[3] = u8::MAX);
    // macroquad panics where it cannot write.
    make_room_for_picture(path).with_context(|| format!("cannot write {}", path.display()))?;
    image.export_png(path.to_str().context("a screenshot's name must be UTF-8")?);
    finish(shell)
}

/// A picture replaces an earlier one, but no replay.
fn make_room_for_picture(path: &Path) -> std::io::Result<()> {
    if !matches!(Replay::open(path), Err(ReplayError::NotAReplay)) {
        files::set_aside(path)?;
    }
    std::fs::File::create(path).map(drop)
}

fn finish(shell: Shell) -> anyhow::Result<Verdict> {
    shell.ending.iter().for_each(|ending| eprintln!("{ending}"));
    shell
        .game
        .into_tape()
        .map(|tape| tape.finish())
        .transpose()?;
    Ok(Verdict::passed_if(shell.ending.is_none()))
}

fn keep_recording(shell: &mut Shell) {
    let tick = shell.game.report().confirmed;
    match shell.game.tape().as_ref().map(|tape| tape.keep(tick)) {
        Some(Ok(path)) => shell.overlay.tell(format!("Saved {}", path.display())),
        Some(Err(error)) => shell.overlay.tell(format!("{error:#}")),
        None => {}
    }
}

/// Says why the match was given up and where it is kept, in the terminal too, where the path stays.
pub(super) fn tell_gave_way(shell: &mut Shell, notice: &Notice) {
    let kept = shell.game.tape().as_ref().map(Recording::where_kept);
    for line in [notice.to_string()].into_iter().chain(kept) {
        eprintln!("{line}");
        shell.overlay.tell(line);
    }
}

/// Draws what keeps the recording from its file, the room's link while it is of use, and why the
/// match ended.
pub(super) fn draw(shell: &mut Shell, waiting: Option<&str>) {
    if let Some(tape) = shell.game.tape() {
        tape.trouble().into_iter().for_each(overlay::draw_warning);
    }
    if let Some(ending) = &shell.ending {
        return overlay::draw_ending(ending);
    }
    let Match::Room(_, invitation) = &shell.game else {
        return;
    };
    let link = invitation.to_string();
    let clicked = if waiting.is_some() {
        text("Send this link to a friend", 18.0)
            .centered()
            .color(FAINT)
            .draw(point(CENTER.x, 450.0));
        let size = 24.0 * (1200.0 / text(&link, 24.0).width()).min(1.0);
        text(&link, size).centered().draw(point(CENTER.x, 486.0));
        button("Copy link", Area::new(CENTER.x - 90.0, 526.0, 180.0, 44.0))
    } else {
        shell.game.report().ping_ms.is_none()
            && button("Copy link", Area::new(10.0, HEIGHT - 60.0, 110.0, 32.0))
    };
    if clicked || is_key_pressed(KeyCode::F4) {
        clipboard_set(&link);
        shell.overlay.tell("Link copied");
    }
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
