//! A match from its setup to its finished recording, whatever shows it.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Context;
use instep_core::state::Value;
use instep_core::{Rules, Seat, SeatChange};
use instep_netcode::{Controller, Ending, Notice, PeerReport, PeerState, Picture, Session};
use instep_replay::Replay;

use crate::platform::{self, matches};
use crate::setup::{Place, Record};
use crate::{GameInfo, Ghost, IS_PLAY_ONLY, Play, Recent, Setup, Status};

/// Notices that nobody asks for are dropped past this many.
const MOST_NOTICES: usize = 64;
/// A shorter wait for a player is not worth a word.
const NOTABLE_PAUSE: Duration = Duration::from_millis(700);

/// A [`Play`] with this platform's recording.
pub type Game = Play<Option<matches::Journal>>;

/// What is behind a `Match`, with a window or without.
pub struct Running {
    /// What was asked for.
    pub setup: Setup,
    /// None until a page has claimed its seat, and while a native one is kept alive between frames.
    pub game: Option<Game>,
    /// Why it is over, once it is.
    pub ending: Option<String>,
    /// What nobody has asked for yet.
    pub notices: VecDeque<Notice>,
    /// Lines that the player must be told, whatever the shell.
    pub news: Vec<String>,
    /// Whether the world was replaced since the view last saw it.
    pub restored: bool,
    /// What it is raced against.
    pub ghost: Option<Ghost>,
    /// Tells it from the page's other matches.
    pub number: u32,
    /// Those that it plays by.
    pub rules: Rules,
    /// The most that have played at once.
    most_players: u32,
    info: GameInfo,
}

impl Running {
    /// Starts a match, or begins to enter its room.
    pub fn new(info: &GameInfo, rules: Rules, mut setup: Setup) -> anyhow::Result<Self> {
        if let Some(mistake) = setup.mistake.take() {
            anyhow::bail!("{mistake}");
        }
        let is_player = |it: &Vec<u8>| Value::from_bytes(&rules.layout().player, it).is_ok();
        anyhow::ensure!(
            setup.options.chosen_players.iter().all(is_player),
            "`with_player` takes the game's own `Player`"
        );
        let ghost = (setup.ghost.as_ref()).map(|it| it.open(&rules, &setup.options));
        let mut running = Self {
            game: None,
            ending: None,
            notices: VecDeque::new(),
            news: Vec::new(),
            restored: false,
            ghost: (ghost.transpose()).context("cannot race against this ghost")?,
            number: 0,
            rules,
            most_players: 0,
            info: info.clone(),
            setup,
        };
        matches::prepare(&mut running, info);
        running.enter()?;
        Ok(running)
    }

    fn enter(&mut self) -> anyhow::Result<()> {
        let Setup {
            place,
            options,
            record,
            ..
        } = &self.setup;
        if self.game.is_some() || self.ending.is_some() || !matches::is_ready(place) {
            return Ok(());
        }
        let (rules, journal) = (self.rules.clone(), matches::journal(&self.rules, record)?);
        let mut game = match place {
            Place::Room(link) => Game::room(rules, link.clone(), options, journal)?,
            Place::Replay(replay) => {
                Game::Replay(replay.open(&rules, options)?.into(), Recent::new(journal))
            }
            Place::TakenOver(local) => {
                Game::Local(local.open(&rules, options)?.into(), Recent::new(journal))
            }
            _ => Game::local(&self.info, rules, options, self.ghost.as_ref(), journal)?,
        };
        match (place, &mut game) {
            (Place::Resumed(played, is_paused), Game::Local(local, journal)) if !IS_PLAY_ONLY => {
                // What rules that panic have played of it stays in the recording, as a branch.
                if let Err(error) = local.restage(played, &self.rules, journal) {
                    let why = error.to_string().replace('\n', " ");
                    self.news.push(format!("The match starts anew: {why}"));
                    local.begin(journal);
                }
                local.set_paused(*is_paused);
            }
            _ => game.begin(),
        }
        self.game = Some(game);
        Ok(())
    }

    /// Plays the ticks that are due by `now`.
    pub fn advance(&mut self, now: Duration, players: &mut dyn Controller) {
        if let Err(error) = self.enter() {
            self.ending = Some(format!("{error:#}"));
        }
        if let Some(Err(failure)) = self.game.as_mut().map(|it| it.advance(now, players)) {
            self.ending.get_or_insert(failure.to_string());
        }
        // One who has been seated is not asked again, after a reload or for a rematch.
        if self.setup.options.ask && self.wants_seat() == Some(true) {
            self.setup.options.ask = false;
            matches::set_watching(false);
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
                Notice::GaveWay(_) => self.news.extend(matches::gave_way(&notice, game.journal())),
                notice => self.notices.push_back(notice),
            }
        }
        self.notices
            .drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    /// Call it once a frame, so that a recording that has fallen behind catches up.
    pub fn tend(&mut self) {
        if let Some(journal) = self.game.as_mut().and_then(|it| it.journal_mut().as_mut()) {
            self.news.extend(matches::tend(journal));
        }
    }

    /// What to draw, once there is a world.
    pub fn picture(&self) -> Option<Picture<'_>> {
        self.game.as_ref()?.picture()
    }

    /// The seats of this peer's players.
    pub fn seats(&self) -> Vec<Seat> {
        self.picture().map_or_else(Vec::new, |it| it.seats.to_vec())
    }

    /// Its figures.
    pub fn report(&self) -> PeerReport {
        (self.game.as_ref()).map_or_else(PeerReport::default, Game::report)
    }

    /// How it is going.
    pub fn status(&self) -> Status {
        let report = self.report();
        let paused = report.paused_ms.map(Duration::from_millis);
        match (&self.ending, &self.game, report.snapshot_progress) {
            (Some(why), ..) => Status::Over(why.clone()),
            (_, None, _) => Status::Waiting("Connecting".into()),
            (_, Some(game @ Game::Room(peer, _)), _) if game.picture().is_none() => {
                Status::Waiting(peer.driver.progress().to_string())
            }
            (.., Some(share)) => Status::Loading(share),
            _ if report.state == PeerState::Away => Status::Away,
            _ => (paused.filter(|it| *it >= NOTABLE_PAUSE)).map_or(Status::Playing, Status::Paused),
        }
    }

    /// The link to send to a friend, if it is in a room.
    pub fn invitation(&self) -> Option<String> {
        match &self.setup.place {
            Place::Room(link) => Some(matches::invitation(&self.setup.options.invitation(link))),
            _ => None,
        }
    }

    /// All that has been played.
    pub fn replay(&mut self) -> anyhow::Result<Replay> {
        match &mut self.game {
            Some(Game::Replay(playing, _)) => Ok(playing.replay().clone()),
            game => {
                let journal = game.as_mut().and_then(|it| it.journal_mut().as_mut());
                let journal = journal.ok_or_else(|| anyhow::anyhow!("Nothing is recorded yet"))?;
                Ok(Replay::from_bytes(matches::recorded(journal)?)?)
            }
        }
    }

    /// Saves a copy of the recording where the player finds it.
    pub fn save_replay(&mut self) {
        if let Some(journal) = self.game.as_ref().and_then(|it| it.journal().as_ref()) {
            let news = matches::save_copy(journal, self.report().confirmed);
            self.news.extend(news);
        }
    }

    /// The same again.
    pub fn rematch(&self) -> Setup {
        let players = self.most_players.min(255) as u8;
        let mut setup = Setup {
            record: Record::To(None),
            is_asked: false,
            ..self.setup.clone()
        };
        match setup.place {
            Place::Room(_) if players == 0 => setup,
            Place::Room(link) => {
                (setup.place, setup.options.listed) =
                    (Place::Room(link.next().without_option("listed")), false);
                let players = players.max(setup.options.players.unwrap_or(0));
                setup.waiting_for(players)
            }
            Place::Replay(_) => setup.unrecorded(),
            Place::TakenOver(_) => setup,
            Place::Local | Place::Resumed(..) => Setup {
                place: Place::Local,
                ..setup
            },
        }
    }

    /// Goes back to the state that was taken over or saved. Tells whether there is one.
    pub fn try_again(&mut self) -> bool {
        let Some(Game::Local(local, journal)) = &mut self.game else {
            return false;
        };
        let is_back = local.load_state(journal);
        self.restored |= is_back;
        is_back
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
                let mut new = Recent::new(matches::journal(rules, &Record::To(None))?);
                local.restage(&played, rules, &mut new)?;
                let old = std::mem::replace(journal, new).journal;
                old.map(|old| matches::finish(old, self.number, true))
                    .transpose()?;
            }
            _ => {}
        }
        (self.rules, self.restored) = (rules.clone(), true);
        Ok(())
    }

    /// Why the recording is behind the match, while it is.
    pub fn recording_trouble(&self) -> Option<String> {
        matches::trouble(self.game.as_ref()?.journal().as_ref()?)
    }

    /// Its session, if it is in a room.
    pub fn session(&mut self) -> Option<&mut dyn Session> {
        match &mut self.game {
            Some(Game::Room(peer, _)) => Some(peer.driver.session_mut()),
            _ => None,
        }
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

    /// Sits down or stands up. Tells whether that is a change.
    pub fn set_wants_seat(&mut self, wants_seat: bool) -> bool {
        let is_change = self.wants_seat() == Some(!wants_seat);
        match self.session().filter(|_| is_change) {
            Some(session) if wants_seat => session.sit(),
            Some(session) => session.stand(),
            None => return false,
        }
        self.setup.options.watch = false;
        matches::set_watching(!wants_seat);
        true
    }

    /// Gives up its seats. Go on advancing and asking until it says that it is done.
    pub fn leave(&mut self) -> bool {
        match &mut self.game {
            Some(Game::Room(peer, _)) => peer.leave(platform::now()),
            _ => true,
        }
    }

    /// Completes the recording.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        let journal = self.game.take().and_then(Game::into_journal);
        journal.map_or(Ok(()), |it| matches::finish(it, self.number, false))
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
