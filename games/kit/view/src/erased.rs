//! What a frame is made from, and what a view asks for in it, with no type of the game's.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use instep_core::{Encoded, Picture, Seat, Tick};

use crate::sound::{Channel, Sound, SoundRequest};

/// One-shot inputs past this many are dropped, so that a stalled match cannot pile them up.
const MAX_ACTS: usize = 64;

/// A [`Frame`](crate::Frame) with its game erased.
#[derive(Clone, Copy)]
pub struct AnyFrame<'a> {
    /// The worlds.
    pub picture: Picture<'a>,
    /// The ghost's.
    pub ghost: Option<Picture<'a>>,
    /// Those of the ticks that are being played again, and the speed of that.
    pub replayed: Option<(Picture<'a>, f32)>,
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
    sounds: RefCell<Sounds>,
    /// The cue that the view is being handed.
    cue: Cell<Option<u64>>,
    acts: RefCell<Vec<(Seat, Encoded)>>,
    /// The ticks to play again, and how fast.
    pub again: Cell<Option<(Range<Tick>, f32)>>,
}

/// What is to be heard of one frame.
#[derive(Default)]
pub struct Sounds {
    /// What starts, and the loops that go on.
    pub played: Vec<SoundRequest>,
    /// The cues whose sounds are to fade.
    pub cancelled: Vec<u64>,
}

impl ViewOutput {
    /// Asks for a sound.
    pub fn play(&self, sound: Sound, channel: Channel) {
        let request = sound.request(channel, self.cue.get());
        self.sounds.borrow_mut().played.push(request);
    }

    /// Asks for all that another has been asked for.
    pub fn add(&self, more: Sounds) {
        let mut sounds = self.sounds.borrow_mut();
        sounds.played.extend(more.played);
        sounds.cancelled.extend(more.cancelled);
    }

    pub(crate) fn on_behalf_of(&self, cue: u64, handle: impl FnOnce()) {
        self.cue.set(Some(cue));
        handle();
        self.cue.set(None);
    }

    pub(crate) fn cancel(&self, cue: u64) {
        self.sounds.borrow_mut().cancelled.push(cue);
    }

    pub(crate) fn act(&self, seat: Seat, input: Encoded) {
        let mut acts = self.acts.borrow_mut();
        if acts.len() < MAX_ACTS {
            acts.push((seat, input));
        }
    }

    /// The sounds asked for since the last call.
    pub fn take_sounds(&self) -> Sounds {
        self.sounds.take()
    }

    /// The oldest one-shot input of `seat`.
    pub fn take_act(&self, seat: Seat) -> Option<Encoded> {
        let mut acts = self.acts.borrow_mut();
        let oldest = acts.iter().position(|(actor, _)| *actor == seat)?;
        Some(acts.remove(oldest).1)
    }
}
