//! A clock for time-outs that stands still while this peer does.

use std::time::Duration;

/// After a suspend or a long load, the silence of others proves nothing. So a gap between polls counts as a short one.
#[derive(Default)]
pub struct Stopwatch {
    last: Option<Duration>,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn read(&mut self, now: Duration) -> Duration {
        let gap = now.saturating_sub(self.last.replace(now).unwrap_or(now));
        self.elapsed += gap.min(Duration::from_millis(250));
        self.elapsed
    }
}
