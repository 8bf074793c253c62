//! In the browser, the page decodes and mixes. The other side of each call is in the server's
//! `site/sound.js`.

use instep_core::Files;
use instep_view::backend::{Channel, SAMPLE_RATE, SoundRequest};
use wasm_bindgen::prelude::*;

use super::Loading;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    #[wasm_bindgen(js_name = Clip)]
    type Samples;
    #[wasm_bindgen(js_name = renderedClip)]
    fn rendered_clip(samples: &[f32], rate: u32) -> Samples;
    #[wasm_bindgen(js_name = decodedClip)]
    fn decoded_clip(bytes: &[u8]) -> Samples;
    /// Nothing until it is known.
    #[wasm_bindgen(method, getter, js_name = isGood)]
    fn is_good(this: &Samples) -> Option<bool>;

    type Playing;
    #[wasm_bindgen(js_name = startVoice)]
    fn start_voice(
        clip: &Samples,
        is_loop: bool,
        delay: f32,
        fade: f32,
        volume: f32,
        pitch: f32,
        pan: f32,
    ) -> Option<Playing>;
    #[wasm_bindgen(method)]
    fn steer(this: &Playing, volume: f32, pitch: f32, pan: f32);
    #[wasm_bindgen(method)]
    fn stop(this: &Playing, fade: f32);
}

pub struct Clip {
    samples: Result<Samples, String>,
    path: &'static str,
}

impl Clip {
    pub fn new(samples: &[f32]) -> Self {
        Self {
            samples: Ok(rendered_clip(samples, SAMPLE_RATE)),
            path: "",
        }
    }

    pub fn decode(files: &Files, path: &'static str) -> Self {
        let samples = files.get(path).map(|bytes| decoded_clip(&bytes));
        Self {
            samples: samples.map_err(|it| it.to_string()),
            path,
        }
    }

    pub fn loading(&self) -> Loading {
        match self.samples.as_ref().map(Samples::is_good) {
            Ok(Some(true)) => Loading::Done,
            Ok(None) => Loading::Waiting,
            Ok(Some(false)) => {
                Loading::Failed(format!("{}: this browser cannot decode it", self.path))
            }
            Err(why) => Loading::Failed(why.clone()),
        }
    }
}

pub struct Mixer;

impl Mixer {
    pub fn new() -> Self {
        Self
    }

    /// Nothing plays until the browser allows sound.
    pub fn start(&mut self, clip: &Clip, sound: &SoundRequest, fade: f32) -> Option<Voice> {
        let (samples, is_loop) = (clip.samples.as_ref().ok()?, sound.channel != Channel::Once);
        start_voice(
            samples,
            is_loop,
            sound.delay,
            fade,
            sound.volume,
            sound.pitch,
            sound.pan,
        )
        .map(Voice)
    }
}

pub struct Voice(Playing);

impl Voice {
    pub fn steer(&mut self, sound: &SoundRequest) {
        self.0.steer(sound.volume, sound.pitch, sound.pan);
    }

    pub fn stop(&mut self, fade: f32) {
        self.0.stop(fade);
    }
}
