//! Engines and tyres, which follow the state, and the sounds of cues.

use instep::view::*;

use super::trails::sliding;
use crate::rules::{Car, Cue, Racer, Surface};

const ENGINE: Sound = Sound::saw(62.0, 0.5).volume(0.16);
const RUMBLE: Sound = Sound::square(31.0, 0.5).volume(0.07);
const SQUEAL: Sound = Sound::triangle(880.0, 0.5).volume(0.07);
const GRAVEL: Sound = Sound::noise(900.0, 0.5).volume(0.2);
const BEEP: Sound = Sound::square(440.0, 0.22).volume(0.3);
const GO: Sound = Sound::square(880.0, 0.7).volume(0.3);
const THUD: Sound = Sound::noise(1400.0, 0.22).sweep_to(120.0);
const WHOOSH: Sound = Sound::noise(700.0, 0.6)
    .sweep_to(5000.0)
    .attack(0.05)
    .volume(0.4);
const CHIME: Sound = Sound::triangle(660.0, 0.25).volume(0.4);

/// The speed that each gear covers.
const GEAR: f32 = 11.0;
const EARSHOT: f32 = 45.0;

pub fn engine(frame: &Frame<'_, Racer>, car: &Car) {
    let (speed, gas) = (
        car.body.velocity.length().to_f32(),
        car.drive.pedal.to_f32().max(0.0),
    );
    let gear = (speed / GEAR).floor().min(3.0);
    let pitch = 1.0 + 0.3 * gear + 1.1 * (speed / GEAR - gear) + 0.25 * gas;
    let loose = matches!(car.surface, Surface::Dirt | Surface::Verge);
    let tyres = if loose {
        GRAVEL.volume((speed / 30.0).min(1.0))
    } else {
        SQUEAL
            .volume(sliding(car))
            .pitch(0.9 + speed / 150.0 + 0.03 * (frame.time * 47.0).sin())
    };
    let voices = [
        ENGINE.pitch(pitch).volume(0.6 + 0.4 * gas),
        RUMBLE.pitch(pitch),
        tyres,
    ];
    for (voice, sound) in (u32::from(car.seat.get()) * 3..).zip(voices) {
        frame.sustain(voice, sound);
    }
}

/// `own` is whether the cue comes from a car that this screen follows.
pub fn predicted(frame: &Frame<'_, Racer>, cue: Cue, own: bool) {
    match cue {
        Cue::Count(0) => frame.play(GO),
        Cue::Count(_) => frame.play(BEEP),
        Cue::Boost if own => frame.play(WHOOSH),
        Cue::Rescue if own => frame.play(CHIME.pitch(0.5)),
        Cue::Crash { at, jolt } => {
            let ears = frame
                .seats
                .iter()
                .filter_map(|&seat| frame.world.of_seat::<Car>(seat));
            let distance = ears
                .map(|(_, car)| car.body.position.distance(at).to_f32())
                .fold(EARSHOT, f32::min);
            let loudness = (0.2 + jolt.to_f32() / 14.0).min(0.9) * (1.0 - distance / EARSHOT);
            if loudness > 0.0 {
                frame.play(THUD.volume(loudness));
            }
        }
        _ => {}
    }
}

pub fn confirmed(frame: &Frame<'_, Racer>, cue: Cue) {
    let tune: &[f32] = match cue {
        Cue::Checkpoint(_) => &[1.5],
        Cue::Lap(_) => &[1.0, 1.5],
        Cue::Finish => &[1.0, 1.25, 1.5, 2.0, 1.5, 2.0],
        _ => &[],
    };
    for (beat, &pitch) in tune.iter().enumerate() {
        frame.play(CHIME.pitch(pitch).after(0.13 * beat as f32));
    }
}
