//! What a match hands to a view: the worlds to draw, and news of cues.

use crate::{AnyId, AnyWorld, RawCue, Seat, Tick};

/// The worlds that a frame is drawn from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Picture<'a> {
    /// The newest world, usually predicted.
    pub current: &'a dyn AnyWorld,
    /// The tick before it, or `current` again if there is none.
    pub previous: &'a dyn AnyWorld,
    /// The newest world that no rollback can change. While a snapshot is arriving, its near part.
    pub confirmed: &'a dyn AnyWorld,
    /// How far to draw from `previous` toward `current`, from 0 to 1.
    pub blend: f32,
    /// The seats of the local players, in their order.
    pub seats: &'a [Seat],
    final_tick: Tick,
    corrections: Option<&'a dyn Easing>,
}

impl<'a> Picture<'a> {
    /// A picture that eases no corrections.
    #[doc(hidden)]
    pub fn new(
        [previous, current, confirmed]: [&'a dyn AnyWorld; 3],
        blend: f32,
        seats: &'a [Seat],
    ) -> Self {
        Self {
            current,
            previous,
            confirmed,
            blend,
            seats,
            final_tick: confirmed.tick(),
            corrections: None,
        }
    }

    #[doc(hidden)]
    pub fn final_through(self, final_tick: Tick) -> Self {
        Self { final_tick, ..self }
    }

    /// Whether `tick` can no longer be overruled: every player who still has a seat has confirmed it,
    /// with the same hash. In a room that takes a second or two, and it waits for players who are away.
    ///
    /// A final tick stays in its match. The room can still go to other people, such as those whom this
    /// match has stopped waiting for; what they played meanwhile is then another game.
    pub fn is_final(&self, tick: Tick) -> bool {
        tick <= self.final_tick
    }

    #[doc(hidden)]
    pub fn eased_by(self, corrections: &'a dyn Easing) -> Self {
        Self {
            corrections: Some(corrections),
            ..self
        }
    }

    /// What to add to an entity's position so that it glides, not jumps, to where a rollback put it.
    pub fn easing(&self, id: AnyId) -> [f32; 2] {
        let [x, y, _] = self.easing3(id);
        [x, y]
    }

    /// As [`easing`](Self::easing), with the height.
    #[inline]
    pub fn easing3(&self, id: AnyId) -> [f32; 3] {
        self.corrections
            .map_or([0.0; 3], |corrections| corrections.offset(id))
    }
}

/// The source of [`Picture::easing`].
pub trait Easing {
    /// What is left to ease of an entity's correction.
    fn offset(&self, id: AnyId) -> [f32; 3];
}

/// How certain a cue is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueStage {
    /// It is on screen, and may yet be undone. Every cue starts so, even if it is already certain.
    Predicted,
    /// It happened on every peer. This carries the cue as confirmed, which may differ in its fields.
    Confirmed,
    /// It did not happen after all.
    Cancelled,
}

/// News of a cue: first [`CueStage::Predicted`], then one of the other two.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CueEvent {
    /// The same in both events of one cue, and in no other.
    pub serial: u64,
    /// How certain it now is.
    pub stage: CueStage,
    /// The cue.
    pub cue: RawCue,
}

impl CueEvent {
    #[doc(hidden)]
    pub fn new(serial: u64, stage: CueStage, cue: RawCue) -> Self {
        Self { serial, stage, cue }
    }
}
