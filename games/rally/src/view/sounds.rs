//! Engines, tyres and wind, which follow the cars, and the sounds of cues.

use instep::physics3d::Track;
use instep::view::*;

use super::cars::Shown;
use super::eye::Eye;
use super::land::ramp;
use super::trails::{is_loose, surface};
use crate::rules::{Cue, Rally};

const ENGINE: Sound = Sound::file("sounds/engine.wav").volume(0.3);
/// The revs at which that file runs.
const ENGINE_RPM: f32 = 4000.0;
const SQUEAL: Sound = Sound::file("sounds/squeal.wav").volume(0.22);
const GRAVEL: Sound = Sound::file("sounds/gravel.wav").volume(0.35);
const CRASH: Sound = Sound::file("sounds/crash.wav");
const LAND: Sound = Sound::file("sounds/land.wav");
const SHIFT: Sound = Sound::file("sounds/shift.wav").volume(0.3);
const WIND: Sound = Sound::noise(1100.0, 1.5).volume(0.1);
const BOOST: Sound = Sound::noise(500.0, 0.8)
    .sweep_to(4500.0)
    .attack(0.06)
    .volume(0.35);
const PIP: Sound = Sound::sine(620.0, 0.25).volume(0.45);
const BELL: Sound = Sound::triangle(784.0, 0.3).volume(0.35);

const EARSHOT: f32 = 60.0;
const RIVALS_HEARD: usize = 3;
const SPEED_OF_SOUND: f32 = 340.0;
/// How many loops each seat has.
const VOICES: u32 = 6;

fn engine(shown: &Shown<'_>) -> Sound {
    let (revs, load) = (
        shown.car.vehicle.rpm.to_f32() / ENGINE_RPM,
        shown.car.throttle.abs().to_f32(),
    );
    ENGINE.pitch(revs).volume(0.45 + 0.4 * load + 0.1 * revs)
}

/// A car that a screen follows. `share` keeps four of them no louder than one.
pub fn own(frame: &Frame<'_, Rally>, own: &Shown<'_>, track: &Track, share: f32) {
    let (wheels, speed) = (&own.car.vehicle.wheels, own.velocity.length());
    let (mut squeal, mut gravel) = (0.0, 0.0);
    for wheel in wheels {
        let skid = wheel
            .skid
            .to_f32()
            .max(f32::from(own.car.vehicle.drift.abs()) * 0.7);
        match surface(track, wheel.ground).map(is_loose) {
            Some(true) => {
                gravel += ramp(0.0, 25.0, speed) * (0.6 + 0.4 * skid) / wheels.len() as f32
            }
            Some(false) => squeal += ramp(0.25, 1.0, skid) / wheels.len() as f32,
            None => {}
        }
    }
    let loops = [
        engine(own),
        engine(own).pitch(0.5).volume(0.5),
        SQUEAL.volume(squeal).pitch(0.85 + speed / 200.0),
        GRAVEL.volume(gravel).pitch(0.8 + speed / 80.0),
        WIND.volume(ramp(15.0, 65.0, speed))
            .pitch(0.5 + speed / 60.0),
    ];
    for (voice, sound) in (u32::from(own.car.seat.get()) * VOICES + 1..).zip(loops) {
        frame.sustain(voice, sound.volume(share));
    }
}

/// The nearest engines that no screen follows, each from its side.
pub fn rivals(frame: &Frame<'_, Rally>, cars: &[Shown<'_>], own: &Shown<'_>, eye: &Eye) {
    let distance = |it: &Shown<'_>| it.at.distance(own.at);
    let is_rival = |it: &&Shown<'_>| it.id != own.id && !frame.seats.contains(&it.car.seat);
    let mut near = Vec::from_iter(
        cars.iter()
            .filter(is_rival)
            .filter(|it| distance(it) < EARSHOT),
    );
    near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    for rival in near.into_iter().take(RIVALS_HEARD) {
        let way = (rival.at - eye.position).normalize_or_zero();
        let doppler = 1.0 + (own.velocity - rival.velocity).dot(way) / SPEED_OF_SOUND;
        let loudness = 0.55 * (1.0 - distance(rival) / EARSHOT).powi(2);
        let sound = engine(rival)
            .pitch(doppler)
            .volume(loudness)
            .pan(way.dot(eye.right()));
        frame.sustain(u32::from(rival.car.seat.get()) * VOICES, sound);
    }
}

/// `distance` is from the cue's car to the nearest that a screen follows.
pub fn predicted(frame: &Frame<'_, Rally>, cue: &Cue, distance: f32) {
    let (is_own, near) = (distance == 0.0, (1.0 - distance / EARSHOT).max(0.0).powi(2));
    let blow = |jolt: Fx| (0.15 + jolt.to_f32() / 16.0).min(0.9) * near;
    frame.play(match *cue {
        Cue::Count(0) => PIP.pitch(2.0),
        Cue::Count(_) => PIP,
        Cue::Crash { jolt, .. } if near > 0.0 => CRASH
            .volume(blow(jolt))
            .pitch(0.85 + jolt.fract().to_f32() * 0.3),
        Cue::Land { jolt } if near > 0.0 => LAND.volume(blow(jolt)),
        Cue::Shift if is_own => SHIFT,
        Cue::Boost if is_own => BOOST,
        Cue::Rescue if is_own => BELL.pitch(0.5),
        _ => return,
    });
}

/// Of a car that a screen follows.
pub fn confirmed(frame: &Frame<'_, Rally>, cue: &Cue) {
    let semitones: &[u8] = match cue {
        Cue::Sector { is_best: true, .. } => &[0, 7],
        Cue::Sector { .. } => &[0],
        Cue::Lap { .. } => &[0, 4, 7],
        Cue::Finish => &[12, 7, 4, 7, 12, 16],
        _ => &[],
    };
    let rest = if matches!(cue, Cue::Finish) { 3_u8 } else { 0 };
    for (beat, &semitone) in (rest..).zip(semitones) {
        frame.play(
            BELL.pitch((f32::from(semitone) / 12.0).exp2())
                .after(0.11 * f32::from(beat)),
        );
    }
}
