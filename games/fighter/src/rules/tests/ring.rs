//! A round that has just begun, and words to tell stories about it.

use std::ops::{Deref, DerefMut};

use instep::prelude::*;

use crate::Fight;
use crate::rules::{Fighter, Move, SEATS, Settings, Stage};

pub const LEFT: Seat = SEATS[0];
pub const RIGHT: Seat = SEATS[1];

pub struct Ring(pub Scenario<Fight>);

/// A pad in numpad notation, as for a fighter who faces right: `"2A"` is down and A, `"4"` is back.
pub fn pad(notation: &str) -> Pad {
    notation.chars().fold(Pad::NEUTRAL, |pad, sign| match sign {
        '1'..='9' => {
            let key = sign as i8 - '1' as i8;
            pad.with_stick((key % 3 - 1) * Pad::FULL, (key / 3 - 1) * Pad::FULL)
        }
        _ => pad.with(Button::ALL[sign as usize - 'A' as usize]),
    })
}

impl Ring {
    pub fn at_select(settings: Settings) -> Self {
        let mut ring = Self(Scenario::new().with_settings(settings).with_players(2));
        ring.run(30);
        ring
    }

    /// Two Kestrels, this far apart.
    pub fn apart(distance: i32) -> Self {
        let mut ring = Self::at_select(Settings::default());
        ring.both_press("A");
        ring.run_until(|ring| ring.stage() == Stage::Fighting);
        ring.place(-distance / 2, distance / 2);
        ring.cues();
        ring
    }

    pub fn close() -> Self {
        Self::apart(70)
    }

    pub fn place(&mut self, left: i32, right: i32) {
        self.set(LEFT, |fighter| fighter.position.x = Fx::from_int(left));
        self.set(RIGHT, |fighter| fighter.position.x = Fx::from_int(right));
    }

    pub fn set(&mut self, seat: Seat, change: impl FnOnce(&mut Fighter)) {
        let (id, _) = self.of_seat::<Fighter>(seat).unwrap();
        self.edit(id, change);
    }

    pub fn fighter(&self, seat: Seat) -> Fighter {
        *self.of_seat::<Fighter>(seat).unwrap().1
    }

    pub fn stage(&self) -> Stage {
        Stage::of(self)
    }

    pub fn damage(&self, seat: Seat) -> u16 {
        self.fighter(seat).data(self.assets()).health - self.fighter(seat).health
    }

    pub fn attack(&self, seat: Seat) -> Option<&Move> {
        self.fighter(seat).attack(self.assets())
    }

    pub fn doing(&self, seat: Seat) -> &str {
        self.attack(seat).map_or("nothing", |attack| &attack.name)
    }

    pub fn holds(&mut self, seat: Seat, notation: &str) {
        let pad = pad(notation);
        self.hold(seat, if seat == LEFT { pad } else { pad.mirrored() });
    }

    /// Plays a tick for each word, then lets go.
    pub fn plays(&mut self, seat: Seat, words: &str) {
        for notation in words.split(' ') {
            self.holds(seat, notation);
            self.run(1);
        }
        self.holds(seat, "5");
    }

    pub fn both_press(&mut self, notation: &str) {
        self.holds(RIGHT, notation);
        self.plays(LEFT, notation);
        self.holds(RIGHT, "5");
    }

    /// Returns how many ticks it took.
    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> i32 {
        for ticks in 0..10_000 {
            if is_done(self) {
                return ticks;
            }
            self.run(1);
        }
        panic!("it never happened");
    }

    #[track_caller]
    pub fn run_to_contact(&mut self) -> i32 {
        self.run_until(|ring| ring.fighter(LEFT).hit_stop.ticks() == 0);
        self.run_until(|ring| ring.fighter(RIGHT).hit_stop.is_on())
    }

    pub fn settle(&mut self) {
        self.run_until(|ring| SEATS.iter().all(|&seat| ring.fighter(seat).is_free()));
    }
}

impl Deref for Ring {
    type Target = Scenario<Fight>;

    fn deref(&self) -> &Scenario<Fight> {
        &self.0
    }
}

impl DerefMut for Ring {
    fn deref_mut(&mut self) -> &mut Scenario<Fight> {
        &mut self.0
    }
}
