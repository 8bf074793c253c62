//! In the browser, the page mixes.

use crate::page;
use crate::view::Sound;
use crate::view::sound::SAMPLE_RATE;

#[derive(Clone)]
pub struct Clip(page::SoundId);

impl Clip {
    pub fn new(samples: Vec<f32>) -> Self {
        Self(page::load_sound(&samples, SAMPLE_RATE))
    }
}

pub struct Mixer;

impl Mixer {
    pub fn new() -> Self {
        Self
    }

    pub fn play(&self, clip: &Clip, sound: Sound) {
        page::play_sound(clip.0, sound.volume, sound.pitch, sound.pan);
    }

    pub fn set_loop(&self, voice: u32, clip: &Clip, volume: f32, pitch: f32) {
        page::set_loop(voice, clip.0, volume, pitch);
    }
}
