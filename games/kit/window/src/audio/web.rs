//! In the browser, the page mixes. The other side of each call is in the server's `site/sound.js`.

use std::rc::Rc;

use instep_view::backend::SAMPLE_RATE;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    #[wasm_bindgen(js_name = loadSound)]
    fn load_sound(samples: &[f32], rate: u32) -> u32;
    #[wasm_bindgen(js_name = forgetSound)]
    fn forget_sound(sound: u32);
    #[wasm_bindgen(js_name = playSound)]
    fn play_sound(sound: u32, volume: f32, pitch: f32, pan: f32);
    #[wasm_bindgen(js_name = setLoop)]
    fn set_loop(voice: u32, sound: u32, volume: f32, pitch: f32);
}

/// A sound that the page holds until this is dropped.
struct Loaded(u32);

impl Drop for Loaded {
    fn drop(&mut self) {
        forget_sound(self.0);
    }
}

#[derive(Clone)]
pub struct Clip(Rc<Loaded>);

impl Clip {
    pub fn new(samples: Vec<f32>) -> Self {
        Self(Rc::new(Loaded(load_sound(&samples, SAMPLE_RATE))))
    }
}

pub struct Mixer;

impl Mixer {
    pub fn new() -> Self {
        Self
    }

    pub fn play(&self, clip: &Clip, volume: f32, pitch: f32, pan: f32) {
        play_sound(clip.0.0, volume, pitch, pan);
    }

    pub fn set_loop(&self, voice: u32, clip: &Clip, volume: f32, pitch: f32) {
        set_loop(voice, clip.0.0, volume, pitch);
    }
}
