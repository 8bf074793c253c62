//! Small games in which a lost, doubled or misplaced input changes the state for good.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use instep_core::{
    AnyWorld, Button, Cx, Encoded, Entity, Fx, Game, Hook, Input, Lag, Netplay, Outage, Pacing,
    Pad, Seat, State, Tick, Vec2, World, encode,
};

/// A held stick, and a tap that counts on every tick on which it is set.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Move {
    pub stick: i8,
    pub tap: bool,
}

impl Move {
    pub const TAP: Self = Self {
        stick: 0,
        tap: true,
    };
}

impl Input for Move {
    fn held(&self) -> Self {
        Self {
            tap: false,
            ..*self
        }
    }

    fn from_pad(pad: Pad) -> Self {
        Self {
            stick: pad.x(),
            tap: pad.down(Button::A),
        }
    }
}

/// A controller that plays a function of the tick.
pub fn script(
    mut play: impl FnMut(Tick) -> Move,
) -> impl FnMut(usize, Seat, Tick, &dyn AnyWorld) -> Encoded {
    move |_, _, tick, _| encode(&play(tick))
}

pub fn idle() -> impl FnMut(usize, Seat, Tick, &dyn AnyWorld) -> Encoded {
    script(|_| Move::default())
}

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub seat: Seat,
    pub taps: u32,
    pub distance: i64,
    pub outages: u32,
}

#[derive(State, Debug, PartialEq)]
pub struct Tapped(pub Seat);

pub const PLAY_ON: u8 = 0;
pub const PAUSE: u8 = 1;
pub const LOCKSTEP: u8 = 2;
pub const TURNS: u8 = 3;
const NEXT_VERSION: u8 = 4;
const LEAKY: u8 = 5;
const STRICT: u8 = 6;
const ROTATING: u8 = 7;
const SHALLOW: u8 = 8;
const SHALLOW_DUEL: u8 = 9;
/// How many ticks a turn of [`Rotating`] lasts.
pub const TURN: u32 = 300;

const DUEL: Netplay = Netplay::new()
    .with_seats(2)
    .with_outage(Outage::Pause(Some(Duration::from_secs(5))));

/// Each seat adds up its inputs. `MODE` picks how it meets the network.
pub struct Counting<const MODE: u8>;
pub type Counter = Counting<PLAY_ON>;
/// Two seats, and a wait of five seconds.
pub type Paused = Counting<PAUSE>;
pub type Lockstep = Counting<LOCKSTEP>;
/// Waits for ever.
pub type Turns = Counting<TURNS>;
pub type NextVersion = Counting<NEXT_VERSION>;
/// Reads a `static` from tick 100 on.
pub type Leaky = Counting<LEAKY>;
/// Takes no input that is over 300 ms late.
pub type Strict = Counting<STRICT>;
/// A duel with a queue, in which the seats lose by turns.
pub type Rotating = Counting<ROTATING>;
/// Both roll back 5 ticks at most.
pub type Shallow = Counting<SHALLOW>;
pub type ShallowDuel = Counting<SHALLOW_DUEL>;

impl<const MODE: u8> Game for Counting<MODE> {
    const NAME: &'static str = "counter";
    const RULES: u32 = if MODE == NEXT_VERSION { 2 } else { 1 };
    const NETPLAY: Netplay = match MODE {
        PAUSE => DUEL.with_lag(Lag::Fixed(2)),
        ROTATING => DUEL.with_queue(),
        SHALLOW => Netplay::new().with_max_rollback(5),
        SHALLOW_DUEL => DUEL.with_max_rollback(5),
        STRICT => Netplay::new().with_late_after(Duration::from_millis(300)),
        LOCKSTEP => Netplay::new().with_pacing(Pacing::Lockstep),
        TURNS => Netplay::new()
            .with_pacing(Pacing::Turns)
            .with_outage(Outage::Pause(None)),
        _ => Netplay::new().with_seats(128),
    };

    type Entities = (Tally,);
    type Input = Move;
    type Cue = Tapped;
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.spawn(Tally {
            seat,
            ..Tally::default()
        });
    }

    fn away(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.edit_seat::<Tally>(seat, |tally| tally.outages += 1);
    }

    fn is_turn_over(world: &World<Self>, seat: Seat) -> bool {
        let tick = world.tick().get();
        MODE == ROTATING && tick % TURN > TURN - 20 && tick / TURN % 2 == u32::from(seat.get())
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Move {
        let noise = |period: u32| {
            (tick.get() / period + 977 * u32::from(seat.get())).wrapping_mul(0x9e37_79b9) >> 24
        };
        let stick = if MODE == TURNS { 0 } else { noise(5) as i8 };
        Move {
            stick,
            tap: noise(1) < if MODE == TURNS { 3 } else { 30 },
        }
    }
}

impl<const MODE: u8> Entity<Counting<MODE>> for Tally {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Counting<MODE>>) {
        static CALLS: AtomicU32 = AtomicU32::new(1);
        let input = cx.input(self.seat);
        self.distance += i64::from(input.stick);
        if input.tap {
            self.taps += 1;
            cx.cue(Tapped(self.seat));
        }
        if MODE == LEAKY && cx.tick().get() >= 100 {
            self.outages = CALLS.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

pub fn tally<const MODE: u8>(world: &World<Counting<MODE>>, seat: u8) -> Tally {
    *world
        .of_seat::<Tally>(Seat::new(seat))
        .expect("the seat has a tally")
        .1
}

/// Walkers 1,000 apart in a field of stones that no compressor can shrink. A tap is a shot that
/// hits every other walker, however far, one tick later.
pub struct Field;

#[derive(State, Default)]
pub struct Stones(pub u32);

#[derive(State)]
pub struct Stone {
    at: Vec2,
    grain: [u64; 12],
}

#[derive(State)]
pub struct Walker {
    seat: Seat,
    pub at: Vec2,
    pub hits: u32,
}

impl Game for Field {
    const NAME: &'static str = "field";
    const NETPLAY: Netplay = Netplay::new().with_interest(Fx::from_int(50), Fx::ONE);

    type Entities = (Walker, Stone);
    type Input = Move;
    type Cue = ();
    type Assets = ();
    type Settings = Stones;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let mut rng = fastrand::Rng::with_seed(cx.seed());
        for _ in 0..cx.settings().0 {
            let at = Vec2::from_ints(rng.i32(-500..3500), rng.i32(-500..500));
            cx.spawn(Stone {
                at,
                grain: std::array::from_fn(|_| rng.u64(..)),
            });
        }
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.spawn(Walker {
            seat,
            at: Vec2::from_ints(1000 * i32::from(seat.get()), 0),
            hits: 0,
        });
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Move {
        Move {
            stick: (tick.get() / 7 * 53) as i8,
            tap: (tick + seat.get().into()).is_every(41),
        }
    }
}

impl Entity<Field> for Walker {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Field>) {
        let input = cx.input(self.seat);
        self.at.x += Fx::ratio(input.stick.into(), 256);
        if input.tap {
            cx.others::<Self>()
                .for_each(|(other, _)| cx.send(other, ()));
        }
    }

    fn receive(&mut self, shots: &[()], _: &mut Cx<'_, Field>) {
        self.hits += shots.len() as u32;
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Entity<Field> for Stone {
    type Message = ();

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn resting(&self) -> bool {
        true
    }
}
