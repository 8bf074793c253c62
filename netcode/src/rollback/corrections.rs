//! Lets entities glide to where a rollback put them.

use std::time::Duration;

use instep_core::{AnyId, AnyWorld, Easing};

use super::copy_into;

/// After this long, half of a correction is still to go.
const HALF_LIFE: Duration = Duration::from_millis(45);

type Offset = [f32; 3];

/// For each entity that a rollback moved, how far it is still drawn from its true place.
#[derive(Default)]
pub(crate) struct Corrections {
    /// Sorted by id.
    offsets: Vec<(AnyId, Offset)>,
    next_offsets: Vec<(AnyId, Offset)>,
    shown: Option<Box<dyn AnyWorld>>,
}

impl Easing for Corrections {
    fn offset(&self, id: AnyId) -> Offset {
        let found = self.offsets.binary_search_by_key(&id, |&(id, _)| id);
        found.map_or([0.0; 3], |at| self.offsets[at].1)
    }
}

impl Corrections {
    /// Notes the world on screen, which a rollback is about to replace.
    pub fn before(&mut self, shown: &dyn AnyWorld) {
        self.shown = Some(copy_into(self.shown.take(), shown));
    }

    /// Compares the same tick, computed again.
    pub fn after(&mut self, corrected: &dyn AnyWorld) {
        let Some(shown) = &self.shown else { return };
        let mut pending = self.offsets.drain(..).peekable();
        corrected.visit_moves(&**shown, &mut |id, from, to| {
            while let Some(unmoved) = pending.next_if(|(other, _)| *other < id) {
                self.next_offsets.push(unmoved);
            }
            let (_, left) = pending
                .next_if(|(other, _)| *other == id)
                .unwrap_or_default();
            let (from, to) = (from.to_f32(), to.to_f32());
            let offset = [0, 1, 2].map(|axis| from[axis] - to[axis] + left[axis]);
            self.next_offsets.push((id, offset));
        });
        self.next_offsets.extend(pending);
        std::mem::swap(&mut self.offsets, &mut self.next_offsets);
    }

    pub fn fade(&mut self, elapsed: Duration) {
        let left = 0.5_f32.powf(elapsed.div_duration_f32(HALF_LIFE));
        self.offsets.retain_mut(|(_, offset)| {
            *offset = offset.map(|axis| axis * left);
            offset.iter().any(|axis| axis.abs() > 1e-4)
        });
    }
}
