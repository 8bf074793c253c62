//! The replay viewer, natively and in the page.
//!
//! | Module | Holds |
//! |---|---|
//! | `deck`, `reel` | what is on show, and one file of it |
//! | `stage`, `controls`, `inspector` | the pictures, the bar below them and the panel beside them |
//! | `skins` | the widgets' colours |

mod controls;
mod deck;
mod inspector;
mod reel;
mod skins;
mod stage;

use anyhow::{Context, ensure};
use instep_core::Tick;
use instep_replay::Replay;
use macroquad::time::get_frame_time;
use macroquad::ui::root_ui;
use macroquad::window::{clear_background, next_frame};

use self::controls::Controls;
use self::deck::{Action, Deck};
use self::skins::{FAINT, PANEL, Skins, WRONG};
use crate::view::{Area, BLACK, CENTER, WIDTH, fill, point, screen, text};
use crate::window::Speaker;
use crate::{App, replay};

/// A file, and the line of its history that is on show.
#[derive(Clone)]
pub(crate) struct Shown {
    name: String,
    file: Replay,
    branch: usize,
    line: Replay,
}

impl Shown {
    /// `branch` is 0 for the main line.
    pub fn new(name: String, file: Replay, branch: usize) -> anyhow::Result<Self> {
        let line = replay::line(&file, branch).with_context(|| name.clone())?;
        Ok(Self {
            name,
            file,
            branch,
            line,
        })
    }
}

pub(crate) struct Viewer {
    app: App,
    /// The one or two files on show.
    files: Vec<Shown>,
    deck: Option<Deck>,
    /// Why the last file or tick could not be shown.
    trouble: Option<String>,
    controls: Controls,
    skins: Skins,
    speaker: Speaker,
}

impl Viewer {
    /// Needs the window to be open.
    pub fn new(app: App) -> Self {
        let skins = Skins::new();
        root_ui().push_skin(&skins.plain);
        let (files, deck, trouble, controls) = Default::default();
        Self {
            app,
            files,
            deck,
            trouble,
            controls,
            skins,
            speaker: Speaker::new(),
        }
    }

    /// Shows one file, or two of a match. `tick` overrides where it starts, and pauses there.
    pub fn show(&mut self, files: Vec<Shown>, tick: Option<Tick>) -> anyhow::Result<()> {
        ensure!(
            files.len() <= 2,
            "the viewer takes one file, or two to compare"
        );
        let first = files.first().context("no file was given")?;
        let entry = self
            .app
            .pick(Some(&first.file.identity().game))
            .with_context(|| first.name.clone())?;
        let named = |shown: &Shown| {
            (
                replay::line_name(&shown.name, shown.branch),
                shown.line.clone(),
            )
        };
        let lines = Vec::from_iter(files.iter().map(named));
        let mut deck = Deck::new(&lines, entry.rules()?, entry.view()?)?;
        if let Some(tick) = tick {
            deck.playing = false;
            deck.act(Action::Seek(tick))?;
        }
        (self.files, self.deck, self.trouble) = (files, Some(deck), None);
        Ok(())
    }

    /// Shows files that were dropped. One that belongs to the match on show is compared with it.
    fn receive(&mut self, dropped: Vec<(String, Vec<u8>)>) -> anyhow::Result<()> {
        let open = |(name, bytes): (String, Vec<u8>)| {
            let replay = Replay::from_bytes(bytes).with_context(|| name.clone())?;
            Shown::new(name, replay, 0)
        };
        let mut files = dropped
            .into_iter()
            .map(open)
            .collect::<Result<Vec<_>, _>>()?;
        if let ([shown], [new]) = (&self.files[..], &files[..])
            && is_same_match(&shown.line, &new.line)
        {
            files.insert(0, self.files[0].clone());
        }
        self.show(files, None)
    }

    /// Goes on to the first file's next branch, and from its last to its main line.
    fn show_next_branch(&mut self) -> anyhow::Result<()> {
        let first = &mut self.files[0];
        let next = (first.branch + 1) % (first.file.branches().len() + 1);
        *first = Shown::new(first.name.clone(), first.file.clone(), next)?;
        // If this one cannot be shown, the last does not stay under its number.
        self.deck = None;
        self.show(self.files.clone(), None)
    }

    /// Draws frames until the window closes.
    pub async fn run(mut self) {
        loop {
            let dropped = dropped_files();
            let received = if dropped.is_empty() {
                Ok(())
            } else {
                self.receive(dropped)
            };
            if let Err(error) = received.and(self.frame()).and(self.choose_branch()) {
                self.trouble = Some(format!("{error:#}"));
            }
            self.draw_words();
            next_frame().await;
        }
    }

    fn choose_branch(&mut self) -> anyhow::Result<()> {
        let [_, bar, _] = arrange(screen::window());
        let is_asked = (self.files.first()).is_some_and(|first| {
            controls::next_branch(first.branch, first.file.branches().len(), bar)
        });
        if is_asked {
            self.show_next_branch()
        } else {
            Ok(())
        }
    }

    fn frame(&mut self) -> anyhow::Result<()> {
        let Some(deck) = &mut self.deck else {
            clear_background(PANEL);
            return Ok(());
        };
        clear_background(BLACK);
        let [stage, bar, side] = arrange(screen::window());
        let advanced = deck.advance(get_frame_time());
        let actions = [
            stage::show(deck, stage),
            self.controls.show(deck, bar),
            inspector::show(deck, &self.skins, side),
        ];
        let mut sounds = deck
            .reels
            .iter()
            .map(|reel| reel.outbox.take_sounds())
            .collect::<Vec<_>>();
        let audible = deck.playing && deck.speed() <= 2.0;
        self.speaker.play(if audible {
            sounds.swap_remove(0)
        } else {
            Vec::new()
        });
        for action in actions.into_iter().flatten() {
            self.trouble = None;
            deck.act(action)?;
        }
        advanced
    }

    fn draw_words(&self) {
        screen::begin(screen::window());
        if self.files.is_empty() {
            text("Drop a replay here", 44.0).centered().draw(CENTER);
            let hint = "or two of one match, to see where they first differ";
            text(hint, 22.0)
                .color(FAINT)
                .centered()
                .draw(CENTER + point(0.0, 50.0));
        }
        if let Some(trouble) = &self.trouble {
            let lines = trouble.replace(". ", ".\n").replace(": ", ":\n");
            let height = 26.0 * lines.lines().count() as f32 + 16.0;
            fill(Area::new(0.0, 0.0, WIDTH, height), PANEL);
            for (line, row) in lines.lines().zip(0_u8..) {
                text(line, 18.0)
                    .color(WRONG)
                    .draw(point(20.0, 21.0 + 26.0 * f32::from(row)));
            }
        }
    }
}

/// The stage, the bar below it and the panel beside both.
fn arrange(window: Area) -> [Area; 3] {
    let (w, h) = (
        window.w - inspector::WIDTH.min(window.w / 3.0),
        window.h - controls::HEIGHT,
    );
    [
        Area::new(0.0, 0.0, w, h),
        Area::new(0.0, h, w, controls::HEIGHT),
        Area::new(w, 0.0, window.w - w, window.h),
    ]
}

fn is_same_match(a: &Replay, b: &Replay) -> bool {
    a.identity() == b.identity() && a.match_id() == b.match_id()
}

#[cfg(target_arch = "wasm32")]
use crate::page::dropped_replays as dropped_files;

#[cfg(not(target_arch = "wasm32"))]
fn dropped_files() -> Vec<(String, Vec<u8>)> {
    let dropped = macroquad::input::get_dropped_files().into_iter();
    dropped
        .filter_map(|file| Some((file.path?.display().to_string(), file.bytes?)))
        .collect()
}
