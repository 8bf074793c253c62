//! The rules. Lengths are centimetres from the middle of the floor, and times are ticks.
//!
//! | Module | Holds |
//! |---|---|
//! | `frame_data` | [`Character`] and [`Move`], as read from `assets/characters/*.toml` |
//! | `fighter` | the [`Fighter`] and what can be asked of it |
//! | `acting`, `spacing`, `combat` | its three phases: act, push apart, strike |
//! | `shot` | the projectile |
//! | `referee` | character select, rounds, the clock and the rematch |
//! | `bot` | the computer player |
//! | `first_rules` | what only replays of rules 1 need |

mod acting;
mod bot;
mod combat;
mod fighter;
mod first_rules;
mod frame_data;
mod referee;
mod shot;
mod spacing;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use combat::{Blow, Message, THROW_BREAK_TICKS, THROW_TICKS};
pub use fighter::{Action, FULL_METER, Fighter, home_of};
pub use frame_data::{Character, Dash, Guard, Move, Rank, Roster, Style};
pub use instep::fighting::Side;
use instep::prelude::*;
pub use referee::{Referee, Stage};
pub use shot::Shot;
pub use spacing::WALL;

/// The two seats: the one that starts on the left, then the one on the right.
pub const SEATS: [Seat; 2] = [Seat::new(0), Seat::new(1)];

/// The buttons that ask for moves.
pub const BUTTONS: [Button; 4] = [Button::A, Button::B, Button::C, Button::D];

/// The fighting game.
pub struct Fight;

impl Game for Fight {
    const NAME: &'static str = "fighter";
    const RULES: u32 = 2;
    const OLDEST_RULES: u32 = 1;
    /// For rules 1, and for the column of inputs in training.
    const INPUT_HISTORY: u32 = 15;
    const NETPLAY: Netplay = Netplay::new()
        .with_seats(2)
        .with_queue()
        .with_outage(Outage::Pause(Some(Duration::from_secs(30))));
    const FOLDER: Folder = asset::folder!(
        "assets",
        "characters/kestrel.toml",
        "characters/basalt.toml",
        "commands.toml",
        "replay-assets/515a929bb4f5ddf6.assets"
    );

    type Entities = (Referee, Fighter, Shot);
    type Input = Pad;
    type Cue = Cue;
    type Assets = Roster;
    type Settings = Settings;
    type Player = ();

    /// Both fighters always exist. That of an empty seat stands still, as a dummy to warm up on.
    fn start(cx: &mut Hook<'_, Self>) {
        cx.spawn(Referee::default());
        for seat in SEATS {
            cx.spawn(Fighter::new(seat, Handle::FIRST, cx.assets()));
        }
    }

    fn left(_: Seat, _: &mut Hook<'_, Self>) {}

    fn tick(phases: &mut Phases<'_, Self>) {
        let is_away = |seat| phases.world().presence(seat) == Presence::Away;
        if SEATS.into_iter().any(is_away) {
            return;
        }
        phases.run((Referee::judge, Fighter::act, Shot::fly));
        phases.run(Fighter::make_room);
        phases.run((Fighter::strike, Shot::strike));
    }

    fn check_settings(settings: &Settings, _: &Roster) -> Result<(), String> {
        match settings {
            Settings { wins: 0 | 6.., .. } => Err("`wins` is from 1 to 5".into()),
            Settings {
                seconds: 0 | 100.., ..
            } => Err("`seconds` is from 1 to 99".into()),
            _ => Ok(()),
        }
    }

    fn lag_may_change(world: &World<Self>) -> bool {
        Stage::of(world) != Stage::Fighting
    }

    fn is_turn_over(world: &World<Self>, seat: Seat) -> bool {
        matches!(Stage::of(world), Stage::Result(winner) if winner != seat)
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        bot::play(world, seat, tick).unwrap_or_default()
    }
}

/// What the founder of a room can choose.
#[derive(State, Clone, Copy, Debug)]
pub struct Settings {
    /// How many rounds win a match.
    pub wins: u8,
    /// The length of a round.
    pub seconds: u8,
    /// No rounds and no clock; health and meter refill.
    pub training: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wins: 2,
            seconds: 60,
            training: false,
        }
    }
}

/// What the view is asked to show and play.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A move is about to strike.
    Swing(Rank),
    /// A blow landed.
    Hit(Impact),
    /// A blow landed on a fighter who was attacking.
    Counter(Impact),
    /// A blow was blocked.
    Block(Impact),
    /// Two shots met here.
    Clash(Vec2),
    /// A throw caught its victim here.
    Grab(Vec2),
    /// A throw was broken here.
    Break(Vec2),
    /// Feet left the floor here, or met it.
    Dust(Vec2),
    /// A body hit the floor here.
    Slam(Vec2),
    /// This seat let a shot go.
    Cast(Seat),
    /// This seat began a super move.
    Super(Seat),
    /// A player looked at another character.
    Browse,
    /// A player made their choice.
    Choose,
    /// This round is about to begin.
    Round(u8),
    /// The round is on.
    Fight,
    /// Somebody's health ran out.
    Knockout,
    /// The clock ran out.
    TimeUp,
    /// The round went to this seat, or to neither.
    Verdict(Option<Seat>),
}

/// Where and how a blow met a fighter.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Impact {
    /// The middle of the overlap.
    pub at: Vec2,
    /// The way it was going.
    pub toward: Side,
    /// How big a move it was.
    pub rank: Rank,
}
