//! One match of two players, on rooms and on ggrs, over the same link in memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, ensure};
use instep_core::{AnyWorld, Encoded, Lag, Pad, Rules, Seat, TickOutput, encode};
use instep_netcode::room::Bug;
use instep_netcode::{LinkId, Room, RoomConfig, Session};

use crate::baseline::GgrsPlayer;
use crate::measure::{Row, interleave, time};
use crate::player::{Mailbox, Player, Stick, narrow, seating, widen};

const ROLLBACK_TICKS: u32 = 8;
/// How many frames with such a rollback make a round, and how many frames may pass to find them.
const ROLLBACKS_IN_A_ROUND: u32 = 60;
const MOST_FRAMES_IN_A_ROUND: u32 = 20_000;
/// How long bots play, when there is no inputs file.
const BOT_TICKS: usize = 7200;
const SIGNED_FRAMES: u32 = 7200;
const SETTLING_FRAMES: u32 = 300;
const ONE_WAY: Duration = Duration::from_millis(50);
const LINK: LinkId = LinkId::new(1);

struct RoomPlayer {
    room: Room,
    mailbox: Rc<RefCell<Mailbox>>,
    script: Rc<[Stick]>,
    turn: usize,
}

impl Player for RoomPlayer {
    fn frame(&mut self, now: Duration) -> u32 {
        let (mut mailbox, before) = (self.mailbox.borrow_mut(), self.room.report());
        mailbox.receive(|packet| self.room.receive(LINK, packet, now));
        let mut play = |_, _, _, _: &dyn AnyWorld| {
            self.turn += 1;
            Encoded::from_slice(&widen(self.script[(self.turn - 1) % self.script.len()]))
        };
        self.room.advance(now, &mut play, &mut ());
        while let Some((link, bytes)) = self.room.poll_packet() {
            if link == LINK {
                mailbox.send(|packet| packet.extend_from_slice(bytes));
            }
        }
        while self.room.poll_cue().is_some() {}
        let after = self.room.report();
        match after.rollbacks > before.rollbacks {
            true => (after.resimulated_ticks - before.resimulated_ticks) as u32,
            false => 0,
        }
    }
}

/// Two players whose packets take a fixed number of frames.
struct Pair {
    players: [Box<dyn Player>; 2],
    mailboxes: [Rc<RefCell<Mailbox>>; 2],
    in_flight: VecDeque<(u32, usize, Vec<u8>)>,
    delay: u32,
    /// How many in a hundred of the frames lose their packets.
    loss: u8,
    frames: u32,
    tick_rate: u32,
    sent_bytes: usize,
    sent_packets: usize,
}

impl Pair {
    /// Plays a frame of each player. The first one's goes through `watch`.
    fn frame(&mut self, watch: impl FnOnce(&mut dyn FnMut() -> u32)) {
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

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(|frame| _ = frame()));
    }

    /// The mean microseconds of the next frames with a rollback of the right depth; NaN with none.
    fn time_rollbacks(&mut self) -> f64 {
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

/// A game, and what its two players do.
pub struct Match {
    pub rules: Rules,
    pub settings: Vec<u8>,
    pub scripts: [Rc<[Stick]>; 2],
}

impl Match {
    pub fn of(rules: &Rules, inputs: &[Vec<Pad>]) -> Self {
        let scripts = match inputs {
            [] => played_by_bots(rules),
            files => [0, 1].map(|player| {
                files[player % files.len()]
                    .iter()
                    .map(|pad| narrow(&encode(pad)))
                    .collect()
            }),
        };
        Self {
            rules: rules.clone(),
            settings: rules.default_settings().to_vec(),
            scripts,
        }
    }

    pub fn with_settings(self, settings: Vec<u8>) -> Self {
        Self { settings, ..self }
    }

    /// The match on rooms and on ggrs, both under way.
    fn pairs(&self, delay: u32, lag: u32) -> anyhow::Result<[Pair; 2]> {
        self.pairs_with(delay, lag, |_| {})
    }

    fn pairs_with(
        &self,
        delay: u32,
        lag: u32,
        prepare: impl Fn(&mut Room),
    ) -> anyhow::Result<[Pair; 2]> {
        let [ours, theirs] =
            [(); 2].map(|()| [(); 2].map(|()| Rc::new(RefCell::new(Mailbox::default()))));
        let config = |entropy| {
            RoomConfig::new(self.rules.clone(), entropy)
                .with_seed(0)
                .with_encoded_settings(self.settings.clone())
                .with_lag(Lag::Fixed(lag))
        };
        let mut rooms =
            Room::start_together(vec![config(1), config(2)], Duration::ZERO)?.into_iter();
        let mut on_rooms = |seat: usize| -> anyhow::Result<Box<dyn Player>> {
            let mut room = rooms.next().context("a room is missing")?;
            room.link_opened(LINK, Duration::ZERO);
            prepare(&mut room);
            Ok(Box::new(RoomPlayer {
                room,
                mailbox: Rc::clone(&ours[seat]),
                script: Rc::clone(&self.scripts[seat]),
                turn: 0,
            }))
        };
        let on_ggrs = |seat: usize| -> anyhow::Result<Box<dyn Player>> {
            Ok(Box::new(GgrsPlayer::new(
                self.rules.start(0, &self.settings)?,
                Rc::clone(&self.scripts[seat]),
                seat,
                lag,
                Rc::clone(&theirs[seat]),
            )?))
        };
        let players = [[on_rooms(0)?, on_rooms(1)?], [on_ggrs(0)?, on_ggrs(1)?]];
        let (tick_rate, [first, second]) = (self.rules.tick_rate(), players);
        Ok(
            [(first, ours), (second, theirs)].map(|(players, mailboxes)| {
                let mut pair = Pair {
                    players,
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
                pair
            }),
        )
    }

    /// A whole frame, packets included, in which eight ticks are played again and one is new.
    pub fn rollback(&self, name: &str) -> anyhow::Result<Row> {
        let [mut ours, mut theirs] = self.pairs(ROLLBACK_TICKS, 0)?;
        let can_roll_back = [&mut ours, &mut theirs]
            .into_iter()
            .all(|pair| !pair.time_rollbacks().is_nan());
        ensure!(
            can_roll_back,
            "{name} found no rollback of {ROLLBACK_TICKS} ticks; it needs a game that predicts, and inputs that change"
        );
        let times = interleave([&mut || ours.time_rollbacks(), &mut || {
            theirs.time_rollbacks()
        }]);
        Ok(Row::new(name, "µs", times, "ggrs"))
    }

    /// The mean frame with signed logs and without. A peer signs only if its log could be forwarded, as
    /// when the duel `is_watched`.
    pub fn signing(&self, name: &str, is_watched: bool) -> anyhow::Result<Row> {
        let pair = |bug: Option<Bug>| {
            let prepare = |room: &mut Room| {
                bug.into_iter().for_each(|bug| room.plant(bug));
                if is_watched {
                    room.link_opened(LinkId::new(2), Duration::ZERO);
                }
            };
            let pairs = self.pairs_with(self.rules.ticks_in(ONE_WAY).max(1), 2, prepare);
            pairs.map(|[ours, _]| ours)
        };
        let [mut signed, mut bare] = [pair(None)?, pair(Some(Bug::NoHeads))?];
        let frame =
            |pair: &mut Pair| time(|| pair.run(SIGNED_FRAMES)) / f64::from(2 * SIGNED_FRAMES);
        let times = interleave([&mut || frame(&mut signed), &mut || frame(&mut bare)]);
        Ok(Row::new(name, "µs", times, "no heads"))
    }

    /// The mean depth of a rollback over the whole script, at 5% loss.
    pub fn depth(&self) -> anyhow::Result<Row> {
        let pairs = self.pairs(self.rules.ticks_in(ONE_WAY).max(1), 1)?;
        let depths = pairs.map(|mut pair| {
            let mut depths = Vec::new();
            pair.loss = 5;
            for _ in 0..self.scripts[0].len().max(BOT_TICKS) {
                pair.frame(|frame| depths.extend(Some(frame()).filter(|&depth| depth > 0)));
            }
            f64::from(depths.iter().sum::<u32>()) / depths.len() as f64
        });
        Ok(Row::new("depth", "ticks", depths, "ggrs"))
    }

    /// What one player sends in a second, over the whole script, with `overhead` bytes a packet.
    pub fn traffic(&self, name: &str, overhead: usize) -> anyhow::Result<Row> {
        let frames = self.scripts[0].len().max(BOT_TICKS) as u32;
        let rates = self
            .pairs(self.rules.ticks_in(ONE_WAY).max(1), 2)?
            .map(|mut pair| {
                pair.run(frames);
                (pair.sent_bytes + overhead * pair.sent_packets) as f64 / 2.0
                    * f64::from(pair.tick_rate)
                    / f64::from(frames)
            });
        Ok(Row::new(name, "bytes/s", rates, "ggrs"))
    }
}

fn played_by_bots(rules: &Rules) -> [Rc<[Stick]>; 2] {
    let mut world = rules
        .start(0, rules.default_settings())
        .expect("a game takes its default settings");
    let (mut input, mut output) = (seating(), TickOutput::default());
    let mut play = |_| {
        world.step(&input, &mut output);
        input.clear();
        [0, 1].map(Seat::new).map(|seat| {
            let stick = narrow(&world.bot(seat, world.tick().next()));
            input.set_input(seat, &widen(stick));
            stick
        })
    };
    let ticks: Vec<_> = (0..BOT_TICKS).map(&mut play).collect();
    [0, 1].map(|seat| ticks.iter().map(|sticks| sticks[seat]).collect())
}
