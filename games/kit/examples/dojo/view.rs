//! What is seen and heard of the fight.

use instep::fighting::{BoxKind, Side};
use instep::view::*;

use crate::rules::{Character, Cue, DojoGame, Fighter, INTRO_TICKS, Referee, SEATS, STAGE};

pub const MUSIC: Sound = Sound::file("sounds/music.ogg").volume(0.6);
pub const INK: Color = Color::from_hex(0x1a1423);
pub const GOLD: Color = Color::from_hex(0xffc857);

#[derive(Default)]
pub struct DojoView {
    sparks: Particles,
    shake: Shake,
}

impl View for DojoView {
    type Game = DojoGame;

    const TITLE: &'static str = "Dojo";
    const HELP: &'static str = "Knock the other one down.\nUp jumps, and holding back blocks.";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Punch"),
        (Button::B, "Kick"),
        (Button::Start, "Pause"),
    ];
    const TRAINING: &'static [&'static str] = &["training=true"];

    fn new(_: &World<DojoGame>) -> Self {
        Self::default()
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<DojoGame>) {
        frame.play(Sound::file(match cue {
            Cue::Gong => "sounds/gong.ogg",
            Cue::Swing => "sounds/swing.wav",
            Cue::Hit(at) => {
                self.sparks.add(Burst::new(at.point(), 16.0, GOLD).of(id));
                self.shake.add(2.0);
                "sounds/hit.wav"
            }
            Cue::Block(at) => {
                self.sparks.add(Burst::new(at.point(), 8.0, SKYBLUE).of(id));
                "sounds/block.wav"
            }
        }));
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.sparks.cancel(id);
    }

    fn draw(&mut self, frame: &Frame<DojoGame>) {
        let roster = frame.world.assets();
        let fighters = || frame.world.all::<Fighter>();
        let middle = fighters()
            .map(|(id, _)| frame.at(id).x)
            .reduce(f32::midpoint);
        frame.music(MUSIC);
        on_stage(
            middle.unwrap_or_default(),
            self.shake.offset(frame.dt),
            frame.time,
            || {
                for (id, fighter) in fighters() {
                    let floor = point(frame.at(id).x, roster.ring.min.y.to_f32());
                    oval(floor, point(11.0, 2.0), INK.with_alpha(0.4));
                    let figure = figure(&roster.characters[fighter.character], fighter.seat);
                    figure
                        .frame(fighter.pose(roster).frame)
                        .flipped(fighter.facing == Side::Left)
                        .draw(frame.at(id));
                    for (kind, color) in [(BoxKind::Hurt, GREEN), (BoxKind::Hit, RED)]
                        .into_iter()
                        .filter(|_| frame.boxes)
                    {
                        fighter
                            .boxes(kind, roster)
                            .for_each(|it| outline(it.area(), 0.5, color));
                    }
                }
                self.sparks.draw(frame.dt);
            },
        );
        for (_, fighter) in fighters() {
            draw_health(fighter, &roster.characters[fighter.character]);
        }
        let words = match frame
            .world
            .single::<Referee>()
            .map_or(0, |(_, it)| it.ticks)
        {
            0 => "",
            ticks if ticks < INTRO_TICKS => "Ready",
            ticks if ticks < INTRO_TICKS + 30 => "Fight!",
            _ => "",
        };
        text(words, 96.0)
            .color(GOLD)
            .centered()
            .outlined()
            .draw(point(CENTER.x, 240.0));
    }
}

/// Draws the stage around `x`, and `more` on it.
pub fn on_stage(x: f32, shake: Point, time: f32, more: impl FnOnce()) {
    Camera::new(point(x.clamp(164.0, 284.0), 96.0) + shake, 180.0).draw(|| {
        map(STAGE).playing(time).draw(Point::ZERO);
        more();
    });
}

/// A character in the colours of a seat.
pub fn figure(character: &Character, seat: Seat) -> SpriteImage<'_> {
    sprite(&character.sprite).palette("palette.png", seat.index())
}

fn draw_health(fighter: &Fighter, character: &Character) {
    let outward = if fighter.seat == SEATS[0] { -1.0 } else { 1.0 };
    let bar = |share: f32, color| {
        let (inner, length) = (CENTER.x + outward * 40.0, 540.0 * share);
        fill(
            Area::new(inner.min(inner + outward * length), 36.0, length, 28.0),
            color,
        );
    };
    bar(1.0, INK);
    bar(
        f32::from(fighter.health) / f32::from(character.numbers.health.max(1)),
        GOLD,
    );
    text(&character.numbers.name, 28.0)
        .centered()
        .outlined()
        .draw(point(CENTER.x + outward * 310.0, 90.0));
}
