//! In the browser, the page mixes.

use std::rc::Rc;

use crate::page;
use crate::view::Sound;
use crate::view::sound::SAMPLE_RATE;

#[derive(Clone)]
pub struct Clip(Rc<page::Samples>);

impl Clip {
    pub fn new(samples: Vec<f32>) -> Self {
        Self(Rc::new(page::Samples::load(&samples, SAMPLE_RATE)))
    }
}

pub struct Mixer;

impl Mixer {
    pub fn new() -> Self {
        Self
    }

    pub fn play(&self, clip: &Clip, sound: Sound) {
        clip.0.play(sound.volume, sound.pitch, sound.pan);
    }

    pub fn set_loop(&self, voice: u32, clip: &Clip, volume: f32, pitch: f32) {
        clip.0.set_loop(voice, volume, pitch);
    }
}
