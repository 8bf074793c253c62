//! Pickers walk about, and a tree throws each an apple now and then. A setting plants a bug.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use instep_core::*;
use instep_replay::{Recorder, Replay, Trial};

/// The first apple falls, and every bug shows, on this tick.
pub const HARVEST: Tick = Tick::new(100);

pub struct Orchard;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub enum Bug {
    #[default]
    None,
    Static,
    Clock,
    HashOrder,
    Cache,
    Platform,
    Overflow,
    Panic,
    Echo,
    OverflowAtStart,
}

#[derive(State)]
pub struct Picker {
    seat: Seat,
    at: Vec2,
    basket: Basket,
}

#[derive(State, Default)]
struct Basket {
    apples: u32,
    best: u64,
    weight: Fx,
}

#[derive(State)]
pub struct Apple {
    size: u8,
}

#[derive(State)]
pub struct Tree;

thread_local! {
    /// Stands for the width of `usize`. The kit's tests use a real wasm build.
    pub static IS_WASM: Cell<bool> = const { Cell::new(false) };
    pub static CACHE: Cell<Option<u64>> = const { Cell::new(None) };
}

impl Game for Orchard {
    const NAME: &'static str = "orchard";
    type Entities = (Tree, Picker);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = Bug;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        if *cx.settings() == Bug::OverflowAtStart {
            std::hint::black_box(Fx::MAX + 1);
        }
        cx.spawn(Tree);
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.spawn(Picker {
            seat,
            at: Vec2::ZERO,
            basket: Basket::default(),
        });
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        let bits = (tick.get() / 3 + u32::from(seat.get()) * 977).wrapping_mul(0x9e37_79b9);
        Pad::NEUTRAL
            .with_stick((bits >> 24) as i8, 5)
            .with_button(Button::A, bits >> 20 & 1 == 1)
    }
}

impl Entity<Orchard> for Tree {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Orchard>) {
        if cx.world().tick().is_every(HARVEST.get()) {
            for (id, _) in cx.all::<Picker>() {
                cx.send(id, Apple { size: 7 });
            }
        }
    }
}

impl Entity<Orchard> for Picker {
    type Message = Apple;

    fn tick(&mut self, cx: &mut Cx<'_, Orchard>) {
        self.at += cx.input(self.seat).stick();
    }

    fn receive(&mut self, apples: &[Apple], cx: &mut Cx<'_, Orchard>) {
        self.basket.apples += apples.len() as u32;
        if self.seat == Seat::new(1) {
            self.judge(apples[0].size, cx);
        }
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Picker {
    fn judge(&mut self, size: u8, cx: &mut Cx<'_, Orchard>) {
        static COUNTER: AtomicU64 = AtomicU64::new(0);
        let in_order = |hash: u64, key: &u64| hash.wrapping_mul(31).wrapping_add(*key);
        let place = self.at.x.to_bits() as u64;
        self.basket.best = match cx.settings() {
            Bug::Static => COUNTER.fetch_add(1, Ordering::Relaxed),
            Bug::Clock => SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .unwrap()
                .as_nanos() as u64,
            Bug::HashOrder => (0..64)
                .zip(0..)
                .collect::<HashMap<u64, u8>>()
                .keys()
                .fold(0, in_order),
            Bug::Cache => {
                CACHE.set(CACHE.get().or(Some(place)));
                CACHE.get().unwrap()
            }
            Bug::Platform => IS_WASM.get().into(),
            Bug::Panic => panic!("a worm"),
            _ => size.into(),
        };
        match cx.settings() {
            Bug::Overflow => self.basket.weight = Fx::from_int(100_000) * Fx::from_int(100_000),
            Bug::Echo => cx.send(cx.id_of(self), Apple { size }),
            _ => {}
        }
    }
}

pub fn rules() -> Rules {
    Rules::of::<Orchard>().unwrap()
}

pub fn trial(bug: Bug) -> Trial {
    Trial::new(&rules())
        .with_players(2)
        .with_ticks(150)
        .with_settings(state::to_bytes(&bug))
}

pub fn joining() -> SeatChange {
    SeatChange::Joined {
        key: SeatKey::new(9),
        player: Vec::new(),
    }
}

/// The confirmed side of a peer, driven by hand.
pub struct Peer {
    pub recorder: Recorder<Vec<u8>>,
    /// Every world so far; the last is the present one.
    pub worlds: Vec<Box<dyn AnyWorld>>,
}

impl Peer {
    /// Starts a match and seats two on tick 1.
    pub fn found(bug: Bug) -> Self {
        let world = rules().start(1, &state::to_bytes(&bug)).unwrap();
        let mut peer = Self::begin(world, Origin::Founded);
        peer.step_with(|input| {
            (0..2).for_each(|seat| input.push_change(Seat::new(seat), joining()))
        });
        peer
    }

    pub fn begin(world: Box<dyn AnyWorld>, origin: Origin) -> Self {
        let mut recorder = Recorder::in_memory(&rules());
        recorder.begin(&*world, origin);
        Self {
            recorder,
            worlds: vec![world],
        }
    }

    pub fn restore(&mut self, world: Box<dyn AnyWorld>, origin: Origin) {
        self.recorder.begin(&*world, origin);
        self.worlds = vec![world];
    }

    pub fn at(&self, tick: u32) -> Box<dyn AnyWorld> {
        self.worlds
            .iter()
            .find(|world| world.tick().get() == tick)
            .unwrap()
            .duplicate()
    }

    pub fn step_with(&mut self, alter: impl FnOnce(&mut TickInput)) {
        let mut world = self.worlds.last().unwrap().duplicate();
        let mut input = TickInput::default();
        for seat in (0..8)
            .map(Seat::new)
            .filter(|&seat| world.presence(seat) == Presence::Playing)
        {
            input.set_input(seat, &world.bot(seat, world.tick().next()));
        }
        alter(&mut input);
        world.step(&input, &mut TickOutput::default());
        self.recorder.tick(
            &input,
            &*world,
            world.tick().is_every(60).then(|| world.hash()),
        );
        self.worlds.push(world);
    }

    pub fn run_to(&mut self, tick: u32) -> &mut Self {
        while self.worlds.last().unwrap().tick().get() < tick {
            self.step_with(|_| {});
        }
        self
    }

    /// Does what a room does when it learns that the hash of `tick` differs.
    pub fn desync(&mut self, tick: u32) -> &mut Self {
        let mut recent = self
            .worlds
            .iter()
            .skip(self.worlds.len().saturating_sub(90))
            .map(|w| &**w);
        self.recorder.desync(Tick::new(tick), &mut recent);
        self
    }

    pub fn replay(&self) -> Replay {
        Replay::from_bytes(self.recorder.bytes()).unwrap()
    }

    /// The name of the picker in which the bugs show.
    pub fn victim() -> String {
        let world = Self::found(Bug::None).at(1);
        let (id, _) = world
            .typed::<Orchard>()
            .of_seat::<Picker>(Seat::new(1))
            .unwrap();
        format!("Picker{}", id.any())
    }
}

pub fn places(differences: &[Difference]) -> Vec<(String, &str)> {
    differences
        .iter()
        .map(|found| (found.entity.clone(), &*found.field))
        .collect()
}
