//! The race from behind the car, in flat-shaded 3D. The ground is the rules' plane, and z is up.
//!
//! | Module | Holds |
//! |---|---|
//! | `model`, `eye` | coloured quads, and the chase camera that draws them in fog |
//! | `palette`, `road`, `scenery` | what stands still, built once for a track |
//! | `figures`, `trails` | cars and obstacles; skid marks, smoke and sparks |
//! | `hud`, `boards` | a driver's instruments; standings and results |
//! | `sounds` | engines, tyres and cues |

mod boards;
mod eye;
mod figures;
mod hud;
mod model;
mod palette;
mod road;
mod scenery;
mod sounds;
mod trails;

use std::collections::BTreeMap;

use instep::physics::PhysicsQueries;
use instep::view::*;

use self::eye::Eye;
use self::figures::Pose;
use self::hud::Hud;
use self::model::{Landscape, Model};
use self::palette::Palette;
use self::trails::Trails;
use crate::rules::{self, Car, Cue, Obstacle, Racer, Track};

/// Draws the [`Racer`].
#[derive(Default)]
pub struct RacerView {
    /// The track that `landscape` shows.
    track: Option<Handle<Track>>,
    landscape: Landscape,
    trails: Trails,
    screens: BTreeMap<Seat, Screen>,
}

/// What belongs to one driver's part of the screen.
#[derive(Default)]
struct Screen {
    eye: Eye,
    hud: Hud,
}

impl View for RacerView {
    type Game = Racer;

    const TITLE: &'static str = "Racer";
    const ABOUT: &'static str = "Drift, boost and bump through four laps, with up to eight cars.";
    const HELP: &'static str = "\
Left and right steer; up and down are gas and brake too
Hold Drift in a bend, and let go for a burst of speed
Drifting fills the tank that Boost burns
Rescue puts you back onto the road";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Gas"),
        (Button::B, "Brake"),
        (Button::C, "Boost"),
        (Button::D, "Drift"),
        (Button::R, "Drift"),
        (Button::Start, "Rescue"),
    ];
    const TRIGGERS: Option<[&'static str; 2]> = Some(["Brake", "Gas"]);
    const PLAYERS: u8 = 6;
    const JUMP: f32 = 4.5;

    fn new(_: &World<Racer>) -> Self {
        Self::default()
    }

    fn draw(&mut self, frame: &Frame<'_, Racer>) {
        let Some((referee, track)) = rules::race(frame.world) else {
            return;
        };
        if self.track != Some(referee.track) {
            let landscape = Landscape::new([road::build(track), scenery::build(track)]);
            *self = Self {
                track: Some(referee.track),
                landscape,
                ..Self::default()
            };
        }
        self.trails.advance(frame);
        let figures = figures::build(frame, referee.track);
        for (seat, area) in frame.screens() {
            // A spectator who has chosen nobody follows the leader.
            let seat = seat.or_else(|| Some(rules::standings(frame.confirmed).first()?.seat));
            let Some((id, car)) = seat.and_then(|seat| frame.world.of_seat::<Car>(seat)) else {
                continue;
            };
            let Screen { eye, hud } = self.screens.entry(car.seat).or_default();
            eye.follow(Pose::of(frame, id), car, &referee.stage, frame.dt);
            eye.draw(area, Palette::of(track), |canvas| {
                self.landscape.draw(canvas);
                canvas.draw(self.trails.marks());
                canvas.draw(figures.quads());
                self.trails.draw_puffs(canvas);
                if frame.boxes {
                    canvas.draw(outlines(frame.world).quads());
                }
            });
            boards::name_tags(frame, car.seat, eye, area);
            hud.draw(frame, car, track, area);
            sounds::engine(frame, car);
            if area != SCREEN {
                outline(area, 2.0, BLACK);
            }
        }
        boards::results(frame);
    }

    fn result(&self, frame: &Frame<'_, Racer>) -> Option<String> {
        let rules::Stage::Results(_, standings) = &rules::race(frame.confirmed)?.0.stage else {
            return None;
        };
        Some(format!(
            "{} wins the race",
            frame.name(standings.first()?.seat)
        ))
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Racer>) {
        let car = frame.world.get::<Car>(id.source().typed());
        let screen = car.and_then(|car| self.screens.get_mut(&car.seat));
        let own = screen.is_some();
        if let Cue::Crash { at, jolt } = cue {
            self.trails.crash(at.point(), jolt.to_f32(), id);
            screen
                .into_iter()
                .for_each(|screen| screen.eye.jolt(jolt.to_f32()));
        }
        sounds::predicted(frame, cue, own);
    }

    fn cue_confirmed(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Racer>) {
        let Some(car) = frame.confirmed.get::<Car>(id.source().typed()) else {
            return;
        };
        if let Some(screen) = self.screens.get_mut(&car.seat) {
            screen.hud.announce(cue, car, frame);
            sounds::confirmed(frame, cue);
        }
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.trails.cancel(id);
    }
}

/// The bodies and walls as the physics sees them.
fn outlines(world: &World<Racer>) -> Model {
    let mut model = Model::default();
    world.debug_lines::<(Car, Obstacle)>(&rules::space(world), |from, to, body| {
        let touching = body.is_some_and(|body| body.touching().next().is_some());
        let [from, to] = [from, to].map(|end| end.point().extend(1.5));
        model.strip(from, to, 0.12, if touching { RED } else { GREEN });
    });
    model
}
