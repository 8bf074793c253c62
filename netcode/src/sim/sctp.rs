//! One direction of a data channel. Even with no order and no retransmission, a message waits for
//! SCTP's congestion window, which shrinks with every loss.

use std::collections::VecDeque;
use std::time::Duration;

const MTU: f64 = 1200.0;
const CHUNK_HEADER: usize = 16;
/// Chromium's figures: its window starts at ten packets, and its time-out is at least 400 ms.
const FIRST_WINDOW: f64 = 10.0 * MTU;
const LEAST_WINDOW: f64 = 4.0 * MTU;
const TIME_OUT: Duration = Duration::from_millis(400);
/// The transport drops what would wait this much longer than a quarter of a round trip.
const STALE_AFTER: Duration = Duration::from_millis(100);

struct Sent {
    /// When its acknowledgement comes, or would have.
    settled_at: Duration,
    bytes: f64,
    is_lost: bool,
}

pub(super) struct Sctp {
    window: f64,
    threshold: f64,
    in_flight: VecDeque<Sent>,
    /// When the last message left. Those after it wait their turn.
    left_at: Duration,
    recovered_at: Duration,
}

impl Default for Sctp {
    fn default() -> Self {
        Self {
            window: FIRST_WINDOW,
            threshold: f64::MAX,
            in_flight: VecDeque::new(),
            left_at: Duration::ZERO,
            recovered_at: Duration::ZERO,
        }
    }
}

impl Sctp {
    /// When a message that is given at `now` leaves, unless it would be stale by then.
    pub fn send(
        &mut self,
        bytes: usize,
        is_lost: bool,
        round_trip: Duration,
        now: Duration,
    ) -> Option<Duration> {
        if self.left_at > now + round_trip / 4 + STALE_AFTER {
            return None;
        }
        let (bytes, mut at) = ((bytes + CHUNK_HEADER) as f64, now.max(self.left_at));
        loop {
            let is_full =
                self.in_flight.iter().map(|it| it.bytes).sum::<f64>() + bytes > self.window;
            let Some(oldest) = self
                .in_flight
                .pop_front_if(|it| is_full || it.settled_at <= at)
            else {
                break;
            };
            at = at.max(oldest.settled_at);
            if !oldest.is_lost {
                let share = if self.window < self.threshold {
                    1.0
                } else {
                    MTU / self.window
                };
                self.window += f64::from(u8::from(is_full)) * oldest.bytes * share;
            } else if at >= self.recovered_at {
                self.threshold = (self.window / 2.0).max(LEAST_WINDOW);
                (self.window, self.recovered_at) = (self.threshold, at + round_trip);
                // With nothing after it to show the gap, only the timer does.
                if is_full && self.in_flight.iter().all(|it| it.is_lost) {
                    (at, self.window) = (at + TIME_OUT, MTU);
                }
            }
        }
        let settled_at = at + round_trip;
        self.in_flight.push_back(Sent {
            settled_at,
            bytes,
            is_lost,
        });
        self.left_at = at;
        Some(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_carries_about_what_a_channel_of_chromium_156_does() {
        for (one_way, loss, measured) in [
            (20, 0.03, 190.0),
            (50, 0.01, 100.0),
            (40, 0.03, 70.0),
            (110, 0.01, 39.0),
            (55, 0.07, 42.0),
        ] {
            let (mut sctp, mut rng) = (Sctp::default(), fastrand::Rng::with_seed(1));
            let arrives = |&millis: &u64| {
                let (is_lost, [round_trip, now]) = (
                    rng.f64() < loss,
                    [2 * one_way, millis].map(Duration::from_millis),
                );
                sctp.send(1100, is_lost, round_trip, now).is_some() && !is_lost
            };
            let kilobytes_a_second = (0..200_000).filter(arrives).count() as f64 * 1.1 / 200.0;
            let ratio = kilobytes_a_second / measured;
            assert!(
                (0.65..1.1).contains(&ratio),
                "{one_way} ms, {loss}: {ratio}"
            );
        }
    }
}
