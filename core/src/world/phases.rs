//! The order of work within a tick.

use std::collections::BTreeMap;
use std::mem;

use super::kinds::{Names, kind_of};
use super::running::run_awake;
use super::staging::StepBuffers;
use crate::{
    AnyId, Cx, Edition, Entity, Game, Hook, Id, Seat, SeatChange, TickInput, TickOutput, World,
};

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
    buffers: &'a mut StepBuffers,
    output: &'a mut TickOutput,
    next_pass: u32,
}

impl<'a, G: Game> Phases<'a, G> {
    pub(super) fn new(
        world: &'a mut World<G>,
        buffers: &'a mut StepBuffers,
        output: &'a mut TickOutput,
    ) -> Self {
        Self {
            world,
            buffers,
            output,
            next_pass: 0,
        }
    }

    /// Runs [`Entity::tick`] of every entity, as one phase.
    pub fn tick_all(&mut self) {
        self.next_phase(|cx| {
            let world = cx.world();
            for (kind, table) in world.schema.kinds.iter().zip(&world.tables) {
                if table.awake_len() > 0 {
                    (kind.tick)(cx);
                }
            }
        });
    }

    /// Runs a method of one kind of entity as a phase, `phases.run(Fighter::walk)`, or methods of
    /// several kinds at once, `phases.run((Fighter::strike, Fireball::strike))`.
    pub fn run<Marker>(&mut self, phase: impl Phase<G, Marker>) {
        self.next_phase(|cx| phase.run(cx));
    }

    /// Runs a phase for just the entities with these ids, once each, even if they are at
    /// rest. For systems such as physics.
    pub fn run_for<E: Entity<G>>(
        &mut self,
        ids: impl IntoIterator<Item = Id<E>>,
        act: impl FnMut(&mut E, &mut Cx<'_, G>),
    ) {
        self.next_phase(|cx| cx.run_for(ids, act));
    }

    /// Changes an entity between phases, unless it is gone or frozen by culling. For systems such
    /// as physics.
    #[inline]
    pub fn change<E: Entity<G>, R>(
        &mut self,
        id: Id<E>,
        change: impl FnOnce(&mut E) -> R,
    ) -> Option<R> {
        let table = &mut self.world.tables[kind_of::<G, E>()];
        let row = table.live_row(id.any())?;
        let result = change(&mut table.rows_mut().typed_mut()[row]);
        table.changed(row);
        Some(result)
    }

    /// The world as the last phase left it.
    pub fn world(&self) -> &World<G> {
        self.world
    }

    pub(super) fn start(&mut self) {
        self.as_hook(AnyId::default(), 0, G::start);
    }

    pub(super) fn take_input(&mut self, input: &TickInput) {
        let mut runs = BTreeMap::new();
        for (seat, change) in input.changes() {
            if self.world.seats.allows(*seat, change) {
                self.change_seat(*seat, change, &mut runs);
            }
        }
        self.world.seats.push_inputs(input);
    }

    /// `runs` has how often each hook has run on this tick.
    fn change_seat(&mut self, seat: Seat, change: &SeatChange, runs: &mut BTreeMap<u32, u64>) {
        let (number, hook): (u32, fn(Seat, &mut Hook<'_, G>)) = match change {
            SeatChange::Joined { .. } => (1, G::joined),
            SeatChange::Away => (2, G::away),
            SeatChange::Returned => (3, G::returned),
            SeatChange::Left => (4, G::left),
            SeatChange::Rekeyed(_) => return self.world.seats.apply(seat, change),
        };
        // A second run as the same actor would spawn with the ids of the first.
        let number = u32::from(seat.get()) * 8 + number;
        let runs = runs.entry(number).or_default();
        let actor = AnyId::from_bits(*runs << 8 | u64::from(seat.get()));
        *runs += u64::from(self.world.edition != Edition::First);
        // A hook can always read its player: one who leaves is forgotten only afterwards.
        if *change == SeatChange::Left {
            self.as_hook(actor, number, |cx| hook(seat, cx));
            self.world.seats.apply(seat, change);
        } else {
            self.world.seats.apply(seat, change);
            self.as_hook(actor, number, |cx| hook(seat, cx));
        }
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
        hook.acting_as(actor, std::ptr::null::<()>());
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
        Cx::new(self.world, self.buffers, self.output, pass)
    }

    fn finish(&mut self, pass: u32) {
        self.buffers.commit(&mut self.world.tables);
        let mut kinds = mem::take(&mut self.buffers.delivering);
        for round in 1..=MAIL_ROUNDS + 1 {
            self.buffers.close_mail(&mut kinds);
            if kinds.is_empty() {
                break;
            }
            for &kind in &kinds {
                match round {
                    ..=MAIL_ROUNDS => {
                        (self.world.schema.kinds[kind].deliver)(&mut self.cx(pass + round))
                    }
                    _ => self.output.endless_mail = Some(self.buffers.mail[kind].closed[0].0),
                }
            }
            self.buffers.commit(&mut self.world.tables);
        }
        self.buffers.delivering = kinds;
    }
}

/// What [`Phases::run`] takes: a function `fn(&mut E, &mut Cx<G>)` of an entity, or a tuple of up
/// to eight, which may be tuples themselves. Two for one kind do not compile, as one would undo the
/// other:
///
/// ```compile_fail,E0080
/// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
/// # use arena::*;
/// fn tick(phases: &mut Phases<Arena>) {
///     phases.run((<Ship as Entity<Arena>>::tick, <Ship as Entity<Arena>>::tick));
/// }
/// # std::hint::black_box(tick as fn(&mut Phases<Arena>));
/// ```
#[diagnostic::on_unimplemented(
    message = "this is not a phase of `{G}`",
    note = "a phase is a method `fn(&mut self, cx: &mut Cx<{G}>)` of an entity, or a tuple of them"
)]
pub trait Phase<G: Game, Marker> {
    #[doc(hidden)]
    const KINDS: Names;

    #[doc(hidden)]
    fn run(self, cx: &mut Cx<'_, G>);
}

impl<G: Game, E: Entity<G>, F: Fn(&mut E, &mut Cx<'_, G>)> Phase<G, fn(E)> for F {
    const KINDS: Names = Names::One(E::NAME);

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
            const KINDS: Names = Names::Many(&[$first::KINDS, $($part::KINDS),*]);

            #[allow(non_snake_case, reason = "the values are named after their types")]
            fn run(self, cx: &mut Cx<'_, G>) {
                const {
                    assert!(Self::KINDS.are_distinct(), "a kind is named twice in one phase: run two phases");
                }
                let ($first, $($part),*) = self;
                $first.run(cx);
                $($part.run(cx);)*
            }
        }

        tuples_are_phases!($($part $marker)*);
    };
}

tuples_are_phases!(A MA B MB C MC D MD E ME F MF H MH I MI);
