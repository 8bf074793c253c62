//! What comes out of the mixer, sample by sample.

use std::sync::mpsc::{SendError, Sender, channel};

use instep_view::Sound;
use instep_view::backend::{SAMPLE_RATE, ViewOutput};
use kira::backend::{Backend, Renderer};

use super::*;

/// A device that hands over what would play on it.
struct Tap(Sender<Renderer>);

impl Backend for Tap {
    type Settings = Sender<Renderer>;
    type Error = SendError<Renderer>;

    fn setup(to: Self::Settings, _: usize) -> Result<(Self, u32), Self::Error> {
        Ok((Self(to), SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Self::Error> {
        self.0.send(renderer)
    }
}

struct Ear {
    speaker: Speaker,
    renderer: Renderer,
}

impl Ear {
    fn new() -> Self {
        let (to, from) = channel();
        let speaker = Speaker {
            mixer: Some(Mixer::on::<Tap>(to)),
            volumes: Volumes {
                music: 1.0,
                effects: 1.0,
            },
            ..Speaker::new("")
        };
        Self {
            speaker,
            renderer: from.recv().unwrap(),
        }
    }

    /// The left channel, for so many seconds after a frame.
    fn hear(&mut self, frame: Sounds, seconds: f32) -> Vec<f32> {
        self.speaker.play(frame);
        let mut out = vec![0.0; 2 * (seconds * SAMPLE_RATE as f32) as usize];
        self.renderer.on_start_processing();
        self.renderer.process(&mut out, 2);
        out.into_iter().step_by(2).collect()
    }
}

fn frame(sound: Sound, channel: Channel, cue: Option<u64>) -> Sounds {
    let output = ViewOutput::default();
    output.play(sound, channel);
    let mut sounds = output.take_sounds();
    sounds.played[0].cue = cue;
    sounds
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, it| it.abs().max(peak))
}

fn cycles(samples: &[f32]) -> usize {
    samples
        .windows(2)
        .filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0)
        .count()
}

#[test]
fn a_cancelled_cue_fades_and_no_other_does() {
    for (cancelled, is_heard) in [(7, false), (8, true)] {
        let mut ear = Ear::new();
        ear.hear(frame(Sound::sine(400.0, 5.0), Channel::Once, Some(7)), 0.1);
        let after = ear.hear(
            Sounds {
                played: Vec::new(),
                cancelled: vec![cancelled],
            },
            0.2,
        );
        assert!(peak(&after[..200]) > 0.1, "it does not click off");
        assert_eq!(peak(&after[4000..]) > 0.0, is_heard);
    }
}

#[test]
fn a_loop_follows_its_pitch_and_stops_when_it_is_not_asked_for() {
    let mut ear = Ear::new();
    for (pitch, expected) in [(1.0, 200), (2.0, 400)] {
        let heard = ear.hear(
            frame(Sound::sine(400.0, 0.1).pitch(pitch), Channel::Loop(1), None),
            1.0,
        );
        assert!(cycles(&heard[22_050..]).abs_diff(expected) <= 1);
        assert!(
            (peak(&heard[22_050..]) - 0.3).abs() < 0.01,
            "it is one voice"
        );
    }
    assert_eq!(peak(&ear.hear(Sounds::default(), 0.2)[4000..]), 0.0);
}

#[test]
fn music_and_effects_have_a_volume_each_and_a_delay_is_kept() {
    let mut ear = Ear::new();
    ear.speaker.volumes = Volumes {
        music: 0.5,
        effects: 0.0,
    };
    let tone = Sound::sine(400.0, 1.0);
    assert_eq!(peak(&ear.hear(frame(tone, Channel::Once, None), 0.1)), 0.0);
    let music = ear.hear(frame(tone, Channel::Music, None), 1.0);
    assert!((peak(&music) - 0.15).abs() < 0.005);
    let late = Ear::new().hear(frame(tone.after(0.5), Channel::Once, None), 0.6);
    assert!(peak(&late[..21_800]) == 0.0 && peak(&late[22_050..22_600]) > 0.2);
}

#[cfg(feature = "assets")]
mod files {
    use super::*;

    fn wav(samples: &[i16]) -> Vec<u8> {
        let data = Vec::from_iter(samples.iter().flat_map(|it| it.to_le_bytes()));
        let words = [
            36 + data.len() as u32,
            16,
            0x1_0001,
            SAMPLE_RATE,
            2 * SAMPLE_RATE,
            0x10_0002,
            data.len() as u32,
        ];
        let [all, rest @ .., length] = words.map(u32::to_le_bytes);
        [
            b"RIFF",
            &all[..],
            b"WAVEfmt ",
            &rest.concat(),
            b"data",
            &length,
            &data,
        ]
        .concat()
    }

    fn hear_file(ear: &mut Ear, files: Files, path: &str, seconds: f32) -> Vec<f32> {
        backend::use_files(files);
        ear.speaker.follow_files();
        ear.speaker.load(SoundSource::file_at(path));
        while ear.speaker.clips.iter().any(|it| it.loading.is_some()) {
            std::thread::yield_now();
            ear.speaker.follow_files();
        }
        ear.hear(frame(Sound::file_at(path), Channel::Once, None), seconds)
    }

    #[test]
    fn a_file_comes_out_as_it_is_and_a_broken_one_keeps_the_last_good() {
        let samples = Vec::from_iter((1..2000).map(|at| (at * 977 % 20_000) as i16));
        let (mut ear, good) = (Ear::new(), wav(&samples));
        for (bytes, troubles) in [(&good[..], 0), (&good[..20], 1)] {
            let heard = hear_file(
                &mut ear,
                Files::default().with("a.wav", bytes),
                "a.wav",
                0.1,
            );
            let heard = heard.iter().skip_while(|it| it.abs() < 1e-4);
            assert!(
                heard
                    .zip(&samples)
                    .all(|(it, &sample)| (it * 32768.0 - f32::from(sample)).abs() < 1.0)
            );
            assert_eq!(backend::troubles().len(), troubles);
        }
    }

    /// Writes what the mixer makes of each sound in the folder `SOUNDS` into `HEARD`, as the floats of its
    /// left channel, to compare with another decoder's.
    #[test]
    #[ignore = "needs other people's files"]
    fn other_peoples_files_are_heard() {
        let [from, to] =
            ["SOUNDS", "HEARD"].map(|it| std::path::PathBuf::from(std::env::var(it).unwrap()));
        let files = Files::default().with_folder(&from).unwrap();
        for path in files.paths() {
            let heard = hear_file(&mut Ear::new(), files.clone(), path, 10.0);
            assert!(peak(&heard) > 0.0, "{path}");
            std::fs::write(
                to.join(path),
                Vec::from_iter(heard.iter().flat_map(|it| it.to_le_bytes())),
            )
            .unwrap();
        }
    }
}
