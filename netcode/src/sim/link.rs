//! What a path does to the packets on it.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

/// What WebRTC's headers add to each packet, in bytes.
#[doc(hidden)]
pub const PACKET_OVERHEAD: usize = 93;
/// A longer packet travels in pieces, and is lost if any piece is.
const FRAGMENT_BYTES: usize = 1200;
/// An uplink drops what would wait longer than this.
const UPLINK_QUEUE: Duration = Duration::from_millis(250);
/// Cellular networks queue for far longer before they drop.
const TRACE_QUEUE: Duration = Duration::from_secs(3);
/// What a trace can deliver at each of its times.
const TRACE_SLOT_BYTES: usize = 1500;

/// The quality of a connection, one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    delay: Duration,
    jitter: Duration,
    loss: f64,
    burst: f64,
    duplicate: f64,
    rate_kbit: Option<u32>,
    pub(super) is_sctp: bool,
}

impl Link {
    /// No delay and no loss.
    pub const PERFECT: Self = Self::millis(0, 0);
    /// 1 ms.
    pub const LAN: Self = Self::millis(1, 0);
    /// 25 ± 3 ms and 0.5% loss.
    pub const DSL: Self = Self::millis(25, 3).with_loss(0.5);
    /// 40 ± 15 ms, and 3% loss in bursts of 3.
    pub const WIFI: Self = Self::millis(40, 15).with_loss(3.0).with_burst(3.0);
    /// 110 ± 5 ms and 1% loss.
    pub const OVERSEAS: Self = Self::millis(110, 5).with_loss(1.0);
    /// 55 ± 50 ms and 7% loss.
    pub const ROUGH: Self = Self::millis(55, 50).with_loss(7.0);

    /// A link with this mean delay and this standard deviation of it, which reorders packets.
    pub const fn new(delay: Duration, jitter: Duration) -> Self {
        Self {
            delay,
            jitter,
            loss: 0.0,
            burst: 1.0,
            duplicate: 0.0,
            rate_kbit: None,
            is_sctp: false,
        }
    }

    /// [`new`](Self::new), in milliseconds.
    pub const fn millis(delay: u64, jitter: u64) -> Self {
        Self::new(Duration::from_millis(delay), Duration::from_millis(jitter))
    }

    /// Loses this many packets in a hundred.
    #[must_use]
    pub const fn with_loss(self, percent: f64) -> Self {
        Self {
            loss: percent / 100.0,
            ..self
        }
    }

    /// Loses packets in runs of this mean length, and no more of them in all.
    #[must_use]
    pub const fn with_burst(self, packets: f64) -> Self {
        Self {
            burst: packets.max(1.0),
            ..self
        }
    }

    /// Delivers this many packets in a hundred twice.
    #[must_use]
    pub const fn with_duplicates(self, percent: f64) -> Self {
        Self {
            duplicate: percent / 100.0,
            ..self
        }
    }

    /// Limits all that a peer sends, headers included, to this many kbit/s.
    #[must_use]
    pub const fn with_rate(self, kbit: u32) -> Self {
        Self {
            rate_kbit: Some(if kbit == 0 { 1 } else { kbit }),
            ..self
        }
    }

    /// Makes packets wait for a congestion window that shrinks with loss, as in a WebRTC data channel.
    #[must_use]
    pub const fn with_sctp(self) -> Self {
        Self {
            is_sctp: true,
            ..self
        }
    }

    pub(super) fn is_usable(&self) -> bool {
        self.loss < 0.5
    }

    pub(super) fn delay(&self) -> Duration {
        self.delay
    }

    /// The path from a peer on this link to one on `other`: the worse of the two in each respect.
    pub(super) fn toward(&self, other: &Self) -> Self {
        Self {
            delay: self.delay.max(other.delay),
            jitter: self.jitter.max(other.jitter),
            loss: self.loss.max(other.loss),
            burst: self.burst.max(other.burst),
            duplicate: self.duplicate.max(other.duplicate),
            rate_kbit: self.rate_kbit,
            is_sctp: self.is_sctp || other.is_sctp,
        }
    }

    /// Whether a packet is lost. `losing` remembers whether the one before was.
    pub(super) fn loses(&self, bytes: usize, losing: &mut bool, rng: &mut Rng) -> bool {
        let go_on = self.loss.max(1.0 - 1.0 / self.burst);
        let start = if self.loss < 1.0 {
            self.loss * (1.0 - go_on) / (1.0 - self.loss)
        } else {
            1.0
        };
        (0..=bytes / FRAGMENT_BYTES).fold(false, |lost, _| {
            *losing = rng.f64() < if *losing { go_on } else { start };
            lost || *losing
        })
    }

    pub(super) fn copies(&self, rng: &mut Rng) -> usize {
        1 + usize::from(self.duplicate > 0.0 && rng.f64() < self.duplicate)
    }

    pub(super) fn travel_time(&self, rng: &mut Rng) -> Duration {
        if self.jitter.is_zero() {
            return self.delay;
        }
        // The sum of three uniform draws from -1 to 1 is close to normal, with a deviation of 1.
        let spread = (rng.f64() + rng.f64() + rng.f64()) * 2.0 - 3.0;
        let seconds = self.delay.as_secs_f64() + self.jitter.as_secs_f64() * spread;
        Duration::from_nanos((seconds * 1e9) as u64)
    }

    /// When a packet has left an uplink that is busy until `free_at`, unless its queue is full.
    pub(super) fn transmit(
        &self,
        bytes: usize,
        now: Duration,
        free_at: &mut Duration,
    ) -> Option<Duration> {
        let Some(kbit) = self.rate_kbit else {
            return Some(now);
        };
        if *free_at > now + UPLINK_QUEUE {
            return None;
        }
        *free_at =
            now.max(*free_at) + Duration::from_nanos(bytes as u64 * 8_000_000 / u64::from(kbit));
        Some(*free_at)
    }
}

/// A recorded link, in mahimahi's format: each line is a time in milliseconds at which 1,500 bytes
/// can pass. It repeats at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace(Arc<[u32]>);

/// A text is not a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum TraceError {
    #[error("line {0} is not a whole number of milliseconds")]
    NotATime(usize),
    #[error("line {0} has an earlier time than the line before")]
    Backwards(usize),
    #[error("it has no time after 0 ms")]
    Empty,
}

impl FromStr for Trace {
    type Err = TraceError;

    fn from_str(text: &str) -> Result<Self, TraceError> {
        let mut times: Vec<u32> = Vec::new();
        let (text, _) = instep_core::decode_text(text.as_bytes());
        let lines = (1..).zip(text.lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
            let time = line.parse().map_err(|_| TraceError::NotATime(number))?;
            if times.last().is_some_and(|&last| time < last) {
                return Err(TraceError::Backwards(number));
            }
            times.push(time);
        }
        match times.last() {
            Some(1..) => Ok(Self(times.into())),
            _ => Err(TraceError::Empty),
        }
    }
}

/// One direction of a link that follows a trace.
pub(super) struct TraceQueue {
    trace: Trace,
    /// The slot being filled, counted through the repeats, and the bytes already in it.
    slot: usize,
    filled: usize,
}

impl TraceQueue {
    pub fn new(trace: Trace) -> Self {
        Self {
            trace,
            slot: 0,
            filled: 0,
        }
    }

    fn slot_time(&self) -> Duration {
        let times = &self.trace.0;
        let repeats = (self.slot / times.len()) as u64 * u64::from(times[times.len() - 1]);
        Duration::from_millis(repeats + u64::from(times[self.slot % times.len()]))
    }

    /// When a packet that comes at `now` has passed, unless the queue is full.
    pub fn pass(&mut self, bytes: usize, now: Duration) -> Option<Duration> {
        while self.slot_time() < now {
            (self.slot, self.filled) = (self.slot + 1, 0);
        }
        if self.slot_time() > now + TRACE_QUEUE {
            return None;
        }
        self.filled += bytes;
        while self.filled > TRACE_SLOT_BYTES {
            (self.slot, self.filled) = (self.slot + 1, self.filled - TRACE_SLOT_BYTES);
        }
        Some(self.slot_time())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn bursts_lengthen_the_runs_and_keep_the_rate() {
        let link = Link::LAN.with_loss(10.0).with_burst(4.0);
        let (mut rng, mut losing) = (Rng::with_seed(1), false);
        let fates: Vec<_> = (0..100_000)
            .map(|_| link.loses(20, &mut losing, &mut rng))
            .collect();
        let lost = fates.iter().filter(|&&lost| lost).count() as f64;
        let runs = fates.windows(2).filter(|pair| !pair[0] && pair[1]).count() as f64;
        assert!((lost / 1000.0 - 10.0).abs() < 0.7, "{lost} lost");
        assert!((lost / runs - 4.0).abs() < 0.3, "{runs} runs");
    }

    #[test]
    fn jitter_is_the_standard_deviation() {
        let mut rng = Rng::with_seed(1);
        let off = |_| Link::millis(50, 10).travel_time(&mut rng).as_secs_f64() * 1000.0 - 50.0;
        let offs: Vec<_> = (0..10_000).map(off).collect();
        assert!(offs.iter().sum::<f64>().abs() < 3000.0);
        assert!(
            ((offs.iter().map(|off| off * off).sum::<f64>() / 10_000.0).sqrt() - 10.0).abs() < 0.3
        );
    }

    #[test]
    fn an_uplink_queues_and_then_drops() {
        let (link, mut free_at) = (Link::LAN.with_rate(80), Duration::ZERO);
        let left = [(); 4].map(|()| link.transmit(1000, ms(0), &mut free_at));
        assert_eq!(left, [Some(ms(100)), Some(ms(200)), Some(ms(300)), None]);
    }

    #[test]
    fn a_trace_shares_its_slots_and_repeats() {
        let mut queue = TraceQueue::new("\u{feff}10\r\n\r\n 500 \r\n".parse().unwrap());
        let passed =
            [(700, 0), (700, 0), (700, 0), (100, 505)].map(|(bytes, at)| queue.pass(bytes, ms(at)));
        assert_eq!(passed, [10, 10, 500, 510].map(|at| Some(ms(at))));
    }

    #[test]
    fn a_wrong_trace_is_named_by_its_line() {
        assert_eq!("1\n\nx".parse::<Trace>(), Err(TraceError::NotATime(3)));
        assert_eq!("5\n4".parse::<Trace>(), Err(TraceError::Backwards(2)));
        assert_eq!("0\n0".parse::<Trace>(), Err(TraceError::Empty));
    }
}
