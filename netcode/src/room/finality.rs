//! How far the other members have had this peer's very world, and so which ticks are final.

use std::collections::BTreeMap;

use instep_core::{Seat, Tick};

use super::logs::Ledger;
use super::roster::{Change, Roster, Stay};

/// A player who has lost touch may be playing on elsewhere from the last tick that it agreed on. So
/// no later tick is final until it is back, or its seat is given up.
#[derive(Default)]
pub struct Finality {
    pub tick: Tick,
    agreed: BTreeMap<Stay, Tick>,
    /// The seats whose players have gone, each with the last tick that they agreed on.
    absent: BTreeMap<Seat, Tick>,
}

impl Finality {
    /// The last tick on which that member is known to have had this peer's world.
    pub fn agreed(&self, stay: Stay) -> Tick {
        self.agreed.get(&stay).copied().unwrap_or_default()
    }

    pub fn agree(&mut self, stay: Stay, tick: Tick) {
        self.agreed.insert(stay, tick.max(self.agreed(stay)));
    }

    pub fn follow(&mut self, change: &Change, ledger: &Ledger) {
        for seal in &change.seals {
            // What it agreed on after its seal is not of this history.
            let agreed = self.agreed.remove(&seal.stay).unwrap_or_default();
            let agreed = agreed.min(seal.written_through);
            let track = ledger.track(seal.stay).into_iter();
            let seats = track.flat_map(|track| &track.member.seats);
            self.absent.extend(seats.map(|&seat| (seat, agreed)));
        }
    }

    /// Moves the final tick on, and gives the last tick that all present members have agreed on.
    pub fn settle(&mut self, confirmed: Tick, me: Option<Stay>, roster: &Roster) -> Tick {
        let others = roster.members.iter().filter(|it| Some(it.stay) != me);
        let by_all = (others.map(|it| self.agreed(it.stay))).fold(confirmed, Tick::min);
        let absent = |(seat, _)| self.absent.get(&seat).copied().unwrap_or_default();
        // A seat that the roster has given up is held until that tick has come.
        if confirmed >= roster.since {
            let tick = roster.away_seats().map(absent).fold(by_all, Tick::min);
            self.tick = self.tick.max(tick);
        }
        by_all
    }
}
