//! Mixing with kira.

#[cfg(target_os = "linux")]
mod alsa;

use std::fmt::Display;
use std::sync::{Arc, LazyLock, OnceLock, mpsc};
use std::time::Duration;

use instep_core::Files;
use instep_view::backend::{Channel, SAMPLE_RATE, SoundRequest};
use kira::backend::Backend;
use kira::effect::compressor::CompressorBuilder;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Tween};

use super::Loading;

type Device = cfg_select! {
    target_os = "linux" => alsa::Alsa,
    _ => kira::DefaultBackend,
};

/// Over how many seconds a loop follows a change, so that it does not click.
const GLIDE: f32 = 0.02;

pub struct Clip(Arc<OnceLock<Result<StaticSoundData, String>>>);

impl Clip {
    pub fn new(samples: &[f32]) -> Self {
        let frames = samples.iter().copied().map(Frame::from_mono).collect();
        let (settings, slice) = Default::default();
        Self(Arc::new(
            Ok(StaticSoundData {
                sample_rate: SAMPLE_RATE,
                frames,
                settings,
                slice,
            })
            .into(),
        ))
    }

    /// On a thread of its own, as music takes longer than a frame.
    pub fn decode(files: &Files, path: &'static str) -> Self {
        static DECODER: LazyLock<mpsc::Sender<(Files, &str, Clip)>> = LazyLock::new(|| {
            let (sender, jobs) = mpsc::channel::<(Files, &str, Clip)>();
            std::thread::spawn(|| {
                jobs.into_iter()
                    .for_each(|(files, path, clip)| _ = clip.0.set(read(&files, path)))
            });
            sender
        });
        let clip = Arc::default();
        DECODER
            .send((files.clone(), path, Self(Arc::clone(&clip))))
            .ok();
        Self(clip)
    }

    pub fn loading(&self) -> Loading {
        match self.0.get() {
            Some(Ok(_)) => Loading::Done,
            Some(Err(why)) => Loading::Failed(why.clone()),
            None => Loading::Waiting,
        }
    }
}

fn read(_files: &Files, path: &str) -> Result<StaticSoundData, String> {
    cfg_select! {
        feature = "assets" => instep_import::sound::read(_files, path).map_err(|it| it.to_string()),
        _ => Err(format!("{path}: playing a file needs instep's feature `assets`")),
    }
}

/// It owns kira's manager, whose type depends on the device.
pub struct Mixer(Box<dyn FnMut(StaticSoundData) -> Option<StaticSoundHandle>>);

impl Mixer {
    pub fn new() -> Self {
        Self::on::<Device>(Default::default())
    }

    pub fn on<B: Backend<Error: Display> + 'static>(backend_settings: B::Settings) -> Self {
        // It touches only what would otherwise clip.
        let limiter = CompressorBuilder::new()
            .threshold(-1.0)
            .ratio(20.0)
            .attack_duration(Duration::from_millis(1));
        let settings = AudioManagerSettings {
            main_track_builder: MainTrackBuilder::new().with_effect(limiter),
            capacities: Default::default(),
            internal_buffer_size: 128,
            backend_settings,
        };
        let manager = AudioManager::<B>::new(settings);
        let mut manager = manager
            .inspect_err(|error| instep_peer::note!("warning: no sound: {error}"))
            .ok();
        Self(Box::new(move |sound| manager.as_mut()?.play(sound).ok()))
    }

    /// Past 128 at once, nothing more plays.
    pub fn start(&mut self, clip: &Clip, sound: &SoundRequest, fade: f32) -> Option<Voice> {
        let mut data = clip.0.get()?.as_ref().ok()?.volume(decibels(sound.volume));
        data = data
            .playback_rate(f64::from(sound.pitch))
            .panning(sound.pan);
        data = data.fade_in_tween((fade > 0.0).then(|| over(fade)));
        if sound.delay > 0.0 {
            data = data.start_time(Duration::from_secs_f32(sound.delay));
        }
        if sound.channel != Channel::Once {
            data = data.loop_region(..);
        }
        (self.0)(data).map(Voice)
    }
}

pub struct Voice(StaticSoundHandle);

impl Voice {
    pub fn steer(&mut self, sound: &SoundRequest) {
        self.0.set_volume(decibels(sound.volume), over(GLIDE));
        self.0
            .set_playback_rate(f64::from(sound.pitch), over(GLIDE));
        self.0.set_panning(sound.pan, over(GLIDE));
    }

    pub fn stop(&mut self, fade: f32) {
        self.0.stop(over(fade));
    }
}

fn decibels(amplitude: f32) -> Decibels {
    Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0))
}

fn over(seconds: f32) -> Tween {
    Tween {
        duration: Duration::from_secs_f32(seconds),
        ..Tween::default()
    }
}
