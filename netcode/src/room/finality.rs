//! Which confirmed ticks can no longer be overruled.

use instep_core::{Seat, Tick};

use super::logs::Ledger;
use super::roster::{Change, Roster, Stay};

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

    /// The last tick that every other player who has a seat has agreed on.
    pub fn agreed_by_others(&self, me: Option<Stay>, roster: &Roster, ledger: &Ledger) -> Tick {
        let away = roster.away_seats().map(|(away, _)| {
            let known = self.absent.iter().find(|&&(seat, _)| seat == away);
            known.map_or(Tick::ZERO, |&(_, agreed)| agreed)
        });
        away.fold(agreed_by_players(me, ledger), Tick::min)
    }
}

/// The last tick that every other player in the room has agreed on.
pub fn agreed_by_players(me: Option<Stay>, ledger: &Ledger) -> Tick {
    let others = ledger
        .open_tracks()
        .filter(|track| Some(track.member.stay) != me);
    let players = others.filter(|track| !track.member.seats.is_empty());
    players.map(|track| track.agreed).min().unwrap_or(Tick::MAX)
}
