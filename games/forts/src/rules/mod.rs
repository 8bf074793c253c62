//! The rules: armies fetch relics from a forest. Whoever holds most of them, or has the last fort
//! standing, wins the round.

mod bot;
mod command;
mod fort;
mod paths;
mod referee;
mod relic;
#[cfg(test)]
mod room_tests;
mod soldier;
mod terrain;
#[cfg(test)]
mod tests;

use std::time::Duration;

use instep::prelude::*;

pub use command::{Aim, Badge, Command};
pub use fort::Fort;
pub use referee::{Referee, Round};
pub use relic::{Keeper, Relic};
pub use soldier::{Arms, Soldier};
pub use terrain::{Terrain, Tile};

/// The most players in a room.
pub const SEATS: u8 = 4;
/// The soldiers of one player.
pub const ARMY: usize = 10;

/// Real-time strategy for two to four.
pub struct Forts;

/// What a player brings along.
#[derive(State, Clone, Debug, Default)]
pub struct Player {
    /// Shown on the scoreboard.
    pub name: String,
}

/// What the view shows and plays.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// A sword has struck.
    Blow { at: Vec2 },
    /// An archer or a fort has shot.
    Arrow { from: Vec2, to: Vec2 },
    /// A soldier has fallen.
    Fallen { at: Vec2, seat: Seat },
    /// A soldier has picked up a relic.
    Lifted { at: Vec2, seat: Seat },
    /// A relic has reached a fort.
    Enshrined { at: Vec2, seat: Seat },
    /// A fort has been destroyed.
    Razed { at: Vec2, seat: Seat },
    /// A round has begun or ended.
    Horn,
}

impl Game for Forts {
    const NAME: &'static str = "forts";
    const TICK_RATE: u32 = 30;
    const NETPLAY: Netplay = Netplay::new()
        .with_seats(SEATS)
        .with_pacing(Pacing::Lockstep)
        .with_lag(Lag::Auto)
        .with_outage(Outage::Pause(Some(Duration::from_secs(60))));

    type Entities = (Terrain, Referee, Fort, Soldier, Relic);
    type Input = Command;
    type Cue = Cue;
    type Assets = ();
    type Settings = ();
    type Player = Player;

    fn start(cx: &mut Hook<Self>) {
        let terrain = Terrain::generate(&mut cx.chance());
        cx.spawn(terrain);
        cx.spawn(Referee::default());
        for number in 0..Relic::COUNT {
            cx.spawn(Relic::new(number));
        }
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Fort::new(seat));
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Command {
        bot::play(world, seat, tick).unwrap_or_default()
    }
}

/// The one of `things` that is nearest to `point`.
pub fn nearest<'a, E: Entity<Forts>>(
    point: Vec2,
    things: impl Iterator<Item = (Id<E>, &'a E)>,
) -> Option<(Id<E>, &'a E)> {
    things.min_by_key(|(_, thing)| thing.position().map(|at| (at - point).length_squared()))
}
