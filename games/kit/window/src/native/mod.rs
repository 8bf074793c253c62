//! What a native window does around the [`Shell`], and the page does in HTML.

mod keep_alive;
mod open;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use instep_core::Tick;
use instep_peer::platform::{self, Recording, files, is_interrupted};
use instep_peer::{GameInfo, Games, Ghost, Match, Options, note, route_advice};
use instep_replay::{Replay, ReplayError};
use instep_view::{Area, CENTER, HEIGHT, KeyCode, SCREEN, fill, is_key_pressed, point, text};
use macroquad::input::{get_dropped_files, is_quit_requested, prevent_quit};
use macroquad::miniquad::window::clipboard_set;
use macroquad::texture::get_screen_data;
use macroquad::window::{next_frame, set_fullscreen};

use self::keep_alive::KeepAlive;
use self::open::open;
use crate::overlay::{self, FAINT, PANEL, button};
use crate::shell::{Hints, Shell};
use crate::viewer::{OpenFile, Viewer};

const HINTS: Hints = Hints {
    evidence: "F12 saves the evidence",
    keys: "F4  copy the link     F11  full screen     F12  save the replay",
};
/// How many ticks before a screenshot are drawn, so that cameras and effects are under way.
const DRAWN_TICKS: u32 = 30;

type RecordedMatch = Match<Option<Recording>>;

/// A picture of a match that bots play.
pub struct Screenshot {
    /// The PNG file to write.
    pub path: PathBuf,
    /// The tick to show.
    pub tick: Tick,
    /// The game's ticks a second.
    pub tick_rate: u32,
}

/// Shows a match until its window is closed, or until the `screenshot`. Tells whether it went well.
pub fn play(
    info: &GameInfo,
    options: &Options,
    mut game: RecordedMatch,
    ghost: Option<Ghost>,
    screenshot: Option<Screenshot>,
) -> anyhow::Result<bool> {
    let (mut shell, people) = (Shell::new(info, options, ghost, HINTS)?, options.people());
    if let (Match::Room(..), Some(advice)) = (&game, route_advice(options)) {
        shell.overlay.tell(advice);
    }
    let went_well = open(info.title, async move {
        game.begin();
        match screenshot {
            Some(screenshot) => take(&screenshot, &mut shell, &mut game).await?,
            None => game = run(&mut shell, game, people).await,
        }
        shell.ending.iter().for_each(|ending| note!("{ending}"));
        game.into_journal().map(Recording::finish).transpose()?;
        Ok(shell.ending.is_none())
    })?;
    Ok(went_well.unwrap_or(true))
}

/// Shows one replay, or two of a match, until the window is closed. It starts paused at `tick`, if given.
pub fn watch(games: Games, files: Vec<OpenFile>, tick: Option<Tick>) -> anyhow::Result<()> {
    let dropped = || {
        let files = get_dropped_files().into_iter();
        Vec::from_iter(
            files.filter_map(|file| Some((file.path?.display().to_string(), file.bytes?))),
        )
    };
    let frames = async move {
        let mut viewer = Viewer::new(games, ttf_noto_sans::BOLD);
        viewer.show(files, tick)?;
        viewer.run(dropped).await;
        Ok(())
    };
    open("instep replay", frames).map(drop)
}

async fn run(shell: &mut Shell, mut game: RecordedMatch, people: usize) -> RecordedMatch {
    prevent_quit();
    let (mut fullscreen, keep_alive) = (false, LazyCell::new(|| KeepAlive::start(people)));
    while !(is_quit_requested()
        || is_interrupted()
        || shell.ending.is_some() && is_key_pressed(KeyCode::Escape))
    {
        if is_key_pressed(KeyCode::F11) {
            fullscreen = !fullscreen;
            set_fullscreen(fullscreen);
        }
        tend_recording(shell, &mut game);
        shell.frame(&mut game, platform::now(), draw);
        if let Match::Room(peer, link) = game {
            let (peer, failure) = keep_alive.until(next_frame(), peer).await;
            shell.ending = shell.ending.take().or(failure.map(|it| it.to_string()));
            game = Match::Room(peer, link);
        } else {
            next_frame().await;
        }
    }
    while let Match::Room(peer, _) = &mut game
        && !peer.leave(platform::now())
    {
        shell.unseen_frame(&mut game, platform::now());
        std::thread::sleep(Duration::from_millis(5));
    }
    game
}

async fn take(
    screenshot: &Screenshot,
    shell: &mut Shell,
    game: &mut RecordedMatch,
) -> anyhow::Result<()> {
    let Screenshot {
        path,
        tick,
        tick_rate,
    } = screenshot;
    shell.autopilot();
    let (mut clock, mut drawn) = (Duration::ZERO, 0);
    // The font's atlas can be replaced in the middle of a first frame.
    while (game.report().confirmed < *tick || drawn < 2)
        && shell.ending.is_none()
        && !is_interrupted()
    {
        let left = tick.get().saturating_sub(game.report().confirmed.get());
        clock = match game {
            Match::Local(..) => {
                clock
                    + Duration::from_secs(left.min(1).into()).div_f64(f64::from(*tick_rate) - 1e-4)
            }
            Match::Room(..) => platform::now(),
        };
        if left > DRAWN_TICKS && matches!(game, Match::Local(..)) {
            shell.skip_frame(game, clock);
        } else {
            shell.frame(game, clock, draw);
            drawn += 1;
            next_frame().await;
        }
    }
    shell.frame(game, clock, draw);
    let mut image = get_screen_data();
    (image.get_image_data_mut().iter_mut()).for_each(|pixel| pixel[3] = u8::MAX);
    // macroquad panics where it cannot write.
    make_room_for_picture(path).with_context(|| format!("cannot write {}", path.display()))?;
    image.export_png(path.to_str().context("a screenshot's name must be UTF-8")?);
    Ok(())
}

/// A picture replaces an earlier one, but no replay.
fn make_room_for_picture(path: &Path) -> std::io::Result<()> {
    if !matches!(Replay::open(path), Err(ReplayError::NotAReplay)) {
        files::set_aside(path)?;
    }
    std::fs::File::create(path).map(drop)
}

fn tend_recording(shell: &mut Shell, game: &mut RecordedMatch) {
    let tick = game.report().confirmed;
    let Some(recording) = game.journal_mut() else {
        return;
    };
    if is_key_pressed(KeyCode::F12) {
        shell.overlay.tell(match recording.keep(tick) {
            Ok(path) => format!("Saved {}", path.display()),
            Err(error) => format!("{error:#}"),
        });
    }
    recording.catch_up();
    if let Some(news) = recording.take_news() {
        shell.overlay.tell(news);
    }
}

/// Draws what keeps the recording from its file, the room's link while it is of use, and why the
/// match was given up or has ended.
fn draw(shell: &mut Shell, game: &RecordedMatch, waiting: Option<&str>) {
    let recording = game.journal().as_ref();
    for notice in shell.gave_way.drain(..) {
        // In the terminal too, where the path stays.
        for line in [notice.to_string()]
            .into_iter()
            .chain(recording.map(Recording::where_kept))
        {
            note!("{line}");
            shell.overlay.tell(line);
        }
    }
    if let Some(trouble) = recording.and_then(Recording::trouble) {
        overlay::draw_warning(trouble);
    }
    if let Some(ending) = &shell.ending {
        return draw_ending(ending);
    }
    let Match::Room(_, invitation) = game else {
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
        game.report().ping_ms.is_none()
            && button("Copy link", Area::new(10.0, HEIGHT - 60.0, 110.0, 32.0))
    };
    if clicked || is_key_pressed(KeyCode::F4) {
        clipboard_set(&link);
        shell.overlay.tell("Link copied");
    }
}

/// Covers the game with why it is over.
fn draw_ending(reason: &str) {
    fill(SCREEN, PANEL);
    let lines = reason.replace(". ", ".\n");
    let size = 28.0 * (1200.0 / text(&lines, 28.0).width()).min(1.0);
    text(lines, size).centered().draw(point(CENTER.x, 300.0));
    text("Esc closes the window", 18.0)
        .centered()
        .color(FAINT)
        .draw(point(CENTER.x, 480.0));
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
