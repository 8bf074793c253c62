//! One tick of physics, for any game.
//!
//! Bodies are copied into slots. `pairs` finds those that may meet, `contact` and `seam` where
//! they do. Islands in which something presses go to rapier, in `solver`, and then `bounce`;
//! all else flies free. `touches` works out what begins and ends.

mod bounce;
mod contact;
mod islands;
mod pairs;
mod proxy;
mod seam;
mod slot;
mod solver;
mod touches;

use std::cell::Cell;
use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use instep_core::AnyId;
use rapier2d_f64::math::Vector;

use self::contact::Contact;
use self::islands::Islands;
use self::pairs::Pairs;
use self::slot::Slot;
pub(crate) use self::touches::Event;
use self::touches::Touches;
use crate::float::vector;
use crate::{Body, Space};

thread_local! {
    /// Allocations only: every list in it is emptied before use.
    static SPARE: Cell<Option<Box<Step>>> = const { Cell::new(None) };
}

/// The lengths and times of a step, in the game's units.
#[derive(Clone, Copy, Default)]
struct Scale {
    seconds: f64,
    metre: f64,
    gravity: Vector,
}

impl Scale {
    /// Bodies this near are in contact, and stay touching once they have touched.
    fn margin(self) -> f64 {
        0.02 * self.metre
    }

    /// An overlap this small is left alone, and a gap this small is a touch.
    fn slop(self) -> f64 {
        0.005 * self.metre
    }

    fn top_speed(self) -> f64 {
        1000.0 * self.metre
    }

    /// rapier's own limit, so that a body spins alike whether or not it touches anything.
    fn top_spin(self) -> f64 {
        FRAC_PI_4 / self.seconds
    }
}

#[doc(hidden)]
#[derive(Default)]
pub struct Step {
    scale: Scale,
    slots: Vec<Slot>,
    pairs: Pairs,
    contacts: Vec<Contact>,
    islands: Islands,
    touches: Touches,
}

impl Step {
    pub(crate) fn begin(space: &Space, tick_rate: u32) -> Box<Self> {
        let mut step = SPARE.take().unwrap_or_default();
        step.scale = Scale {
            seconds: 1.0 / f64::from(tick_rate),
            metre: space.metre.to_f64(),
            gravity: vector(space.gravity),
        };
        step.slots.clear();
        step.contacts.clear();
        step.touches.clear();
        step
    }

    /// Gives a body the next slot. The bodies of one kind come together, in order of id.
    pub(crate) fn add(&mut self, id: AnyId, body: &Body) {
        self.slots.push(Slot::new(id, body, self.scale));
        self.touches.remember(&body.contacts);
    }

    pub(crate) fn run(&mut self, space: &Space) {
        let Self {
            scale,
            slots,
            pairs,
            contacts,
            islands,
            touches,
        } = self;
        for &(first, second) in pairs.find(slots) {
            contacts.extend(Contact::between(slots, first, second, *scale));
        }
        if let Some(terrain) = &space.terrain {
            for slot in 0..slots.len() {
                Contact::with_walls(slots, slot, terrain, *scale, contacts);
            }
        }
        touches.recall_impulses(contacts);
        islands.mark_pressed(slots, contacts, *scale);
        let bounces = bounce::expected(slots, contacts);
        solver::solve(slots, contacts, *scale);
        bounce::apply(bounces, slots, contacts);
        if let Some(terrain) = &space.terrain {
            let at_risk = slots
                .iter_mut()
                .filter(|slot| slot.solved || slot.is_fast());
            at_risk.for_each(|slot| slot.stop_short_of(terrain));
        }
        touches.update(slots, contacts, *scale);
    }

    /// Those of `slots` whose bodies have anything to [`write`](Self::write).
    pub(crate) fn changed(&self, slots: Range<usize>) -> impl Iterator<Item = (usize, AnyId)> {
        let changed = |&slot: &usize| !self.slots[slot].is_idle() || self.touches.differ(slot);
        slots
            .filter(changed)
            .map(|slot| (slot, self.slots[slot].id))
    }

    pub(crate) fn write(&self, slot: usize, body: &mut Body) {
        self.slots[slot].write(body, self.scale);
        body.contacts.clear();
        body.contacts.extend_from_slice(self.touches.of(slot));
    }

    /// Puts what one body hears in the order of the `rank` of the others' kinds.
    pub(crate) fn sort_events(&mut self, rank: &dyn Fn(AnyId) -> u16) {
        self.touches.sort_events(rank);
    }

    /// What began and ended for the bodies in `slots`, in their order.
    pub(crate) fn events(&self, slots: Range<usize>) -> &[(AnyId, Event)] {
        self.touches.events(slots)
    }

    pub(crate) fn recycle(self: Box<Self>) {
        SPARE.set(Some(self));
    }
}
