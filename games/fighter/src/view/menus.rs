//! Character select, the announcer and the result. The last two show only what is confirmed.

use instep::view::*;

use super::bars::{AMBER, CREAM, seconds_left};
use super::figure::draw_portrait;
use super::ink::INK;
use super::looks::{Look, Palette};
use super::{fighters, is_you, outward_of};
use crate::rules::{Cue, Fight, Fighter, Referee, Stage};

#[derive(Default)]
pub struct Announcer {
    words: String,
    size: f32,
    seconds: f32,
    age: f32,
}

impl Announcer {
    pub fn hear(&mut self, cue: Cue, confirmed: &World<Fight>) {
        let is_last = || {
            fighters(confirmed)
                .all(|(_, fighter)| fighter.wins.saturating_add(1) == confirmed.settings().wins)
        };
        let (words, size, seconds) = match cue {
            Cue::Round(2..) if is_last() => ("FINAL ROUND".into(), 100.0, 1.2),
            Cue::Round(round) => (format!("ROUND {round}"), 100.0, 1.2),
            Cue::Fight => ("FIGHT!".into(), 140.0, 0.55),
            Cue::Knockout => ("K.O.".into(), 160.0, 1.5),
            Cue::TimeUp => ("TIME".into(), 140.0, 1.5),
            Cue::Verdict(Some(seat)) => (format!("{} WINS", name_of(seat, confirmed)), 84.0, 1.6),
            Cue::Verdict(None) => ("DRAW".into(), 100.0, 1.6),
            _ => return,
        };
        *self = Self {
            words,
            size,
            seconds,
            age: 0.0,
        };
    }

    pub fn draw(&mut self, dt: f32) {
        self.age += dt;
        if self.age >= self.seconds {
            return;
        }
        let alpha = ((self.seconds - self.age) * 7.0).min(1.0);
        let size = self.size * (1.0 + 0.9 * (-self.age * 20.0).exp());
        let at = point(CENTER.x, 215.0);
        banner(at.y, self.size * 0.62 * (self.age * 12.0).min(alpha), 0.6);
        for (drop, color) in [(0.05, Color::from_hex(0xd6284b)), (0.0, CREAM)] {
            text(&self.words, size)
                .color(color.with_alpha(alpha))
                .centered()
                .draw(at + size * drop);
        }
    }
}

fn name_of(seat: Seat, world: &World<Fight>) -> String {
    let fighter = world.of_seat::<Fighter>(seat);
    fighter
        .map(|(_, fighter)| fighter.data(world.assets()).name.to_uppercase())
        .unwrap_or_default()
}

/// A dark band across the screen, `reach` above and below `y`.
pub fn banner(y: f32, reach: f32, alpha: f32) {
    fill(
        Area::new(0.0, y - reach, WIDTH, reach * 2.0),
        INK.with_alpha(alpha),
    );
    for edge in [y - reach, y + reach] {
        line(
            point(0.0, edge),
            point(WIDTH, edge),
            2.0,
            AMBER.with_alpha(alpha),
        );
    }
}

pub fn draw_select(frame: &Frame<'_, Fight>) {
    let Some((_, referee)) = frame.world.single::<Referee>() else {
        return;
    };
    banner(62.0, 38.0, 0.75);
    text("CHOOSE YOUR FIGHTER", 42.0)
        .color(CREAM)
        .centered()
        .draw(point(CENTER.x, 62.0));
    text(seconds_left(referee).to_string(), 44.0)
        .color(AMBER)
        .centered()
        .outlined()
        .draw(point(CENTER.x, 150.0));
    banner(672.0, 48.0, 0.8);
    text("Left or right to look\nAny button to choose", 18.0)
        .color(CREAM)
        .centered()
        .draw(point(CENTER.x, 652.0));

    let characters = &frame.world.assets().characters;
    let tile = |index: u16| {
        let x = CENTER.x + (f32::from(index) - characters.len() as f32 / 2.0) * 124.0;
        Area::new(x + 6.0, 330.0, 112.0, 112.0)
    };
    for (handle, _) in characters.iter() {
        draw_portrait(
            handle,
            &Look::of(handle).first_palette(),
            1.0,
            tile(handle.index()),
        );
        outline(tile(handle.index()), 3.0, CREAM);
    }
    for (_, fighter) in fighters(frame.world) {
        draw_choice(fighter, tile(fighter.character.index()), frame);
    }
}

fn draw_choice(fighter: &Fighter, tile: Area, frame: &Frame<'_, Fight>) {
    let outward = outward_of(fighter.seat);
    let player = if is_you(fighter.seat, frame) {
        "YOU".into()
    } else {
        format!("P{}", fighter.seat.index() + 1)
    };
    let tag = tile.center() + point(0.0, outward * 74.0);
    rounded(
        Area::new(tile.x, tag.y - 14.0, tile.w, 28.0),
        6.0,
        seat_color(fighter.seat),
    );
    text(&player, 20.0).color(INK).centered().draw(tag);

    let data = fighter.data(frame.world.assets());
    let x = CENTER.x + outward * 330.0;
    let energy = Palette::of(fighter, frame.world).energy;
    text(data.name.to_uppercase(), 34.0)
        .color(energy)
        .centered()
        .draw(point(x, 648.0));
    text(&data.motto, 18.0)
        .color(CREAM)
        .centered()
        .draw(point(x, 679.0));
    let status = if fighter.ready {
        format!("{player}: READY")
    } else {
        player
    };
    text(status, 30.0)
        .color(seat_color(fighter.seat))
        .centered()
        .outlined()
        .draw(point(x, 140.0));
}

pub fn draw_result(frame: &Frame<'_, Fight>) {
    let Stage::Result(winner) = Stage::of(frame.confirmed) else {
        return;
    };
    banner(590.0, 62.0, 0.85);
    let title = format!("{} TAKES THE MATCH", name_of(winner, frame.confirmed));
    text(title, 46.0)
        .color(AMBER)
        .centered()
        .draw(point(CENTER.x, 568.0));
    let [light, throw] = [Button::A, Button::C]
        .map(|button| key_label(button).map_or_else(String::new, |key| format!(" ({key})")));
    text(
        format!("Light{light}: fight again        Throw{throw}: change characters"),
        22.0,
    )
    .color(CREAM)
    .centered()
    .draw(point(CENTER.x, 622.0));
    for (_, fighter) in fighters(frame.world).filter(|(_, fighter)| fighter.ready) {
        let x = CENTER.x + outward_of(fighter.seat) * 520.0;
        text("READY", 30.0)
            .color(seat_color(fighter.seat))
            .centered()
            .draw(point(x, 590.0));
    }
}
