//! One tick of physics, for any game.
//!
//! Bodies are copied into slots. `contact` finds where they meet each other on their way, and
//! `mesh` where they meet the terrain. Islands in which something presses, or that have a joint, go
//! to rapier, in `solver`; all else flies free. A body that this deflects looks again along its new
//! way. `bounce` follows, and `touches` works out what begins and ends.

mod bounce;
mod contact;
mod islands;
mod mesh;
mod patch;
mod proxy;
mod slot;
mod solver;
mod touches;

use std::cell::Cell;
use std::ops::Range;

use instep_core::AnyId;

use self::contact::Contact;
pub(crate) use self::slot::Slot;
pub(crate) use self::touches::Event;
use crate::float::{Vector, vector};
use crate::{Body, Joint, Space};

/// Bodies this near are in contact, and stay touching once they have touched.
const MARGIN: f64 = 0.02;
/// An overlap this small is left alone, and a gap this small is a touch.
const SLOP: f64 = 0.005;
const TOP_SPEED: f64 = 1000.0;
/// How often the solver runs at most: once, and again for what the deflected bodies then meet.
const PASSES: u32 = 3;

thread_local! {
    /// Allocations only: every list in it is emptied before use.
    static SPARE: Cell<Option<Box<Step>>> = const { Cell::new(None) };
}

/// A joint between two slots, or a slot and the world.
struct Tie {
    near: usize,
    far: Option<usize>,
    joint: Joint,
}

#[doc(hidden)]
#[derive(Default)]
pub struct Step {
    seconds: f64,
    gravity: Vector,
    slots: Vec<Slot>,
    ties: Vec<Tie>,
    contacts: Vec<Contact>,
}

impl Step {
    pub(crate) fn begin(space: &Space, tick_rate: u32) -> Box<Self> {
        let mut step = SPARE.take().unwrap_or_default();
        (step.seconds, step.gravity) = (1.0 / f64::from(tick_rate), vector(space.gravity));
        step
    }

    /// Gives a body the next slot. The bodies of one kind come together, in order of id.
    pub(crate) fn add(&mut self, id: AnyId, body: &Body) {
        let near = self.slots.len();
        self.ties.extend(body.joints.iter().map(|&joint| Tie {
            near,
            far: None,
            joint,
        }));
        self.slots
            .push(Slot::new(id, body, self.gravity, self.seconds));
    }

    /// `rank` is that of an entity's kind, in whose order a body hears of others.
    pub(crate) fn run(&mut self, space: &Space, rank: &dyn Fn(AnyId) -> u16) {
        self.find_far_ends();
        let Self {
            slots,
            ties,
            contacts,
            ..
        } = self;
        let terrain = space.terrain.as_ref();
        for pass in 0..PASSES {
            let known = contacts.len();
            contact::between_bodies(slots, ties, contacts);
            if let Some(terrain) = terrain {
                (0..slots.len()).for_each(|slot| mesh::contacts(slots, slot, terrain, contacts));
            }
            if pass > 0
                && !contacts[known..]
                    .iter()
                    .any(|contact| contact.presses(slots))
            {
                break;
            }
            islands::mark_pressed(slots, ties, contacts);
            solver::solve(slots, ties, contacts, self.seconds);
            if !slots.iter().any(|slot| slot.is_searching) {
                break;
            }
        }
        bounce::apply(slots, contacts, self.seconds);
        if let Some(terrain) = terrain {
            (slots.iter_mut().filter(|slot| slot.solved))
                .for_each(|slot| slot.stop_short_of(terrain));
        }
        touches::update(slots, contacts, rank);
    }

    /// Also drops the joints that hold nothing.
    fn find_far_ends(&mut self) {
        if self.ties.is_empty() {
            return;
        }
        let slots = &self.slots;
        let mut places = Vec::from_iter(slots.iter().map(|slot| slot.id).zip(0_usize..));
        places.sort_unstable();
        self.ties.retain_mut(|tie| {
            if let Some(id) = tie.joint.to.entity {
                match places.binary_search_by_key(&id, |place| place.0) {
                    Ok(at) if places[at].1 != tie.near => tie.far = Some(places[at].1),
                    _ => return false,
                }
            }
            tie.ends().any(|slot| slots[slot].is_dynamic())
        });
    }

    pub(crate) fn slots(&self, slots: Range<usize>) -> &[Slot] {
        &self.slots[slots]
    }

    pub(crate) fn write(&self, slot: &Slot, body: &mut Body) {
        slot.write(body, self.seconds);
    }

    pub(crate) fn recycle(mut self: Box<Self>) {
        self.slots.clear();
        self.ties.clear();
        self.contacts.clear();
        SPARE.set(Some(self));
    }
}

impl Tie {
    fn ends(&self) -> impl Iterator<Item = usize> + use<> {
        [self.near].into_iter().chain(self.far)
    }
}
