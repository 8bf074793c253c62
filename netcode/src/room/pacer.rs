//! A frame's timing: how far the clock moves, what this peer writes, and which tick it shows.

use std::time::Duration;

use instep_core::{Lag, Pacing, Tick};

use super::clock::{Clock, Movement};
use super::logs::{Ledger, Writer, suggested_lag};
use super::net::Net;
use super::policy::Policy;
use super::probe::Bug;
use super::roster::Stay;
use super::tally::Tally;
use crate::Controller;
use crate::rollback::Timeline;
use crate::transport::Role;

/// A host has no input to wait for, so it writes its log well ahead.
const HOST_LAG: u32 = 12;
/// How fast a spectator closes up again after a delay, in ticks a tick.
const CLOSING_UP: f32 = 0.03;
const MOST_TRAILING: Duration = Duration::from_secs(2);
const MOST_PREDICTED: Duration = Duration::from_secs(16);

pub struct Pacer {
    pub clock: Clock,
    /// Nothing until this peer is a member.
    pub writer: Option<Writer>,
    /// The first tick of its stay, if it has come to that with a world.
    first_tick: Tick,
    /// How many ticks a spectator shows behind the clock.
    trailing: f32,
}

impl Pacer {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            writer: None,
            first_tick: Tick::ZERO,
            trailing: 0.0,
        }
    }

    /// Gets ready to play from `first_tick`, having watched so far. It has kept time with those who
    /// played then, and those whom it plays with may be up to a tick off that.
    pub fn sit_down(&mut self, first_tick: Tick, net: &Net) {
        let estimates = net.links.relays().map(|link| &link.clock);
        self.clock.nudge(self.clock.offset_to(estimates, false));
        self.first_tick = first_tick;
    }

    /// Moves the clock toward the neighbours', but not past `limit`.
    pub fn run_clock(
        &mut self,
        limit: Tick,
        me: Option<Stay>,
        ledger: &Ledger,
        net: &mut Net,
    ) -> Movement {
        let estimates = net.links.relays().map(|link| &link.clock);
        let offset = self.clock.offset_to(estimates, me.is_some());
        let others = ledger.open_tracks_but(me);
        let written = others
            .map(|track| track.log.end())
            .max()
            .unwrap_or_default();
        let offset = self.clock.supported_offset(offset, written);
        (net.links.all.iter_mut()).for_each(|link| self.clock.carry(&mut link.clock, net.now));
        let movement = self.clock.run(net.now, offset, limit);
        if self.clock.steady_reading().is_none() {
            net.links.all.iter_mut().for_each(|link| link.clock.clear());
        }
        movement
    }

    /// Sets the lag that this peer's log is to have. One with no log keeps the time that it would have
    /// with one, so that nobody's rollbacks deepen when it sits down.
    pub fn aim_at(&mut self, lag: Lag, ledger: &Ledger, net: &Net, policy: &Policy) {
        let is_host = policy.role == Role::Host;
        if let Some(writer) = &mut self.writer {
            let lag = if is_host { Lag::Fixed(HOST_LAG) } else { lag };
            writer.loses_inputs = policy.has(Bug::LagLosesInput);
            writer.aim_at(lag, || net.links.reach(), &ledger.rules);
        }
        self.clock.lag = match (&self.writer, lag) {
            _ if is_host => 0,
            (Some(writer), _) => writer.lag,
            (None, Lag::Fixed(ticks)) => ticks.min(Lag::MAX_TICKS),
            (None, _) => suggested_lag(net.links.reach(), &ledger.rules),
        };
    }

    /// Reads the local players for the ticks that the clock has reached. With no world they have no say.
    pub fn write_inputs(
        &mut self,
        movement: Movement,
        timeline: Option<&Timeline>,
        controller: &mut dyn Controller,
        ledger: &mut Ledger,
        tally: &mut Tally,
        now: Duration,
    ) {
        let Some(writer) = &mut self.writer else {
            return;
        };
        let Some(timeline) = timeline else {
            return writer.skip_through(movement.to, ledger, now);
        };
        writer.skip_through(movement.from, ledger, now);
        for tick in (1..=movement.to.since(movement.from)).map(|ticks| movement.from + ticks) {
            if writer.play(tick, timeline.newest(), controller, ledger, now) {
                tally.first_input_on(tick + writer.lag);
            }
        }
    }

    /// What this peer is timed as. One who sits down watches until its first tick, by when it gets
    /// the logs as a player does.
    pub fn role(&self, policy: &Policy) -> Role {
        let is_early =
            self.writer.is_none() || self.clock.tick() + self.clock.lag < self.first_tick;
        match policy.role {
            Role::Player if is_early => Role::Spectator,
            role => role,
        }
    }

    /// The tick to show.
    pub fn present(
        &mut self,
        confirmed: Option<Tick>,
        confirmable: Tick,
        due: u32,
        pacing: Pacing,
        policy: &Policy,
    ) -> Tick {
        let clock = self.clock.tick();
        let role = self.role(policy);
        if role != Role::Spectator {
            self.trailing = 0.0;
        }
        match (role, pacing) {
            _ if confirmed.is_none() => confirmable.min(clock),
            (Role::Player, Pacing::Rollback) => {
                let affordable = confirmed.unwrap_or(clock) + policy.ticks(MOST_PREDICTED);
                clock.min(affordable).min(confirmable + policy.max_rollback)
            }
            // Trailing by the worst recent delay turns bursts of confirmed ticks into steady motion.
            (Role::Spectator, Pacing::Rollback | Pacing::Lockstep) => {
                let closing = CLOSING_UP * (1.0 + self.trailing / 16.0) * due as f32;
                let behind = clock.since(confirmable).min(policy.ticks(MOST_TRAILING));
                self.trailing = (self.trailing - closing).max(behind as f32);
                confirmable.min(self.due_tick())
            }
            _ => clock.min(confirmable),
        }
    }

    /// The tick that would be shown if nothing were late.
    pub fn due_tick(&self) -> Tick {
        self.clock.tick() - self.trailing.ceil() as u32
    }
}
