//! The replay viewer, natively and in the page.
//!
//! | Module | Holds |
//! |---|---|
//! | `state`, `pane` | what is on show, and one file of it |
//! | `stage`, `controls`, `inspector` | the pictures, the bar below them and the panel beside them |
//! | `takeover` | playing on from the tick on show |
//! | `skins` | the widgets' colours |

mod controls;
mod inspector;
mod pane;
mod skins;
mod stage;
mod state;
mod takeover;

use std::time::Duration;

use anyhow::{Context, ensure};
use instep_core::Tick;
use instep_peer::{Games, branch_name};
use instep_replay::Replay;
use instep_view::{Area, BLACK, CENTER, WIDTH, backend, fill, point, text};
use macroquad::time::get_frame_time;
use macroquad::ui::root_ui;
use macroquad::window::clear_background;

use self::controls::Controls;
use self::skins::{FAINT, PANEL, Skins, WRONG};
use self::state::{Action, ViewerState};
use crate::assets::Assets;
use crate::audio::Speaker;
use crate::conf::view_of;
use crate::window::Frames;
use crate::{Window, overlay};

/// A file, and the line of its history that is on show.
#[derive(Clone)]
pub struct OpenFile {
    name: String,
    file: Replay,
    branch: usize,
    line: Replay,
}

impl OpenFile {
    /// `branch` is 0 for the main line.
    pub fn new(name: String, file: Replay, branch: usize) -> anyhow::Result<Self> {
        let line = instep_peer::branch(&file, branch).with_context(|| name.clone())?;
        Ok(Self {
            name,
            file,
            branch,
            line,
        })
    }
}

pub struct Viewer {
    games: Games,
    /// Whether files are shown as the assets of the moment play their inputs.
    is_watched: bool,
    assets: Option<Assets>,
    /// The one or two files on show.
    files: Vec<OpenFile>,
    state: Option<ViewerState>,
    /// Why the last file or tick could not be shown.
    trouble: Option<String>,
    controls: Controls,
    skins: Skins,
    speaker: Speaker,
}

impl Viewer {
    /// Needs the window to be open.
    pub fn new(games: Games, font: &[u8], is_watched: bool) -> Self {
        let skins = Skins::new(font);
        root_ui().push_skin(&skins.plain);
        let (files, state, trouble, controls) = Default::default();
        Self {
            games,
            is_watched,
            assets: None,
            files,
            state,
            trouble,
            controls,
            skins,
            speaker: Speaker::new(""),
        }
    }

    /// Shows one file, or two of a match. `tick` overrides where it starts, and pauses there.
    pub fn show(&mut self, files: Vec<OpenFile>, tick: Option<Tick>) -> anyhow::Result<()> {
        ensure!(
            files.len() <= 2,
            "the viewer takes one file, or two to compare"
        );
        let first = files.first().context("no file was given")?;
        let game = self
            .games
            .of_replay(&first.file)
            .with_context(|| first.name.clone())?;
        let assets = Assets::new(game, self.is_watched)?;
        if self
            .assets
            .as_ref()
            .is_none_or(|it| it.info.name != game.name)
        {
            self.speaker.volumes = Speaker::new(game.name).volumes;
        }
        self.assets = Some(assets);
        self.stage(files, tick)
    }

    fn stage(&mut self, files: Vec<OpenFile>, tick: Option<Tick>) -> anyhow::Result<()> {
        let Assets { info, rules, .. } = self.assets.as_ref().context("no file was given")?;
        let named = |shown: &OpenFile| {
            let name = branch_name(&shown.name, shown.branch);
            match self.is_watched {
                true => Ok((
                    name,
                    shown
                        .line
                        .restaged(rules)
                        .with_context(|| shown.name.clone())?,
                )),
                false => Ok((name, shown.line.clone())),
            }
        };
        let lines = files
            .iter()
            .map(named)
            .collect::<anyhow::Result<Vec<_>>>()?;
        let mut state = ViewerState::new(&lines, rules.clone(), view_of(info)?)?;
        if let Some(tick) = tick {
            state.playing = false;
            state.act(Action::Seek(tick))?;
        }
        (self.files, self.state, self.trouble) = (files, Some(state), None);
        Ok(())
    }

    /// Shows files that were dropped. One that belongs to the match on show is compared with it.
    fn receive(&mut self, dropped: Vec<(String, Vec<u8>)>) -> anyhow::Result<()> {
        let open = |(name, bytes): (String, Vec<u8>)| {
            let replay = Replay::from_bytes(bytes).with_context(|| name.clone())?;
            OpenFile::new(name, replay, 0)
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
        *first = OpenFile::new(first.name.clone(), first.file.clone(), next)?;
        // If this one cannot be shown, the last does not stay under its number.
        self.state = None;
        self.show(self.files.clone(), None)
    }

    /// Draws one frame. `dropped` has the name and bytes of each new file. If the player takes the
    /// recording over, it gives a window and its shell, to run before the next frame.
    pub fn frame(
        &mut self,
        dropped: Vec<(String, Vec<u8>)>,
        now: Duration,
    ) -> Option<(Window, Frames)> {
        let received = if dropped.is_empty() {
            Ok(())
        } else {
            self.receive(dropped)
        };
        let outcome = received.and(self.refresh(now)).and(self.draw());
        let outcome = outcome.and(self.choose_branch()).and(self.take_over());
        if let Err(error) = &outcome {
            self.trouble = Some(format!("{error:#}"));
        }
        self.draw_words();
        outcome.ok().flatten()
    }

    fn take_over(&mut self) -> anyhow::Result<Option<(Window, Frames)>> {
        let (Some(state), Some(assets)) = (&mut self.state, &self.assets) else {
            return Ok(None);
        };
        let [_, bar, _] = arrange(backend::window());
        if !controls::take_over(self.files[0].file.branches().len() > 0, bar) {
            return Ok(None);
        }
        (state.playing, self.trouble) = (false, None);
        self.speaker.play(Default::default());
        takeover::open(&assets.info, state).map(Some)
    }

    /// The tick on show.
    pub fn tick(&self) -> Tick {
        self.state.as_ref().map_or(Tick::ZERO, |state| state.tick)
    }

    /// The games, for a page to hand them new files.
    #[cfg(target_arch = "wasm32")]
    pub fn games(&mut self) -> impl Iterator<Item = &mut instep_peer::GameInfo> {
        self.games.0.iter_mut()
    }

    /// Stays where it is under rules that have changed.
    fn refresh(&mut self, now: Duration) -> anyhow::Result<()> {
        let Some(assets) = self.assets.as_mut().filter(|it| it.is_watched()) else {
            return Ok(());
        };
        assets.info.given = self.games.pick(Some(assets.info.name))?.given.clone();
        if let (true, Some(old)) = (assets.refresh(now), &self.state) {
            let kept = (old.playing, old.options, old.selected);
            self.stage(self.files.clone(), Some(self.tick()))?;
            self.state
                .iter_mut()
                .for_each(|new| (new.playing, new.options, new.selected) = kept);
        }
        Ok(())
    }

    fn choose_branch(&mut self) -> anyhow::Result<()> {
        let [_, bar, _] = arrange(backend::window());
        let is_asked = (self.files.first()).is_some_and(|first| {
            controls::next_branch(first.branch, first.file.branches().len(), bar)
        });
        if is_asked {
            self.show_next_branch()
        } else {
            Ok(())
        }
    }

    fn draw(&mut self) -> anyhow::Result<()> {
        let Some(state) = &mut self.state else {
            clear_background(PANEL);
            return Ok(());
        };
        clear_background(BLACK);
        let [stage, bar, side] = arrange(backend::window());
        let advanced = state.advance(get_frame_time());
        let actions = [
            stage::show(state, stage),
            self.controls.show(state, bar),
            inspector::show(state, &self.skins, side),
        ];
        let mut sounds = state
            .panes
            .iter()
            .map(|pane| pane.output.take_sounds())
            .collect::<Vec<_>>();
        let audible = state.playing && state.speed() <= 2.0;
        self.speaker.play(if audible {
            sounds.swap_remove(0)
        } else {
            Default::default()
        });
        for action in actions.into_iter().flatten() {
            self.trouble = None;
            state.act(action)?;
        }
        advanced
    }

    fn draw_words(&self) {
        backend::begin(backend::window());
        overlay::draw_warnings(&backend::troubles());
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
