//! The replay viewer, natively and in the page.
//!
//! | Module | Holds |
//! |---|---|
//! | `files` | what is open, and what the command line would say of it |
//! | `state`, `pane`, `seen`, `scan` | what is on show: each file, what its player saw, and where things happen |
//! | `gui`, `panels` | egui, and where each panel goes |
//! | `stage`, `controls`, `timeline`, `plot`, `entities`, `moment` | the panels |
//! | `takeover` | playing on from the tick on show |

mod controls;
mod entities;
mod files;
mod gui;
mod moment;
mod pane;
mod panels;
mod plot;
mod scan;
mod seen;
mod stage;
mod state;
mod takeover;
#[cfg(test)]
mod tests;
mod timeline;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use instep_core::Tick;
use instep_peer::{Games, platform};
use instep_replay::Replay;
use instep_view::{BLACK, backend};
use macroquad::time::get_frame_time;
use macroquad::window::clear_background;

pub use self::files::OpenFile;
use self::gui::Gui;
use self::panels::{Panels, Request};
use self::state::{Action, ViewerState};
use crate::Window;
use crate::assets::Assets;
use crate::audio::Speaker;
use crate::conf::view_of;
use crate::window::Frames;

/// How much of a frame goes to the scans, and how much while a search waits for them.
const SCAN_SLICE: [Duration; 2] = [Duration::from_millis(3), Duration::from_millis(30)];

pub struct Viewer {
    games: Games,
    /// Whether files are shown as the assets of the moment play their inputs.
    is_watched: bool,
    assets: Option<Assets>,
    /// The one or two files on show.
    files: Vec<OpenFile>,
    /// What the command line would say of them.
    words: String,
    state: Option<ViewerState>,
    /// Why the last file or tick could not be shown.
    trouble: Option<String>,
    gui: Gui,
    panels: Panels,
    speaker: Speaker,
}

impl Viewer {
    /// Needs the window to be open.
    pub fn new(games: Games, font: &[u8], is_watched: bool) -> Self {
        let (files, words, state, trouble, panels) = Default::default();
        Self {
            games,
            is_watched,
            assets: None,
            files,
            words,
            state,
            trouble,
            gui: Gui::new(font),
            panels,
            speaker: Speaker::new(""),
        }
    }

    /// Shows one file, or two of a match. `tick` overrides where it starts, and pauses there.
    pub fn show(&mut self, files: Vec<OpenFile>, tick: Option<Tick>) -> Result<()> {
        ensure!(
            files.len() <= 2,
            "the viewer takes one file, or two to compare"
        );
        let first = files.first().context("no file was given")?;
        let game = (self.games.of_replay(&first.file)).with_context(|| first.name.clone())?;
        let assets = Assets::new(game, self.is_watched)?;
        if (self.assets.as_ref()).is_none_or(|it| it.info.name != game.name) {
            self.speaker.volumes = Speaker::new(game.name).volumes;
        }
        self.assets = Some(assets);
        self.stage(files, tick)
    }

    fn stage(&mut self, mut files: Vec<OpenFile>, tick: Option<Tick>) -> Result<()> {
        let Assets { info, rules, .. } = self.assets.as_ref().context("no file was given")?;
        (self.files, self.state, self.trouble) = (files.clone(), None, None);
        for shown in files.iter_mut().filter(|_| self.is_watched) {
            shown.line = (shown.line.restaged(rules)).with_context(|| shown.name.clone())?;
        }
        let examined = files::examine(&files, Some(rules));
        self.words = examined.words;
        self.panels.reset(!self.words.is_empty());
        let state = ViewerState::new(
            &examined.lines,
            examined.parting,
            rules.clone(),
            view_of(info)?,
        )?;
        let state = self.state.insert(state);
        state.playing = tick.is_none();
        let opened = state.act(tick.map_or(Action::ToDifference, Action::Seek));
        self.trouble = opened.err().map(|error| format!("{error:#}"));
        Ok(())
    }

    /// Shows files that were dropped, each with its name. One that belongs to the match on show is
    /// compared with it.
    pub fn receive(&mut self, dropped: Vec<(String, Vec<u8>)>, tick: Option<Tick>) {
        let open = |(name, bytes): (String, Vec<u8>)| {
            let replay = Replay::from_bytes(bytes).with_context(|| name.clone())?;
            OpenFile::new(name, replay, 0)
        };
        let shown =
            Result::from_iter(dropped.into_iter().map(open)).and_then(|mut files: Vec<_>| {
                match (&self.files[..], &files[..]) {
                    (_, []) => return Ok(()),
                    ([shown], [new]) if shown.line.match_id() == new.line.match_id() => {
                        files.insert(0, shown.clone())
                    }
                    _ => {}
                }
                self.show(files, tick)
            });
        self.note(shown);
    }

    fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        (outcome.map_err(|error| self.trouble = Some(format!("{error:#}")))).ok()
    }

    /// Draws one frame. If the player takes the recording over, it gives a window and its shell, to run
    /// before the next frame.
    pub fn frame(&mut self, now: Duration) -> Option<(Window, Frames)> {
        let refreshed = self.refresh(now);
        self.note(refreshed);
        if let Some(state) = &mut self.state {
            let until = platform::now() + SCAN_SLICE[usize::from(state.search.is_some())];
            let advanced = (state.advance(get_frame_time()))
                .and_then(|()| state.scan(|| platform::now() < until));
            self.note(advanced);
        }
        clear_background(BLACK);
        let (mut requests, mut stage) = (Vec::new(), backend::window());
        let troubles =
            Vec::from_iter(self.trouble.iter().cloned().chain(backend::troubles())).join("\n");
        self.gui.run(now.as_secs_f64(), |context| {
            let words = [&troubles, &self.words].map(String::as_str);
            stage = (self.panels).show(
                context,
                self.state.as_mut(),
                self.files.first(),
                words,
                &mut requests,
            );
        });
        if let Some(state) = &mut self.state {
            requests.extend(self.panels.stage.show(state, stage).map(Request::Act));
            let mut sounds = state.panes.iter().map(|pane| pane.output.take_sounds());
            let own = sounds
                .next()
                .filter(|_| state.playing && state.speed() <= 2.0);
            sounds.for_each(drop);
            self.speaker.play(own.unwrap_or_default());
        }
        self.gui.paint();
        let mut taken_over = None;
        for request in requests {
            self.trouble = None;
            let outcome = self.obey(request);
            taken_over = taken_over.or(self.note(outcome).flatten());
        }
        taken_over
    }

    fn obey(&mut self, request: Request) -> Result<Option<(Window, Frames)>> {
        match (request, &mut self.state, &self.assets) {
            (Request::Act(action), Some(state), _) => state.act(action)?,
            (Request::Branch(branch), ..) => {
                let mut files = self.files.clone();
                files[0] = OpenFile::new(files[0].name.clone(), files[0].file.clone(), branch)?;
                self.show(files, None)?;
            }
            (Request::TakeOver, Some(state), Some(assets)) => {
                state.playing = false;
                self.speaker.play(Default::default());
                return takeover::open(&assets.info, state).map(Some);
            }
            _ => {}
        }
        Ok(None)
    }

    /// The tick on show.
    pub fn tick(&self) -> Tick {
        self.state.as_ref().map_or(Tick::ZERO, |state| state.tick)
    }

    /// Stays where it is under rules that have changed.
    fn refresh(&mut self, now: Duration) -> Result<()> {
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
}

/// What the page needs for its address, and for those who cannot see the picture.
#[cfg(target_arch = "wasm32")]
#[derive(serde::Serialize)]
pub struct Summary<'a> {
    tick: Tick,
    has_file: bool,
    is_playing: bool,
    words: &'a str,
    trouble: Option<&'a str>,
    /// The fields that are marked as differing.
    marked: Vec<String>,
}

#[cfg(target_arch = "wasm32")]
impl Viewer {
    /// The games, for a page to hand them new files.
    pub fn games(&mut self) -> impl Iterator<Item = &mut instep_peer::GameInfo> {
        self.games.0.iter_mut()
    }

    pub fn summary(&self) -> Summary<'_> {
        let marked = self
            .state
            .iter()
            .flat_map(|it| it.differences.iter().take(12));
        Summary {
            tick: self.tick(),
            has_file: !self.files.is_empty(),
            is_playing: self.state.as_ref().is_some_and(|it| it.playing),
            words: &self.words,
            trouble: self.trouble.as_deref(),
            marked: marked.map(|found| found.place()).collect(),
        }
    }
}
