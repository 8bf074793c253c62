//! Plays the sounds that a view asks for. With no sound device, the game is silent.

#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
mod mixer;

use instep_view::backend::{Recipe, SoundRequest};

use self::mixer::{Clip, Mixer};

/// A game that makes more different sounds than this has its oldest rendered again.
const MAX_CLIPS: usize = 256;
/// A crowd of cues in one frame would only be loud.
const MAX_SOUNDS_A_FRAME: usize = 16;

pub struct Speaker {
    mixer: Mixer,
    clips: Vec<((Recipe, bool), Clip)>,
    loops: Vec<(u32, Clip)>,
}

impl Speaker {
    pub fn new() -> Self {
        Self {
            mixer: Mixer::new(),
            clips: Vec::new(),
            loops: Vec::new(),
        }
    }

    /// Plays one frame's sounds, and stops the loops that are not among them.
    pub fn play(&mut self, sounds: Vec<SoundRequest>) {
        let mut stopped = std::mem::take(&mut self.loops);
        let mut started = 0..MAX_SOUNDS_A_FRAME;
        for sound in sounds.into_iter().filter(|sound| sound.volume > 0.0) {
            if let Some(voice) = sound.voice {
                let clip = self.clip(sound.recipe, true);
                self.mixer.set_loop(voice, &clip, sound.volume, sound.pitch);
                stopped.retain(|(other, _)| *other != voice);
                self.loops.push((voice, clip));
            } else if started.next().is_some() {
                let clip = self.clip(sound.recipe, false);
                self.mixer.play(&clip, sound.volume, sound.pitch, sound.pan);
            }
        }
        for (voice, clip) in stopped {
            self.mixer.set_loop(voice, &clip, 0.0, 1.0);
        }
    }

    fn clip(&mut self, recipe: Recipe, looped: bool) -> Clip {
        let key = (recipe, looped);
        if let Some((_, clip)) = self.clips.iter().find(|(other, _)| *other == key) {
            return clip.clone();
        }
        if self.clips.len() == MAX_CLIPS {
            self.clips.remove(0);
        }
        let clip = Clip::new(recipe.render(looped));
        self.clips.push((key, clip.clone()));
        clip
    }
}
