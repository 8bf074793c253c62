//! The rules: aircraft herd snowballs into their goals, in rounds of two minutes.

mod aircraft;
mod bot;
mod field;
mod missile;
mod referee;
#[cfg(test)]
mod room_tests;
mod snowball;
#[cfg(test)]
mod tests;

use instep::prelude::*;

pub use aircraft::Aircraft;
pub use field::{Field, Goal};
pub use missile::Missile;
pub use referee::Referee;
pub use snowball::Snowball;

/// The most players in a room.
pub const SEATS: u8 = 8;
/// How far a player sees from their aircraft, to a corner of the screen.
pub const SIGHT: Fx = fx!(42);
const MOST_SNOWBALLS: u32 = 100_000;

/// A herding game on a field of any size.
pub struct Snowballs;

/// What the founder of a room chooses.
#[derive(State, Clone, Debug)]
pub struct Settings {
    /// How many snowballs there are. The field grows to hold them.
    pub snowballs: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { snowballs: 50 }
    }
}

/// What a player brings along.
#[derive(State, Clone, Debug, Default)]
pub struct Player {
    /// Shown by the aircraft and on the scoreboard.
    pub name: String,
}

/// What the view shows and plays.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// An aircraft has fired a missile.
    Launch { at: Vec2 },
    /// An aircraft has blown away what lay before it.
    Gust { at: Vec2, heading: Angle },
    /// A missile has numbed a player.
    Numbed { at: Vec2, seat: Seat },
    /// A missile has burst.
    Burst { at: Vec2 },
    /// A snowball has rolled into a player's goal.
    Goal { at: Vec2, seat: Seat, points: u16 },
    /// A round has begun or ended.
    Whistle,
}

impl Game for Snowballs {
    const NAME: &'static str = "snowballs";
    const NETPLAY: Netplay = Netplay::new()
        .with_seats(SEATS)
        .with_interest(Fx::from_int(SIGHT.to_int() + 4), fx!(1.5));

    type Entities = (Referee, Aircraft, Missile, Snowball);
    type Input = Pad;
    type Cue = Cue;
    type Assets = ();
    type Settings = Settings;
    type Player = Player;

    fn start(cx: &mut Hook<Self>) {
        cx.spawn(Referee::new());
        let field = Field::of(cx);
        let chance = &mut cx.chance();
        for number in 0..cx.settings().snowballs {
            let snowball = Snowball::fallen(number, field.plot(number, chance), chance);
            cx.spawn(snowball);
        }
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Aircraft::over_goal(seat));
        if let Some((referee, _)) = cx.single::<Referee>() {
            cx.send(referee, referee::Report::Joined(seat));
        }
    }

    fn check_settings(settings: &Settings, (): &()) -> Result<(), String> {
        match settings.snowballs {
            1..=MOST_SNOWBALLS => Ok(()),
            count => Err(format!("`snowballs` is 1 to {MOST_SNOWBALLS}, not {count}")),
        }
    }

    fn bot(world: &World<Self>, seat: Seat, _: Tick) -> Pad {
        bot::play(world, seat).unwrap_or_default()
    }
}
