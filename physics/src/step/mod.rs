//! One tick of physics, for any game.
//!
//! Bodies are copied into slots. `pairs` finds those that may meet, and `narrow` their contacts: each
//! is a `patch` between two `hull`s, which `seams` rids of ghosts. `islands` in which something
//! presses, or that have `joints`, go to the `solver`; all else flies free. `touches` works out what
//! begins and ends. `first` is how the first edition did it.

mod contact;
mod first;
mod hull;
mod islands;
mod joints;
mod narrow;
mod pairs;
mod patch;
mod seams;
mod slot;
mod solver;
mod touches;

use std::cell::Cell;
use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use instep_core::{AnyId, Edition};
use rapier2d_f64::math::Vector;

use self::contact::Contact;
use self::islands::Islands;
use self::joints::Joints;
use self::pairs::Pairs;
use self::seams::Seams;
use self::slot::Slot;
use self::solver::Solver;
pub(crate) use self::touches::Event;
use self::touches::Touches;
use crate::float::vector;
use crate::{Body, Space, Terrain};

/// How often in a tick a blow can send a body against something that was not on its path.
const MOST_DETOURS: u32 = 3;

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

    /// A gap this small is none.
    fn hair(self) -> f64 {
        0.0005 * self.metre
    }

    fn top_speed(self) -> f64 {
        1000.0 * self.metre
    }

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
    /// The bodies and parts of contacts that need not be found again.
    known: Vec<(usize, Option<usize>, [usize; 2])>,
    seams: Seams,
    joints: Joints,
    islands: Islands,
    solver: Solver,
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
        step.joints.clear();
        step.touches.clear();
        step
    }

    /// Gives a body the next slot. The bodies of one kind come together, in order of id.
    pub(crate) fn add(&mut self, id: AnyId, body: &Body) {
        self.joints.add(self.slots.len(), &body.joints);
        self.slots.push(Slot::new(id, body, self.scale));
        self.touches.remember(&body.contacts);
    }

    pub(crate) fn run(&mut self, space: &Space, edition: Edition) {
        let (scale, terrain) = (self.scale, space.terrain.as_ref());
        match edition {
            Edition::First => first::run(self, terrain),
            _ => self.advance(terrain),
        }
        if let Some(terrain) = terrain {
            let at_risk = (self.slots.iter_mut()).filter(|slot| slot.solved || slot.is_fast());
            at_risk.for_each(|slot| slot.stop_short_of(terrain));
        }
        let slots = &self.slots;
        let is_sensed = |contact: &Contact| match edition {
            Edition::First => contact.least_gap(slots, scale) <= 0.0,
            _ => (contact.patch.points().iter())
                .any(|it| it.gap.min(contact.gap_left(slots, it)) <= 0.0),
        };
        self.touches.update(slots, &self.contacts, scale, is_sensed);
    }

    /// Finds the contacts and solves them, and again for bodies that this sends another way.
    fn advance(&mut self, terrain: Option<&Terrain>) {
        let scale = self.scale;
        self.joints.link(&self.slots);
        for detours in 0..=MOST_DETOURS {
            let fresh = self.contacts.len();
            self.find_contacts(terrain);
            let (slots, contacts, links) = (
                &mut self.slots[..],
                &mut self.contacts[..],
                &mut self.joints.links[..],
            );
            self.islands
                .mark_pressed(slots, contacts, links, |index, contact, slots| {
                    let closes = |point| contact.gap_left(slots, point) < -scale.slop();
                    match detours {
                        0 => contact.presses(slots, scale),
                        _ => index >= fresh && contact.patch.points().iter().any(closes),
                    }
                });
            let mut islands = self.islands.pressed().peekable();
            if islands.peek().is_none() {
                break;
            }
            self.solver.solve(islands, slots, contacts, links, scale);
            if !(slots.iter_mut()).fold(false, |any, slot| slot.check_path(scale) | any) {
                break;
            }
        }
    }

    /// Those of `slots` whose bodies have anything to [`write`](Self::write).
    pub(crate) fn changed(&self, slots: Range<usize>) -> impl Iterator<Item = (usize, AnyId)> {
        let changed = |&slot: &usize| {
            !self.slots[slot].is_idle() || self.touches.differ(slot) || self.joints.any_of(slot)
        };
        slots
            .filter(changed)
            .map(|slot| (slot, self.slots[slot].id))
    }

    pub(crate) fn write(&self, slot: usize, body: &mut Body) {
        self.slots[slot].write(body, self.scale);
        self.joints.write(slot, &mut body.joints);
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
