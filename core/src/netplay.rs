//! A game's choices about the network. They shape how a match feels, never what the rules compute.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::Fx;

/// What happens when a player is slow, frozen or cut off.
#[doc(alias = "disconnect")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outage {
    /// The player is marked away, and the rest never pause.
    PlayOn,
    /// Everybody waits. After this long the player has left; with `None` they wait for ever.
    Pause(Option<Duration>),
}

/// How the picture keeps ahead of the inputs that have arrived.
#[doc(alias("rollback", "lockstep"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pacing {
    /// Guess the missing inputs, and roll back when a guess was wrong.
    Rollback,
    /// Show confirmed ticks only, and hide the wait behind local lag.
    Lockstep,
    /// Show confirmed ticks only, and send next to nothing until somebody acts. Ticks then come in
    /// bursts, so the view animates by its own clock. For turn-based games.
    Turns,
}

/// How many ticks a player's own input is delayed, which makes rollbacks shallower.
#[doc(alias = "input_delay")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lag {
    /// Always this many, at most [`Lag::MAX_TICKS`].
    Fixed(u32),
    /// As many as the links call for.
    Auto,
}

impl Lag {
    /// The longest local lag.
    pub const MAX_TICKS: u32 = 30;
}

impl FromStr for Lag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(ticks) if ticks <= Self::MAX_TICKS => Ok(Self::Fixed(ticks)),
            _ if text.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => Err(format!(
                "lag is `auto` or 0 to {} ticks, not `{text}`",
                Self::MAX_TICKS
            )),
        }
    }
}

impl fmt::Display for Lag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(ticks) => ticks.fmt(f),
            Self::Auto => f.write_str("auto"),
        }
    }
}

/// How much of the world is predicted.
#[doc(alias("culling", "relevancy"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interest {
    /// All of it.
    Off,
    /// What is within this distance of a local player's entities.
    Radius(Fx),
}

impl FromStr for Interest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(radius) if radius >= Fx::ZERO => Ok(Self::Radius(radius)),
            _ if text.eq_ignore_ascii_case("off") => Ok(Self::Off),
            _ => Err(format!(
                "interest is `off` or a radius of 0 or more, not `{text}`"
            )),
        }
    }
}

/// A game's choices about the network, built in a constant:
///
/// ```
/// # use instep_core::{Lag, Netplay, Outage};
/// # use std::time::Duration;
/// const DUEL: Netplay = Netplay::new()
///     .with_seats(2)
///     .with_outage(Outage::Pause(Some(Duration::from_secs(30))))
///     .with_lag(Lag::Fixed(2));
/// ```
#[doc(alias("network", "config"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Netplay {
    seats: u8,
    outage: Outage,
    pacing: Pacing,
    lag: Lag,
    interest: Interest,
    closing_speed: Fx,
    send_period: u32,
    seat_held_for: Duration,
    late_after: Duration,
    max_rollback: Option<u32>,
    has_queue: bool,
}

impl Default for Netplay {
    fn default() -> Self {
        Self::new()
    }
}

impl Netplay {
    /// Eight seats, [`Outage::PlayOn`], [`Pacing::Rollback`], [`Lag::Auto`] and no culling.
    pub const fn new() -> Self {
        Self {
            seats: 8,
            outage: Outage::PlayOn,
            pacing: Pacing::Rollback,
            lag: Lag::Auto,
            interest: Interest::Off,
            closing_speed: Fx::ZERO,
            send_period: 1,
            seat_held_for: Duration::from_secs(60),
            late_after: Duration::from_secs(1),
            max_rollback: None,
            has_queue: false,
        }
    }

    /// Sets the most players that a room takes.
    #[doc(alias = "max_players")]
    #[must_use]
    pub const fn with_seats(self, seats: u8) -> Self {
        Self { seats, ..self }
    }

    /// Sets what an outage does.
    #[must_use]
    pub const fn with_outage(self, outage: Outage) -> Self {
        Self { outage, ..self }
    }

    /// Chooses rollback, lockstep or turns.
    #[must_use]
    pub const fn with_pacing(self, pacing: Pacing) -> Self {
        Self { pacing, ..self }
    }

    /// Sets the local lag, unless a player chooses another.
    #[must_use]
    pub const fn with_lag(self, lag: Lag) -> Self {
        Self { lag, ..self }
    }

    /// Predicts only what is within `radius` of a local player. `closing_speed` is how far two
    /// entities can approach in a tick: the cut grows by that much for each tick predicted.
    #[must_use]
    pub const fn with_interest(self, radius: Fx, closing_speed: Fx) -> Self {
        Self {
            interest: Interest::Radius(radius),
            closing_speed,
            ..self
        }
    }

    /// Sends inputs at most once in this many ticks: fewer packets, for a little more delay.
    #[must_use]
    pub const fn with_send_period(self, ticks: u32) -> Self {
        Self {
            send_period: if ticks == 0 { 1 } else { ticks },
            ..self
        }
    }

    /// Sets how long a player can be away under [`Outage::PlayOn`] before they have left. The
    /// default is a minute.
    #[must_use]
    pub const fn with_seat_held_for(self, seat_held_for: Duration) -> Self {
        Self {
            seat_held_for,
            ..self
        }
    }

    /// Sets how late an input may come. Under [`Outage::PlayOn`] a later one is not played, and its
    /// player is away until they have caught up. The default is a second.
    ///
    /// A modified client can watch the others for this long before it commits to its own input. An
    /// honest one is away whenever its link stalls for as long.
    #[must_use]
    pub const fn with_late_after(self, late_after: Duration) -> Self {
        Self { late_after, ..self }
    }

    /// Sets the deepest rollback, at least 1: the picture stalls rather than run more than this many
    /// ticks past the inputs that have arrived, and [`Lag::Auto`] rises to keep within it. The default
    /// is a quarter of a second under [`Outage::Pause`], and 8 seconds under [`Outage::PlayOn`].
    #[doc(alias("max_prediction", "prediction_window"))]
    #[must_use]
    pub const fn with_max_rollback(self, ticks: u32) -> Self {
        Self {
            max_rollback: Some(if ticks == 0 { 1 } else { ticks }),
            ..self
        }
    }

    /// Has a player who finds the room full watch and wait for a seat, and not be turned away. See
    /// also [`Game::is_turn_over`](crate::Game::is_turn_over).
    #[doc(alias("lobby", "winner_stays_on"))]
    #[must_use]
    pub const fn with_queue(self) -> Self {
        Self {
            has_queue: true,
            ..self
        }
    }

    /// The deepest rollback, if the game has set one.
    pub const fn max_rollback(&self) -> Option<u32> {
        self.max_rollback
    }

    /// Whether a player who finds the room full waits for a seat.
    pub const fn has_queue(&self) -> bool {
        self.has_queue
    }

    /// How late an input may come.
    pub const fn late_after(&self) -> Duration {
        self.late_after
    }

    /// The most players that a room takes.
    pub const fn seats(&self) -> u8 {
        self.seats
    }

    /// What an outage does.
    pub const fn outage(&self) -> Outage {
        self.outage
    }

    /// Rollback, lockstep or turns.
    pub const fn pacing(&self) -> Pacing {
        self.pacing
    }

    /// The default local lag.
    pub const fn lag(&self) -> Lag {
        self.lag
    }

    /// The default interest radius.
    pub const fn interest(&self) -> Interest {
        self.interest
    }

    /// How far two entities can approach in a tick.
    pub const fn closing_speed(&self) -> Fx {
        self.closing_speed
    }

    /// The fewest ticks between two packets of inputs.
    pub const fn send_period(&self) -> u32 {
        self.send_period
    }

    /// How long a player can be away before they have left.
    pub const fn seat_held_for(&self) -> Duration {
        self.seat_held_for
    }
}
