//! Whether a route is delivering, so that nothing stale is queued on it.
//!
//! SCTP and TCP both hold what their windows have no room for, however old it gets, and tell nobody.
//! So each packet begins with a byte: bits 0 to 2 are a number that its sender raises once it has come
//! back, bits 3 to 5 send the other's number back, and bit 6 asks for that to be done soon.

use std::time::Duration;

const NUMBER: u8 = 7;
const ASKS: u8 = 1 << 6;
/// How long an answer waits for a packet to go with.
const ANSWER_WITHIN: Duration = Duration::from_millis(50);
/// How much later than usual an answer may be, and how late before any has been timed.
const MARGIN: Duration = Duration::from_millis(100);
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
/// An answer that is this much later than the quickest shows a queue. Less may be the frames' doing.
const QUEUEING: Duration = Duration::from_millis(25);
/// What a route that is overdue still takes. After a time-out SCTP's window is one packet's size, and
/// the probes of a long blackout must fit in what is left of it.
const OVERDUE_BYTES: usize = 256;
const PROBE_EVERY: Duration = Duration::from_millis(100);
/// After this long with no answer, probes are ten times as seldom.
const EAGER_FOR: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Gauge {
    own: u8,
    theirs: u8,
    /// When `own` first went out, until it is back.
    asked_at: Option<Duration>,
    /// Since when the other end has been waiting for an answer.
    owed_since: Option<Duration>,
    sent_at: Duration,
    round_trip: Option<Duration>,
    quickest: Option<Duration>,
    overdue_bytes: usize,
}

impl Gauge {
    /// Whether the route has ever delivered both ways.
    pub fn is_proven(&self) -> bool {
        self.round_trip.is_some()
    }

    /// How long an answer has been overdue.
    pub fn overdue(&self, now: Duration) -> Option<Duration> {
        let patience = (self.round_trip).map_or(FIRST_PATIENCE, |usual| usual * 5 / 4 + MARGIN);
        now.checked_sub(self.asked_at? + patience)
    }

    pub fn is_sound(&self, now: Duration) -> bool {
        self.is_proven() && self.overdue(now).is_none()
    }

    /// Whether packets seem to wait on the way.
    pub fn is_busy(&self) -> bool {
        self.round_trip > self.quickest.map(|it| it + QUEUEING)
    }

    fn frame(&mut self, packet: &[u8], asks: bool, now: Duration) -> Vec<u8> {
        if asks && self.asked_at.is_none() {
            (self.own, self.asked_at) = ((self.own + 1) & NUMBER, Some(now));
        }
        (self.owed_since, self.sent_at) = (None, now);
        let lead = self.own | self.theirs << 3 | if asks { ASKS } else { 0 };
        [&[lead], packet].concat()
    }

    /// The frame that carries `packet`, unless that would only wait.
    pub fn wrap(&mut self, packet: &[u8], now: Duration) -> Option<Vec<u8>> {
        if self.overdue(now).is_some() {
            let bytes = self.overdue_bytes + packet.len();
            self.overdue_bytes = Some(bytes).filter(|&bytes| bytes <= OVERDUE_BYTES)?;
        }
        Some(self.frame(packet, true, now))
    }

    /// A frame with no packet, if one is due: an answer or, if `probes`, a question.
    pub fn poll(&mut self, probes: bool, now: Duration) -> Option<Vec<u8>> {
        let is_eager = self.asked_at.is_none_or(|at| now - at < EAGER_FOR);
        let period = PROBE_EVERY * if is_eager { 1 } else { 10 };
        let is_first = self.asked_at.is_none() && !self.is_proven();
        let asks = probes && (is_first || now - self.sent_at >= period);
        let answers = self.owed_since.is_some_and(|at| now >= at + ANSWER_WITHIN);
        (asks || answers).then(|| self.frame(&[], asks, now))
    }

    /// The packet in `frame`, if it has one.
    pub fn unwrap(&mut self, mut frame: Vec<u8>, now: Duration) -> Option<Vec<u8>> {
        let lead = *frame.first()?;
        if lead.wrapping_sub(self.theirs) & NUMBER <= NUMBER / 2 {
            self.theirs = lead & NUMBER;
        }
        if lead & ASKS != 0 {
            // A probe comes from one who is waiting to use the route.
            let since = if frame.len() == 1 {
                Duration::ZERO
            } else {
                now
            };
            self.owed_since = Some(self.owed_since.map_or(since, |old| old.min(since)));
        }
        if let Some(asked_at) = self.asked_at.take_if(|_| lead >> 3 & NUMBER == self.own) {
            // An outage says nothing of the usual, which yet has to follow a route that slows down.
            let (took, usual) = (now - asked_at, self.round_trip);
            self.round_trip = Some(usual.map_or(took.min(FIRST_PATIENCE), |usual| {
                (usual * 3 + took.min(usual + MARGIN)) / 4
            }));
            self.quickest = Some(self.quickest.map_or(took, |it| it.min(took)));
            self.overdue_bytes = 0;
        }
        frame.remove(0);
        Some(frame).filter(|packet| !packet.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    const FRAME: Duration = Duration::from_millis(16);

    /// Two ends three frames apart, of which the first sends 30 bytes on every frame.
    #[derive(Default)]
    struct Route {
        ends: [Gauge; 2],
        in_flight: VecDeque<(Duration, usize, Vec<u8>)>,
        now: Duration,
        queued_bytes: usize,
    }

    impl Route {
        /// Gives the number of frames in which the first end took the route for unsound.
        fn run(&mut self, frames: u32, mut loses: impl FnMut(usize) -> bool) -> usize {
            let frame = |_: &u32| {
                self.now += FRAME;
                let now = self.now;
                while let Some((_, to, frame)) = self.in_flight.pop_front_if(|it| it.0 <= now) {
                    self.ends[to].unwrap(frame, now);
                }
                let [first, second] = &mut self.ends;
                let is_sound = first.is_sound(now);
                let sent = first
                    .wrap(&[0; 30], now)
                    .or_else(|| first.poll(!is_sound, now));
                self.queued_bytes += sent.as_ref().map_or(0, Vec::len);
                for (to, frame) in [(1, sent), (0, second.poll(false, now))] {
                    let frame = frame.filter(|_| !loses(to));
                    self.in_flight
                        .extend(frame.map(|it| (now + 3 * FRAME, to, it)));
                }
                !is_sound
            };
            (0..frames).filter(frame).count()
        }

        fn settled() -> Self {
            let mut route = Self::default();
            route.run(60, |_| false);
            route.queued_bytes = 0;
            route
        }
    }

    #[test]
    fn loss_alone_hardly_makes_a_route_unsound() {
        let mut rng = fastrand::Rng::with_seed(1);
        assert_eq!(Route::settled().run(600, |_| false), 0);
        assert!(Route::settled().run(6000, |_| rng.u8(..10) == 0) < 30);
    }

    #[test]
    fn a_blackout_either_way_is_noticed_soon_fills_no_window_and_is_over_after_a_probe() {
        for dead in 0..2 {
            let mut route = Route::settled();
            assert!(route.run(1250, |to| to == dead) > 1250 - 25);
            assert!(route.queued_bytes < 1188, "{}", route.queued_bytes);
            assert!(route.run(60, |_| false) <= 13);
        }
    }
}
