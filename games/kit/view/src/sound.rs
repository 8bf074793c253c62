//! Sounds from files or described in code, and the small synthesiser that renders the latter.

use std::cell::RefCell;
use std::f32::consts::TAU;

/// Samples a second of every rendered sound.
pub const SAMPLE_RATE: u32 = 44_100;
const MAX_SECONDS: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wave {
    Sine,
    Triangle,
    Square,
    Saw,
    Noise,
}

/// A recording, or a note or noise that starts sharply and dies away; usually a constant. Play several
/// together for a richer sound, or [`after`](Self::after) each other for a tune.
///
/// ```
/// # use instep_view::Sound;
/// const LASER: Sound = Sound::square(900.0, 0.2).sweep_to(200.0).volume(0.4);
/// const CRASH: Sound = Sound::file("sounds/crash.ogg");
/// ```
///
/// Each is rendered once and kept. To vary one as it plays, use [`volume`](Self::volume),
/// [`pitch`](Self::pitch) and [`pan`](Self::pan), which cost nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sound {
    file: Option<&'static str>,
    recipe: Recipe,
    delay: f32,
    volume: f32,
    pitch: f32,
    pan: f32,
}

/// What a sound's samples come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoundSource {
    /// One of the game's files.
    File(&'static str),
    /// The synthesiser, and whether it is to make a loop.
    Recipe(Recipe, bool),
}

impl SoundSource {
    /// That of [`Sound::file_at`].
    pub fn file_at(path: &str) -> Self {
        Self::File(interned(path))
    }
}

fn interned(path: &str) -> &'static str {
    thread_local!(static PATHS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });
    PATHS.with_borrow_mut(|all| {
        let at = all.partition_point(|it| *it < path);
        if all.get(at) != Some(&path) {
            all.insert(at, String::leak(path.into()));
        }
        all[at]
    })
}

/// How a sound plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// To its end.
    Once,
    /// While it is asked for, as this voice.
    Loop(u32),
    /// The same, as the music.
    Music,
}

/// A sound that a view has asked for.
#[derive(Clone, Copy, Debug)]
pub struct SoundRequest {
    /// What its samples come from.
    pub source: SoundSource,
    /// How it plays.
    pub channel: Channel,
    /// The cue that it belongs to.
    pub cue: Option<u64>,
    /// Seconds until it starts.
    pub delay: f32,
    /// Multiplies its loudness.
    pub volume: f32,
    /// Multiplies its speed.
    pub pitch: f32,
    /// From −1, left, to 1, right.
    pub pan: f32,
}

/// The part of a [`Sound`] that decides its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    wave: Wave,
    from_hertz: f32,
    to_hertz: f32,
    seconds: f32,
    attack: f32,
}

impl Sound {
    const fn new(wave: Wave, hertz: f32, seconds: f32) -> Self {
        Self {
            file: None,
            recipe: Recipe {
                wave,
                from_hertz: within(hertz, 1.0, 20_000.0),
                to_hertz: within(hertz, 1.0, 20_000.0),
                seconds: within(seconds, 0.001, MAX_SECONDS),
                attack: 0.003,
            },
            delay: 0.0,
            volume: 1.0,
            pitch: 1.0,
            pan: 0.0,
        }
    }

    /// A WAV or Ogg Vorbis file among the game's assets.
    pub const fn file(path: &'static str) -> Self {
        Self {
            file: Some(path),
            ..Self::sine(1.0, 1.0)
        }
    }

    /// As [`file`](Self::file), for a path that is no constant, such as one in a character's data.
    pub fn file_at(path: &str) -> Self {
        Self::file(interned(path))
    }

    pub(crate) fn request(self, channel: Channel, cue: Option<u64>) -> SoundRequest {
        let made = SoundSource::Recipe(self.recipe, channel != Channel::Once);
        SoundRequest {
            source: self.file.map_or(made, SoundSource::File),
            channel,
            cue,
            delay: if channel == Channel::Once {
                self.delay
            } else {
                0.0
            },
            volume: self.volume,
            pitch: self.pitch,
            pan: self.pan,
        }
    }

    /// A pure tone: a thump when low, a chime when high.
    pub const fn sine(hertz: f32, seconds: f32) -> Self {
        Self::new(Wave::Sine, hertz, seconds)
    }

    /// A soft, flute-like tone.
    pub const fn triangle(hertz: f32, seconds: f32) -> Self {
        Self::new(Wave::Triangle, hertz, seconds)
    }

    /// A hollow beep.
    pub const fn square(hertz: f32, seconds: f32) -> Self {
        Self::new(Wave::Square, hertz, seconds)
    }

    /// A buzz, as of an engine.
    pub const fn saw(hertz: f32, seconds: f32) -> Self {
        Self::new(Wave::Saw, hertz, seconds)
    }

    /// Noise up to about `hertz`: a rumble at 200, a blow at 2,000, a hiss at 10,000.
    pub const fn noise(hertz: f32, seconds: f32) -> Self {
        Self::new(Wave::Noise, hertz, seconds)
    }

    /// Glides to this frequency by the end. It does nothing to a file.
    pub const fn sweep_to(mut self, hertz: f32) -> Self {
        self.recipe.to_hertz = within(hertz, 1.0, 20_000.0);
        self
    }

    /// Swells for this many seconds, in place of starting sharply. It does nothing to a file.
    pub const fn attack(mut self, seconds: f32) -> Self {
        self.recipe.attack = within(seconds, 0.001, MAX_SECONDS);
        self
    }

    /// Starts this many seconds after it is played.
    pub const fn after(mut self, seconds: f32) -> Self {
        self.delay = within(seconds, 0.0, MAX_SECONDS);
        self
    }

    /// Multiplies the loudness.
    pub const fn volume(mut self, factor: f32) -> Self {
        self.volume = within(self.volume * factor, 0.0, 4.0);
        self
    }

    /// Multiplies the speed: 2 is an octave up.
    pub const fn pitch(mut self, factor: f32) -> Self {
        self.pitch = within(self.pitch * factor, 0.05, 16.0);
        self
    }

    /// Places it from −1, left, to 1, right.
    pub const fn pan(mut self, side: f32) -> Self {
        self.pan = within(side, -1.0, 1.0);
        self
    }
}

/// Unlike `clamp`, this gives a number for NaN.
const fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}

impl Recipe {
    /// The samples. A loop has no envelope or sweep, and a whole number of cycles, so its seam is silent.
    pub fn render(self, looped: bool) -> Vec<f32> {
        /// Leaves room for several sounds at once.
        const LOUDNESS: f32 = 0.3;
        let rate = SAMPLE_RATE as f32;
        let seconds = match looped {
            true => (self.seconds * self.from_hertz).ceil() / self.from_hertz,
            false => self.seconds,
        };
        let mut oscillator = Oscillator::new(self.wave);
        Vec::from_iter((0..(seconds * rate).round() as usize).map(|at| {
            let time = at as f32 / rate;
            let (done, envelope) = match looped {
                true => (0.0, 1.0),
                false => (time / seconds, (time / self.attack).min(1.0)),
            };
            let hertz = self.from_hertz * (self.to_hertz / self.from_hertz).powf(done);
            oscillator.next(hertz / rate) * envelope * (1.0 - done).powi(2) * LOUDNESS
        }))
    }
}

struct Oscillator {
    wave: Wave,
    phase: f32,
    noise: fastrand::Rng,
    /// Noise slides from one random level to the next, twice a cycle.
    levels: [f32; 2],
}

impl Oscillator {
    fn new(wave: Wave) -> Self {
        Self {
            wave,
            phase: 0.0,
            noise: fastrand::Rng::with_seed(1),
            levels: [0.0, 1.0],
        }
    }

    fn next(&mut self, cycles: f32) -> f32 {
        let phase = self.phase;
        self.phase = (phase + cycles).fract();
        // Square and saw are turned down to seem as loud as a sine.
        match self.wave {
            Wave::Sine => (phase * TAU).sin(),
            Wave::Triangle => 1.0 - 4.0 * (phase - 0.5).abs(),
            Wave::Square => 0.5_f32.copysign(0.5 - phase),
            Wave::Saw => 1.2 * (phase - 0.5),
            Wave::Noise => {
                let [from, to] = self.levels;
                if (phase < 0.5) != (self.phase < 0.5) {
                    self.levels = [to, self.noise.f32() * 2.0 - 1.0];
                }
                from + (to - from) * (phase * 2.0).fract()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_has_its_pitch_and_length() {
        let tone = Sound::sine(440.0, 1.0).recipe.render(false);
        assert_eq!(tone.len(), 44_100);
        let falls = tone
            .windows(2)
            .filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0);
        assert_eq!(falls.count(), 440);
    }

    #[test]
    fn nonsense_still_makes_bounded_samples() {
        let sound = Sound::noise(f32::NAN, f32::INFINITY).sweep_to(-3.0);
        for looped in [false, true] {
            let samples = sound.recipe.render(looped);
            assert_eq!(samples.len(), 441_000);
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
        }
    }
}
