//! A match in a window: devices in, ticks on, picture and sound out.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use instep_core::{AnyWorld, Encoded, Presence, Seat, Tick};
use instep_netcode::{Controller, CueEvent};
pub use instep_peer::Game;
use instep_peer::{Clip, Playhead};
use instep_view::backend::{self, AnyFrame, AnyView, MakeView, ViewOutput};
use instep_view::{KeyCode, is_key_pressed};

use crate::{Setup, Window, conf};

pub struct Running {
    /// All that needs no window.
    core: instep_peer::Running,
    pub view: Option<Box<dyn AnyView>>,
    /// Whether the game's bot plays for the people too.
    pub autopilot: bool,
    pub boxes: bool,
    /// Whether the people's devices have moved it in this frame, and in the last.
    pub is_played: bool,
    pub was_played: bool,
    pub time: f32,
    /// What the view last gave as the result.
    pub result: Option<String>,
    /// When the player was first told of a desync.
    pub desynced_at: Option<f32>,
    make_view: MakeView,
    /// For the view's one-shot inputs; its sounds are passed on to the window.
    output: ViewOutput,
    /// The ticks that the view is playing again, and how fast.
    again: Option<(Playhead<Clip>, f32)>,
    /// Whom a spectator follows.
    followed: Seat,
}

impl Deref for Running {
    type Target = instep_peer::Running;

    fn deref(&self) -> &Self::Target {
        &self.core
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.core
    }
}

/// The local players: people first, then bots.
struct Players<'a> {
    people: usize,
    /// None while they press nothing.
    window: Option<&'a Window>,
    make_view: MakeView,
    view: &'a mut Option<Box<dyn AnyView>>,
    output: &'a ViewOutput,
}

impl Controller for Players<'_> {
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        if player >= self.people {
            return world.bot(seat, tick);
        }
        let view = self.view.get_or_insert_with(|| (self.make_view)(world));
        self.output.take_act(seat).unwrap_or_else(|| {
            let (pad, axes) =
                (self.window.map(|it| it.0.devices.borrow_mut().tick(player))).unwrap_or_default();
            backend::use_axes(axes);
            view.input(pad, seat, world)
        })
    }
}

impl Running {
    pub fn new(window: &Window, setup: Setup) -> anyhow::Result<Self> {
        let rules = window.0.assets.borrow().rules.clone();
        Ok(Self {
            view: None,
            autopilot: false,
            boxes: setup.options.training,
            is_played: false,
            was_played: false,
            time: 0.0,
            result: None,
            desynced_at: None,
            make_view: conf::view_of(&window.0.info)?,
            output: ViewOutput::default(),
            again: None,
            followed: Seat::default(),
            core: instep_peer::Running::new(&window.0.info, rules, setup)?,
        })
    }

    /// Runs `act` on the match, with its local players, who press nothing unless `is_played`.
    pub fn with_players<T>(
        &mut self,
        window: &Window,
        act: impl FnOnce(&mut instep_peer::Running, &mut dyn Controller) -> T,
    ) -> T {
        let mut players = Players {
            people: if self.autopilot {
                0
            } else {
                self.core.setup.options.people()
            },
            window: self.is_played.then_some(window),
            make_view: self.make_view,
            view: &mut self.view,
            output: &self.output,
        };
        act(&mut self.core, &mut players)
    }

    /// Plays the ticks that are due by `now`.
    pub fn advance(&mut self, window: &Window, now: Duration) {
        self.with_players(window, |core, players| core.advance(now, players));
    }

    /// Ends a frame. In one that the people did not play, a room goes on with nothing pressed.
    pub fn tend(&mut self, window: &Window) {
        if !self.is_played && !self.game.as_mut().is_some_and(Game::rest) {
            self.advance(window, instep_peer::platform::now());
        }
        self.show(window, 0.0, false);
        self.output.take_sounds();
        self.core.tend();
        self.core.news.drain(..).for_each(|line| window.tell(line));
        self.was_played = std::mem::take(&mut self.is_played);
    }

    /// Hands the view its cues and, if it is to `draw`, the picture.
    pub fn show(&mut self, window: &Window, dt: f32, draw: bool) {
        let Some(game) = &mut self.core.game else {
            return;
        };
        let cues: Vec<CueEvent> = std::iter::from_fn(|| game.poll_cue()).collect();
        game.recent().seconds = self.view.as_ref().map_or(0, |view| view.replay_seconds());
        if let Some((ticks, speed)) = self.output.again.take() {
            let speed = if speed > 0.0 { speed } else { 0.0 };
            self.again = game.recent().clip(ticks).map(|clip| (clip, speed));
        }
        let ticks = dt * self.core.rules.tick_rate() as f32;
        (self.again)
            .take_if(|(clip, speed)| self.core.restored || clip.play(ticks * *speed) != Ok(true));
        let cues_again = std::iter::from_fn(|| self.again.as_mut()?.0.poll_cue());
        let cues_again: Vec<CueEvent> = cues_again.collect();
        let Some(picture) = game.picture().filter(|_| draw || !cues.is_empty()) else {
            return;
        };
        let view = (self.view).get_or_insert_with(|| (self.make_view)(picture.current));
        if std::mem::take(&mut self.core.restored) {
            view.restored(picture.current);
        }
        let people = self.core.setup.options.people().min(picture.seats.len());
        let seats = match people {
            0 => follow(&mut self.followed, picture.current, draw),
            _ => &picture.seats[..people],
        };
        self.time += dt;
        let ghost = self.core.ghost.as_mut();
        let frame = AnyFrame {
            picture,
            ghost: ghost.and_then(|ghost| ghost.picture(picture.current.tick(), picture.blend)),
            replayed: (self.again.as_ref()).map(|(clip, speed)| (clip.picture(seats), *speed)),
            seats,
            dt,
            time: self.time,
            boxes: self.boxes,
            playing: people > 0 && self.is_played,
            output: &self.output,
        };
        cues.iter().for_each(|cue| view.cue(cue, frame));
        cues_again
            .iter()
            .for_each(|cue| view.cue_replayed(cue, frame));
        if draw {
            backend::use_axes(window.0.devices.borrow().axes(0));
            view.draw(frame);
            self.result = view.result(frame);
            window.0.output.add(self.output.take_sounds());
        }
    }
}

/// The seat that a spectator follows, if anybody plays. Page up and page down change it.
fn follow<'a>(followed: &'a mut Seat, world: &dyn AnyWorld, reads_keys: bool) -> &'a [Seat] {
    let pressed = |key| reads_keys && is_key_pressed(key);
    let (skip, step) = match (pressed(KeyCode::PageDown), pressed(KeyCode::PageUp)) {
        (true, _) => (1, 1),
        (_, true) => (1, u8::MAX),
        _ => (0, 1),
    };
    let after = |steps: u8| Seat::new(followed.get().wrapping_add(steps.wrapping_mul(step)));
    let mut seats = (skip..=u8::MAX).chain([0]).map(after);
    match seats.find(|&seat| world.presence(seat) != Presence::Empty) {
        Some(seat) => *followed = seat,
        None => return &[],
    }
    std::slice::from_ref(followed)
}
