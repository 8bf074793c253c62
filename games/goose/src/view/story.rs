//! Acts out the cues one after another. The world is already at their end.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::PI;

use instep::view::*;

use super::name_of;
use super::pictures::{self, Pen};
use super::spiral::{POND, Spiral};
use crate::rules::{Cue, Goose, Hold, Leg, Pawn, Square, Table};

const STEP_SECONDS: f32 = 0.15;
/// With more cues than this waiting, as after a long outage, the oldest are not acted out.
const MOST_QUEUED: usize = 40;
const LINES_KEPT: usize = 5;

const TAP: Sound = Sound::triangle(520.0, 0.05).volume(0.6);
const RATTLE: Sound = Sound::noise(3200.0, 0.04).volume(0.7);
const HONK: Sound = Sound::saw(330.0, 0.13).sweep_to(410.0).volume(0.4);
const RISE: Sound = Sound::triangle(400.0, 0.35).sweep_to(900.0);
const FALL: Sound = Sound::triangle(500.0, 0.6).sweep_to(110.0);
const BELL: Sound = Sound::triangle(523.0, 0.5);

/// The cue that is being acted out.
struct Scene {
    cue: Cue,
    seconds: f32,
    /// From 0 to 1.
    progress: f32,
}

#[derive(Default)]
pub struct Story {
    queued: VecDeque<Cue>,
    scene: Option<Scene>,
    /// The pawns as they were before this scene.
    pub pawns: BTreeMap<Seat, Pawn>,
    pub dice: [u8; 2],
    /// Whose move is being told or, after that, whose turn it is.
    pub mover: Option<Seat>,
    /// The commentary, newest first.
    pub lines: VecDeque<(Option<Seat>, String)>,
    confetti: Particles,
}

impl Story {
    pub fn new(world: &World<Goose>) -> Self {
        let mut story = Self::default();
        story.catch_up(world);
        story
    }

    pub fn queue(&mut self, cue: Cue) {
        self.queued.push_back(cue);
    }

    /// Whether the picture has caught up with the world.
    pub fn is_told(&self) -> bool {
        self.scene.is_none() && self.queued.is_empty()
    }

    /// How much of their tumble the dice have left, from 1 to 0.
    pub fn tumble(&self) -> f32 {
        match self.scene {
            Some(Scene {
                cue: Cue::Rolled(..),
                progress,
                ..
            }) => (1.0 - progress * 1.4).max(0.0),
            _ => 0.0,
        }
    }

    pub fn advance(&mut self, spiral: &Spiral, frame: &Frame<'_, Goose>) {
        let rolls_behind = self
            .queued
            .iter()
            .filter(|cue| matches!(cue, Cue::Rolled(..)))
            .count();
        if let Some(scene) = &mut self.scene {
            let before = scene.progress;
            scene.progress += frame.dt * (1 + 2 * rolls_behind) as f32 / scene.seconds;
            let steps_at =
                |progress: f32| (progress.min(1.0) * scene.seconds / STEP_SECONDS + 0.01) as u32;
            if is_on_foot(scene.cue) && steps_at(before) != steps_at(scene.progress) {
                frame.play(TAP);
            }
        }
        while self
            .scene
            .as_ref()
            .is_none_or(|scene| scene.progress >= 1.0)
            || self.queued.len() > MOST_QUEUED
        {
            if let Some(scene) = self.scene.take() {
                self.finish(scene.cue);
            }
            let Some(cue) = self.queued.pop_front() else {
                return self.catch_up(frame.confirmed);
            };
            self.begin(cue, spiral, frame);
        }
    }

    fn catch_up(&mut self, world: &World<Goose>) {
        self.pawns = world
            .all::<Pawn>()
            .map(|(_, pawn)| (pawn.seat, *pawn))
            .collect();
        if let Some((_, table)) = world.single::<Table>() {
            (self.dice, self.mover) = (table.dice, table.turn);
        }
    }

    fn begin(&mut self, cue: Cue, spiral: &Spiral, frame: &Frame<'_, Goose>) {
        let seconds = match cue {
            Cue::Moved(seat, leg) if is_on_foot(cue) => {
                let from = self.pawns.get(&seat).map_or(leg.end(), |pawn| pawn.square);
                STEP_SECONDS * (leg.end().number() - from.number()).abs().max(1) as f32
            }
            _ => 0.75,
        };
        self.scene = Some(Scene {
            cue,
            seconds,
            progress: 0.0,
        });
        match cue {
            Cue::Rolled(seat, dice) => (self.mover, self.dice) = (Some(seat), dice),
            Cue::Won(seat) => self.celebrate(spiral.stand(Square::GOAL, seat)),
            _ => {}
        }
        if self.queued.len() <= MOST_QUEUED {
            play(cue, frame);
        }
        if let Some((seat, words)) = commentary(cue) {
            let name = seat
                .map(|seat| name_of(seat, frame.world) + " ")
                .unwrap_or_default();
            self.lines.push_front((seat, name + &words));
            self.lines.truncate(LINES_KEPT);
        }
    }

    fn finish(&mut self, cue: Cue) {
        for pawn in self.pawns.values_mut() {
            match cue {
                Cue::Moved(seat, leg) if seat == pawn.seat => {
                    (pawn.square, pawn.hold) = (leg.end(), None)
                }
                Cue::Caught(seat, hold) if seat == pawn.seat => pawn.hold = Some(hold),
                Cue::NewGame => (pawn.square, pawn.hold) = (Square::START, None),
                _ => {}
            }
        }
    }

    fn celebrate(&mut self, at: Point) {
        for color in (0..6).map(Seat::new).map(seat_color) {
            let burst = Burst::new(at.midpoint(POND), 420.0, color)
                .count(40)
                .size(5.0)
                .seconds(2.5);
            self.confetti.add(burst.gravity(point(0.0, 120.0)));
        }
    }

    pub fn draw(&mut self, spiral: &Spiral, frame: &Frame<'_, Goose>) {
        let mut pawns: Vec<_> = self
            .pawns
            .values()
            .map(|pawn| (pawn.seat, self.place(pawn, spiral)))
            .collect();
        pawns.sort_by(|(_, (a, _)), (_, (b, _))| a.y.total_cmp(&b.y));
        for (seat, (ground, mut height)) in pawns {
            if self.is_told() && self.mover == Some(seat) {
                glow(ground, 46.0, seat_color(seat));
                height = (frame.time * 4.0).sin().abs() * 6.0;
            }
            Pen::new(ground, 1.0).oval((2.0, 1.0), (19.0, 8.0), BLACK.with_alpha(0.3));
            pictures::pawn(Pen::new(ground - point(0.0, height), 1.0), seat_color(seat));
        }
        self.confetti.draw(frame.dt);
    }

    /// The place on the board under `pawn`, and its height above that.
    fn place(&self, pawn: &Pawn, spiral: &Spiral) -> (Point, f32) {
        let hop = |from, to, share: f32, height: f32| {
            let ground = spiral
                .stand(from, pawn.seat)
                .lerp(spiral.stand(to, pawn.seat), share);
            (ground, (share * PI).sin() * height)
        };
        match self.scene {
            Some(Scene {
                cue: cue @ Cue::Moved(seat, leg),
                progress,
                ..
            }) if seat == pawn.seat => {
                if !is_on_foot(cue) {
                    return hop(pawn.square, leg.end(), progress, 90.0);
                }
                let (from, span) = (
                    pawn.square.number(),
                    leg.end().number() - pawn.square.number(),
                );
                let steps = progress * span.abs() as f32;
                let square = |step: i32| Square::new(from + step * span.signum());
                hop(
                    square(steps as i32),
                    square(steps as i32 + 1),
                    steps.fract(),
                    18.0,
                )
            }
            Some(Scene {
                cue: Cue::NewGame,
                progress,
                ..
            }) => hop(pawn.square, Square::START, progress, 90.0),
            _ => (spiral.stand(pawn.square, pawn.seat), 0.0),
        }
    }
}

fn is_on_foot(cue: Cue) -> bool {
    matches!(cue, Cue::Moved(_, Leg::Walk(_) | Leg::Bounce(_)))
}

fn play(cue: Cue, frame: &Frame<'_, Goose>) {
    let sounds: &[Sound] = match cue {
        Cue::Rolled(..) => &[
            RATTLE,
            RATTLE.after(0.09),
            RATTLE.after(0.22),
            RATTLE.after(0.42),
        ],
        Cue::Moved(_, Leg::Goose(_)) => &[HONK, HONK.after(0.18)],
        Cue::Moved(_, Leg::Bridge(_) | Leg::Opening(_) | Leg::Ousted(_)) | Cue::Pardoned(_) => {
            &[RISE]
        }
        Cue::Moved(_, Leg::Maze(_) | Leg::Death(_)) | Cue::Caught(..) => &[FALL],
        Cue::Won(_) => &[
            BELL,
            BELL.pitch(1.25).after(0.2),
            BELL.pitch(1.5).after(0.5),
            BELL.pitch(2.0).after(1.0),
        ],
        _ => &[],
    };
    sounds.iter().for_each(|&sound| frame.play(sound));
}

/// Whom a cue is about, and what to say after their name.
fn commentary(cue: Cue) -> Option<(Option<Seat>, String)> {
    let (seat, words) = match cue {
        Cue::NewGame => return Some((None, "A new game begins".into())),
        Cue::Rolled(seat, [first, second]) => (seat, format!("rolls {first} and {second}")),
        Cue::Moved(seat, leg) => {
            let verb = match leg {
                Leg::Walk(_) => return None,
                Leg::Goose(_) => "flies with a goose",
                Leg::Bounce(_) => "bounces back",
                Leg::Opening(_) => "leaps ahead",
                Leg::Bridge(_) => "crosses the bridge",
                Leg::Maze(_) => "strays back",
                Leg::Death(_) => "dies, and goes back",
                Leg::Ousted(_) => "is sent",
            };
            (seat, format!("{verb} to {}", leg.end().number()))
        }
        Cue::Caught(seat, Hold::Inn) => (seat, "stops at the inn".into()),
        Cue::Caught(seat, Hold::Well) => (seat, "falls in the well".into()),
        Cue::Caught(seat, Hold::Prison) => (seat, "is locked in prison".into()),
        Cue::Slept(seat) => (seat, "sleeps through a turn".into()),
        Cue::Pardoned(seat) => (seat, "is let out: all were stuck".into()),
        Cue::Won(seat) => (seat, "reaches the pond!".into()),
    };
    Some((Some(seat), words))
}
