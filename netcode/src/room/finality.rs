//! Which confirmed ticks can no longer be overruled.

use instep_core::{Seat, Tick};

use super::logs::Ledger;
use super::roster::{Change, Roster};

/// A player who has lost touch may be playing on elsewhere from the last tick that it agreed on. So
/// no later tick is final until it is back, or its seat is given up.
#[derive(Default)]
pub struct Finality {
    /// The seats whose players have gone, each with the last tick that they agreed on.
    absent: Vec<(Seat, Tick)>,
}

impl Finality {
    pub fn follow(&mut self, change: &Change, ledger: &Ledger) {
        for seal in &change.seals {
            let Some(track) = ledger.track(seal.stay) else {
                continue;
            };
            // What it agreed on after that is not of this history.
            let (seats, agreed) = (&track.member.seats, track.agreed.min(seal.written_through));
            self.absent.retain(|(seat, _)| !seats.contains(seat));
            self.absent.extend(seats.iter().map(|&seat| (seat, agreed)));
        }
    }

    /// The last tick that the players of all away seats have agreed on.
    pub fn agreed_by_absent(&self, roster: &Roster) -> Tick {
        let agreed = |(away, _)| {
            let known = self.absent.iter().find(|&&(seat, _)| seat == away);
            known.map_or(Tick::ZERO, |&(_, agreed)| agreed)
        };
        roster.away_seats().map(agreed).min().unwrap_or(Tick::MAX)
    }
}
