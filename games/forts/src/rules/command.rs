//! What a player sends.

use instep::prelude::*;

use super::{ARMY, Fort, Forts, Keeper, Relic, SEATS, Soldier, Terrain, Tile, nearest};

/// How far ahead a [`Drill::March`] aims, in tiles.
const MARCH: i32 = 5;
/// A held [`Drill`] is carried out again after this many ticks.
const DRILL_PERIOD: u32 = 15;

/// Names a soldier in two bytes, where its id would take eight. A recruit gets a new one, so an
/// order that was meant for the dead never reaches the living.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Badge(u16);

impl Badge {
    pub(super) fn new(seat: Seat, serial: u16) -> Self {
        Self(serial.wrapping_mul(SEATS.into()) | u16::from(seat.get() % SEATS))
    }
}

/// What soldiers are told to do.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// Walk there without stopping to fight.
    Go(Tile),
    /// Hunt an enemy soldier.
    Attack(Badge),
    /// Destroy a player's fort.
    Raze(Seat),
    /// Fight their way to a relic, and carry it home.
    Fetch(Id<Relic>),
}

/// What a pad tells the whole army, for as long as it is held.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Drill {
    /// Walk this many steps right and up, each from −1 to 1.
    March(i8, i8),
    /// Each soldier fetches the relic that is nearest to it.
    Gather,
    /// Each soldier attacks the nearest enemy fort.
    Charge,
    /// Return to the fort.
    Retreat,
}

/// One player's input on one tick: nearly always nothing, which is one byte.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub enum Command {
    /// Carry on.
    #[default]
    Nothing,
    /// An order with the mouse. It counts once.
    Order {
        /// Whom it is for. Badges beyond the size of an army are ignored.
        soldiers: Vec<Badge>,
        /// What they are to do.
        aim: Aim,
    },
    /// An order with a pad.
    Army(Drill),
}

impl Input for Command {
    fn held(&self) -> Self {
        match *self {
            Self::Army(drill) => Self::Army(drill),
            Self::Nothing | Self::Order { .. } => Self::Nothing,
        }
    }

    fn from_pad(pad: Pad) -> Self {
        match pad.direction() {
            _ if pad.down(Button::A) => Self::Army(Drill::Gather),
            _ if pad.down(Button::B) => Self::Army(Drill::Charge),
            _ if pad.down(Button::C) => Self::Army(Drill::Retreat),
            (0, 0) => Self::Nothing,
            (right, up) => Self::Army(Drill::March(right as i8, up as i8)),
        }
    }
}

/// What its own player tells `soldier` on this tick, and its place in the formation. A soldier
/// hears nobody else, which is why an order to a foreign, dead or unknown one does nothing.
pub(super) fn heard_by(soldier: &Soldier, world: &World<Forts>) -> Option<(Aim, usize)> {
    let input = world.input(soldier.seat);
    match &*input {
        Command::Nothing => None,
        Command::Order { soldiers, aim } => Some((
            *aim,
            soldiers
                .iter()
                .take(ARMY)
                .position(|&badge| badge == soldier.badge)?,
        )),
        &Command::Army(drill) => {
            let due = *input != *input.ago(1) || world.tick().is_every(DRILL_PERIOD);
            due.then(|| drill.aim_for(soldier, world))?
        }
    }
}

impl Drill {
    fn aim_for(self, soldier: &Soldier, world: &World<Forts>) -> Option<(Aim, usize)> {
        let free = |relic: &Relic| match relic.keeper {
            Keeper::Nobody => true,
            Keeper::Soldier(_) => false,
            Keeper::Fort(seat) => seat != soldier.seat,
        };
        let hostile = |fort: &Fort| fort.seat != soldier.seat && fort.stands();
        Some(match self {
            Self::March(right, up) => {
                let way = Vec2::from_ints(right.signum().into(), up.signum().into());
                (Aim::Go(Tile::at(soldier.at + way * MARCH)), 0)
            }
            _ if soldier.load.is_some() => (Aim::Go(Terrain::gate(soldier.seat)), 0),
            Self::Gather => (
                Aim::Fetch(nearest(soldier.at, world.all().filter(|(_, relic)| free(relic)))?.0),
                0,
            ),
            Self::Charge => (
                Aim::Raze(
                    nearest(soldier.at, world.all().filter(|(_, fort)| hostile(fort)))?
                        .1
                        .seat,
                ),
                0,
            ),
            Self::Retreat => (Aim::Go(Terrain::gate(soldier.seat)), soldier.rank.into()),
        })
    }
}
