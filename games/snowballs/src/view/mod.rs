//! The view: a frozen lake from above.

mod figures;
mod hud;
mod lake;

use instep::view::*;

use crate::rules::{Aircraft, Cue, Field, Goal, Missile, SIGHT, Snowball, Snowballs};

/// As much of the field as fits when [`SIGHT`] reaches the corners of the screen.
const VIEW_HEIGHT: f32 = SIGHT.to_f32() * 0.98;
const GOLD: Color = Color::from_hex(0xffd24a);
const SHADOW: Color = Color::new(0.02, 0.12, 0.28, 0.28);
const POPUP_SECONDS: f32 = 1.2;

const LAUNCH: Sound = Sound::noise(900.0, 0.35).sweep_to(5000.0).volume(0.35);
const GUST: Sound = Sound::noise(3500.0, 0.3)
    .sweep_to(400.0)
    .attack(0.03)
    .volume(0.5);
const BURST: Sound = Sound::noise(1400.0, 0.35).sweep_to(90.0).volume(0.7);
const NUMBED: Sound = Sound::triangle(900.0, 0.7).sweep_to(160.0).volume(0.6);
const SPLASH: Sound = Sound::sine(260.0, 0.16).sweep_to(820.0).volume(0.7);
const CHIME: Sound = Sound::triangle(1320.0, 0.35).after(0.08).volume(0.4);
const WHISTLE: Sound = Sound::square(2100.0, 0.6).volume(0.15);
const ENGINE: Sound = Sound::saw(70.0, 0.5).volume(0.07);

/// The points that rise from a goal.
struct Popup {
    goal: Goal,
    points: u16,
    time: f32,
}

/// Shows a match of [`Snowballs`].
#[derive(Default)]
pub struct SnowballsView {
    trails: Particles,
    spray: Particles,
    shake: Shake,
    popups: Vec<Popup>,
    last_puff: Tick,
}

impl View for SnowballsView {
    type Game = Snowballs;

    const TITLE: &'static str = "Snowballs";
    const ABOUT: &'static str =
        "Plough snowballs into your hole in the ice, and numb your rivals with missiles.";
    const HELP: &'static str = "\
Score the most by pushing snowballs into the hole of your colour
Fly, and the plough gathers what is ahead
A missile numbs a rival, and a gust shoots what you hold
Golden snowballs score 3";
    const BUTTONS: &'static [(Button, &'static str)] =
        &[(Button::A, "Missile"), (Button::B, "Gust")];
    const PLAYERS: u8 = 4;
    const JUMP: f32 = 4.0;

    fn new(_: &World<Snowballs>) -> Self {
        Self::default()
    }

    fn draw(&mut self, frame: &Frame<Snowballs>) {
        self.puff(frame);
        self.popups
            .retain(|popup| frame.time - popup.time < POPUP_SECONDS);
        let (shake, mut dt) = (self.shake.offset(frame.dt), frame.dt);
        for (seat, area) in frame.screens() {
            let me = seat.and_then(|seat| frame.world.of_seat::<Aircraft>(seat));
            let centre = me.map_or(Point::ZERO, |(id, _)| frame.at(id));
            let camera = Camera::new(centre + shake, VIEW_HEIGHT).within(area);
            camera.draw(|| self.draw_field(frame, camera.visible(), std::mem::take(&mut dt)));
            if let Some((_, me)) = me {
                hud::draw_cockpit(frame, me, camera, area);
                frame.sustain(
                    me.seat.get().into(),
                    ENGINE.pitch(1.0 + me.velocity.point().length() * 2.5),
                );
            }
            if area != SCREEN {
                outline(area, 1.5, BLACK);
            }
        }
        hud::draw_scores(frame);
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<Snowballs>) {
        let (at, sound, burst) = match cue {
            Cue::Launch { at } => (at, LAUNCH, Burst::new(at.point(), 2.5, WHITE).count(8)),
            Cue::Gust { at, heading } => (
                at,
                GUST,
                Burst::new(at.point(), 10.0, WHITE)
                    .count(30)
                    .size(0.16)
                    .toward(heading.direction().point(), 0.9),
            ),
            Cue::Burst { at } => (
                at,
                BURST,
                Burst::new(at.point(), 6.0, Color::from_hex(0xd2f6ff)).count(40),
            ),
            Cue::Numbed { at, seat } => {
                self.shake.add(if frame.seats.contains(&seat) {
                    0.9
                } else {
                    0.0
                });
                (
                    at,
                    NUMBED,
                    Burst::new(at.point(), 7.0, seat_color(seat))
                        .count(24)
                        .size(0.25),
                )
            }
            Cue::Goal { at, seat, .. } => (
                at,
                SPLASH,
                Burst::new(at.point(), 5.0, seat_color(seat))
                    .count(28)
                    .seconds(0.8),
            ),
            Cue::Whistle => return,
        };
        let me = frame
            .seat()
            .and_then(|seat| frame.world.of_seat::<Aircraft>(seat));
        let ear = me.map_or(Point::ZERO, |(_, me)| me.at.point());
        frame.play_from(sound, at.point() - ear, SIGHT.to_f32());
        self.spray.add(burst.of(id));
    }

    fn cue_confirmed(&mut self, cue: Cue, _: CueId, frame: &Frame<Snowballs>) {
        match cue {
            Cue::Goal { seat, points, .. } => {
                self.popups.push(Popup {
                    goal: Goal::of(seat),
                    points,
                    time: frame.time,
                });
                if frame.seats.contains(&seat) {
                    frame.play(CHIME.pitch(if points > 1 { 1.5 } else { 1.0 }));
                }
            }
            Cue::Whistle => frame.play(WHISTLE),
            _ => {}
        }
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.spray.cancel(id);
    }
}

impl SnowballsView {
    /// Leaves vapour behind whatever flies, once a tick.
    fn puff(&mut self, frame: &Frame<Snowballs>) {
        if std::mem::replace(&mut self.last_puff, frame.world.tick()) == frame.world.tick() {
            return;
        }
        let mut puff = |at: Point, size: f32, color: Color| {
            self.trails.add(
                Burst::new(at, size, color.with_alpha(0.4))
                    .count(1)
                    .size(size)
                    .seconds(0.8),
            );
        };
        for (id, missile) in frame.world.all::<Missile>() {
            puff(
                frame.at(id),
                0.45,
                mix_colors(seat_color(missile.by), WHITE, 0.6),
            );
        }
        for (id, aircraft) in frame
            .world
            .all::<Aircraft>()
            .filter(|(_, aircraft)| aircraft.velocity.point().length() > 0.15)
        {
            let wing = aircraft.heading.direction().point().perp() * figures::WINGSPAN;
            [wing, -wing]
                .into_iter()
                .for_each(|wing| puff(frame.at(id) + wing, 0.17, WHITE));
        }
    }

    fn draw_field(&mut self, frame: &Frame<Snowballs>, visible: Area, dt: f32) {
        let world = frame.world;
        lake::draw(visible, Field::of(world).reach().to_f32());
        for seat in world.seats() {
            lake::draw_goal(Goal::of(seat), frame.time);
        }
        let centre = Vec2::from_ints(visible.center().x as i32, visible.center().y as i32);
        for (id, snowball) in world.near::<Snowball>(centre, SIGHT + fx!(3)) {
            figures::draw_snowball(frame.at(id), snowball);
        }
        self.trails.draw(dt);
        for (id, missile) in world.all::<Missile>() {
            figures::draw_missile(
                frame.at(id),
                frame.angle(id, |missile| missile.heading),
                seat_color(missile.by),
            );
        }
        for (id, aircraft) in world.all::<Aircraft>() {
            figures::draw_aircraft(frame, id, aircraft);
        }
        self.spray.draw(dt);
        for Popup { goal, points, time } in &self.popups {
            let age = (frame.time - time) / POPUP_SECONDS;
            let color = if *points > 1 { GOLD } else { WHITE }.with_alpha(1.0 - age.powi(3));
            text(format!("+{points}"), 2.6)
                .centered()
                .outlined()
                .color(color)
                .draw(goal.at.point() + point(0.0, 1.0 + age * 5.0));
        }
        lake::draw_snowfall(visible, frame.time);
    }
}
