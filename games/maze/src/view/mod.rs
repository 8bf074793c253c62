//! The view: the labyrinth through a runner's eye, or from above.

mod canvas;
mod figures;
mod first_person;
mod hud;
mod overhead;
mod sparks;
mod walls;

use std::collections::BTreeSet;

use instep::view::*;

use self::hud::Hud;
use self::sparks::Sparks;
use crate::rules::{Cue, Labyrinth, Maze, Runner};

const SHOT: Sound = Sound::saw(1100.0, 0.16).sweep_to(180.0).volume(0.4);
const RICOCHET: Sound = Sound::triangle(1500.0, 0.09).sweep_to(2600.0).volume(0.25);
const HIT: Sound = Sound::noise(2600.0, 0.12).sweep_to(500.0);
const DOWNED: Sound = Sound::noise(900.0, 0.6).sweep_to(70.0);
const ENTERED: Sound = Sound::sine(220.0, 0.35).sweep_to(880.0).volume(0.4);
const SCORED: [Sound; 2] = [
    Sound::square(660.0, 0.08).volume(0.3),
    Sound::square(990.0, 0.2).volume(0.3).after(0.08),
];
/// How many cells away a sound has faded out.
const EARSHOT: f32 = 7.0;

/// Shows a match of [`Maze`].
#[derive(Default)]
pub struct MazeView {
    sparks: Sparks,
    hud: Hud,
    /// The seats that have asked for the top view.
    overhead: BTreeSet<Seat>,
    /// The seats that hold the button for it.
    switching: BTreeSet<Seat>,
}

impl View for MazeView {
    type Game = Maze;

    const TITLE: &'static str = "Maze";
    const ABOUT: &'static str =
        "Hunt a crowd through a labyrinth with one-way walls. Come and go as you like.";
    const HELP: &'static str = "\
Score the most by hitting others with your bolts, and do not get hit
Up and down walk; left and right turn
A bolt bounces once
Green walls let you and your bolts through, but not back";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Fire"),
        (Button::B, "Step left"),
        (Button::C, "Step right"),
        (Button::D, "Map"),
        (Button::L, "Step left"),
        (Button::R, "Step right"),
    ];
    const PLAYERS: u8 = 8;
    const JUMP: f32 = 0.9;

    fn new(_: &World<Maze>) -> Self {
        Self::default()
    }

    fn draw(&mut self, frame: &Frame<Maze>) {
        let Some((_, labyrinth)) = frame.world.single::<Labyrinth>() else {
            return;
        };
        self.sparks.advance(frame.dt);
        for (seat, area) in frame.screens() {
            let me = seat.and_then(|seat| frame.world.of_seat::<Runner>(seat));
            let stage = Stage {
                frame,
                labyrinth,
                sparks: &self.sparks,
                me: me.map(|(id, _)| id),
            };
            match me
                .filter(|(_, runner)| runner.shields > 0 && !self.overhead.contains(&runner.seat))
            {
                Some((id, _)) => {
                    first_person::draw(&stage, id, area);
                    overhead::draw_minimap(&stage, area);
                }
                None => overhead::draw(&stage, area),
            }
            if let Some((_, runner)) = me {
                self.hud.draw_status(runner, frame, area);
            }
            if area != SCREEN {
                outline(area, 1.5, BLACK);
            }
        }
        self.hud.draw_scores(frame);
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<Maze>) {
        let (at, sound, sparks) = match cue {
            Cue::Shot { at } => (at, SHOT, None),
            Cue::Ricochet { at, by } => (at, RICOCHET, Some((by, 8))),
            Cue::Hit { at, victim, .. } => (at, HIT, Some((victim, 16))),
            Cue::Downed { at, victim, .. } => (at, DOWNED, Some((victim, 70))),
            Cue::Entered { at, seat } => (at, ENTERED, Some((seat, 20))),
        };
        if let Some((seat, count)) = sparks {
            self.sparks.add(at.point(), seat_color(seat), count, id);
        }
        if let Cue::Hit { victim, by, .. } = cue {
            self.hud.note_hit(victim, by, frame);
        }
        if let Some((_, me)) = frame
            .seat()
            .and_then(|seat| frame.world.of_seat::<Runner>(seat))
        {
            let way = (at - me.at).rotate(-me.heading).point();
            if way.length() < EARSHOT {
                frame.play(
                    sound
                        .volume((1.0 - way.length() / EARSHOT).powi(2))
                        .pan(-way.y / way.length().max(1.0)),
                );
            }
        }
    }

    fn cue_confirmed(&mut self, cue: Cue, _: CueId, frame: &Frame<Maze>) {
        if let Cue::Downed { victim, by, .. } = cue {
            self.hud.announce(victim, by, frame);
            if frame.seats.contains(&by) {
                SCORED.into_iter().for_each(|note| frame.play(note));
            }
        }
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.sparks.cancel(id);
    }

    fn input(&mut self, pad: Pad, seat: Seat, _: &World<Maze>) -> Pad {
        if !pad.down(Button::D) {
            self.switching.remove(&seat);
        } else if self.switching.insert(seat) && !self.overhead.remove(&seat) {
            self.overhead.insert(seat);
        }
        pad.with_button(Button::D, false)
    }
}

/// What both ways of looking at the labyrinth draw from.
struct Stage<'a> {
    frame: &'a Frame<'a, Maze>,
    labyrinth: &'a Labyrinth,
    sparks: &'a Sparks,
    me: Option<Id<Runner>>,
}

impl Stage<'_> {
    /// The runners that are not down.
    fn runners(&self) -> impl Iterator<Item = (Id<Runner>, &Runner)> {
        self.frame
            .world
            .all::<Runner>()
            .filter(|(_, runner)| runner.shields > 0)
    }

    /// The colour of the walls' lamps, which changes across the labyrinth so that places differ.
    fn neon(&self, at: Point) -> Color {
        let share = at / self.labyrinth.size() as f32;
        let south = mix_colors(
            Color::from_hex(0x20e0ff),
            Color::from_hex(0x7a6cff),
            share.x,
        );
        let north = mix_colors(
            Color::from_hex(0xffb347),
            Color::from_hex(0xff4fd8),
            share.x,
        );
        mix_colors(south, north, share.y * 1.6 - 0.3)
    }
}

const WAY_OUT: Color = Color::from_hex(0x46ff9a);
const NO_ENTRY: Color = Color::from_hex(0xff4058);
