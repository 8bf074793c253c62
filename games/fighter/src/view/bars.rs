//! Health, meter, rounds won, the clock and the combo counter.

use instep::view::*;

use super::figure::draw_portrait;
use super::ink::INK;
use super::looks::Palette;
use super::{fighters, is_you, outward_of, side};
use crate::rules::{FULL_METER, Fight, Fighter, Referee, Stage};

pub const AMBER: Color = Color::from_hex(0xffc933);
pub const CREAM: Color = Color::from_hex(0xfff3dc);
const DANGER: Color = Color::from_hex(0xf0344c);
const PLUM: Color = Color::from_hex(0x2a1740);
const COMBO_SECONDS: f32 = 1.2;

/// A slanted bar, measured outward from the middle of the screen.
#[derive(Clone, Copy)]
struct Bar {
    outward: f32,
    start: f32,
    length: f32,
    top: f32,
    height: f32,
}

impl Bar {
    fn fill(self, share: f32, color: Color) {
        let end = self.start + self.length * share.clamp(0.0, 1.0);
        let (bottom, slant) = (self.top + self.height, self.height * 0.4);
        let corners = [
            (self.start, self.top),
            (end, self.top),
            (end + slant, bottom),
            (self.start + slant, bottom),
        ];
        polygon(
            corners.map(|(out, y)| point(CENTER.x + out * self.outward, y)),
            color,
        );
    }

    fn grown(self, by: f32) -> Self {
        let (start, length) = (self.start - by * 1.5, self.length + by * 2.2);
        Self {
            start,
            length,
            top: self.top - by,
            height: self.height + by * 2.0,
            ..self
        }
    }

    fn frame(self) {
        self.grown(5.0).fill(1.0, INK);
        self.grown(3.0).fill(1.0, CREAM);
        self.grown(1.0).fill(1.0, PLUM);
    }

    fn shine(self, share: f32, color: Color) {
        self.fill(share, color);
        Self {
            height: self.height * 0.4,
            ..self
        }
        .fill(share, WHITE.with_alpha(0.35));
    }
}

/// What lingers of the hits that one fighter took.
#[derive(Default)]
struct Wounds {
    /// The share of health before the combo, which drains once it ends.
    trail: f32,
    hits: u8,
    damage: u16,
    /// Seconds since the last hit.
    age: f32,
}

#[derive(Default)]
pub struct Bars([Wounds; 2]);

impl Bars {
    pub fn draw(&mut self, frame: &Frame<'_, Fight>) {
        for (_, fighter) in fighters(frame.world) {
            let outward = outward_of(fighter.seat);
            let wounds = &mut self.0[side(fighter.seat)];
            wounds.draw_health(fighter, outward, frame);
            wounds.draw_combo(fighter, -outward, frame.dt);
            draw_name(fighter, outward, frame);
            draw_meter(fighter, outward, frame);
        }
        draw_clock(frame);
    }
}

impl Wounds {
    fn draw_health(&mut self, fighter: &Fighter, outward: f32, frame: &Frame<'_, Fight>) {
        let share =
            f32::from(fighter.health) / f32::from(fighter.data(frame.world.assets()).health);
        let drained = if fighter.is_reeling() {
            0.0
        } else {
            frame.dt * 0.5
        };
        self.trail = (self.trail - drained).max(share);
        let bar = Bar {
            outward,
            start: 62.0,
            length: 450.0,
            top: 34.0,
            height: 30.0,
        };
        let alarm = if share < 0.25 {
            0.5 + 0.3 * (frame.time * 9.0).sin()
        } else {
            0.0
        };
        bar.frame();
        bar.fill(self.trail, DANGER);
        bar.shine(share, mix_colors(AMBER, DANGER, alarm));
    }

    /// Shown on the attacker's side.
    fn draw_combo(&mut self, victim: &Fighter, outward: f32, dt: f32) {
        self.age += dt;
        if victim.combo > 0 && (victim.combo, victim.combo_damage) != (self.hits, self.damage) {
            (self.hits, self.damage, self.age) = (victim.combo, victim.combo_damage, 0.0);
        }
        if self.hits < 2 || self.age > COMBO_SECONDS {
            return;
        }
        let alpha = ((COMBO_SECONDS - self.age) * 5.0).min(1.0);
        let at = point(CENTER.x + outward * 535.0, 200.0);
        let pop = 1.0 + 0.4 * (-self.age * 16.0).exp();
        text(self.hits.to_string(), 92.0 * pop)
            .color(AMBER.with_alpha(alpha))
            .centered()
            .outlined()
            .draw(at);
        let caption = |words: String, size, below| {
            text(words, size)
                .color(CREAM.with_alpha(alpha))
                .centered()
                .outlined()
                .draw(at + point(0.0, below));
        };
        caption("HITS".into(), 32.0, 58.0);
        caption(format!("{} damage", self.damage), 18.0, 88.0);
    }
}

/// Text that starts at `out` from the middle of the screen and runs inward.
fn label(words: Text<'_>, outward: f32, out: f32, y: f32) {
    let words = if outward > 0.0 { words.right() } else { words };
    words.outlined().draw(point(CENTER.x + outward * out, y));
}

fn draw_name(fighter: &Fighter, outward: f32, frame: &Frame<'_, Fight>) {
    let portrait = Area::new(CENTER.x + outward * 578.0 - 42.0, 22.0, 84.0, 84.0);
    fill(
        Area::new(portrait.x - 5.0, portrait.y - 5.0, 94.0, 94.0),
        INK,
    );
    draw_portrait(
        fighter.character,
        &Palette::of(fighter, frame.world),
        -outward,
        portrait,
    );
    outline(portrait, 2.0, CREAM);

    let name = fighter.data(frame.world.assets()).name.to_uppercase();
    let role = match frame.world.presence(fighter.seat) {
        Presence::Empty => "  ·  DUMMY",
        _ if is_you(fighter.seat, frame) => "  ·  YOU",
        _ => "",
    };
    label(text(name + role, 24.0).color(CREAM), outward, 520.0, 90.0);

    if Stage::of(frame.world) != Stage::Practice {
        let won = frame
            .confirmed
            .of_seat::<Fighter>(fighter.seat)
            .map_or(0, |(_, fighter)| fighter.wins);
        for round in 0..frame.world.settings().wins {
            let at = point(CENTER.x + outward * (90.0 + f32::from(round) * 28.0), 88.0);
            diamond(at, 13.0, INK);
            diamond(at, 10.0, CREAM);
            diamond(at, 7.5, if round < won { DANGER } else { INK });
        }
    }
}

fn draw_meter(fighter: &Fighter, outward: f32, frame: &Frame<'_, Fight>) {
    let bar = Bar {
        outward,
        start: 340.0,
        length: 260.0,
        top: 668.0,
        height: 14.0,
    };
    let energy = Palette::of(fighter, frame.world).energy;
    let is_full = fighter.meter >= FULL_METER;
    let pulse = if is_full {
        0.3 + 0.3 * (frame.time * 10.0).sin()
    } else {
        0.0
    };
    bar.frame();
    bar.shine(
        f32::from(fighter.meter) / f32::from(FULL_METER),
        mix_colors(energy, WHITE, pulse),
    );
    if is_full {
        label(text("SUPER", 22.0).color(energy), outward, 602.0, 647.0);
    }
}

fn draw_clock(frame: &Frame<'_, Fight>) {
    let Some((_, referee)) = frame.world.single::<Referee>() else {
        return;
    };
    let at = point(CENTER.x, 56.0);
    diamond(at, 56.0, INK);
    diamond(at, 52.0, CREAM);
    diamond(at, 49.0, PLUM);
    let seconds = seconds_left(referee);
    let clock = match referee.stage {
        Stage::Practice => text("VS", 34.0).color(CREAM),
        _ => text(seconds.to_string(), 44.0).color(if seconds <= 10 { DANGER } else { CREAM }),
    };
    clock.centered().draw(at);
}

pub fn seconds_left(referee: &Referee) -> u32 {
    referee.clock.remaining().div_ceil(Fight::TICK_RATE)
}

fn diamond(center: Point, radius: f32, color: Color) {
    polygon(
        [Point::X, Point::Y, -Point::X, -Point::Y].map(|way| center + way * radius),
        color,
    );
}
