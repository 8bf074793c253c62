//! The sheet beside the board: players, dice, what to do, and what has happened.

use instep::view::*;

use super::pictures::{self, Pen};
use super::spiral::POND;
use super::story::Story;
use super::{BRASS, INK, PAPER, local_act, name_of};
use crate::rules::{Act, Goose, Hold, Pawn, Table};

const SHEET: Area = Area::new(952.0, 16.0, 312.0, 688.0);
const MIDDLE: f32 = SHEET.x + SHEET.w / 2.0;
/// The dice and the prompt under them, where a click rolls.
pub const BUTTON: Area = Area::new(SHEET.x, 370.0, SHEET.w, 180.0);
const WINE: Color = Color::from_hex(0x9c2f35);

pub fn draw(story: &Story, frame: &Frame<'_, Goose>) {
    rounded(SHEET.offset(point(3.0, 5.0)), 14.0, BLACK.with_alpha(0.3));
    rounded(SHEET, 14.0, PAPER);
    outline(
        Area::new(SHEET.x + 8.0, SHEET.y + 8.0, SHEET.w - 16.0, SHEET.h - 16.0),
        1.5,
        BRASS,
    );
    text("THE GAME OF THE", 16.0)
        .color(INK)
        .centered()
        .draw(point(MIDDLE, 48.0));
    text("GOOSE", 46.0)
        .color(WINE)
        .centered()
        .draw(point(MIDDLE, 84.0));
    for (pawn, row) in story.pawns.values().zip(0_u8..) {
        draw_player(pawn, 140.0 + f32::from(row) * 40.0, story, frame);
    }
    draw_dice(story);
    draw_prompt(story, frame);
    for ((seat, words), row) in story.lines.iter().zip(0_u8..) {
        let (y, alpha) = (574.0 + f32::from(row) * 25.0, 1.0 - f32::from(row) * 0.16);
        circle(
            point(SHEET.x + 24.0, y),
            5.0,
            seat.map_or(BRASS, seat_color).with_alpha(alpha),
        );
        text(words, 15.0)
            .color(INK.with_alpha(alpha))
            .draw(point(SHEET.x + 36.0, y));
    }
}

fn draw_player(pawn: &Pawn, y: f32, story: &Story, frame: &Frame<'_, Goose>) {
    if story.mover == Some(pawn.seat) {
        rounded(
            Area::new(SHEET.x + 16.0, y - 19.0, SHEET.w - 32.0, 38.0),
            10.0,
            seat_color(pawn.seat).with_alpha(0.3),
        );
    }
    pictures::pawn(
        Pen::new(point(SHEET.x + 38.0, y + 12.0), 0.6),
        seat_color(pawn.seat),
    );
    let you = if frame.playing && frame.seats == [pawn.seat] {
        " (you)"
    } else {
        ""
    };
    text(name_of(pawn.seat, frame.world) + you, 18.0)
        .color(INK)
        .draw(point(SHEET.x + 58.0, y));
    let note = match pawn.hold {
        _ if frame.world.presence(pawn.seat) == Presence::Away => "away".into(),
        Some(Hold::Inn) => "inn".into(),
        Some(Hold::Well) => "well".into(),
        Some(Hold::Prison) => "prison".into(),
        None if pawn.wins > 0 => format!("won {}", pawn.wins),
        None => String::new(),
    };
    text(note, 14.0)
        .color(WINE)
        .right()
        .draw(point(SHEET.right() - 62.0, y));
    text(pawn.square.number().to_string(), 22.0)
        .color(INK)
        .right()
        .draw(point(SHEET.right() - 26.0, y));
}

fn draw_dice(story: &Story) {
    let tumble = story.tumble();
    for (face, side) in story.dice.into_iter().zip([-1.0, 1.0]) {
        let flips = (tumble * tumble * 9.0).ceil() as u8;
        let bounce = (tumble * 9.0 + side).sin().abs() * tumble * 30.0;
        let pen = Pen::new(
            point(MIDDLE + side * (48.0 + tumble * 30.0), 424.0 - bounce),
            1.45,
        );
        pictures::die(
            pen.turned(side * (0.12 + tumble * tumble * 9.0)),
            (face % 6 + 5 + flips) % 6 + 1,
        );
    }
}

fn draw_prompt(story: &Story, frame: &Frame<'_, Goose>) {
    let Some((_, table)) = frame
        .confirmed
        .single::<Table>()
        .filter(|_| story.is_told())
    else {
        return;
    };
    let name = |seat| name_of(seat, frame.world);
    if let Some(winner) = table.winner {
        text(format!("{} wins!", name(winner)), 72.0)
            .color(seat_color(winner))
            .centered()
            .outlined()
            .draw(POND - point(0.0, 120.0));
    }
    let at = point(MIDDLE, 516.0);
    let Some((seat, act)) = local_act(frame) else {
        let words = match table.turn {
            Some(seat) => format!("{} is to roll", name(seat)),
            None if table.winner.is_some() => "The game is over".into(),
            None => "Waiting for a second player".into(),
        };
        return text(words, 19.0).color(INK).centered().draw(at);
    };
    let pulse = 0.12 + 0.12 * (frame.time * 4.0).sin();
    rounded(
        Area::new(at.x - 130.0, at.y - 24.0, 260.0, 48.0),
        24.0,
        mix_colors(WINE, BRASS, pulse),
    );
    let words = if act == Act::Roll {
        format!("Roll, {}!", name(seat))
    } else {
        "Play again".into()
    };
    text(words, 24.0).color(PAPER).centered().draw(at);
}
