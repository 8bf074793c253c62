//! The order of work within a tick.

use std::mem;

use super::staging::{Workbench, kinds_in, run_awake, run_each};
use crate::{AnyId, Cx, Entity, Game, Hook, Id, Seat, SeatChange, TickInput, TickOutput, World};

/// Messages may be answered, and the answers too, this many times after one phase.
const MAIL_ROUNDS: u32 = 63;
/// The passes of hooks are numbered apart, so that a join shifts nobody's ids or luck.
const HOOK_PASSES: u32 = 1 << 31;

/// Runs the phases of one tick, in [`Game::tick`]. After each, messages are delivered.
///
/// Run the same phases on every tick: ids and chance derive from a phase's place in the order.
#[doc(alias("schedule", "systems"))]
pub struct Phases<'a, G: Game> {
    world: &'a mut World<G>,
    workbench: &'a mut Workbench<G>,
    output: &'a mut TickOutput,
    next_pass: u32,
}

impl<'a, G: Game> Phases<'a, G> {
    pub(super) fn new(
        world: &'a mut World<G>,
        workbench: &'a mut Workbench<G>,
        output: &'a mut TickOutput,
    ) -> Self {
        Self {
            world,
            workbench,
            output,
            next_pass: 0,
        }
    }

    /// Runs [`Entity::tick`] of every entity, as one phase.
    pub fn tick_all(&mut self) {
        self.next_phase(|cx| {
            for kind in 0..cx.workbench.stagings.len() {
                cx.workbench.stagings[kind].ticker()(cx);
            }
        });
    }

    /// Runs a method of one kind of entity as a phase, `phases.run(Fighter::walk)`, or methods of
    /// several kinds at once, `phases.run((Fighter::strike, Fireball::strike))`.
    pub fn run<Marker>(&mut self, phase: impl Phase<G, Marker>) {
        self.next_phase(|cx| phase.run(cx));
    }

    /// Runs a phase for just the entities with these ids, which must be distinct, even if they are
    /// at rest. For systems such as physics.
    pub fn run_for<E: Entity<G>>(
        &mut self,
        ids: impl IntoIterator<Item = Id<E>>,
        act: impl FnMut(&mut E, &mut Cx<'_, G>),
    ) {
        self.next_phase(|cx| run_each(cx, ids.into_iter().map(Id::any), act));
    }

    /// Changes an entity between phases, unless it is gone or frozen by culling. For systems such
    /// as physics.
    #[inline]
    pub fn change<E: Entity<G>, R>(
        &mut self,
        id: Id<E>,
        change: impl FnOnce(&mut E) -> R,
    ) -> Option<R> {
        let table = self.world.table_mut::<E>();
        table
            .live_row(id.any())
            .map(|row| table.change(row, change))
    }

    /// The world as the last phase left it.
    pub fn world(&self) -> &World<G> {
        self.world
    }

    pub(super) fn start(&mut self) {
        self.hook(Seat::default(), 0, |_, hook| G::start(hook));
    }

    pub(super) fn take_input(&mut self, input: &TickInput) {
        for (seat, change) in input.changes() {
            if self.world.seats.allows(*seat, change) {
                self.change_seat(*seat, change);
            }
        }
        self.world.seats.push_inputs(input);
    }

    fn change_seat(&mut self, seat: Seat, change: &SeatChange) {
        let (number, hook): (u32, fn(Seat, &mut Hook<'_, G>)) = match change {
            SeatChange::Joined { .. } => (1, G::joined),
            SeatChange::Away => (2, G::away),
            SeatChange::Returned => (3, G::returned),
            SeatChange::Left => (4, G::left),
            SeatChange::Rekeyed(_) => return self.world.seats.apply(seat, change),
        };
        // A hook can always read its player: one who leaves is forgotten only afterwards.
        if *change == SeatChange::Left {
            self.hook(seat, number, hook);
            self.world.seats.apply(seat, change);
        } else {
            self.world.seats.apply(seat, change);
            self.hook(seat, number, hook);
        }
    }

    fn hook(&mut self, seat: Seat, number: u32, run: fn(Seat, &mut Hook<'_, G>)) {
        let actor = AnyId::from_bits(seat.get().into());
        self.as_hook(actor, u32::from(seat.get()) * 8 + number, |hook| {
            run(seat, hook)
        });
    }

    /// A hook for a test to set its scene in, numbered after the game's own.
    pub(crate) fn stage<R>(&mut self, actor: AnyId, run: impl FnOnce(&mut Hook<'_, G>) -> R) -> R {
        self.as_hook(actor, 5, run)
    }

    fn as_hook<R>(
        &mut self,
        actor: AnyId,
        number: u32,
        run: impl FnOnce(&mut Hook<'_, G>) -> R,
    ) -> R {
        let pass = HOOK_PASSES + number * (MAIL_ROUNDS + 1);
        let mut hook = Hook::new(self.cx(pass));
        hook.acting_as(actor);
        let result = run(&mut hook);
        self.finish(pass);
        result
    }

    #[inline]
    fn next_phase(&mut self, run: impl FnOnce(&mut Cx<'_, G>)) {
        let pass = self.next_pass;
        self.next_pass += MAIL_ROUNDS + 1;
        run(&mut self.cx(pass));
        self.finish(pass);
    }

    fn cx(&mut self, pass: u32) -> Cx<'_, G> {
        Cx::new(self.world, self.workbench, self.output, pass)
    }

    fn finish(&mut self, pass: u32) {
        self.workbench.commit(self.world);
        for round in 1..=MAIL_ROUNDS {
            if self.workbench.mailed == 0 {
                return;
            }
            let kinds = kinds_in(mem::take(&mut self.workbench.mailed));
            kinds
                .clone()
                .for_each(|kind| self.workbench.stagings[kind].close_mail());
            let mut cx = self.cx(pass + round);
            kinds.for_each(|kind| cx.workbench.stagings[kind].deliverer()(&mut cx));
            self.workbench.commit(self.world);
        }
        for kind in kinds_in(mem::take(&mut self.workbench.mailed)) {
            self.output.endless_mail = self.workbench.stagings[kind].discard_mail();
        }
    }
}

/// What [`Phases::run`] takes: a function `fn(&mut E, &mut Cx<G>)` of an entity, or a tuple of up
/// to eight, each for another kind.
#[diagnostic::on_unimplemented(
    message = "this is not a phase of `{G}`",
    note = "a phase is a method `fn(&mut self, cx: &mut Cx<{G}>)` of an entity, or a tuple of them"
)]
pub trait Phase<G: Game, Marker> {
    #[doc(hidden)]
    fn run(self, cx: &mut Cx<'_, G>);
}

impl<G: Game, E: Entity<G>, F: Fn(&mut E, &mut Cx<'_, G>)> Phase<G, fn(E)> for F {
    #[inline]
    fn run(self, cx: &mut Cx<'_, G>) {
        run_awake(cx, self);
    }
}

macro_rules! tuples_are_phases {
    ($last:ident $last_marker:ident) => {};
    ($first:ident $first_marker:ident $($part:ident $marker:ident)*) => {
        impl<G: Game, $first_marker, $($marker,)* $first: Phase<G, $first_marker>, $($part: Phase<G, $marker>),*>
            Phase<G, ($first_marker, $($marker),*)> for ($first, $($part),*)
        {
            #[allow(non_snake_case, reason = "the values are named after their types")]
            fn run(self, cx: &mut Cx<'_, G>) {
                let ($first, $($part),*) = self;
                $first.run(cx);
                $($part.run(cx);)*
            }
        }

        tuples_are_phases!($($part $marker)*);
    };
}

tuples_are_phases!(A MA B MB C MC D MD E ME F MF H MH I MI);
