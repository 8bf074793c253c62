//! How fast a snapshot may be sent. It watches delay rather than loss: a queue on the way would
//! hold up inputs long before it overflowed.

use std::time::Duration;

use super::MOST_CHUNKS_AHEAD;

const FIRST_WINDOW: f64 = 10.0;
const LEAST_WINDOW: f64 = 2.0;
/// With less queueing than the first the window grows, and with more than the second it shrinks.
const QUEUEING: (Duration, Duration) = (Duration::from_millis(30), Duration::from_millis(60));
/// Bounds the compression and sending that one frame does.
const MOST_CHUNKS_A_FRAME: f64 = 48.0;

#[derive(Default)]
pub struct Pacing {
    /// How many chunks go out in a round trip.
    window: f64,
    doubling: bool,
    /// The link's round trip before the transfer, and the quickest of any chunk.
    link_round_trip: Duration,
    least: Option<Duration>,
    round_trip: Duration,
    round_began: Duration,
    quickest: Option<Duration>,
    sent: u32,
    lost: u32,
    credit: f64,
    credited_at: Duration,
}

impl Pacing {
    pub fn new(link_round_trip: Duration, now: Duration) -> Self {
        let round_trip = link_round_trip.max(Duration::from_millis(30));
        Self {
            window: FIRST_WINDOW,
            doubling: true,
            link_round_trip: round_trip,
            round_trip,
            round_began: now,
            credit: FIRST_WINDOW,
            credited_at: now,
            ..Self::default()
        }
    }

    /// What a chunk takes with no queue. That is longer than a status takes, if the frames are slow.
    fn idle_round_trip(&self) -> Duration {
        self.link_round_trip.max(self.least.unwrap_or_default())
    }

    /// How long to wait for a chunk's acknowledgement.
    pub fn time_out(&self) -> Duration {
        self.round_trip * 2 + Duration::from_millis(60)
    }

    pub fn acknowledged(&mut self, round_trip: Duration) {
        self.quickest = Some(self.quickest.unwrap_or(round_trip).min(round_trip));
        self.least = Some(self.least.unwrap_or(round_trip).min(round_trip));
        self.round_trip = (self.round_trip * 7 + round_trip) / 8;
    }

    pub fn begin_frame(&mut self, now: Duration) {
        if now - self.round_began >= self.round_trip && (self.quickest.is_some() || self.lost > 0) {
            self.end_round(now);
        }
        let earned = self.window
            * (now - self.credited_at)
                .div_duration_f64(self.round_trip.max(self.idle_round_trip()));
        self.credit = (self.credit + earned).min(self.window.min(MOST_CHUNKS_A_FRAME));
        self.credited_at = now;
    }

    fn end_round(&mut self, now: Duration) {
        let queueing = self
            .quickest
            .take()
            .map(|quickest| quickest.saturating_sub(self.idle_round_trip()));
        let is_used = f64::from(self.sent) * 2.0 >= self.window;
        // The quickest answer of a round is a round late, which is too late while doubling.
        self.doubling &= self.round_trip < self.idle_round_trip() + QUEUEING.0;
        let factor = match queueing {
            Some(queueing) if queueing <= QUEUEING.1 && self.lost * 3 <= self.sent.max(6) => {
                match queueing < QUEUEING.0 && is_used {
                    true if self.doubling => 2.0,
                    true => 1.15,
                    false => 1.0,
                }
            }
            _ => 0.7,
        };
        self.doubling &= queueing.is_some_and(|queueing| queueing < QUEUEING.0) && factor >= 1.0;
        self.window = (self.window * factor).clamp(LEAST_WINDOW, f64::from(MOST_CHUNKS_AHEAD / 2));
        (self.round_began, self.sent, self.lost) = (now, 0, 0);
    }

    /// How many chunks may be unacknowledged. Past that, more would only lengthen a queue.
    pub fn most_in_flight(&self) -> usize {
        (self.window * 1.5) as usize
    }

    /// Takes leave to send one chunk, if there is any.
    pub fn send(&mut self, is_repeat: bool) -> bool {
        let allowed = self.credit >= 1.0;
        if allowed {
            self.credit -= 1.0;
            self.sent += 1;
            self.lost += u32::from(is_repeat);
        }
        allowed
    }
}
