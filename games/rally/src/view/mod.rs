//! The race from behind the car.
//!
//! | Module | Holds |
//! |---|---|
//! | `landscape` | what stands still: the `road`, the `land` and the `scenery` along a `course`, in a `theme` |
//! | `cars`, `best_lap`, `trails` | cars and ghosts; tyre marks, dust and sparks |
//! | `eye` | a driver's camera |
//! | `hud`, `boards` | a driver's instruments; standings and results |
//! | `sounds` | engines, tyres and cues |

mod best_lap;
mod boards;
mod cars;
mod course;
mod eye;
mod hud;
mod land;
mod landscape;
mod road;
mod scenery;
mod sounds;
mod theme;
mod trails;

use std::collections::BTreeMap;

use instep::physics3d::Track;
use instep::view::*;

use self::best_lap::BestLap;
use self::cars::Shown;
use self::eye::Eye;
use self::hud::{Hud, Readings};
use self::landscape::Landscape;
use self::trails::Trails;
use crate::rules::{self, Car, Cue, Rally, Referee, Stage};

/// Draws the [`Rally`].
#[derive(Default)]
pub struct RallyView {
    landscape: Option<Landscape>,
    rotations: RotationEasing,
    trails: Trails,
    screens: BTreeMap<Seat, Screen>,
}

/// What belongs to one driver's part of the screen.
#[derive(Default)]
struct Screen {
    eye: Eye,
    hud: Hud,
    best_lap: BestLap,
}

impl View for RallyView {
    type Game = Rally;

    const TITLE: &'static str = "Rally";
    const ABOUT: &'static str = "Twelve cars slide, bump and jump through hills, in 3D.";
    const HELP: &'static str = "\
Left and right steer, on the road and in the air; up and down are gas and brake too
Hold Drift as you turn in, and let go when the sparks fly, for a boost
Orange pads on the road boost too
Rescue puts you back onto the road";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Gas"),
        (Button::B, "Brake"),
        (Button::C, "Rescue"),
        (Button::D, "Drift"),
        (Button::R, "Drift"),
        (Button::Start, "Rescue"),
    ];
    const TRIGGERS: Option<[&'static str; 2]> = Some(["Brake", "Gas"]);
    const PLAYERS: u8 = 8;
    const JUMP: f32 = 4.0;

    fn new(_: &World<Rally>) -> Self {
        Self::default()
    }

    /// The landscape takes too long to build for each seek in a replay.
    fn restored(&mut self, _: &World<Rally>) {
        *self = Self {
            landscape: self.landscape.take(),
            ..Self::default()
        };
    }

    /// On a phone one thumb works all the buttons, and there is no Start.
    fn input(&mut self, mut pad: Pad, _: Seat, _: &World<Rally>) -> Pad {
        if pad.down(Button::D) && pad.right_trigger() == Fx::ZERO {
            pad = pad.with(Button::A);
        }
        if pad.down(Button::C) {
            pad = pad.with(Button::Start);
        }
        pad
    }

    fn draw(&mut self, frame: &Frame<'_, Rally>) {
        let Some((referee, track)) = rules::race(frame.world) else {
            return;
        };
        if !self.landscape.as_ref().is_some_and(|it| it.shows(track)) {
            *self = Self::default();
        }
        let cars = Vec::from_iter(
            frame
                .world
                .all::<Car>()
                .map(|car| Shown::of(frame, car, &mut self.rotations)),
        );
        let order = rules::standings(frame.confirmed);
        // A spectator who has chosen nobody follows the leader.
        let followed = Vec::from_iter(frame.screens().filter_map(|(seat, area)| {
            let seat = seat.or(order.first().map(|leader| leader.seat))?;
            Some((cars.iter().find(|it| it.car.seat == seat)?, area))
        }));
        let scene = self.scene(frame, track, &cars, &followed);
        if followed.is_empty() {
            let (start, position) = (
                track.nodes()[0].centre.point(),
                track.place(fx!(-40), Fx::ZERO).point(),
            );
            draw_3d(
                Camera3D {
                    position: position + Vec3::Z * 9.0,
                    target: start,
                    z_near: 1.0,
                    ..Camera3D::default()
                },
                SCREEN,
                || scene.draw(),
            );
        }
        let results =
            rules::race(frame.confirmed).and_then(|(referee, track)| match &referee.stage {
                Stage::Results(wait, order) => Some((track, order, *wait)),
                _ => None,
            });
        for (index, &(own, area)) in followed.iter().enumerate() {
            let (seat, mut scene) = (own.car.seat, scene.clone());
            let screen = self.screens.entry(seat).or_default();
            if matches!(referee.stage, Stage::Countdown(_)) {
                (screen.hud, screen.best_lap) = Default::default();
            }
            if let Some((at, rotation)) = screen.ghost(frame, own, referee) {
                scene.add(cars::ghost(at, rotation, own.at));
            }
            draw_3d(
                screen.eye.follow(frame, own, &referee.stage, track, area),
                area,
                || {
                    scene.draw();
                    self.trails.draw(&screen.eye);
                },
            );
            sounds::own(frame, own, track, (followed.len() as f32).sqrt().recip());
            if index == 0 {
                sounds::rivals(frame, &cars, own, &screen.eye);
            }
            if results.is_none() {
                let place = 1 + order.iter().take_while(|it| it.seat != seat).count();
                boards::name_tags(frame, &cars, seat, &screen.eye, area);
                screen.hud.draw(
                    frame,
                    &Readings {
                        own,
                        cars: &cars,
                        referee,
                        track,
                        place,
                    },
                    area,
                );
            }
            if area != SCREEN {
                outline(area, 3.0, theme::INK);
            } else if results.is_none() && order.len() > 1 {
                boards::standings(frame, &order, seat, point(22.0, 112.0));
            }
        }
        if let Some((track, order, wait)) = results {
            boards::results(frame, track, order, wait);
        }
    }

    fn result(&self, frame: &Frame<'_, Rally>) -> Option<String> {
        let Stage::Results(_, standings) = &rules::race(frame.confirmed)?.0.stage else {
            return None;
        };
        Some(format!(
            "{} wins the race",
            frame.name(standings.first()?.seat)
        ))
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Rally>) {
        let body = frame
            .world
            .get::<Car>(id.source().typed())
            .map(|car| &car.body);
        let (at, velocity) = body
            .map(|it| (it.position.point(), it.velocity.point()))
            .unwrap_or_default();
        match cue {
            Cue::Crash { at, jolt } => self.trails.crash(at.point(), velocity, jolt.to_f32(), id),
            Cue::Land { .. } => self
                .trails
                .land(at - Vec3::Z * 0.4, velocity.with_z(0.0), id),
            _ => {}
        }
        let ears = frame
            .seats
            .iter()
            .filter_map(|&seat| frame.world.of_seat::<Car>(seat));
        let distances = ears.map(|(_, car)| car.body.position.point().distance(at));
        sounds::predicted(frame, &cue, distances.fold(f32::MAX, f32::min));
    }

    fn cue_confirmed(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Rally>) {
        let car = frame.confirmed.get::<Car>(id.source().typed());
        let Some(car) = car.filter(|car| frame.seats.contains(&car.seat)) else {
            return;
        };
        let screen = self.screens.entry(car.seat).or_default();
        if let Cue::Crash { jolt, .. } | Cue::Land { jolt } = cue {
            screen.eye.jolt(jolt.to_f32());
        }
        screen.hud.announce(&cue, car, frame);
        sounds::confirmed(frame, &cue);
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.trails.cancel(id);
    }
}

impl RallyView {
    /// What all screens show.
    fn scene(
        &mut self,
        frame: &Frame<'_, Rally>,
        track: &Track,
        cars: &[Shown<'_>],
        followed: &[(&Shown<'_>, Area)],
    ) -> Scene {
        let landscape = self.landscape.get_or_insert_with(|| Landscape::of(track));
        let (mut scene, tuning) = (landscape.scene(), &frame.world.assets().tuning);
        self.trails.age(frame.dt);
        for car in cars {
            let distance = followed
                .iter()
                .map(|(own, _)| own.at.distance(car.at))
                .fold(f32::MAX, f32::min);
            self.trails
                .follow(car, distance, (track, tuning, &landscape.theme), frame.dt);
            scene.add(car.model(frame, tuning));
        }
        scene
    }
}

impl Screen {
    /// The car of `--ghost`, or else, for one who drives alone, their own best lap.
    fn ghost(
        &mut self,
        frame: &Frame<'_, Rally>,
        own: &Shown<'_>,
        referee: &Referee,
    ) -> Option<(Vec3, Quat)> {
        if let Some(ghost) = frame.ghost() {
            rules::race(ghost.world).filter(|(theirs, _)| theirs.track == referee.track)?;
            let (id, _) = ghost.world.of_seat::<Car>(ghost.seat()?)?;
            return Some((ghost.at3(id), ghost.rotation(id, |car| car.body.rotation)));
        }
        let times = own.car.times;
        let ticks = referee.clock.checked_sub(times.lap_began)? as f32 + frame.blend;
        if matches!(referee.stage, Stage::Countdown(_)) || times.finished.is_some() {
            return None;
        }
        self.best_lap.record(
            own.car.laps,
            times.last_lap == times.best_lap,
            (ticks, own.at, own.rotation),
        );
        self.best_lap
            .at(ticks)
            .filter(|_| frame.world.all::<Car>().len() == 1)
    }
}

/// A place of the view, for a question to the rules' terrain.
fn fixed(at: Vec3) -> instep::Vec3 {
    instep::Vec3::from_array(
        at.to_array()
            .map(|part| Fx::ratio((part * 256.0) as i32, 256)),
    )
}

#[test]
fn one_thumb_drifts_on_the_gas_and_calls_for_rescue() {
    let (race, seat) = (Scenario::<Rally>::new(), Seat::new(0));
    let input = |pad| RallyView::default().input(pad, seat, &race);
    let drift = Pad::NEUTRAL.with(Button::D);
    assert!(input(drift).down(Button::A) && !input(drift.with_triggers(0, 90)).down(Button::A));
    assert!(input(Pad::NEUTRAL.with(Button::C)).down(Button::Start));
}
