//! A bad link on purpose, to feel at one's desk what distant players will.

use std::{collections::BTreeMap, time::Duration};

use super::{Event, LinkId, Progress, Transport};

/// What to do to packets, in each direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Impairment {
    delay: Duration,
    jitter: Duration,
    loss: f64,
}

impl Impairment {
    /// `delay` is the mean one way, `jitter` its standard deviation, and `loss_percent` from 0 to 100.
    pub fn new(delay: Duration, jitter: Duration, loss_percent: f64) -> Self {
        Self {
            delay,
            jitter,
            loss: loss_percent / 100.0,
        }
    }

    /// How long to hold one packet, or `None` to lose it.
    fn draw(&self, rng: &mut fastrand::Rng) -> Option<Duration> {
        // The sum of three uniform draws from -1 to 1 is close to normal, with a deviation of 1.
        let spread: f64 = (0..3).map(|_| rng.f64() * 2.0 - 1.0).sum();
        let seconds = self.delay.as_secs_f64() + self.jitter.as_secs_f64() * spread;
        (rng.f64() >= self.loss).then(|| Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }
}

enum Held {
    Outgoing(LinkId, Vec<u8>),
    Incoming(LinkId, Vec<u8>),
}

/// A transport that delays, reorders and loses the packets of another, both ways.
pub struct Impaired<T> {
    inner: T,
    impairment: Impairment,
    rng: fastrand::Rng,
    now: Duration,
    /// By when each is due, then by when it came.
    held: BTreeMap<(Duration, u64), Held>,
    count: u64,
}

impl<T: Transport> Impaired<T> {
    /// Wraps `inner`. The same seed picks the same fate for each packet.
    pub fn new(inner: T, impairment: Impairment, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self {
            inner,
            impairment,
            rng,
            now: Duration::ZERO,
            held: BTreeMap::new(),
            count: 0,
        }
    }

    fn hold(&mut self, packet: Held) {
        if let Some(wait) = self.impairment.draw(&mut self.rng) {
            self.count += 1;
            self.held
                .insert((self.now.saturating_add(wait), self.count), packet);
        }
    }
}

impl<T: Transport> Transport for Impaired<T> {
    fn poll(&mut self, now: Duration) -> Option<Event> {
        self.now = now;
        while let Some(event) = self.inner.poll(now) {
            match event {
                Event::Packet(link, bytes) => self.hold(Held::Incoming(link, bytes)),
                Event::Closed(closed) => {
                    self.held.retain(
                        |_, held| !matches!(held, Held::Incoming(link, _) if *link == closed),
                    );
                    return Some(event);
                }
                _ => return Some(event),
            }
        }
        while let Some(due) = self.held.first_entry().filter(|entry| entry.key().0 <= now) {
            match due.remove() {
                Held::Outgoing(link, bytes) => self.inner.send(link, &bytes),
                Held::Incoming(link, bytes) => return Some(Event::Packet(link, bytes)),
            }
        }
        None
    }

    fn send(&mut self, link: LinkId, packet: &[u8]) {
        self.hold(Held::Outgoing(link, packet.to_vec()));
    }

    fn progress(&self) -> Progress {
        self.inner.progress()
    }

    fn binding(&self, link: LinkId) -> Option<super::Binding> {
        self.inner.binding(link)
    }

    fn route(&self, link: LinkId) -> super::Route {
        self.inner.route(link)
    }

    fn distrust(&mut self, link: LinkId) {
        self.inner.distrust(link);
    }

    fn take_part(&mut self) {
        self.inner.take_part();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Echo(Vec<Event>);

    impl Transport for Echo {
        fn poll(&mut self, _: Duration) -> Option<Event> {
            self.0.pop()
        }

        fn send(&mut self, link: LinkId, packet: &[u8]) {
            self.0.push(Event::Packet(link, packet.to_vec()));
        }

        fn progress(&self) -> Progress {
            Progress::default()
        }
    }

    #[test]
    fn a_round_trip_is_delayed_spread_and_lost_twice() {
        let ms = Duration::from_millis;
        let mut link = Impaired::new(Echo(Vec::new()), Impairment::new(ms(50), ms(10), 10.0), 1);
        (0..4000).for_each(|_| link.send(LinkId::new(1), b"ping"));
        let mut trips = Vec::new();
        for now in 0..300 {
            while link.poll(ms(now)).is_some() {
                trips.push(now as f64);
            }
        }
        let count = trips.len() as f64;
        let mean = trips.iter().sum::<f64>() / count;
        let deviation =
            (trips.iter().map(|trip| (trip - mean).powi(2)).sum::<f64>() / count).sqrt();
        assert!((count / 4000.0 - 0.81).abs() < 0.02, "{count} came back");
        assert!((mean - 101.0).abs() < 2.0, "mean {mean}");
        assert!((deviation - 14.1).abs() < 1.0, "deviation {deviation}");
    }
}
