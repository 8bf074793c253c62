//! The last blow of a round again, slowed, while its winner is announced.

use instep::view::*;

use super::bars::AMBER;
use crate::rules::{Cue, Fight, Stage};

/// How many ticks before the blow are shown, and after it.
const SHOWN: [u32; 2] = [34, 14];
const SPEED: f32 = 0.5;

/// The tick of this round's knock-out, if it has had one.
#[derive(Default)]
pub struct Knockout(Option<Tick>);

impl Knockout {
    pub fn hear(&mut self, cue: Cue, frame: &Frame<'_, Fight>) {
        match (cue, self.0) {
            (Cue::Knockout, _) => self.0 = Some(frame.confirmed.tick()),
            (Cue::Verdict(_), Some(tick)) => {
                frame.play_again(tick - SHOWN[0]..tick + SHOWN[1], SPEED)
            }
            (Cue::Round(_), _) => self.0 = None,
            _ => {}
        }
    }
}

/// The frame of the replay. It never hides the next round, however late it began.
pub fn replayed<'a>(frame: &Frame<'a, Fight>) -> Option<Frame<'a, Fight>> {
    (frame.replayed()).filter(|_| matches!(Stage::of(frame.world), Stage::Verdict(_)))
}

pub fn draw_label() {
    let label = text("REPLAY", 30.0).color(AMBER).centered().outlined();
    label.draw(point(CENTER.x, 136.0));
}
