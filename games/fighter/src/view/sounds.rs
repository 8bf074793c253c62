//! The sound of each cue.

use instep::view::Sound;

use crate::rules::{Cue, Impact, Rank};

const SWISH: &[Sound] = &[Sound::noise(5000.0, 0.08).attack(0.02).volume(0.25)];
const WHOOSH: &[Sound] = &[Sound::noise(900.0, 0.18)
    .sweep_to(4000.0)
    .attack(0.05)
    .volume(0.4)];
const SLAP: &[Sound] = &[
    Sound::noise(4500.0, 0.07),
    Sound::sine(260.0, 0.1).sweep_to(90.0),
];
const THUMP: &[Sound] = &[
    Sound::noise(2600.0, 0.2).sweep_to(400.0),
    Sound::sine(170.0, 0.26).sweep_to(40.0).volume(1.6),
];
const CRACK: &[Sound] = &[
    THUMP[0],
    THUMP[1],
    Sound::square(1400.0, 0.14).sweep_to(700.0).volume(0.25),
];
const CLACK: &[Sound] = &[
    Sound::square(520.0, 0.04).volume(0.35),
    Sound::noise(9000.0, 0.05).volume(0.5),
];
const RING: &[Sound] = &[
    Sound::triangle(1320.0, 0.3).volume(0.6),
    Sound::triangle(1870.0, 0.22).volume(0.4),
    CLACK[1],
];
const RUSTLE: &[Sound] = &[Sound::noise(1400.0, 0.1).volume(0.7)];
const SCUFF: &[Sound] = &[Sound::noise(700.0, 0.07).volume(0.3)];
const CRASH: &[Sound] = &[
    Sound::noise(350.0, 0.35).volume(1.3),
    Sound::sine(90.0, 0.3).sweep_to(35.0).volume(1.5),
];
const SURGE: &[Sound] = &[
    Sound::saw(160.0, 0.3).sweep_to(620.0).volume(0.3),
    WHOOSH[0],
];
const CHARGE: &[Sound] = &[
    Sound::saw(110.0, 0.55)
        .sweep_to(1320.0)
        .attack(0.3)
        .volume(0.4),
    RING[0],
    RING[1],
];
const TICK: &[Sound] = &[Sound::triangle(660.0, 0.06).volume(0.6)];
const CHIME: &[Sound] = &[
    Sound::triangle(660.0, 0.1),
    Sound::triangle(990.0, 0.25).after(0.07),
];
const DRUMS: &[Sound] = &[CRASH[1], CRASH[1].after(0.22)];
const GONG: &[Sound] = &[
    Sound::sine(147.0, 1.4),
    Sound::sine(233.0, 1.1).volume(0.6),
    Sound::triangle(415.0, 0.7).volume(0.4),
];
const DOOM: &[Sound] = &[
    Sound::noise(1500.0, 1.2).sweep_to(80.0),
    Sound::sine(110.0, 1.3).sweep_to(28.0).volume(1.8),
];
const FANFARE: &[Sound] = &[
    Sound::triangle(440.0, 0.2),
    Sound::triangle(587.0, 0.2).after(0.13),
    Sound::triangle(659.0, 0.2).after(0.26),
    Sound::triangle(880.0, 0.7).after(0.39),
];

/// What is heard as soon as a cue is predicted.
pub fn of_action(cue: Cue) -> &'static [Sound] {
    match cue {
        Cue::Swing(Rank::Light) => SWISH,
        Cue::Swing(_) => WHOOSH,
        Cue::Hit(Impact {
            rank: Rank::Light, ..
        }) => SLAP,
        Cue::Hit(_) => THUMP,
        Cue::Counter(_) => CRACK,
        Cue::Block(_) => CLACK,
        Cue::Clash(_) | Cue::Break(_) => RING,
        Cue::Grab(_) => RUSTLE,
        Cue::Dust(_) => SCUFF,
        Cue::Slam(_) => CRASH,
        Cue::Cast(_) => SURGE,
        Cue::Super(_) => CHARGE,
        Cue::Browse => TICK,
        Cue::Choose => CHIME,
        _ => &[],
    }
}

/// What is heard only once a cue is certain.
pub fn of_announcement(cue: Cue) -> &'static [Sound] {
    match cue {
        Cue::Round(_) => DRUMS,
        Cue::Fight | Cue::TimeUp => GONG,
        Cue::Knockout => DOOM,
        Cue::Verdict(Some(_)) => FANFARE,
        _ => &[],
    }
}
