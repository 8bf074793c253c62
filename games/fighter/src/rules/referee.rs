//! The course of a match: character select, rounds, the clock and the rematch.

use std::cmp::Ordering;

use instep::prelude::*;

use super::{BUTTONS, Cue, Fight, Fighter, Message, Roster, SEATS, Side};

const SELECT_TICKS: u32 = 20 * Fight::TICK_RATE;
const INTRO_TICKS: u32 = 80;
const FINISH_TICKS: u32 = 130;
const SLOW_MOTION_TICKS: u32 = 75;
const VERDICT_TICKS: u32 = 110;
/// A menu ignores buttons for this long, as they may be meant for the fight before it.
const DEAF_TICKS: u32 = 20;

/// The part of a match that is being played.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Free play that nobody can lose: the wait for a rival, and training.
    #[default]
    Practice,
    /// Choosing characters.
    Select,
    /// The round is announced.
    Intro,
    /// The round is on.
    Fighting,
    /// The last blow, or the bell, sinks in.
    Finish,
    /// The round went to this seat, or to neither.
    Verdict(Option<Seat>),
    /// This seat won the match, and a rematch is on offer.
    Result(Seat),
}

impl Stage {
    /// The stage that `world` is at.
    pub fn of(world: &World<Fight>) -> Self {
        world
            .single::<Referee>()
            .map(|(_, referee)| referee.stage)
            .unwrap_or_default()
    }

    /// Whether the players control their fighters, and blows count.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Practice | Self::Fighting)
    }
}

/// Runs the match.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Referee {
    /// What is being played.
    pub stage: Stage,
    /// How long the stage has lasted.
    pub ticks: u32,
    /// What is left of the round, or of the time to choose.
    pub clock: Timer,
    /// The round, from 1; 0 before the first.
    pub round: u8,
}

impl Entity<Fight> for Referee {
    type Message = ();
}

impl Referee {
    pub(super) fn judge(&mut self, cx: &mut Cx<'_, Fight>) {
        self.ticks = self.ticks.saturating_add(1);
        if let Some(stage) = self.next_stage(cx) {
            self.enter(stage, cx);
        }
    }

    pub(super) fn is_slow_motion(&self) -> bool {
        self.stage == Stage::Finish && self.clock.is_running() && self.ticks < SLOW_MOTION_TICKS
    }

    fn is_listening(&self) -> bool {
        self.ticks >= DEAF_TICKS
    }

    fn next_stage(&mut self, cx: &Cx<'_, Fight>) -> Option<Stage> {
        if SEATS
            .iter()
            .any(|&seat| cx.presence(seat) == Presence::Empty)
        {
            return (self.stage != Stage::Practice || self.round > 0).then_some(Stage::Practice);
        }
        let mut fighters = cx.all::<Fighter>().map(|(_, fighter)| fighter);
        let pressed = |button| SEATS.iter().any(|&seat| cx.input(seat).pressed(button));
        match self.stage {
            Stage::Practice => {
                (self.round == 0 || pressed(Button::Select)).then_some(Stage::Select)
            }
            Stage::Select => (self.clock.rings() || fighters.all(|fighter| fighter.ready))
                .then_some(if cx.settings().training {
                    Stage::Practice
                } else {
                    Stage::Intro
                }),
            Stage::Intro => (self.ticks >= INTRO_TICKS).then_some(Stage::Fighting),
            Stage::Fighting => (fighters.any(|fighter| fighter.health == 0) || self.clock.rings())
                .then_some(Stage::Finish),
            Stage::Finish => (self.ticks >= FINISH_TICKS).then(|| Stage::Verdict(healthier(cx))),
            Stage::Verdict(_) => (self.ticks >= VERDICT_TICKS).then(|| {
                let champion = fighters.find(|fighter| fighter.wins >= cx.settings().wins);
                champion.map_or(Stage::Intro, |champion| Stage::Result(champion.seat))
            }),
            Stage::Result(_) if self.is_listening() && pressed(Button::C) => Some(Stage::Select),
            Stage::Result(_) => fighters
                .all(|fighter| fighter.ready)
                .then_some(Stage::Intro),
        }
    }

    fn enter(&mut self, stage: Stage, cx: &mut Cx<'_, Fight>) {
        match stage {
            // Round 0 marks the practice that ends as soon as a rival comes.
            Stage::Practice => self.round = (cx.seats().count() == SEATS.len()).into(),
            Stage::Select => (self.round, self.clock) = (0, Timer::ticks(SELECT_TICKS)),
            Stage::Intro => {
                self.round = self.round.saturating_add(1);
                self.clock = cx.timer(cx.settings().seconds.into());
                cx.cue(Cue::Round(self.round));
            }
            Stage::Fighting => cx.cue(Cue::Fight),
            Stage::Finish => cx.cue(if self.clock.is_running() {
                Cue::Knockout
            } else {
                Cue::TimeUp
            }),
            Stage::Verdict(winner) => cx.cue(Cue::Verdict(winner)),
            Stage::Result(_) => self.round = 0,
        }
        (self.stage, self.ticks) = (stage, 0);
        for (fighter, _) in cx.all::<Fighter>() {
            cx.send(fighter, Message::Enter(stage));
        }
    }
}

/// The side that the stick was pushed to on this tick.
pub(super) fn tapped(pad: Controls<'_, Pad>) -> Option<Side> {
    let (x, _) = pad.direction();
    Side::of(x).filter(|_| pad.ago(1).direction().0 != x)
}

/// The seat with the larger share of its health left.
fn healthier(world: &World<Fight>) -> Option<Seat> {
    let share = |seat| {
        let (_, fighter) = world.of_seat::<Fighter>(seat)?;
        Some(Fx::ratio(
            fighter.health.into(),
            fighter.data(world.assets()).health.into(),
        ))
    };
    match share(SEATS[0]).cmp(&share(SEATS[1])) {
        Ordering::Greater => Some(SEATS[0]),
        Ordering::Less => Some(SEATS[1]),
        Ordering::Equal => None,
    }
}

impl Fighter {
    pub(super) fn enter(&mut self, stage: Stage, roster: &Roster) {
        let fresh = Self::new(self.seat, self.character, roster);
        match stage {
            Stage::Practice | Stage::Select => *self = fresh,
            // Being ready means coming from a menu, and so to a new match.
            Stage::Intro if self.ready => *self = fresh,
            Stage::Intro => {
                *self = Self {
                    wins: self.wins,
                    meter: self.meter,
                    ..fresh
                }
            }
            Stage::Verdict(winner) => {
                self.wins = self.wins.saturating_add((winner == Some(self.seat)).into())
            }
            Stage::Fighting | Stage::Finish | Stage::Result(_) => {
                self.commands.clear();
                self.request = None;
            }
        }
    }

    pub(super) fn use_menu(&mut self, referee: &Referee, cx: &mut Cx<'_, Fight>) {
        if self.ready
            || !referee.is_listening()
            || !matches!(referee.stage, Stage::Select | Stage::Result(_))
        {
            return;
        }
        // In training, whoever has chosen goes on to choose for the dummy.
        let trainer = cx
            .others::<Self>()
            .find(|(_, rival)| rival.ready && cx.settings().training);
        let pad = cx.input(trainer.map_or(self.seat, |(_, trainer)| trainer.seat));
        if BUTTONS.into_iter().any(|button| pad.pressed(button)) {
            self.ready = true;
            cx.cue(Cue::Choose);
        } else if let (Stage::Select, Some(side)) = (referee.stage, tapped(pad)) {
            // Counted toward the rival, so that the two seats are mirror images here too.
            let character = cx
                .assets()
                .characters
                .cycle(self.character, side.sign() * self.facing.sign());
            *self = Self::new(self.seat, character, cx.assets());
            cx.cue(Cue::Browse);
        }
    }
}
