//! The last few seconds of confirmed worlds, as evidence for a desync. Computing them again would
//! not do, since what differed once need not differ twice.

use std::collections::VecDeque;

use instep_core::AnyWorld;

use super::timeline::copy_into;

/// Long enough to reach from a mismatch, once it is heard of, back to the last equal hash.
const SECONDS: u32 = 3;
/// A world with more entities than this allows is kept on only some ticks.
const MOST_ENTITIES: usize = 200_000;

pub(crate) struct History {
    span: u32,
    worlds: VecDeque<Box<dyn AnyWorld>>,
}

impl History {
    pub fn new(tick_rate: u32) -> Self {
        Self {
            span: SECONDS * tick_rate,
            worlds: VecDeque::new(),
        }
    }

    pub fn record(&mut self, world: &dyn AnyWorld) {
        // A power of two, so that peers whose worlds differ in size still keep ticks in common.
        let stride = (world.entity_count() * self.span as usize)
            .div_ceil(MOST_ENTITIES)
            .next_power_of_two();
        if !world.tick().is_every(stride as u32) {
            return;
        }
        let mut spare = None;
        while let Some(old) = self
            .worlds
            .pop_front_if(|old| world.tick().since(old.tick()) >= self.span)
        {
            spare = Some(old);
        }
        self.worlds.push_back(copy_into(spare, world));
    }

    pub fn worlds(&self) -> impl Iterator<Item = &dyn AnyWorld> {
        self.worlds.iter().map(|world| &**world)
    }
}
