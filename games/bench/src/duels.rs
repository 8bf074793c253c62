//! One match of two players, on rooms and on ggrs, over the same link in memory.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, ensure};
use instep_core::{AnyWorld, Encoded, Interest, Lag, Pad, Rules, Seat, TickOutput, encode};
use instep_netcode::room::Bug;
use instep_netcode::{LinkId, Room, RoomConfig, Session};

use crate::baseline::{GgrsPlayer, Saving, Simulation, Stepped};
use crate::measure::{ROUNDS, Row, interleave, interleave_means};
use crate::pair::{Pair, ROLLBACK_TICKS};
use crate::player::{Mailbox, Player, Stick, narrow, seating, widen};

/// How long bots play, when there is no inputs file.
const BOT_TICKS: usize = 7200;
const SIGNED_FRAMES: u32 = 7200;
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

/// A game, what its two players do, and the same game for ggrs.
pub struct Match<S> {
    pub rules: Rules,
    pub scripts: [Rc<[Stick]>; 2],
    settings: Vec<u8>,
    interest: Interest,
    baseline: Box<dyn Fn() -> S>,
}

impl Match<Stepped> {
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
        let world = rules.start(0, rules.default_settings());
        let world = world.expect("a game takes its default settings");
        Self {
            rules: rules.clone(),
            scripts,
            settings: rules.default_settings().to_vec(),
            interest: rules.netplay().interest(),
            baseline: Box::new(move || Stepped::new(world.duplicate())),
        }
    }

    /// The match with other settings, which ggrs plays in a `game` of its own.
    pub fn against<S: Clone + 'static>(self, settings: Vec<u8>, game: S) -> Match<S> {
        Match {
            rules: self.rules,
            scripts: self.scripts,
            settings,
            interest: self.interest,
            baseline: Box::new(move || game.clone()),
        }
    }
}

impl<S: Simulation + 'static> Match<S> {
    pub fn unculled(self) -> Self {
        let interest = Interest::Off;
        Self { interest, ..self }
    }

    fn on_rooms(&self, delay: u32, lag: u32, prepare: impl Fn(&mut Room)) -> anyhow::Result<Pair> {
        let config = |entropy| {
            RoomConfig::new(self.rules.clone(), entropy)
                .with_seed(0)
                .with_encoded_settings(self.settings.clone())
                .with_lag(Lag::Fixed(lag))
                .with_interest(self.interest)
        };
        let mut rooms =
            Room::start_together(vec![config(1), config(2)], Duration::ZERO)?.into_iter();
        Pair::new(delay, self.rules.tick_rate(), |seat, mailbox| {
            let mut room = rooms.next().context("a room is missing")?;
            room.link_opened(LINK, Duration::ZERO);
            prepare(&mut room);
            Ok(Box::new(RoomPlayer {
                room,
                mailbox,
                script: Rc::clone(&self.scripts[seat]),
                turn: 0,
            }))
        })
    }

    fn on_ggrs(&self, delay: u32, lag: u32, saving: Saving) -> anyhow::Result<Pair> {
        Pair::new(delay, self.rules.tick_rate(), |seat, mailbox| {
            let script = Rc::clone(&self.scripts[seat]);
            let player = GgrsPlayer::new(&self.baseline, saving, script, seat, lag, mailbox)?;
            Ok(Box::new(player))
        })
    }

    /// The match on rooms and on ggrs, at 50 ms one way.
    fn pairs(&self, lag: u32) -> anyhow::Result<[Pair; 2]> {
        Ok([
            self.on_rooms(self.one_way(), lag, |_| {})?,
            self.on_ggrs(self.one_way(), lag, Saving::EveryTick)?,
        ])
    }

    fn one_way(&self) -> u32 {
        self.rules.ticks_in(ONE_WAY).max(1)
    }

    /// A time on rooms, beside the better of ggrs's two ways to save.
    fn beside_the_better(
        &self,
        name: &str,
        [delay, lag]: [u32; 2],
        time: impl Fn(&mut Pair) -> f64,
        sum_up: fn([&mut dyn FnMut() -> f64; 3]) -> [f64; 3],
    ) -> anyhow::Result<Row> {
        let mut ours = self.on_rooms(delay, lag, |_| {})?;
        let mut full = self.on_ggrs(delay, lag, Saving::EveryTick)?;
        let mut sparse = self.on_ggrs(delay, lag, Saving::Sparse)?;
        let [ours, full, sparse] = sum_up([
            &mut || time(&mut ours),
            &mut || time(&mut full),
            &mut || time(&mut sparse),
        ]);
        ensure!(
            !(ours + full + sparse).is_nan(),
            "{name} found no rollback of {ROLLBACK_TICKS} ticks; it needs a game that predicts, and inputs that change"
        );
        let against = match sparse < full {
            true => format!("ggrs, saving sparsely ({full:.1} on every tick)"),
            false => format!("ggrs, saving on every tick ({sparse:.1} sparsely)"),
        };
        Ok(Row::new(name, "µs", [ours, full.min(sparse)], &against))
    }

    /// A whole frame, packets included, in which eight ticks are played again and one is new.
    pub fn rollback(&self, name: &str) -> anyhow::Result<Row> {
        self.beside_the_better(name, [ROLLBACK_TICKS, 0], Pair::time_rollbacks, interleave)
    }

    /// The mean frame over the whole script.
    pub fn steady(&self, name: &str) -> anyhow::Result<Row> {
        let frames = self.scripts[0].len().div_ceil(ROUNDS) as u32;
        let time = |pair: &mut Pair| pair.time_frames(frames);
        self.beside_the_better(name, [self.one_way(), 2], time, interleave_means)
    }

    /// The mean frame with signed logs and without. A peer signs only if its log could be forwarded, as
    /// when the duel `is_watched`.
    pub fn signing(&self, name: &str, is_watched: bool) -> anyhow::Result<Row> {
        let pair = |bug: Option<Bug>| {
            self.on_rooms(self.one_way(), 2, |room| {
                bug.into_iter().for_each(|bug| room.plant(bug));
                if is_watched {
                    room.link_opened(LinkId::new(2), Duration::ZERO);
                }
            })
        };
        let [mut signed, mut bare] = [pair(None)?, pair(Some(Bug::NoHeads))?];
        let frame = |pair: &mut Pair| pair.time_frames(SIGNED_FRAMES);
        let times = interleave([&mut || frame(&mut signed), &mut || frame(&mut bare)]);
        Ok(Row::new(name, "µs", times, "no heads"))
    }

    /// The mean depth of a rollback over the whole script, at 5% loss.
    pub fn depth(&self) -> anyhow::Result<Row> {
        let pairs = self.pairs(1)?;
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
        let rates = self.pairs(2)?.map(|mut pair| {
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
