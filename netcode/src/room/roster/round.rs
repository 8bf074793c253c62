//! A coordinator's side of changing the roster: one ballot, from the first call to the last
//! acceptance.

use std::time::Duration;

use instep_core::{Outage, Seat, Tick};

use super::voter::{Prepare, Promise};
use super::{Application, Change, Seal, Stay};
use crate::room::logs::{InputLog, Ledger};

pub struct Round {
    pub call: Prepare,
    /// The members that the change keeps, and that have not answered the present step.
    pub awaited: Vec<Stay>,
    pub step_began: Duration,
    pub called_at: Option<Duration>,
    /// What is proposed, once all have promised.
    pub change: Option<Change>,
    kept: Vec<Stay>,
    promises: Vec<Promise>,
}

impl Round {
    pub fn new(call: Prepare, ledger: &Ledger, now: Duration) -> Self {
        let members = ledger.roster().members().iter().map(|member| member.stay);
        let kept: Vec<Stay> = members
            .filter(|&stay| call.ending.iter().all(|&(ending, _)| ending != stay))
            .collect();
        Self {
            call,
            awaited: kept.clone(),
            step_began: now,
            called_at: None,
            change: None,
            kept,
            promises: Vec::new(),
        }
    }

    pub fn keeps(&self, stay: Stay) -> bool {
        self.kept.contains(&stay)
    }

    pub fn take_promise(&mut self, from: Stay, promise: Promise) {
        let fits =
            promise.ballot == self.call.ballot && promise.copies.len() == self.call.ending.len();
        if fits && self.change.is_none() && self.answered(from) {
            self.promises.push(promise);
        }
    }

    /// Notes an answer to the present step, and tells whether it is the first from that member.
    pub fn answered(&mut self, from: Stay) -> bool {
        let before = self.awaited.len();
        self.awaited.retain(|&stay| stay != from);
        self.awaited.len() < before
    }

    /// The end of the shortest copy, if the reports did not reach back to it.
    pub fn unreported_from(&self) -> Option<Tick> {
        let ends = self
            .promises
            .iter()
            .flat_map(|promise| &promise.copies)
            .map(InputLog::end);
        ends.min()
            .filter(|&shortest| shortest < self.call.copies_after)
    }

    /// Draws up the change from the promises, and starts to collect acceptances.
    pub fn propose(
        &mut self,
        ledger: &Ledger,
        admitted: Vec<Application>,
        released: Vec<Seat>,
        at_shortest: bool,
        now: Duration,
    ) {
        let confirmed = self.promises.iter().filter_map(|promise| promise.confirmed);
        let settled = confirmed.clone().min().unwrap_or(Tick::ZERO);
        let copies: Vec<_> = (0..self.call.ending.len())
            .map(|ending| self.longest_copy(ending, settled, at_shortest))
            .collect();
        // Under `Pause` the change comes right after what was written, and nobody's inputs are made up.
        let keeps_all = ledger.rules.netplay().outage() != Outage::PlayOn;
        let written = copies
            .iter()
            .map(|(_, log)| log.end())
            .filter(|_| keeps_all);
        let through = confirmed
            .clone()
            .chain(written)
            .fold(self.call.through, Tick::max);
        let seals =
            self.call
                .ending
                .iter()
                .zip(copies)
                .map(|(&(stay, cause), (shortest, mut log))| {
                    log.truncate(through);
                    let written_through = log.end().min(through);
                    if let Some(track) = ledger.track(stay) {
                        track.pad_as_guessed(&ledger.rules, &mut log, through);
                    }
                    let tail = if shortest < through {
                        log.copy_after(shortest)
                    } else {
                        InputLog::after(through)
                    };
                    Seal {
                        stay,
                        cause,
                        written_through,
                        tail,
                    }
                });
        self.change = Some(Change {
            parent: ledger.roster().id(),
            ballot: self.call.ballot,
            at: through.next(),
            settled,
            seals: seals.collect(),
            released,
            admitted,
        });
        (self.awaited, self.step_began, self.called_at) = (self.kept.clone(), now, None);
    }

    /// The end of the shortest copy of a log, and that copy extended by all that join up with it.
    fn longest_copy(&self, ending: usize, settled: Tick, at_shortest: bool) -> (Tick, InputLog) {
        let mut copies: Vec<&InputLog> = self
            .promises
            .iter()
            .map(|promise| &promise.copies[ending])
            .collect();
        copies.sort_by_key(|copy| copy.base());
        let shortest = copies.iter().min_by_key(|copy| copy.end());
        let mut log = InputLog::after(shortest.map_or(Tick::ZERO, |copy| copy.base()));
        if let Some(copy) = shortest {
            log.absorb(copy);
        }
        // Members who came by snapshot may have confirmed ticks that are in nobody's copy.
        if log.end() < settled {
            log = InputLog::after(settled);
        }
        let shortest_end = log.end();
        copies
            .iter()
            .filter(|_| !at_shortest)
            .for_each(|copy| log.absorb(copy));
        (shortest_end, log)
    }
}
