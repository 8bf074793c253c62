//! The window's side of a view. Its game is known only at run time, so that the window compiles once.

use instep_core::{AnyWorld, CueEvent, CueStage, Encoded, Pad, Seat, encode, state};

pub use crate::captions::{collect_captions, take_captions};
pub use crate::erased::{AnyFrame, Sounds, ViewOutput};
pub use crate::files::{complain, troubles, use_files, withdraw};
pub use crate::lettering::Line;
pub use crate::screen::{Projection, begin, main_camera, window};
pub use crate::sound::{Channel, Recipe, SAMPLE_RATE, SoundRequest, SoundSource};
pub use crate::sticks::{AXES, past_dead_zone, use_axes, use_key_labels};
pub use crate::text::{built_in_font, has_text_past_latin, use_font};
use crate::{CueId, Frame, View};

/// A [`View`] of any game.
pub trait AnyView: std::any::Any {
    /// [`View::draw`].
    fn draw(&mut self, erased: AnyFrame<'_>);
    /// Hands a cue to the method for its stage.
    fn cue(&mut self, event: &CueEvent, erased: AnyFrame<'_>);
    /// [`View::cue_replayed`].
    fn cue_replayed(&mut self, event: &CueEvent, erased: AnyFrame<'_>);
    /// [`View::result`].
    fn result(&self, erased: AnyFrame<'_>) -> Option<String>;

    /// [`View::REPLAY_SECONDS`].
    fn replay_seconds(&self) -> u32;
    /// [`View::input`], encoded.
    fn input(&mut self, pad: Pad, seat: Seat, world: &dyn AnyWorld) -> Encoded;
    /// [`View::restored`].
    fn restored(&mut self, world: &dyn AnyWorld);
}

impl<V: View> AnyView for V {
    fn draw(&mut self, erased: AnyFrame<'_>) {
        View::draw(self, &Frame::new(erased, V::JUMP));
    }

    fn cue(&mut self, event: &CueEvent, erased: AnyFrame<'_>) {
        let Ok(cue) = state::from_bytes(&event.cue.value) else {
            return;
        };
        let frame = Frame::new(erased, V::JUMP);
        let id = CueId {
            serial: event.serial,
            source: event.cue.source,
        };
        match event.stage {
            CueStage::Predicted => {
                (erased.output).on_behalf_of(id.serial, || View::cue(self, cue, id, &frame));
            }
            CueStage::Confirmed => self.cue_confirmed(cue, id, &frame),
            CueStage::Cancelled => {
                erased.output.cancel(id.serial);
                self.cue_cancelled(id);
            }
        }
    }

    fn cue_replayed(&mut self, event: &CueEvent, erased: AnyFrame<'_>) {
        if event.stage == CueStage::Predicted
            && let Some(frame) = Frame::new(erased, V::JUMP).replayed()
            && let Ok(cue) = state::from_bytes(&event.cue.value)
        {
            // The match's own cues count up from zero.
            let (serial, source) = (!event.serial, event.cue.source);
            View::cue_replayed(self, cue, CueId { serial, source }, &frame);
        }
    }

    fn result(&self, erased: AnyFrame<'_>) -> Option<String> {
        View::result(self, &Frame::new(erased, V::JUMP))
    }

    fn replay_seconds(&self) -> u32 {
        V::REPLAY_SECONDS
    }

    fn input(&mut self, pad: Pad, seat: Seat, world: &dyn AnyWorld) -> Encoded {
        encode(&View::input(self, pad, seat, world.typed()))
    }

    fn restored(&mut self, world: &dyn AnyWorld) {
        View::restored(self, world.typed());
    }
}

/// Makes a view from its first world.
pub type MakeView = fn(&dyn AnyWorld) -> Box<dyn AnyView>;

/// The [`MakeView`] of `V`.
pub const fn maker_of<V: View>() -> MakeView {
    |world| Box::new(V::new(world.typed()))
}
