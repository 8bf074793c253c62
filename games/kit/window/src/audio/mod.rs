//! Plays the sounds that a view asks for: natively through kira, and in a page through the browser's
//! own mixer. With no sound device, the game is silent.

#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
mod mixer;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use instep_core::Files;
use instep_peer::platform;
use instep_view::backend::{self, Channel, SoundRequest, SoundSource, Sounds};

use self::mixer::{Clip, Mixer, Voice};

/// A game that makes more different sounds than this in code has its oldest rendered again.
const MAX_RENDERED: usize = 256;
/// A crowd of cues in one frame would only be loud.
const MAX_SOUNDS_A_FRAME: usize = 16;
/// So many sounds back, one can still be cancelled.
const MAX_CUED: usize = 64;
/// A smaller file is decoded before it is asked for, so that it is never late.
const PRELOADED_BYTES: usize = 512 << 10;
const QUICK_FADE: f32 = 0.04;
const MUSIC_FADE: f32 = 0.6;

/// How loud the player wants a game, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volumes {
    /// Of what `music` plays.
    pub music: f32,
    /// Of all other sounds.
    pub effects: f32,
}

impl Volumes {
    /// No sound at all.
    pub const SILENT: Self = Self {
        music: 0.0,
        effects: 0.0,
    };
}

/// Whether a clip can be played.
enum Loading {
    Done,
    Waiting,
    Failed(String),
}

struct Loaded {
    source: SoundSource,
    /// What plays: the last that could be decoded.
    good: Option<Clip>,
    loading: Option<Clip>,
    trouble: Option<String>,
}

pub struct Speaker {
    pub volumes: Volumes,
    /// Opened by the first sound.
    mixer: Option<Mixer>,
    /// Those that the clips are of.
    files: Files,
    clips: Vec<Loaded>,
    loops: Vec<(Channel, SoundSource, Voice)>,
    cued: VecDeque<(u64, Voice)>,
    /// One-shots whose files are being decoded.
    waiting: Vec<SoundRequest>,
}

impl Speaker {
    /// With the volumes that were kept for `game`.
    pub fn new(game: &str) -> Self {
        let kept = platform::setting(&format!("volumes.{game}"));
        let [music, effects] = kept
            .and_then(|it| serde_json::from_slice(it.as_bytes()).ok())
            .unwrap_or([100_u8; 2]);
        let [music, effects] = [music, effects].map(|percent| f32::from(percent.min(100)) / 100.0);
        let (mixer, files, clips, loops, cued, waiting) = Default::default();
        Self {
            volumes: Volumes { music, effects },
            mixer,
            files,
            clips,
            loops,
            cued,
            waiting,
        }
    }

    pub fn set_volumes(&mut self, game: &str, volumes: Volumes) -> anyhow::Result<()> {
        let percents =
            [volumes.music, volumes.effects].map(|it| ((it * 100.0).round() as u8).min(100));
        [self.volumes.music, self.volumes.effects] = percents.map(|it| f32::from(it) / 100.0);
        platform::store_setting(&format!("volumes.{game}"), &format!("{percents:?}"))
    }

    /// Plays one frame's sounds, and stops the loops that are not among them.
    pub fn play(&mut self, sounds: Sounds) {
        self.follow_files();
        let mut stopped = std::mem::take(&mut self.loops);
        let mut started = 0..MAX_SOUNDS_A_FRAME;
        for mut sound in std::mem::take(&mut self.waiting)
            .into_iter()
            .chain(sounds.played)
        {
            let (asked, is_music) = (sound, sound.channel == Channel::Music);
            sound.volume *= if is_music {
                self.volumes.music
            } else {
                self.volumes.effects
            };
            let same = |(channel, source, _): &(_, _, Voice)| {
                (*channel, *source) == (sound.channel, sound.source)
            };
            if let Some(at) = stopped.iter().position(same) {
                stopped[at].2.steer(&sound);
                self.loops.push(stopped.swap_remove(at));
                continue;
            }
            let is_once = sound.channel == Channel::Once;
            let is_cancelled = sound.cue.is_some_and(|cue| sounds.cancelled.contains(&cue));
            if sound.volume == 0.0
                || is_cancelled
                || self.loops.iter().any(same)
                || is_once && started.next().is_none()
            {
                continue;
            }
            let loaded = self.load(sound.source);
            let Some(clip) = &self.clips[loaded].good else {
                self.waiting
                    .extend((is_once && self.clips[loaded].loading.is_some()).then_some(asked));
                continue;
            };
            let fade = if is_once { 0.0 } else { fade_of(sound.channel) };
            match (
                self.mixer
                    .get_or_insert_with(Mixer::new)
                    .start(clip, &sound, fade),
                sound.cue,
            ) {
                (Some(voice), _) if !is_once => {
                    self.loops.push((sound.channel, sound.source, voice))
                }
                (Some(voice), Some(cue)) => self.cued.push_back((cue, voice)),
                _ => {}
            }
        }
        stopped
            .iter_mut()
            .for_each(|(channel, _, voice)| voice.stop(fade_of(*channel)));
        let cancelled = self
            .cued
            .iter_mut()
            .filter(|(cue, _)| sounds.cancelled.contains(cue));
        cancelled.for_each(|(_, voice)| voice.stop(QUICK_FADE));
        self.cued.drain(..self.cued.len().saturating_sub(MAX_CUED));
    }

    /// Decodes what is new or saved again, and puts it in the place of the last good one.
    fn follow_files(&mut self) {
        let files = instep_view::files();
        if files != self.files {
            let before = std::mem::replace(&mut self.files, files.clone());
            for loaded in &mut self.clips {
                if let SoundSource::File(path) = loaded.source
                    && !files.agree_on(&before, path)
                {
                    loaded.loading = Some(Clip::decode(&files, path));
                }
            }
            for path in files.matching("", ".wav").chain(files.matching("", ".ogg")) {
                if files.size_of(path) <= PRELOADED_BYTES {
                    self.load(SoundSource::file_at(path));
                }
            }
        }
        for loaded in &mut self.clips {
            match loaded.loading.as_ref().map(Clip::loading) {
                Some(Loading::Done) => {
                    (loaded.good, loaded.trouble) = (loaded.loading.take(), None);
                    let old = self
                        .loops
                        .extract_if(.., |(_, source, _)| *source == loaded.source);
                    old.for_each(|(.., mut voice)| voice.stop(QUICK_FADE));
                }
                Some(Loading::Failed(why)) => (loaded.loading, loaded.trouble) = (None, Some(why)),
                Some(Loading::Waiting) | None => {}
            }
            loaded
                .trouble
                .iter()
                .filter(|_| loaded.loading.is_none())
                .for_each(backend::complain);
        }
    }

    /// The position of its clip.
    fn load(&mut self, source: SoundSource) -> usize {
        if let Some(at) = self.clips.iter().position(|it| it.source == source) {
            return at;
        }
        let is_rendered = |it: &Loaded| matches!(it.source, SoundSource::Recipe(..));
        if self.clips.iter().filter(|it| is_rendered(it)).count() == MAX_RENDERED {
            self.clips.extract_if(.., |it| is_rendered(it)).next();
        }
        let (good, loading) = match source {
            SoundSource::Recipe(recipe, is_loop) => {
                (Some(Clip::new(&recipe.render(is_loop))), None)
            }
            SoundSource::File(path) => (None, Some(Clip::decode(&self.files, path))),
        };
        self.clips.push(Loaded {
            source,
            good,
            loading,
            trouble: None,
        });
        self.clips.len() - 1
    }
}

fn fade_of(channel: Channel) -> f32 {
    if channel == Channel::Music {
        MUSIC_FADE
    } else {
        QUICK_FADE
    }
}
