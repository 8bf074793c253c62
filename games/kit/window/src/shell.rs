//! One frame of a game: devices in, match on, picture and sound out.

use std::time::Duration;

use instep_core::{AnyWorld, Encoded, Journal, Presence, Seat, SeatChange, Tick};
use instep_netcode::{Controller, CueEvent, Ending, Notice};
use instep_peer::{GameInfo, Ghost, Match, Options};
use instep_view::backend::{self, AnyFrame, AnyView, MakeView, ViewOutput};
use instep_view::{BLACK, KeyCode, is_key_pressed};
use macroquad::window::clear_background;

use crate::audio::Speaker;
use crate::devices::Devices;
use crate::menu::Menu;
use crate::overlay::{self, Overlay};
use crate::{setup, training};

/// After a longer hitch, effects move on by just this much.
const MAX_DT: f32 = 0.1;

/// The local players: people first, then bots.
struct Players {
    people: usize,
    /// Whether the game's bot plays for the people too.
    autopilot: bool,
    devices: Devices,
    make_view: MakeView,
    view: Option<Box<dyn AnyView>>,
    output: ViewOutput,
}

impl Controller for Players {
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        if player >= self.people || self.autopilot {
            return world.bot(seat, tick);
        }
        let view = self.view.get_or_insert_with(|| (self.make_view)(world));
        let act = self.output.take_act(seat);
        act.unwrap_or_else(|| view.input(self.devices.tick(player), seat, world))
    }
}

/// What players are told in different words natively and in a page.
#[derive(Clone, Copy)]
pub struct Hints {
    /// How to keep the evidence of a desync.
    pub evidence: &'static str,
    /// The keys that only this platform has.
    pub keys: &'static str,
}

/// All of a window but its match, which is handed to each frame.
pub struct Shell {
    /// Why the match is over, once it is.
    pub(crate) ending: Option<String>,
    /// Why matches were given up, until the platform has told the player.
    pub(crate) gave_way: Vec<Notice>,
    pub(crate) overlay: Overlay,
    info: GameInfo,
    hints: Hints,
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

impl Shell {
    pub(crate) fn new(
        info: &GameInfo,
        options: &Options,
        ghost: Option<Ghost>,
        hints: Hints,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            ending: None,
            gave_way: Vec::new(),
            overlay: Overlay::default(),
            info: info.clone(),
            hints,
            players: Players {
                people: options.people(),
                autopilot: false,
                devices: Devices::new(options.people()),
                make_view: setup::view_of(info)?,
                view: None,
                output: ViewOutput::default(),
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
    pub fn autopilot(&mut self) {
        self.players.autopilot = true;
        self.menu.is_muted = true;
    }

    /// Reads the devices, plays the ticks that are due by `now`, and draws. The platform adds its own
    /// with `draw_more`, which is told the status of a peer that waits for its match.
    pub fn frame<J: Journal>(
        &mut self,
        game: &mut Match<J>,
        now: Duration,
        draw_more: fn(&mut Self, &Match<J>, Option<&str>),
    ) {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        let dt = elapsed.as_secs_f32().min(MAX_DT);
        self.handle_keys(game);
        if let (true, Match::Local(local, _)) = (self.menu.is_open, &mut *game) {
            local.rest();
        }
        self.advance(game, now);
        clear_background(BLACK);
        backend::begin(backend::window());
        let frozen = game.is_paused();
        self.show(game, if frozen { 0.0 } else { dt }, true);
        backend::begin(backend::window());
        let waiting = self.draw_status(game, now, elapsed.as_secs_f32());
        draw_more(self, game, waiting.as_deref());
        self.draw_menu();
        self.overlay.draw_notices(elapsed.as_secs_f32());
        let sounds = self.players.output.take_sounds();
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
    pub fn unseen_frame<J: Journal>(&mut self, game: &mut Match<J>, now: Duration) {
        self.players.devices.release();
        self.advance(game, now);
        self.show(game, 0.0, false);
        self.players.output.take_sounds();
        self.silence();
    }

    /// Plays the ticks that are due, and tells the view nothing of them.
    pub fn skip_frame<J: Journal>(&mut self, game: &mut Match<J>, now: Duration) {
        self.advance(game, now);
        while game.poll_cue().is_some() {}
        self.time = now.as_secs_f32();
    }

    fn handle_keys<J: Journal>(&mut self, game: &mut Match<J>) {
        let devices = &mut self.players.devices;
        devices.poll();
        if let Err(error) = self.menu.handle_keys(devices) {
            self.overlay.tell(format!("{error:#}"));
        }
        if self.menu.is_open || game.picture().is_none() {
            return devices.release();
        }
        self.boxes ^= is_key_pressed(KeyCode::F3);
        self.overlay.hides_link_state ^= is_key_pressed(KeyCode::Tab);
        if let (true, Match::Local(local, journal)) = (self.training, &mut *game) {
            self.restored |=
                training::handle_keys(local, &mut self.players, journal, &mut self.overlay);
        }
    }

    fn advance<J: Journal>(&mut self, game: &mut Match<J>, now: Duration) {
        if let Err(failure) = game.advance(now, &mut self.players) {
            self.ending.get_or_insert(failure.to_string());
        }
        while let Some(notice) = game.poll_notice() {
            self.restored |= matches!(notice, Notice::Restored(_));
            match notice {
                Notice::Ended(Ending::Left) => {}
                Notice::Seat(seat, SeatChange::Joined { .. }) if game.has_seat(seat) => {}
                Notice::Ended(ending) => self.ending = Some(ending.to_string()),
                Notice::Desync(_) => self
                    .overlay
                    .tell(format!("{notice}. {}", self.hints.evidence)),
                Notice::GaveWay(_) => self.gave_way.push(notice),
                notice => self.overlay.tell(notice),
            }
        }
    }

    /// Hands the view its cues and, if it is to `draw`, the picture.
    fn show<J: Journal>(&mut self, game: &mut Match<J>, dt: f32, draw: bool) {
        let cues: Vec<CueEvent> = std::iter::from_fn(|| game.poll_cue()).collect();
        let Some(picture) = game.picture() else {
            return;
        };
        let Players {
            people,
            make_view,
            view,
            output,
            autopilot,
            ..
        } = &mut self.players;
        let view = view.get_or_insert_with(|| make_view(picture.current));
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
        let frame = AnyFrame {
            picture,
            ghost: ghost.and_then(|ghost| ghost.picture(picture.current.tick(), picture.blend)),
            seats,
            dt,
            time: self.time,
            boxes: self.boxes,
            playing: *people > 0 && !self.menu.is_open,
            output,
        };
        cues.iter().for_each(|cue| view.cue(cue, frame));
        if draw {
            view.draw(frame);
        }
    }

    /// Gives the status of a peer that waits for its match.
    fn draw_status<J: Journal>(
        &mut self,
        game: &Match<J>,
        now: Duration,
        dt: f32,
    ) -> Option<String> {
        let mut waiting = None;
        match game {
            Match::Local(local, _) if self.training => training::draw(local),
            Match::Local(..) => {}
            Match::Room(peer, _) => {
                let report = game.report();
                if game.picture().is_some() {
                    self.overlay
                        .draw_link_state(&report, peer.driver.is_joinable(), dt);
                } else if self.ending.is_none() {
                    let status = waiting.insert(peer.driver.progress().to_string());
                    overlay::draw_waiting(
                        self.info.title,
                        status,
                        report.snapshot_progress,
                        now.as_secs_f32(),
                    );
                }
            }
        }
        waiting
    }

    fn draw_menu(&mut self) {
        if self.menu.is_open
            && self.ending.is_none()
            && let Err(error) =
                self.menu
                    .draw(&self.info, self.hints.keys, &mut self.players.devices)
        {
            self.overlay.tell(format!("{error:#}"));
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
