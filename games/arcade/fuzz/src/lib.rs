//! What the fuzz targets share: a game with every kind of state, and a way to damage good bytes.
//!
//! The game's rules cope with any state: a panic is instep's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::LazyLock;

use instep::*;

pub static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::of::<Bazaar>().unwrap());

/// Applies `edits` to `bytes`. Each takes four bytes: a kind, a place and a value.
pub fn damage(mut bytes: Vec<u8>, edits: &[u8]) -> Vec<u8> {
    for &[kind, low, high, value] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
        let end = (at + usize::from(value % 8) + 1).min(bytes.len());
        match kind % 8 {
            0 => bytes.insert(at, value),
            1 => drop(bytes.drain(at..end)),
            2 => bytes[at..end].fill(0xff),
            3 => drop(bytes.splice(at..end, [0xff, 0xff, 0xff, 0xff, value >> 4])),
            _ => bytes
                .iter_mut()
                .skip(at)
                .take(1)
                .for_each(|byte| *byte = value),
        }
    }
    bytes
}

pub struct Bazaar;

#[derive(State, Default)]
pub struct Trader {
    seat: Seat,
    at: Vec2,
    mood: Mood,
    stock: BTreeMap<String, (u8, Option<Angle>)>,
    met: BTreeSet<Id<Trader>>,
    trail: VecDeque<[i16; 2]>,
}

#[derive(State, Default)]
enum Mood {
    #[default]
    Calm,
    Haggling(Id<Stall>, Timer),
}

#[derive(State)]
pub struct Stall {
    at: Vec2,
    open: bool,
}

impl Game for Bazaar {
    const NAME: &'static str = "bazaar";
    const NETPLAY: Netplay = Netplay::new().with_interest(fx!(10), fx!(1));
    type Entities = (Trader, Stall);
    type Input = Pad;
    type Cue = char;
    type Assets = ();
    type Settings = Option<u16>;
    type Player = String;

    fn start(cx: &mut Hook<'_, Self>) {
        for x in 0..6 {
            cx.spawn(Stall {
                at: Vec2::from_ints(x * 7, 0),
                open: false,
            });
        }
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        let stock = [("figs".into(), (3, Some(Angle::degrees(9))))].into();
        cx.spawn(Trader {
            seat,
            stock,
            trail: [[1, 2]].into(),
            ..Trader::default()
        });
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        Pad::NEUTRAL.with_stick(((tick.get() / 5) as i8).wrapping_mul(37), seat.get() as i8)
    }
}

impl Entity<Bazaar> for Trader {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Bazaar>) {
        self.at += cx.input(self.seat).stick();
        self.met
            .extend(cx.near::<Trader>(self.at, fx!(2)).map(|(id, _)| id));
        if let Some((stall, _)) = cx.near::<Stall>(self.at, fx!(3)).next() {
            self.mood = Mood::Haggling(stall, cx.timer(1));
        }
        if let Mood::Haggling(stall, _) = self.mood {
            cx.send(stall, ());
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Entity<Bazaar> for Stall {
    type Message = ();

    fn receive(&mut self, _: &[()], cx: &mut Cx<'_, Bazaar>) {
        self.open = !self.open;
        cx.cue('!');
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn resting(&self) -> bool {
        !self.open
    }
}
