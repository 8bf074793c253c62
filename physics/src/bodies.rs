//! The thin generic layer between a game's kinds and the step, which compiles once.

use std::ops::Range;

use instep_core::{AnyId, Cx, Edition, Game, KindList, KindVisitor, Names, Phase, Phases, World};
use smallvec::SmallVec;

use crate::step::{Event, Step};
use crate::{Body, Physical};

/// A tuple of kinds of [`Physical`] entity, such as `(Car, Cone)` or `(Ball,)`, in any order. It
/// holds up to 24, which may be [`Group`](instep_core::Group)s. None may come twice:
///
/// ```compile_fail,E0080
/// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
/// # use court::*;
/// Scenario::<Court>::new().debug_lines::<(Ball, Ball)>(&Space::new(), |_, _, _| {});
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of physical entities of `{G}`",
    note = "name the kinds as `(Car, Cone)`, or one as `(Ball,)`"
)]
pub trait Bodies<G: Game>: KindList<BodyKinds<G>> {}

impl<G: Game, T: KindList<BodyKinds<G>>> Bodies<G> for T {}

type Visit<'a> = &'a mut dyn FnMut(AnyId, &Body);

struct BodyKind<G: Game> {
    name: &'static str,
    visit: fn(&World<G>, Visit<'_>),
    write: fn(&mut Phases<'_, G>, &Step, usize) -> Range<usize>,
    tell: fn(&mut Cx<'_, G>, &[(AnyId, Event)]),
    /// Where its bodies are in the step, once they are written.
    slots: Range<usize>,
}

#[doc(hidden)]
pub struct BodyKinds<G: Game>(SmallVec<[BodyKind<G>; 8]>);

impl<G: Game, E: Physical<G>> KindVisitor<E> for BodyKinds<G> {
    fn visit(&mut self) {
        self.0.push(BodyKind {
            name: E::NAME,
            visit: |world, visit| {
                (world.all::<E>()).for_each(|(id, entity)| visit(id.any(), entity.body()));
            },
            write: write::<G, E>,
            tell: tell::<G, E>,
            slots: 0..0,
        });
    }
}

impl<G: Game> BodyKinds<G> {
    /// In order of name, as the order of the bodies bears on what the solver gives.
    pub(crate) fn of<B: Bodies<G>>(world: &World<G>) -> Self {
        const {
            assert!(B::NAMES.are_distinct(), "a kind of body is named twice");
        }
        let mut kinds = Self(SmallVec::new());
        B::accept(&mut kinds);
        if world.edition() != Edition::First {
            kinds.0.sort_unstable_by_key(|kind| kind.name);
        }
        kinds
    }

    pub(crate) fn visit(&self, world: &World<G>, visit: Visit<'_>) {
        self.0.iter().for_each(|kind| (kind.visit)(world, visit));
    }

    /// Hands out the results of `step`.
    pub(crate) fn finish(&mut self, phases: &mut Phases<'_, G>, step: &mut Step) {
        let mut first = 0;
        for kind in &mut self.0 {
            kind.slots = (kind.write)(phases, step, first);
            first = kind.slots.end;
        }
        step.sort_events(&|id| phases.world().rank_of(id));
        match phases.world().edition() {
            Edition::First => (self.0.chunks(1)).for_each(|kind| phases.run(Tell(kind, step))),
            _ => phases.run(Tell(&self.0, step)),
        }
    }
}

/// The phase in which some kinds hear of their touches.
struct Tell<'a, G: Game>(&'a [BodyKind<G>], &'a Step);

impl<G: Game> Phase<G, Step> for Tell<'_, G> {
    const KINDS: Names = Names::Many(&[]);

    fn run(self, cx: &mut Cx<'_, G>) {
        let Self(kinds, step) = self;
        for kind in kinds {
            (kind.tell)(cx, step.events(kind.slots.clone()));
        }
    }
}

/// Hands its results to one kind, whose slots begin at `first`, and returns those slots.
fn write<G: Game, E: Physical<G>>(
    phases: &mut Phases<'_, G>,
    step: &Step,
    first: usize,
) -> Range<usize> {
    let slots = first..first + phases.world().all::<E>().len();
    for (slot, id) in step.changed(slots.clone()) {
        phases.change(id.typed(), |entity: &mut E| {
            step.write(slot, entity.body_mut())
        });
    }
    slots
}

fn tell<G: Game, E: Physical<G>>(cx: &mut Cx<'_, G>, events: &[(AnyId, Event)]) {
    for own in events.chunk_by(|a, b| a.0 == b.0) {
        cx.run_for([own[0].0.typed()], |entity: &mut E, cx| {
            for (_, event) in own {
                match *event {
                    Event::Touched(touch) => entity.touched(touch, cx),
                    Event::Separated(other) => entity.separated(other, cx),
                }
            }
        });
    }
}
