//! What the armies fight over.

use instep::prelude::*;

use super::soldier::SoldierNews;
use super::{Cue, Fort, Forts, Soldier, Terrain, nearest};

/// Who has a relic.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeper {
    /// It lies on the ground.
    Nobody,
    /// It is being carried.
    Soldier(Id<Soldier>),
    /// It counts for this player, until their fort falls or it is stolen from the yard.
    Fort(Seat),
}

/// One of the ten relics.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Relic {
    /// Where it is.
    pub at: Vec2,
    /// Who has it.
    pub keeper: Keeper,
    number: u8,
}

/// What happens to a relic.
#[derive(State, Clone, Copy, Debug)]
pub enum RelicNews {
    /// A soldier reaches for it. Of several, the nearest gets it.
    Claimed(Id<Soldier>),
    /// Its bearer has reached this player's fort.
    Delivered(Seat),
    /// A new round begins.
    Reset,
}

impl Relic {
    /// How many there are.
    pub const COUNT: u8 = 10;
    /// Each has a plinth of its own, this far from the middle of a fort.
    const PLINTH: Fx = fx!(3.1);

    pub(super) fn new(number: u8) -> Self {
        let at = Terrain::relic_sites()
            .nth(number.into())
            .unwrap_or_default();
        Self {
            at,
            keeper: Keeper::Nobody,
            number,
        }
    }

    /// How many the fort of `seat` holds.
    pub fn held_by(seat: Seat, world: &World<Forts>) -> usize {
        world
            .all::<Self>()
            .filter(|(_, relic)| relic.keeper == Keeper::Fort(seat))
            .count()
    }
}

impl Entity<Forts> for Relic {
    type Message = RelicNews;

    fn tick(&mut self, cx: &mut Cx<Forts>) {
        match self.keeper {
            Keeper::Soldier(bearer) if let Some(bearer) = cx.get(bearer) => self.at = bearer.at,
            Keeper::Fort(seat)
                if cx
                    .of_seat::<Fort>(seat)
                    .is_some_and(|(_, fort)| fort.stands()) => {}
            _ => self.keeper = Keeper::Nobody,
        }
    }

    fn receive(&mut self, news: &[RelicNews], cx: &mut Cx<Forts>) {
        let mut claimants = Vec::new();
        for &news in news {
            match news {
                RelicNews::Reset => return *self = Self::new(self.number),
                RelicNews::Claimed(id) => claimants.extend(cx.get(id).map(|soldier| (id, soldier))),
                RelicNews::Delivered(seat) => {
                    let bearing =
                        Angle::from_turns(Fx::ratio(self.number.into(), Self::COUNT.into()));
                    self.at = Terrain::fort_site(seat) + bearing.direction() * Self::PLINTH;
                    self.keeper = Keeper::Fort(seat);
                    cx.cue(Cue::Enshrined { at: self.at, seat });
                }
            }
        }
        if let Some((id, bearer)) = nearest(self.at, claimants.into_iter()) {
            self.keeper = Keeper::Soldier(id);
            cx.send(id, SoldierNews::Granted(cx.id_of(self)));
            cx.cue(Cue::Lifted {
                at: self.at,
                seat: bearer.seat,
            });
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}
