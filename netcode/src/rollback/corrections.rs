//! Lets entities glide to where a rollback put them.

use std::time::Duration;

use instep_core::{AnyId, AnyWorld, Easing};

/// After this long, half of a correction is still to go.
const HALF_LIFE: Duration = Duration::from_millis(45);

type Offset = [f32; 2];

/// For each entity that a rollback moved, how far it is still drawn from its true place.
#[derive(Default)]
pub(crate) struct Corrections {
    /// Sorted by id, as are the positions.
    offsets: Vec<(AnyId, Offset)>,
    positions_before: Vec<(AnyId, Offset)>,
    next_offsets: Vec<(AnyId, Offset)>,
}

fn find(sorted: &[(AnyId, Offset)], id: AnyId) -> Option<Offset> {
    sorted
        .binary_search_by_key(&id, |&(id, _)| id)
        .ok()
        .map(|at| sorted[at].1)
}

impl Easing for Corrections {
    fn offset(&self, id: AnyId) -> Offset {
        find(&self.offsets, id).unwrap_or_default()
    }
}

impl Corrections {
    /// Notes the world on screen, which a rollback is about to replace.
    pub fn before(&mut self, shown: &dyn AnyWorld) {
        self.positions_before.clear();
        shown.visit_positions(&mut |id, at| self.positions_before.push((id, at.to_f32())));
    }

    /// Compares the same tick, computed again.
    pub fn after(&mut self, corrected: &dyn AnyWorld) {
        self.next_offsets.clear();
        corrected.visit_positions(&mut |id, at| {
            let Some(before) = find(&self.positions_before, id) else {
                return;
            };
            let (now, pending) = (at.to_f32(), find(&self.offsets, id).unwrap_or_default());
            let offset = [0, 1].map(|axis| before[axis] - now[axis] + pending[axis]);
            if offset != [0.0; 2] {
                self.next_offsets.push((id, offset));
            }
        });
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
