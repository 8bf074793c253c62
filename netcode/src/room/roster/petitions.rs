//! Requests to change the roster, which any member may hear and passes to the coordinator.

use std::time::Duration;

use instep_core::{Pacing, Seat, Tick};
use serde::{Deserialize, Serialize};

use super::{Application, Cause, MAX_MEMBERS, Member, Stay};
use crate::room::logs::Ledger;

/// A request to join lapses unless it is repeated. In a turn-based game it may be carried for long.
const FRESH_FOR: Duration = Duration::from_millis(600);
const CARRIED_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Petition {
    Join(Application),
    /// A member leaves, or has broken the protocol.
    End(Stay, Cause),
}

/// What a member can tell an applicant from the roster that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Admitted,
    Admissible,
    /// The request is an old one, or its peer has been let in since.
    Stale,
    /// A peer that is still playing has that seat.
    SeatInUse,
    Full,
}

/// What the answer depends on, besides the ledger.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: Duration,
    pub clock: Tick,
    pub me: Stay,
    /// How long a log must have stood still for another peer to take over its seats.
    pub quiet: Duration,
}

pub fn answer(application: &Application, ledger: &Ledger, moment: Moment) -> Answer {
    let roster = ledger.roster();
    let is_playing = |rival: &Member| {
        rival.stay == moment.me
            || ledger
                .track(rival.stay)
                .is_some_and(|track| moment.now.saturating_sub(track.heard_at()) < moment.quiet)
    };
    match roster.member_of_peer(application.peer) {
        Some(member) if member.attempt == application.attempt => Answer::Admitted,
        Some(member) if member.attempt > application.attempt || member.stay == moment.me => {
            Answer::Stale
        }
        _ if roster
            .rivals_of(application)
            .any(|rival| rival.peer != application.peer && is_playing(rival)) =>
        {
            Answer::SeatInUse
        }
        _ if roster.members().len() >= MAX_MEMBERS => Answer::Full,
        _ if roster.seats_short_for(application, ledger.rules.netplay())
            > lapsed_seats(ledger, moment.clock).count() =>
        {
            Answer::Full
        }
        _ => Answer::Admissible,
    }
}

/// The seats whose players have been away for longer than the game holds them.
pub fn lapsed_seats(ledger: &Ledger, clock: Tick) -> impl Iterator<Item = Seat> {
    let held = ledger
        .rules
        .ticks_in(ledger.rules.netplay().seat_held_for());
    let lapses = ledger.rules.netplay().outage() == instep_core::Outage::PlayOn;
    ledger
        .roster()
        .away_seats()
        .filter(move |&(_, since)| lapses && clock.since(since) > held)
        .map(|(seat, _)| seat)
}

#[derive(Default)]
pub struct Petitions(Vec<(Petition, Duration)>);

impl Petitions {
    pub fn add(&mut self, petition: Petition, now: Duration) {
        let supersedes = |old: &Petition| match (old, &petition) {
            (Petition::Join(old), Petition::Join(new)) => {
                old.peer == new.peer && old.attempt <= new.attempt
            }
            (Petition::End(old, _), Petition::End(new, _)) => old == new,
            _ => false,
        };
        self.0.retain(|(old, _)| !supersedes(old));
        if self.0.len() < 2 * MAX_MEMBERS {
            self.0.push((petition, now));
        }
    }

    /// Drops what has been granted, cannot be, or is no longer asked for.
    pub fn prune(&mut self, ledger: &Ledger, moment: Moment) {
        let lifetime = if ledger.rules.netplay().pacing() == Pacing::Turns {
            CARRIED_FOR
        } else {
            FRESH_FOR
        };
        self.0.retain(|(petition, heard_at)| match petition {
            Petition::Join(application) => {
                moment.now.saturating_sub(*heard_at) < lifetime
                    && answer(application, ledger, moment) == Answer::Admissible
            }
            Petition::End(stay, _) => ledger.roster().member(*stay).is_some(),
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Petition> {
        self.0.iter().map(|(petition, _)| petition)
    }

    pub fn applications(&self) -> impl Iterator<Item = &Application> {
        self.iter().filter_map(|petition| match petition {
            Petition::Join(application) => Some(application),
            Petition::End(..) => None,
        })
    }

    /// Why `member`'s stay should end, if a petition says that it should.
    pub fn against(&self, member: &Member, ledger: &Ledger) -> Option<Cause> {
        self.iter().find_map(|petition| match petition {
            Petition::End(stay, cause) => (*stay == member.stay).then_some(*cause),
            Petition::Join(application) => ledger
                .roster()
                .rivals_of(application)
                .any(|rival| rival.stay == member.stay)
                .then_some(Cause::Replaced),
        })
    }
}
