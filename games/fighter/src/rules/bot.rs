//! The computer player. It keeps no memory: time is cut into beats, and the dice of a beat pick
//! what it tries and whether it is paying attention.

use instep::prelude::*;

use super::{Action, FULL_METER, Fight, Fighter, Guard, Rank, Roster, Shot, Stage};

const BEAT_TICKS: u32 = 16;
/// The gaps between push boxes within which throws, light moves and heavy moves reach.
const THROW_RANGE: i32 = 20;
const LIGHT_RANGE: i32 = 45;
const HEAVY_RANGE: i32 = 85;
const JUMP_RANGE: i32 = 190;

/// The stick as for a fighter who faces right.
type Direction = (i8, i8);
const REST: Direction = (0, 0);
const FORWARD: Direction = (1, 0);
const BACK: Direction = (-1, 0);
const DOWN: Direction = (0, -1);
const DOWN_BACK: Direction = (-1, -1);
const LEAP: Direction = (1, 1);

struct Bot<'a> {
    me: &'a Fighter,
    rival: &'a Fighter,
    roster: &'a Roster,
    gap: i32,
    /// The tick within the beat.
    step: u32,
    /// The beat's dice, each from 0 to 99.
    attention: u32,
    whim: u32,
}

pub fn play(world: &World<Fight>, seat: Seat, tick: Tick) -> Option<Pad> {
    let (_, me) = world.of_seat::<Fighter>(seat)?;
    let (_, rival) = world
        .all::<Fighter>()
        .find(|(_, other)| other.seat != seat)?;
    let roster = world.assets();
    // The seats' beats are offset, so that two bots do not always act at once.
    let time = tick.get().wrapping_add(7 * u32::from(seat.get()));
    let mut dice =
        Chance::new(world.seed() ^ (u64::from(time / BEAT_TICKS) << 8 | u64::from(seat.get())));
    let gap = (me.position.x - rival.position.x).abs()
        - me.data(roster).push.max.x
        - rival.data(roster).push.max.x;
    let (attention, whim) = (dice.below(100), dice.below(100));
    let bot = Bot {
        me,
        rival,
        roster,
        gap: gap.to_int(),
        step: time % BEAT_TICKS,
        attention,
        whim,
    };
    let favourite = roster.characters.cycle(Handle::FIRST, seat.get().into());
    Some(match Stage::of(world) {
        Stage::Select if me.character != favourite && !me.ready => {
            bot.hold(if time.is_multiple_of(32) {
                FORWARD
            } else {
                REST
            })
        }
        Stage::Select | Stage::Result(_) if whim < 40 => bot.tap(REST, Button::A),
        stage if stage.is_live() => bot
            .follow_up()
            .or_else(|| bot.defend(world))
            .unwrap_or_else(|| bot.attack()),
        _ => Pad::NEUTRAL,
    })
}

impl Bot<'_> {
    fn hold(&self, (x, y): Direction) -> Pad {
        Pad::NEUTRAL.with_stick(x * Pad::FULL * self.me.facing.sign() as i8, y * Pad::FULL)
    }

    /// Presses once, early in the beat.
    fn tap(&self, direction: Direction, button: Button) -> Pad {
        self.hold(direction).with_button(button, self.step == 1)
    }

    fn mash(&self, direction: Direction, button: Button) -> Pad {
        self.hold(direction).with_button(button, self.step % 4 == 1)
    }

    fn quarter_circle(&self, button: Button) -> Pad {
        match self.step % 4 {
            0 => self.hold(DOWN),
            1 => self.hold((1, -1)),
            2 => self.hold(FORWARD),
            _ => self.hold(FORWARD).with(button),
        }
    }

    /// Goes on with what it has started: a jump-in, a combo, a throw break.
    fn follow_up(&self) -> Option<Pad> {
        let me = self.me;
        match me.action {
            Action::Held if self.attention < 30 => return Some(self.mash(REST, Button::C)),
            Action::Jump if me.velocity.y < fx!(-2) && self.gap < HEAVY_RANGE => {
                return Some(self.mash(REST, Button::B));
            }
            Action::Jump => return Some(Pad::NEUTRAL),
            _ => {}
        }
        let attack = me.attack(self.roster)?;
        let is_confirmed = me.connected && self.rival.is_reeling() && self.attention < 85;
        Some(match attack.rank {
            _ if !is_confirmed => self.hold(DOWN_BACK),
            Rank::Light => self.mash(REST, Button::B),
            _ if me.meter >= FULL_METER => self.quarter_circle(Button::D),
            _ if self.whim < 50 => self.quarter_circle(Button::A),
            _ => self.mash(REST, Button::D),
        })
    }

    fn defend(&self, world: &World<Fight>) -> Option<Pad> {
        let is_near = |shot: &Shot| (shot.origin.x - self.me.position.x).abs() < fx!(260);
        if world
            .all::<Shot>()
            .any(|(_, shot)| shot.owner != self.me.seat && is_near(shot))
        {
            return (self.attention < 80)
                .then(|| self.hold(if self.whim < 40 { LEAP } else { DOWN_BACK }));
        }
        if self.attention >= 55 || self.gap > JUMP_RANGE {
            return None;
        }
        if self.rival.action == Action::Jump && self.gap < HEAVY_RANGE && self.whim < 50 {
            return Some(self.mash(REST, Button::D));
        }
        let threat = self.rival.attack(self.roster)?;
        if self.rival.frame >= threat.frames.active().end
            && self.me.is_free()
            && self.gap < HEAVY_RANGE
        {
            return Some(self.mash(REST, Button::B));
        }
        Some(self.hold(if threat.guard == Guard::High {
            BACK
        } else {
            DOWN_BACK
        }))
    }

    fn attack(&self) -> Pad {
        match (self.gap, self.whim) {
            _ if matches!(self.rival.action, Action::Down) && self.gap < LIGHT_RANGE => {
                self.hold(BACK)
            }
            (..THROW_RANGE, ..22) => self.tap(FORWARD, Button::C),
            (..LIGHT_RANGE, ..45) => self.tap(REST, Button::A),
            (..LIGHT_RANGE, ..62) => self.tap(DOWN, Button::A),
            (..HEAVY_RANGE, ..20) => self.tap(REST, Button::B),
            (..HEAVY_RANGE, 62..70) => self.tap(DOWN, Button::B),
            (..HEAVY_RANGE, 70..77) => self.tap(FORWARD, Button::B),
            (..JUMP_RANGE, 77..86) => self.hold(BACK),
            (..JUMP_RANGE, 86..94) => self.hold(LEAP),
            (JUMP_RANGE.., ..25) if self.step < 4 => self.quarter_circle(Button::A),
            (HEAVY_RANGE.., 25..45) => self.hold(if self.step % 4 < 2 { REST } else { FORWARD }),
            _ => self.hold(FORWARD),
        }
    }
}
