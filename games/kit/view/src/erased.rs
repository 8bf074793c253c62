//! What a frame is made from, and what a view asks for in it, with no type of the game's.

use std::cell::RefCell;

use instep_core::{Encoded, Picture, Seat};

use crate::sound::{Sound, SoundRequest};

/// One-shot inputs past this many are dropped, so that a stalled match cannot pile them up.
const MAX_ACTS: usize = 64;

/// A [`Frame`](crate::Frame) with its game erased.
#[derive(Clone, Copy)]
pub struct AnyFrame<'a> {
    /// The worlds.
    pub picture: Picture<'a>,
    /// The ghost's.
    pub ghost: Option<Picture<'a>>,
    /// The seats to draw for.
    pub seats: &'a [Seat],
    /// Seconds since the last frame.
    pub dt: f32,
    /// Their sum.
    pub time: f32,
    /// Whether to draw hit boxes.
    pub boxes: bool,
    /// Whether the people here control those seats.
    pub playing: bool,
    /// Where sounds and one-shot inputs go.
    pub output: &'a ViewOutput,
}

/// What a view asks for while it draws.
#[derive(Default)]
pub struct ViewOutput {
    sounds: RefCell<Vec<SoundRequest>>,
    acts: RefCell<Vec<(Seat, Encoded)>>,
}

impl ViewOutput {
    pub(crate) fn play(&self, sound: Sound, voice: Option<u32>) {
        self.sounds.borrow_mut().push(sound.request(voice));
    }

    pub(crate) fn act(&self, seat: Seat, input: Encoded) {
        let mut acts = self.acts.borrow_mut();
        if acts.len() < MAX_ACTS {
            acts.push((seat, input));
        }
    }

    /// The sounds asked for since the last call.
    pub fn take_sounds(&self) -> Vec<SoundRequest> {
        self.sounds.take()
    }

    /// The oldest one-shot input of `seat`.
    pub fn take_act(&self, seat: Seat) -> Option<Encoded> {
        let mut acts = self.acts.borrow_mut();
        let oldest = acts.iter().position(|(actor, _)| *actor == seat)?;
        Some(acts.remove(oldest).1)
    }
}
