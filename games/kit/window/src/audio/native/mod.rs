//! Adds up the sounds that are playing, on the sound device's thread.

#[cfg_attr(target_os = "linux", path = "alsa.rs")]
mod device;

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use instep_view::backend::SAMPLE_RATE;

const MAX_VOICES: usize = 64;
/// The share of a change in volume that each sample makes, so that loops do not click.
const GLIDE: f32 = 0.002;

#[derive(Clone)]
pub struct Clip(Arc<[f32]>);

impl Clip {
    pub fn new(samples: Vec<f32>) -> Self {
        Self(samples.into())
    }
}

struct Voice {
    clip: Clip,
    looping_as: Option<u32>,
    position: f64,
    pitch: f32,
    pan: f32,
    volume: f32,
    wanted_volume: f32,
}

impl Voice {
    fn once(clip: &Clip, volume: f32, pitch: f32, pan: f32) -> Self {
        Self {
            looping_as: None,
            pan,
            volume,
            ..Self::looping(0, clip, volume, pitch)
        }
    }

    fn looping(voice: u32, clip: &Clip, volume: f32, pitch: f32) -> Self {
        Self {
            clip: clip.clone(),
            looping_as: Some(voice),
            position: 0.0,
            pitch,
            pan: 0.0,
            volume: 0.0,
            wanted_volume: volume,
        }
    }

    /// Adds itself to interleaved stereo, and tells whether it goes on.
    fn add_to(&mut self, out: &mut [f32]) -> bool {
        let samples = &self.clip.0;
        for frame in out.chunks_exact_mut(2) {
            if self.looping_as.is_some() {
                self.position %= samples.len() as f64;
            }
            let at = self.position as usize;
            let Some(from) = samples.get(at) else {
                return false;
            };
            let sample =
                from + (samples[(at + 1) % samples.len()] - from) * self.position.fract() as f32;
            self.volume += (self.wanted_volume - self.volume) * GLIDE;
            frame[0] += sample * self.volume * (1.0 - self.pan).min(1.0);
            frame[1] += sample * self.volume * (1.0 + self.pan).min(1.0);
            self.position += f64::from(self.pitch);
        }
        self.volume.max(self.wanted_volume) > 1e-4
    }
}

#[derive(Default)]
struct Voices(Vec<Voice>);

impl Voices {
    fn start(&mut self, voice: Voice) {
        let same_loop =
            |old: &Voice| old.looping_as.is_some() && old.looping_as == voice.looping_as;
        if let Some(old) = self.0.iter_mut().find(|old| same_loop(old)) {
            (old.clip, old.wanted_volume) = (voice.clip, voice.wanted_volume);
            if voice.wanted_volume > 0.0 {
                old.pitch = voice.pitch;
            }
        } else if self.0.len() < MAX_VOICES {
            self.0.push(voice);
        }
    }

    fn fill(&mut self, out: &mut [f32]) {
        out.fill(0.0);
        self.0.retain_mut(|voice| voice.add_to(out));
        out.iter_mut().for_each(|sample| *sample = sample.tanh());
    }
}

pub struct Mixer {
    voices: SyncSender<Voice>,
    _device: Option<device::Device>,
}

impl Mixer {
    pub fn new() -> Self {
        let (sender, started) = sync_channel(4 * MAX_VOICES);
        let mut voices = Voices::default();
        let fill = move |out: &mut [f32]| {
            started.try_iter().for_each(|voice| voices.start(voice));
            voices.fill(out);
        };
        let device = device::start(SAMPLE_RATE, fill);
        Self {
            voices: sender,
            _device: (device.inspect_err(|error| instep_peer::note!("warning: no sound: {error}")))
                .ok(),
        }
    }

    pub fn play(&self, clip: &Clip, volume: f32, pitch: f32, pan: f32) {
        self.voices
            .try_send(Voice::once(clip, volume, pitch, pan))
            .ok();
    }

    /// Starts, changes or, at volume 0, stops a loop.
    pub fn set_loop(&self, voice: u32, clip: &Clip, volume: f32, pitch: f32) {
        self.voices
            .try_send(Voice::looping(voice, clip, volume, pitch))
            .ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_plays_once_at_its_pitch_and_side() {
        let mut voices = Voices::default();
        voices.start(Voice::once(
            &Clip::new(vec![0.1, 0.2, 0.3, 0.4]),
            1.0,
            2.0,
            1.0,
        ));
        let mut out = [9.0; 6];
        voices.fill(&mut out);
        assert_eq!(out, [0.0, 0.1, 0.0, 0.3, 0.0, 0.0].map(f32::tanh));
        assert!(voices.0.is_empty());
    }

    #[test]
    fn a_loop_is_one_voice_until_it_has_faded() {
        let (mut voices, clip, mut out) = (Voices::default(), Clip::new(vec![0.5]), [0.0; 20_000]);
        for (volume, playing) in [(1.0, 1), (0.5, 1), (0.0, 0)] {
            voices.start(Voice::looping(7, &clip, volume, 1.0));
            voices.fill(&mut out);
            assert!((out[19_999] - (0.5 * volume).tanh()).abs() < 1e-3);
            assert_eq!(voices.0.len(), playing);
        }
    }
}
