//! The worlds that ggrs asks to save, load and advance.

use std::collections::VecDeque;

use ggrs::GgrsRequest;
use instep_core::{
    AnyWorld, Journal, Rules, Seat, SeatChange, Tick, TickInput, TickOutput, WorldHash,
};

use super::socket::Types;
use crate::{CueTracker, PeerReport};

/// Worlds up to this size are kept for two seconds more, as evidence of a desync.
const SMALL_WORLD: usize = 500;
const HASHES_KEPT: usize = 8;

struct Slot {
    world: Box<dyn AnyWorld>,
    input: TickInput,
    output: TickOutput,
}

/// A ring of recent ticks. Each is computed in its own slot, so saving and loading copy nothing.
pub(super) struct Timeline {
    rules: Rules,
    slots: Vec<Slot>,
    /// The changes that the first tick makes.
    seating: [SeatChange; 2],
    pub current: Tick,
    pub confirmed: Tick,
    pub cues: CueTracker,
    /// The latest hashes of confirmed ticks, oldest first.
    pub hashes: VecDeque<(Tick, WorldHash)>,
}

impl Timeline {
    pub fn new(
        rules: Rules,
        start: &dyn AnyWorld,
        seating: [SeatChange; 2],
        window: usize,
    ) -> Self {
        let evidence = if start.entity_count() <= SMALL_WORLD {
            2 * rules.tick_rate() as usize
        } else {
            0
        };
        let slot = |_| Slot {
            world: start.duplicate(),
            input: TickInput::default(),
            output: TickOutput::default(),
        };
        Self {
            rules,
            slots: (0..window + 3 + evidence).map(slot).collect(),
            seating,
            current: Tick::ZERO,
            confirmed: Tick::ZERO,
            cues: CueTracker::default(),
            hashes: VecDeque::new(),
        }
    }

    fn index(&self, tick: Tick) -> usize {
        tick.get() as usize % self.slots.len()
    }

    pub fn world(&self, tick: Tick) -> &dyn AnyWorld {
        &*self.slots[self.index(tick)].world
    }

    /// The confirmed worlds that are still in the ring, oldest first.
    pub fn recent(&self) -> impl Iterator<Item = &dyn AnyWorld> {
        let oldest = self.current.next() - self.slots.len() as u32;
        (oldest.get()..=self.confirmed.get()).map(|tick| self.world(Tick::new(tick)))
    }

    pub fn fulfil(&mut self, request: GgrsRequest<Types>, report: &mut PeerReport) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(()), None),
            GgrsRequest::LoadGameState { frame, .. } => {
                let tick = Tick::new(frame.unsigned_abs());
                let depth = std::mem::replace(&mut self.current, tick).since(tick);
                self.cues.roll_back(tick);
                report.rollbacks += 1;
                report.resimulated_ticks += u64::from(depth);
                report.deepest_rollback = report.deepest_rollback.max(depth);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let indices = [self.current, self.current.next()].map(|tick| self.index(tick));
                let [before, slot] = self
                    .slots
                    .get_disjoint_mut(indices)
                    .expect("the ring has several slots");
                slot.input.clear();
                for (seat, (input, _)) in (0..).map(Seat::new).zip(inputs) {
                    if self.current == Tick::ZERO {
                        slot.input
                            .push_change(seat, self.seating[seat.index()].clone());
                    }
                    slot.input.set_input(seat, &input.unpack(&self.rules));
                }
                slot.world.copy_from(&*before.world);
                slot.world.step(&slot.input, &mut slot.output);
                self.cues.predict(&slot.output.cues);
                self.current = self.current.next();
            }
        }
    }

    /// Both players' inputs are known through `known`, and have been played.
    pub fn confirm(&mut self, known: Tick, journal: &mut dyn Journal) {
        while self.confirmed < known.min(self.current) {
            self.confirmed = self.confirmed.next();
            let slot = &self.slots[self.index(self.confirmed)];
            let hash = self
                .confirmed
                .is_every(self.rules.tick_rate())
                .then(|| slot.world.hash());
            journal.tick(&slot.input, &*slot.world, hash);
            self.cues.confirm(self.confirmed, &slot.output.cues);
            self.hashes.extend(hash.map(|hash| (self.confirmed, hash)));
        }
        self.hashes
            .drain(..self.hashes.len().saturating_sub(HASHES_KEPT));
        self.cues.settle(self.current);
    }
}
