//! A match in a window: devices in, ticks on, picture and sound out.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Context;
use instep_core::{AnyWorld, Encoded, Presence, Rules, Seat, SeatChange, Tick};
use instep_netcode::{Controller, CueEvent, Ending, Notice};
use instep_peer::{Clip, Ghost, IS_PLAY_ONLY, Playhead, Recent};
use instep_replay::Replay;
use instep_view::backend::{self, AnyFrame, AnyView, MakeView, ViewOutput};
use instep_view::{KeyCode, is_key_pressed};

use crate::platform::{self, Journal};
use crate::setup::{Place, Record};
use crate::{Setup, Window, conf};

/// Notices that nobody asks for are dropped past this many.
const MOST_NOTICES: usize = 64;

pub type Game = instep_peer::Match<Option<Journal>>;

pub struct Running {
    pub setup: Setup,
    /// None until a page has claimed its seat, and while a native one is kept alive between frames.
    pub game: Option<Game>,
    pub view: Option<Box<dyn AnyView>>,
    /// Why it is over, once it is.
    pub ending: Option<String>,
    pub notices: VecDeque<Notice>,
    /// Whether the game's bot plays for the people too.
    pub autopilot: bool,
    pub boxes: bool,
    /// Whether the world was replaced since the view last saw it.
    pub restored: bool,
    /// Whether the people's devices have moved it in this frame.
    pub is_played: bool,
    pub time: f32,
    /// The most that have played at once.
    pub most_players: u32,
    /// Tells it from the page's other matches.
    pub number: u32,
    rules: Rules,
    make_view: MakeView,
    /// For the view's one-shot inputs; its sounds are passed on to the window.
    output: ViewOutput,
    ghost: Option<Ghost>,
    /// The ticks that the view is playing again, and how fast.
    again: Option<(Playhead<Clip>, f32)>,
    /// Whom a spectator follows.
    followed: Seat,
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
        let ghost = setup
            .ghost
            .as_ref()
            .map(|it| it.open(&rules, &setup.options));
        let mut running = Self {
            game: None,
            view: None,
            ending: None,
            notices: VecDeque::new(),
            autopilot: false,
            boxes: setup.options.training,
            restored: false,
            is_played: false,
            time: 0.0,
            most_players: 0,
            number: platform::prepare(window, &setup),
            make_view: conf::view_of(&window.0.info)?,
            output: ViewOutput::default(),
            ghost: (ghost.transpose()).context("cannot race against this ghost")?,
            again: None,
            followed: Seat::default(),
            rules,
            setup,
        };
        running.enter(window)?;
        Ok(running)
    }

    fn enter(&mut self, window: &Window) -> anyhow::Result<()> {
        let Setup {
            place,
            options,
            record,
            ..
        } = &self.setup;
        if self.game.is_some() || self.ending.is_some() || !platform::is_ready(place) {
            return Ok(());
        }
        let (rules, journal) = (self.rules.clone(), platform::journal(&self.rules, record)?);
        let mut game = match place {
            Place::Room(link) => Game::room(rules, link.clone(), options, journal)?,
            Place::Replay(replay) => {
                Game::Replay(replay.open(&rules, options)?.into(), Recent::new(journal))
            }
            Place::TakenOver(local) => {
                Game::Local(local.open(&rules, options)?.into(), Recent::new(journal))
            }
            _ => Game::local(&window.0.info, rules, options, self.ghost.as_ref(), journal)?,
        };
        match (place, &mut game) {
            (Place::Resumed(played, is_paused), Game::Local(local, journal)) if !IS_PLAY_ONLY => {
                // What rules that panic have played of it stays in the recording, as a branch.
                if let Err(error) = local.restage(played, &self.rules, journal) {
                    window.tell(format!(
                        "The match starts anew: {}",
                        error.to_string().replace('\n', " ")
                    ));
                    local.begin(journal);
                }
                local.set_paused(*is_paused);
            }
            _ => game.begin(),
        }
        self.game = Some(game);
        Ok(())
    }

    /// Runs `act` on the match, with its local players, who press nothing unless `is_played`.
    pub fn with_players<T>(
        &mut self,
        window: &Window,
        act: impl FnOnce(&mut Game, &mut dyn Controller) -> T,
    ) -> Option<T> {
        let mut players = Players {
            people: if self.autopilot {
                0
            } else {
                self.setup.options.people()
            },
            window: self.is_played.then_some(window),
            make_view: self.make_view,
            view: &mut self.view,
            output: &self.output,
        };
        Some(act(self.game.as_mut()?, &mut players))
    }

    /// Plays the ticks that are due by `now`.
    pub fn advance(&mut self, window: &Window, now: Duration) {
        if let Err(error) = self.enter(window) {
            self.ending = Some(format!("{error:#}"));
        }
        if let Some(Err(failure)) =
            self.with_players(window, |game, players| game.advance(now, players))
        {
            self.ending.get_or_insert(failure.to_string());
        }
        // One who has been seated is not asked again, after a reload or for a rematch.
        if self.setup.options.ask && self.wants_seat() == Some(true) {
            self.setup.options.ask = false;
            platform::set_watching(false);
        }
        let Some(game) = &mut self.game else { return };
        let playing = game.picture().map_or(0, |it| it.confirmed.playing_count());
        self.most_players = self.most_players.max(playing as u32);
        if let Game::Replay(replay, _) = game {
            self.ending.clone_from(&replay.ending);
        }
        while let Some(notice) = game.poll_notice() {
            self.restored |= matches!(notice, Notice::Restored(_));
            match notice {
                Notice::Ended(Ending::Left) => {}
                Notice::Seat(seat, SeatChange::Joined { .. }) if game.has_seat(seat) => {}
                Notice::Ended(ending) => self.ending = Some(ending.to_string()),
                // No shell may keep from a player where their match went.
                Notice::GaveWay(_) => platform::gave_way(window, &notice, game.journal()),
                notice => self.notices.push_back(notice),
            }
        }
        self.notices
            .drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    /// Ends a frame. In one that the people did not play, a room goes on with nothing pressed.
    pub fn tend(&mut self, window: &Window) {
        if !self.is_played && !self.game.as_mut().is_some_and(Game::rest) {
            self.advance(window, instep_peer::platform::now());
        }
        self.show(window, 0.0, false);
        self.output.take_sounds();
        if let Some(journal) = self.game.as_mut().and_then(|it| it.journal_mut().as_mut()) {
            platform::tend(window, journal);
        }
        self.is_played = false;
    }

    /// Hands the view its cues and, if it is to `draw`, the picture.
    pub fn show(&mut self, window: &Window, dt: f32, draw: bool) {
        let Some(game) = &mut self.game else { return };
        let cues: Vec<CueEvent> = std::iter::from_fn(|| game.poll_cue()).collect();
        game.recent().seconds = self.view.as_ref().map_or(0, |view| view.replay_seconds());
        if let Some((ticks, speed)) = self.output.again.take() {
            let speed = if speed > 0.0 { speed } else { 0.0 };
            self.again = game.recent().clip(ticks).map(|clip| (clip, speed));
        }
        let ticks = dt * self.rules.tick_rate() as f32;
        (self.again)
            .take_if(|(clip, speed)| self.restored || clip.play(ticks * *speed) != Ok(true));
        let cues_again = std::iter::from_fn(|| self.again.as_mut()?.0.poll_cue());
        let cues_again: Vec<CueEvent> = cues_again.collect();
        let Some(picture) = game.picture().filter(|_| draw || !cues.is_empty()) else {
            return;
        };
        let view = (self.view).get_or_insert_with(|| (self.make_view)(picture.current));
        if std::mem::take(&mut self.restored) {
            view.restored(picture.current);
        }
        let people = self.setup.options.people().min(picture.seats.len());
        let seats = match people {
            0 => follow(&mut self.followed, picture.current, draw),
            _ => &picture.seats[..people],
        };
        self.time += dt;
        let ghost = self.ghost.as_mut();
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
            window.0.output.add(self.output.take_sounds());
        }
    }

    /// All that has been played.
    pub fn replay(&mut self) -> anyhow::Result<Replay> {
        match &mut self.game {
            Some(Game::Replay(playing, _)) => Ok(playing.replay().clone()),
            game => {
                let journal = game.as_mut().and_then(|it| it.journal_mut().as_mut());
                let journal = journal.ok_or_else(|| anyhow::anyhow!("Nothing is recorded yet"))?;
                Ok(Replay::from_bytes(platform::recorded(journal)?)?)
            }
        }
    }

    /// Comes to the same tick under new rules, by the same inputs. What was recorded under the old ones
    /// stays a file of its own.
    pub fn restage(&mut self, rules: &Rules) -> anyhow::Result<()> {
        anyhow::ensure!(
            !IS_PLAY_ONLY && !matches!(self.setup.place, Place::Room(_)),
            "A room keeps the rules that it started with"
        );
        let played = self.replay()?;
        match &mut self.game {
            Some(Game::Replay(playing, _)) => playing.restage(rules)?,
            Some(Game::Local(local, journal)) => {
                let mut new = Recent::new(platform::journal(rules, &Record::To(None))?);
                local.restage(&played, rules, &mut new)?;
                let old = std::mem::replace(journal, new).journal;
                old.map(|old| platform::finish(old, self.number, true))
                    .transpose()?;
            }
            _ => {}
        }
        (self.rules, self.restored) = (rules.clone(), true);
        Ok(())
    }

    pub fn recording_trouble(&self) -> Option<String> {
        platform::trouble(self.game.as_ref()?.journal().as_ref()?)
    }

    /// Whether this is a room in which the player can sit and stand, and if so wants a seat.
    pub fn wants_seat(&self) -> Option<bool> {
        match &self.game {
            Some(Game::Room(peer, _)) if self.setup.options.may_change_seats() => {
                Some(peer.driver.session().wants_seat())
            }
            _ => None,
        }
    }

    pub fn set_wants_seat(&mut self, window: &Window, wants_seat: bool) {
        let may_change = self.wants_seat() == Some(!wants_seat);
        let Some(Game::Room(peer, _)) = self.game.as_mut().filter(|_| may_change) else {
            return;
        };
        self.setup.options.watch = false;
        platform::set_watching(!wants_seat);
        if wants_seat {
            (window.0.devices.borrow_mut()).set_people(self.setup.options.people());
            peer.driver.session_mut().sit();
        } else {
            peer.driver.session_mut().stand();
        }
    }

    /// Gives up its seats. Tells whether that is done.
    pub fn leave(&mut self, now: Duration) -> bool {
        match &mut self.game {
            Some(Game::Room(peer, _)) => peer.leave(now),
            _ => true,
        }
    }

    pub fn finish(&mut self) -> anyhow::Result<()> {
        let journal = self.game.take().and_then(Game::into_journal);
        journal.map_or(Ok(()), |it| platform::finish(it, self.number, false))
    }

    /// The options that bring a local match back after a rebuild, as a link's query.
    pub fn query_to_resume(&self) -> Option<String> {
        let Some(Game::Local(local, _)) = &self.game else {
            return None;
        };
        let (people, training) = (self.setup.options.people(), self.setup.options.training);
        let (bots, paused) = (
            local.picture().seats.len().saturating_sub(people),
            local.is_paused(),
        );
        Some(format!(
            "local={people}&bots={bots}&training={training}&paused={paused}"
        ))
    }
}

/// The reverse of [`Running::query_to_resume`].
pub fn resumed(query: &str, played: Replay) -> anyhow::Result<Setup> {
    let link: instep_peer::Link = format!("lan://game/room?{query}").parse()?;
    let place = Place::Resumed(played, link.option("paused")?.unwrap_or(false));
    Ok(Setup::new(
        place,
        instep_peer::Options::new(Some(&link), &[])?,
    ))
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
