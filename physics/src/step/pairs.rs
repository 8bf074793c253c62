//! The broad phase: which bodies may meet during the tick.

use super::slot::Slot;
use crate::Motion;

/// Sorts the bodies' bounds along one axis, and sweeps.
#[derive(Default)]
pub(super) struct Pairs {
    spans: Vec<Span>,
    found: Vec<(u32, u32)>,
}

struct Span {
    start: f64,
    end: f64,
    across: [f64; 2],
    slot: u32,
}

impl Pairs {
    /// The slots of each pair, lower first, sorted: the order owes nothing to the sweep.
    pub fn find(&mut self, slots: &[Slot]) -> &[(u32, u32)] {
        self.sort(slots);
        self.found.clear();
        for (index, span) in self.spans.iter().enumerate() {
            for other in self.spans[index + 1..]
                .iter()
                .take_while(|other| other.start <= span.end)
            {
                // One branch, which is seldom taken, is much faster here than two.
                let overlap =
                    (other.across[0] <= span.across[1]) & (span.across[0] <= other.across[1]);
                if overlap && interact(&slots[span.slot as usize], &slots[other.slot as usize]) {
                    self.found
                        .push((span.slot.min(other.slot), span.slot.max(other.slot)));
                }
            }
        }
        self.found.sort_unstable();
        &self.found
    }

    /// Sorts along the axis on which the bodies are spread wider.
    fn sort(&mut self, slots: &[Slot]) {
        let corners = slots
            .iter()
            .map(|slot| (slot.bounds.mins, slot.bounds.mins));
        let extent = corners.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        let upward = extent.is_some_and(|(low, high)| high.y - low.y > high.x - low.x);
        let (along, across) = if upward { (1, 0) } else { (0, 1) };
        self.spans.clear();
        self.spans.extend(
            slots
                .iter()
                .zip(0..)
                .map(|(Slot { bounds, .. }, slot)| Span {
                    start: bounds.mins[along],
                    end: bounds.maxs[along],
                    across: [bounds.mins[across], bounds.maxs[across]],
                    slot,
                }),
        );
        self.spans
            .sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
    }
}

fn interact(a: &Slot, b: &Slot) -> bool {
    let either_moves = a.motion != Motion::Static || b.motion != Motion::Static;
    let matters = a.is_dynamic() || b.is_dynamic() || (either_moves && (a.sensor || b.sensor));
    let is_new = a.has_new_path || b.has_new_path;
    is_new && matters && a.layers.overlaps(b.collides_with) && b.layers.overlaps(a.collides_with)
}
