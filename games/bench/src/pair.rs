//! Two players on a link in memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use crate::measure::time;
use crate::player::{Mailbox, Player};

pub const ROLLBACK_TICKS: u32 = 8;
/// How many frames with such a rollback make a round, and how many frames may pass to find them.
const ROLLBACKS_IN_A_ROUND: u32 = 60;
const MOST_FRAMES_IN_A_ROUND: u32 = 20_000;
const SETTLING_FRAMES: u32 = 300;

/// Two players whose packets take a fixed number of frames.
pub struct Pair {
    players: [Box<dyn Player>; 2],
    mailboxes: [Rc<RefCell<Mailbox>>; 2],
    in_flight: VecDeque<(u32, usize, Vec<u8>)>,
    delay: u32,
    /// How many in a hundred of the frames lose their packets.
    pub loss: u8,
    frames: u32,
    pub tick_rate: u32,
    pub sent_bytes: usize,
    pub sent_packets: usize,
}

impl Pair {
    /// The two players that `seat` makes, with their match under way.
    pub fn new(
        delay: u32,
        tick_rate: u32,
        mut seat: impl FnMut(usize, Rc<RefCell<Mailbox>>) -> anyhow::Result<Box<dyn Player>>,
    ) -> anyhow::Result<Self> {
        let mailboxes: [Rc<_>; 2] = Default::default();
        let mut pair = Self {
            players: [
                seat(0, Rc::clone(&mailboxes[0]))?,
                seat(1, Rc::clone(&mailboxes[1]))?,
            ],
            mailboxes,
            in_flight: VecDeque::new(),
            delay,
            loss: 0,
            frames: 0,
            tick_rate,
            sent_bytes: 0,
            sent_packets: 0,
        };
        pair.run(SETTLING_FRAMES);
        (pair.sent_bytes, pair.sent_packets) = (0, 0);
        Ok(pair)
    }

    /// Plays a frame of each player. The first one's goes through `watch`.
    pub fn frame(&mut self, watch: impl FnOnce(&mut dyn FnMut() -> u32)) {
        self.frames += 1;
        while let Some((_, to, packet)) =
            self.in_flight.pop_front_if(|(due, ..)| *due <= self.frames)
        {
            self.mailboxes[to].borrow_mut().arrived.push(packet);
        }
        // In the middle of a tick, so that rounding never gives a frame none or two.
        let now =
            Duration::from_secs_f64((f64::from(self.frames) + 0.5) / f64::from(self.tick_rate));
        watch(&mut || self.players[0].frame(now));
        self.players[1].frame(now);
        for (from, mailbox) in self.mailboxes.iter().enumerate() {
            // The same frames for every pair, so that the two sides meet the same luck.
            let luck =
                fastrand::Rng::with_seed(u64::from(self.frames) << 1 | from as u64).u8(..100);
            for packet in mailbox
                .borrow_mut()
                .sent
                .drain(..)
                .filter(|_| luck >= self.loss)
            {
                self.sent_bytes += packet.len();
                self.sent_packets += 1;
                self.in_flight
                    .push_back((self.frames + self.delay, 1 - from, packet));
            }
        }
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(|frame| _ = frame()));
    }

    /// The mean microseconds of a frame of either player, over so many.
    pub fn time_frames(&mut self, frames: u32) -> f64 {
        time(|| self.run(frames)) / f64::from(2 * frames)
    }

    /// The mean microseconds of the next frames with a rollback of the right depth; NaN with none.
    pub fn time_rollbacks(&mut self) -> f64 {
        let (mut total, mut count, last) = (0.0, 0, self.frames + MOST_FRAMES_IN_A_ROUND);
        while count < ROLLBACKS_IN_A_ROUND && self.frames < last {
            self.frame(|frame| {
                let mut depth = 0;
                let taken = time(|| depth = frame());
                if depth == ROLLBACK_TICKS {
                    (total, count) = (total + taken, count + 1);
                }
            });
        }
        total / f64::from(count)
    }
}
