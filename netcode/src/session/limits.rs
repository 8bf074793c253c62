//! How much a neighbour may send, in a room or a duel.

use std::time::Duration;

pub const MAX_MESSAGE_BYTES: usize = 56_000;
const MAX_PACKETS_PER_SECOND: f64 = 2000.0;
const MAX_PACKETS_AT_ONCE: f64 = 4000.0;

/// Counts the packets of one link.
#[derive(Debug, Default)]
pub struct PacketRate {
    /// Those that the allowed rate has not yet made up for.
    excess: f64,
    counted_at: Duration,
}

impl PacketRate {
    /// Counts a packet, and tells whether the link is within its rate.
    pub fn allows(&mut self, now: Duration) -> bool {
        let allowed = now.saturating_sub(self.counted_at).as_secs_f64() * MAX_PACKETS_PER_SECOND;
        self.excess = (self.excess - allowed).max(0.0) + 1.0;
        self.counted_at = now;
        self.excess <= MAX_PACKETS_AT_ONCE
    }
}
