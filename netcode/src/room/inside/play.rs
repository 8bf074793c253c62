//! A frame of play: move the clock, write this peer's inputs, confirm and predict.

use std::time::Duration;

use instep_core::{Journal, Lag, Outage, Pacing, Rules, Tick};

use super::{Inside, Peer};
use crate::Controller;
use crate::rollback::Goal;
use crate::room::clock::Movement;
use crate::room::probe::{Bug, Mark};
use crate::transport::Role;

/// Under `PlayOn` the picture must run on through a time-out, a change of coordinator and a seal.
const WINDOW_TO_PLAY_ON: Duration = Duration::from_secs(8);
const WINDOW_BEFORE_PAUSE: Duration = Duration::from_millis(250);
/// A host has no input to wait for, so it writes its log well ahead.
const HOST_LAG: u32 = 12;
/// How fast a spectator closes up again after a delay, in ticks a tick.
const CLOSING_UP: f32 = 0.03;
const MOST_TRAILING: Duration = Duration::from_secs(2);

/// How many ticks the clock may run past the inputs that are final.
fn window(rules: &Rules) -> u32 {
    match (rules.netplay().pacing(), rules.netplay().outage()) {
        (Pacing::Turns, _) => u32::MAX,
        (_, Outage::PlayOn) => rules.ticks_in(WINDOW_TO_PLAY_ON),
        (Pacing::Lockstep, _) => 1,
        _ => rules.ticks_in(WINDOW_BEFORE_PAUSE).max(1),
    }
}

impl Inside {
    pub(super) fn play(
        &mut self,
        peer: &mut Peer,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) {
        let movement = self.run_clock(peer);
        if self.farewell.is_none() {
            self.write_inputs(movement, peer, controller);
        }
        let hears_somebody = peer.net.links.live_members().next().is_some();
        self.health
            .update(peer.net.now, movement.to, &self.ledger, hears_somebody);

        let (confirmable, due) = (self.confirmable(peer), movement.to.since(movement.from));
        let shown_before = peer
            .replica
            .running()
            .map(|timeline| timeline.newest().tick());
        let present = self.present(peer, confirmable, due);
        let goal = Goal {
            confirmable,
            present,
            revised_from: self.ledger.take_revised_from(),
            due,
            seats: &self.seats,
        };
        let was_whole = peer.replica.whole().is_some();
        peer.replica.advance(
            goal,
            &self.ledger,
            &mut peer.net,
            &mut peer.tally.report,
            journal,
        );
        if peer.replica.whole().is_some() != was_whole {
            peer.net.announce();
        }

        let shown = peer
            .replica
            .running()
            .map(|timeline| timeline.newest().tick());
        let is_paced =
            peer.config.rules.netplay().pacing() != Pacing::Turns && peer.config.role != Role::Host;
        let is_waiting = movement.held
            || due > 0 && shown < Some(present.max(movement.to - self.trailing.ceil() as u32));
        let is_caught_up = peer
            .replica
            .whole()
            .is_some_and(|whole| whole.tick() >= confirmable.min(present));
        peer.tally.count_frame(
            peer.net.now,
            shown,
            is_paced && is_waiting && shown <= shown_before,
            is_caught_up,
        );
    }

    /// The last tick whose inputs are final.
    fn confirmable(&self, peer: &Peer) -> Tick {
        let limit = match &self.membership {
            Some(_) if peer.net.probe.has(Bug::NoFence) => Tick::MAX,
            Some(membership) => membership.council.fence(),
            None => self.vouched,
        };
        self.ledger.known_through().min(limit)
    }

    fn run_clock(&mut self, peer: &mut Peer) -> Movement {
        let (netplay, is_member) = (peer.config.rules.netplay(), self.membership.is_some());
        let pauses = netplay.outage() != Outage::PlayOn && netplay.pacing() != Pacing::Turns;
        let limit = if is_member && pauses && peer.replica.running().is_none() {
            self.clock.tick()
        } else if pauses && self.ledger.roster().away_seats().next().is_some() {
            self.ledger.roster().since()
        } else {
            self.confirmable(peer) + window(&peer.config.rules)
        };
        let offset = self.clock.offset_to(
            peer.net.links.live_members().map(|link| &link.clock),
            is_member,
        );
        let others = self
            .ledger
            .open_tracks()
            .filter(|track| Some(track.member.stay) != self.me());
        let written = others.map(|track| track.log().end()).max();
        let offset = self.clock.borne_out(offset, written.unwrap_or_default());
        let movement = self.clock.run(peer.net.now, offset, limit);
        if self.clock.steady_reading().is_none() {
            peer.net
                .links
                .iter_mut()
                .for_each(|link| link.clock.clear());
        }
        if movement.after_gap {
            self.health.wake(peer.net.now);
            peer.net.probe.mark(Mark::ClockGap);
        }
        movement
    }

    fn write_inputs(
        &mut self,
        movement: Movement,
        peer: &mut Peer,
        controller: &mut dyn Controller,
    ) {
        let Some(writer) = self
            .membership
            .as_mut()
            .map(|membership| &mut membership.writer)
        else {
            return;
        };
        let now = peer.net.now;
        let lag = if self.seats.is_empty() {
            Lag::Fixed(HOST_LAG)
        } else {
            peer.config.lag
        };
        writer.loses_inputs = peer.net.probe.has(Bug::LagLosesInput);
        writer.aim_at(lag, || peer.net.links.reach(), &peer.config.rules);
        let Some(timeline) = peer.replica.running() else {
            return writer.skip_through(movement.to, &mut self.ledger, now);
        };
        writer.skip_through(movement.from, &mut self.ledger, now);
        for tick in (1..=movement.to.since(movement.from)).map(|ticks| movement.from + ticks) {
            if writer.play(tick, timeline.newest(), controller, &mut self.ledger, now) {
                peer.tally.first_input_on(tick + writer.lag());
            }
        }
    }

    /// The tick to show.
    fn present(&mut self, peer: &Peer, confirmable: Tick, due: u32) -> Tick {
        let (rules, clock) = (&peer.config.rules, self.clock.tick());
        let confirmed = peer
            .replica
            .running()
            .map_or(confirmable, |timeline| timeline.confirmed().tick());
        match (peer.config.role, rules.netplay().pacing()) {
            (Role::Player, Pacing::Rollback) => {
                clock.min(confirmed + rules.ticks_in(2 * WINDOW_TO_PLAY_ON))
            }
            // Trailing by the worst recent delay turns bursts of confirmed ticks into steady motion.
            (Role::Spectator, Pacing::Rollback | Pacing::Lockstep) => {
                let closing = CLOSING_UP * (1.0 + self.trailing / 16.0) * due as f32;
                let behind = clock.since(confirmable).min(rules.ticks_in(MOST_TRAILING));
                self.trailing = (self.trailing - closing).max(behind as f32);
                confirmable.min(clock - self.trailing.ceil() as u32)
            }
            _ => clock.min(confirmable),
        }
    }
}
