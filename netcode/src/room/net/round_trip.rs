//! How long a link takes.

use std::time::Duration;

use crate::room::logs::Reach;

/// What a link is taken to need until it has been measured.
const ASSUMED: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct RoundTrip {
    smoothed: Option<Duration>,
    deviation: Duration,
}

impl RoundTrip {
    /// Takes a sample, and tells whether it is an ordinary one.
    pub fn add(&mut self, sample: Duration) -> bool {
        let smoothed = self.smoothed.unwrap_or(sample.min(LONGEST));
        let ordinary = smoothed * 2 + ASSUMED;
        let counted = sample.min(ordinary).min(LONGEST);
        self.deviation = (self.deviation * 7 + smoothed.abs_diff(counted)) / 8;
        self.smoothed = Some(if counted * 2 < smoothed {
            (smoothed + counted) / 2
        } else {
            (smoothed * 7 + counted) / 8
        });
        sample <= ordinary
    }

    pub fn measured(&self) -> Option<Duration> {
        self.smoothed
    }

    /// How far a round trip is from the usual one, on average.
    pub fn jitter(&self) -> Duration {
        self.deviation
    }

    pub fn smoothed(&self) -> Duration {
        self.smoothed.unwrap_or(ASSUMED)
    }

    /// The reach over this link, and then for `onward` more.
    pub fn reach(&self, onward: Duration) -> Reach {
        Reach {
            one_way: self.smoothed() / 2 + onward,
            jitter: self.deviation,
        }
    }
}
