//! A player's home: it raises soldiers, tends them, and shoots at intruders.

use instep::prelude::*;

use super::soldier::SoldierNews;
use super::{ARMY, Badge, Cue, Forts, Referee, Soldier, Terrain};

const RANGE: Fx = fx!(7);
const DAMAGE: u8 = 14;
const RELOAD: Timer = Timer::ticks(30);
const TRAINING: Timer = Timer::ticks(4 * Forts::TICK_RATE);
const TENDING_PERIOD: u32 = 15;

/// A player's fort.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Fort {
    /// Whose it is.
    pub seat: Seat,
    /// At 0 it is a ruin, and its player is out of the round.
    pub health: u16,
    /// Runs until the next fallen soldier is replaced.
    pub training: Timer,
    reload: Timer,
    mustered: bool,
    recruited: u16,
}

/// What happens to a fort.
#[derive(State, Clone, Copy, Debug)]
pub enum FortNews {
    /// It loses this much health.
    Damage(u8),
    /// A new round begins.
    Rebuild,
}

impl Fort {
    /// The health of a new fort.
    pub const FULL_HEALTH: u16 = 1500;
    /// From its middle to a corner.
    pub const RADIUS: Fx = fx!(2.1);
    /// Within this distance relics are home and soldiers are tended.
    pub const YARD: Fx = fx!(6.5);

    pub(super) fn new(seat: Seat) -> Self {
        Self {
            seat,
            health: Self::FULL_HEALTH,
            training: TRAINING,
            reload: Timer::default(),
            mustered: false,
            recruited: 0,
        }
    }

    /// Where its middle is.
    pub fn at(&self) -> Vec2 {
        Terrain::fort_site(self.seat)
    }

    /// Whether it has not been destroyed.
    pub fn stands(&self) -> bool {
        self.health > 0
    }

    fn recruit(&mut self, rank: u8, cx: &mut Cx<Forts>) {
        cx.spawn(Soldier::recruit(
            self.seat,
            Badge::new(self.seat, self.recruited),
            rank,
        ));
        self.recruited = self.recruited.wrapping_add(1);
    }

    fn fill_ranks(&mut self, cx: &mut Cx<Forts>) {
        let mut filled = [false; ARMY];
        for (_, soldier) in Soldier::army(self.seat, cx.world()) {
            filled[usize::from(soldier.rank) % ARMY] = true;
        }
        let mut gaps = (0..)
            .zip(filled)
            .filter(|&(_, filled)| !filled)
            .map(|(rank, _)| rank);
        if !std::mem::replace(&mut self.mustered, true) {
            gaps.for_each(|rank| self.recruit(rank, cx));
        } else if let Some(rank) = gaps.next()
            && !self.training.counting()
        {
            self.recruit(rank, cx);
            self.training = TRAINING;
        }
    }

    fn dismiss_army(&self, cx: &mut Cx<Forts>) {
        for (id, _) in Soldier::army(self.seat, cx.world()) {
            cx.send(id, SoldierNews::Dismissed);
        }
    }
}

impl Entity<Forts> for Fort {
    type Message = FortNews;

    fn tick(&mut self, cx: &mut Cx<Forts>) {
        if !self.stands() || !Referee::lets_play(cx) {
            return;
        }
        self.fill_ranks(cx);
        if !self.reload.counting()
            && let Some((id, foe)) = Soldier::nearest_foe(self.seat, self.at(), RANGE, cx.world())
        {
            self.reload = RELOAD;
            cx.send(id, SoldierNews::Wound(DAMAGE));
            cx.cue(Cue::Arrow {
                from: self.at(),
                to: foe.at,
            });
        }
        if cx.tick().is_every(TENDING_PERIOD) {
            for (id, _) in cx
                .near::<Soldier>(self.at(), Self::YARD)
                .filter(|(_, soldier)| soldier.seat == self.seat)
            {
                cx.send(id, SoldierNews::Tended);
            }
        }
    }

    fn receive(&mut self, news: &[FortNews], cx: &mut Cx<Forts>) {
        let stood = self.stands();
        for &news in news {
            match news {
                FortNews::Damage(damage) => self.health = self.health.saturating_sub(damage.into()),
                FortNews::Rebuild => {
                    *self = Self {
                        recruited: self.recruited,
                        ..Self::new(self.seat)
                    };
                    return self.dismiss_army(cx);
                }
            }
        }
        if stood && !self.stands() {
            cx.cue(Cue::Razed {
                at: self.at(),
                seat: self.seat,
            });
            self.dismiss_army(cx);
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at())
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}
