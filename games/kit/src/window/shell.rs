//! One frame of a game: devices in, match on, picture and sound out.

use std::time::Duration;

use instep_core::{AnyWorld, Encoded, Presence, Seat, SeatChange, Tick};
use instep_netcode::{Controller, CueEvent, Ending, Notice};
use macroquad::window::clear_background;

use super::devices::Devices;
use super::menu::Menu;
use super::overlay::{self, Overlay};
use super::{Ghost, Match, Speaker, outside, training};
use crate::app::Entry;
use crate::options::Options;
use crate::view::erased::{AnyView, Outbox, Scene, ViewKind};
use crate::view::{BLACK, KeyCode, is_key_pressed, screen};

/// After a longer hitch, effects move on by just this much.
const MAX_DT: f32 = 0.1;

/// The local players: people first, then bots.
struct Players {
    people: usize,
    /// Whether the game's bot plays for the people too.
    autopilot: bool,
    devices: Devices,
    kind: ViewKind,
    view: Option<Box<dyn AnyView>>,
    outbox: Outbox,
}

impl Controller for Players {
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        if player >= self.people || self.autopilot {
            return world.bot(seat, tick);
        }
        let view = self.view.get_or_insert_with(|| (self.kind.make)(world));
        let act = self.outbox.take_act(seat);
        act.unwrap_or_else(|| view.input(self.devices.tick(player), seat, world))
    }
}

pub(crate) struct Shell<G = Match> {
    pub game: G,
    /// Why the match is over, once it is.
    pub ending: Option<String>,
    pub(super) overlay: Overlay,
    title: &'static str,
    players: Players,
    ghost: Option<Ghost>,
    /// Whom a spectator follows.
    followed: Seat,
    training: bool,
    boxes: bool,
    /// Whether the world was replaced since the view last saw it.
    restored: bool,
    menu: Menu,
    speaker: Option<Speaker>,
    last_frame: Option<Duration>,
    time: f32,
}

#[cfg(not(target_arch = "wasm32"))]
impl<G> Shell<G> {
    /// This shell around another match, and the match that it had.
    pub fn exchange<H>(self, game: H) -> (Shell<H>, G) {
        let shell = Shell {
            game,
            ending: self.ending,
            overlay: self.overlay,
            title: self.title,
            players: self.players,
            ghost: self.ghost,
            followed: self.followed,
            training: self.training,
            boxes: self.boxes,
            restored: self.restored,
            menu: self.menu,
            speaker: self.speaker,
            last_frame: self.last_frame,
            time: self.time,
        };
        (shell, self.game)
    }

    pub fn people(&self) -> usize {
        self.players.people
    }
}

impl Shell {
    pub fn new(
        entry: &Entry,
        options: &Options,
        game: Match,
        ghost: Option<Ghost>,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            game,
            ending: None,
            overlay: Overlay::default(),
            title: entry.title,
            players: Players {
                people: options.people(),
                autopilot: false,
                devices: Devices::new(options.people()),
                kind: entry.view()?,
                view: None,
                outbox: Outbox::default(),
            },
            ghost,
            followed: Seat::default(),
            training: options.training,
            boxes: options.training,
            restored: false,
            menu: Menu::default(),
            speaker: None,
            last_frame: None,
            time: 0.0,
        })
    }

    /// Lets bots play every seat, with no sound and no hint, for a screenshot.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn autopilot(&mut self) {
        self.players.autopilot = true;
        self.menu.is_muted = true;
    }

    /// Reads the devices, plays the ticks that are due by `now`, and draws.
    pub fn frame(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        let dt = elapsed.as_secs_f32().min(MAX_DT);
        self.handle_keys();
        if let (true, Match::Local(practice, _)) = (self.menu.is_open, &mut self.game) {
            practice.rest();
        }
        self.advance(now);
        clear_background(BLACK);
        screen::begin(screen::window());
        let frozen = self.game.is_paused();
        self.show(if frozen { 0.0 } else { dt }, true);
        screen::begin(screen::window());
        self.draw_over(now, elapsed.as_secs_f32());
        let sounds = self.players.outbox.take_sounds();
        match self.menu.is_muted {
            true => self.silence(),
            false => self.speaker.get_or_insert_with(Speaker::new).play(sounds),
        }
    }

    fn silence(&mut self) {
        if let Some(speaker) = &mut self.speaker {
            speaker.play(Vec::new());
        }
    }

    /// Keeps the match going while nobody looks, with nothing pressed and nothing heard.
    pub fn unseen_frame(&mut self, now: Duration) {
        self.players.devices.release();
        self.advance(now);
        self.show(0.0, false);
        self.players.outbox.take_sounds();
        self.silence();
    }

    /// Plays the ticks that are due, and tells the view nothing of them.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn skip_frame(&mut self, now: Duration) {
        self.advance(now);
        while self.game.poll_cue().is_some() {}
        self.time = now.as_secs_f32();
    }

    fn handle_keys(&mut self) {
        let devices = &mut self.players.devices;
        devices.poll();
        if let Err(error) = self.menu.handle_keys(devices) {
            self.overlay.tell(format!("{error:#}"));
        }
        if self.menu.is_open || self.game.picture().is_none() {
            return devices.release();
        }
        self.boxes ^= is_key_pressed(KeyCode::F3);
        self.overlay.hides_link_state ^= is_key_pressed(KeyCode::Tab);
        if let (true, Match::Local(practice, tape)) = (self.training, &mut self.game) {
            self.restored |=
                training::handle_keys(practice, &mut self.players, tape, &mut self.overlay);
        }
    }

    fn advance(&mut self, now: Duration) {
        if let Err(failure) = self.game.advance(now, &mut self.players) {
            self.ending.get_or_insert(failure.to_string());
        }
        while let Some(notice) = self.game.poll_notice() {
            self.restored |= matches!(notice, Notice::Restored(_));
            match notice {
                Notice::Ended(Ending::Left) => {}
                Notice::Seat(seat, SeatChange::Joined { .. }) if self.game.has_seat(seat) => {}
                Notice::Ended(ending) => self.ending = Some(ending.to_string()),
                Notice::Desync(_) => self
                    .overlay
                    .tell(format!("{notice}. {}", outside::EVIDENCE)),
                Notice::GaveWay(_) => outside::tell_gave_way(self, &notice),
                notice => self.overlay.tell(notice),
            }
        }
    }

    /// Hands the view its cues and, if it is to `draw`, the picture.
    fn show(&mut self, dt: f32, draw: bool) {
        let cues: Vec<CueEvent> = std::iter::from_fn(|| self.game.poll_cue()).collect();
        let Some(picture) = self.game.picture() else {
            return;
        };
        let Players {
            people,
            kind,
            view,
            outbox,
            autopilot,
            ..
        } = &mut self.players;
        let view = view.get_or_insert_with(|| (kind.make)(picture.current));
        if std::mem::take(&mut self.restored) {
            view.restored(picture.current);
        }
        let seats = match people {
            0 => follow(&mut self.followed, picture.current, draw),
            _ => &picture.seats[..picture.seats.len().min(*people)],
        };
        if self.time == 0.0 && dt > 0.0 && !*autopilot {
            self.overlay.tell("Esc shows the controls");
        }
        self.time += dt;
        let ghost = self.ghost.as_mut();
        let scene = Scene {
            picture,
            ghost: ghost.and_then(|ghost| ghost.picture(picture.current.tick(), picture.blend)),
            seats,
            dt,
            time: self.time,
            boxes: self.boxes,
            playing: *people > 0 && !self.menu.is_open,
            outbox,
        };
        cues.iter().for_each(|cue| view.cue(cue, scene));
        if draw {
            view.draw(scene);
        }
    }

    fn draw_over(&mut self, now: Duration, dt: f32) {
        let mut waiting = None;
        match &self.game {
            Match::Local(practice, _) if self.training => training::draw(practice),
            Match::Local(..) => {}
            Match::Room(peer, _) => {
                let report = self.game.report();
                if self.game.picture().is_some() {
                    self.overlay
                        .draw_link_state(&report, peer.driver.is_joinable(), dt);
                } else if self.ending.is_none() {
                    let status = waiting.insert(peer.driver.progress().to_string());
                    overlay::draw_waiting(
                        self.title,
                        status,
                        report.snapshot_progress,
                        now.as_secs_f32(),
                    );
                }
            }
        }
        outside::draw(self, waiting.as_deref());
        if self.menu.is_open
            && self.ending.is_none()
            && let Err(error) =
                self.menu
                    .draw(self.title, &self.players.kind, &mut self.players.devices)
        {
            self.overlay.tell(format!("{error:#}"));
        }
        self.overlay.draw_notices(dt);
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
