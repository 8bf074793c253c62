//! Comparing two recordings of a match.

use std::collections::BTreeSet;

use instep_core::state::Value;
use instep_core::{Difference, Mismatch, Rules, Seat, Tick, TickInput, TickOutput};

use crate::error::contained;
use crate::playable::Playable;
use crate::{Cause, Parting, Playback, Progress, Replay, ReplayError, Side};

/// Finds where two recordings first differ; `None` if they agree on all the ticks that both have.
///
/// Without `rules` that play both, this reads only what the files store, each by its own layout.
pub fn diff(
    a: &Replay,
    b: &Replay,
    rules: Option<&Rules>,
    progress: Progress<'_>,
) -> Result<Option<Parting>, ReplayError> {
    // With a field gone, a world that is played cannot be held against one that is stored.
    let plays = |replay, rules| Playable::new(replay, rules).is_ok_and(|it| it.gone().is_none());
    let rules =
        rules.filter(|rules| a.identity() == b.identity() && plays(a, rules) && plays(b, rules));
    let pair = Pair { a, b, rules };
    let (last_agreed, hashes_part) = pair.compare_hashes(Tick::MAX);
    let inputs_part = pair.compare_inputs(hashes_part.unwrap_or(Tick::MAX), progress);
    let mut parting = match (inputs_part, hashes_part) {
        (Some((tick, differences)), _) => {
            let mut parting = Parting::new(tick, pair.compare_hashes(tick - 1).0, Cause::Inputs);
            parting.found(tick, differences);
            parting
        }
        (None, Some(tick)) => Parting::new(tick, last_agreed, Cause::State),
        (None, None) if last_agreed.is_some() => return Ok(None),
        (None, None) => return pair.compare_last_common_tick(),
    };
    let rough = parting.clone();
    match pair.narrow(&mut parting) {
        Err(ReplayError::PlaysDifferently { tick }) => {
            parting = rough;
            parting.plays_differently = Some(tick);
            Pair { a, b, rules: None }.narrow(&mut parting)?;
        }
        narrowed => narrowed?,
    }
    pair.diagnose(&mut parting);
    Ok(Some(parting))
}

struct Pair<'a> {
    a: &'a Replay,
    b: &'a Replay,
    rules: Option<&'a Rules>,
}

impl Pair<'_> {
    /// The last tick on which the hashes are equal, and the first on which they are not.
    fn compare_hashes(&self, until: Tick) -> (Option<Tick>, Option<Tick>) {
        let mut last_agreed = None;
        for (tick, hash) in self.a.all_hashes().take_while(|(tick, _)| *tick <= until) {
            match self.b.hash(tick) {
                Some(other) if other == hash => last_agreed = Some(tick),
                Some(_) => return (last_agreed, Some(tick)),
                None => {}
            }
        }
        (last_agreed, None)
    }

    fn compare_inputs(
        &self,
        until: Tick,
        progress: Progress<'_>,
    ) -> Option<(Tick, Vec<Difference>)> {
        let (first, mut found) = (self.a.first_tick(), None);
        let total = self.a.last_tick().min(until).since(first);
        for stretch in self.a.stretches() {
            self.a
                .visit_inputs(stretch, stretch.shown_from, until, |tick, ours| {
                    if tick.is_every(1024) {
                        progress(tick.since(first), total);
                    }
                    found = (self.b.input(tick).filter(|theirs| theirs != ours))
                        .map(|theirs| (tick, self.input_differences(ours, &theirs)))
                        .filter(|(_, differences)| !differences.is_empty());
                    found.is_none()
                });
            if found.is_some() {
                break;
            }
        }
        found
    }

    fn input_differences(&self, ours: &TickInput, theirs: &TickInput) -> Vec<Difference> {
        let mut seats = BTreeSet::new();
        for input in [ours, theirs] {
            seats.extend(input.inputs().map(|(seat, _)| seat));
            seats.extend(input.changes().iter().map(|(seat, _)| seat));
        }
        let compare = |seat| {
            let (a, b) = (
                seat_value(self.a, ours, seat),
                seat_value(self.b, theirs, seat),
            );
            Difference::between(&format!("Seat#{seat}"), Some(&a), Some(&b))
        };
        seats.into_iter().flat_map(compare).collect()
    }

    /// For files that overlap without a hash in common, such as a save and its match.
    fn compare_last_common_tick(&self) -> Result<Option<Parting>, ReplayError> {
        let tick = self.a.last_tick().min(self.b.last_tick());
        let differences = self.differences(tick).map_err(|error| match error {
            ReplayError::PlaysDifferently { .. } => error,
            _ => ReplayError::NothingInCommon,
        })?;
        Ok((!differences.is_empty()).then(|| {
            let mut parting = Parting::new(tick, None, Cause::State);
            parting.found(tick, differences);
            self.diagnose(&mut parting);
            parting
        }))
    }

    fn differences(&self, tick: Tick) -> Result<Vec<Difference>, ReplayError> {
        Ok(self
            .a
            .dump(tick, self.rules)?
            .diff(&self.b.dump(tick, self.rules)?))
    }

    /// Finds the fields, at the earliest tick at which both worlds can be had and differ.
    fn narrow(&self, parting: &mut Parting) -> Result<(), ReplayError> {
        let (a, b) = (self.a, self.b);
        let stored = a
            .stored_ticks()
            .find(|&tick| tick >= parting.tick && b.is_stored(tick));
        let tick = match (self.rules, stored) {
            (_, Some(tick)) if parting.is_exact() && tick == parting.tick => Some(tick),
            (Some(rules), _) => self.play_both(rules, parting, stored)?.or(stored),
            (None, _) => stored,
        };
        match tick {
            Some(tick) if parting.cause != Cause::Inputs || tick == parting.tick => {
                parting.found(tick, self.differences(tick)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// Plays both files from where they last agreed until their worlds differ. That narrows the
    /// tick when either file stores the worlds around it.
    fn play_both(
        &self,
        rules: &Rules,
        parting: &mut Parting,
        until: Option<Tick>,
    ) -> Result<Option<Tick>, ReplayError> {
        let start = parting.last_agreed.unwrap_or(parting.tick);
        let mut a = Playback::starting_at(self.a, rules, start)?;
        let mut b = Playback::starting_at(self.b, rules, start)?;
        while a.tick() == b.tick() && until.is_none_or(|until| a.tick() <= until) {
            let tick = a.tick();
            let known = self.a.is_stored(tick) || self.b.is_stored(tick);
            let equal = a.source().hash(a.world()) == b.source().hash(b.world());
            // Two replayed worlds can differ only by a fault of this run, which is not the question.
            if !equal && (known || parting.cause == Cause::Inputs && tick >= parting.tick) {
                parting.tick = parting.tick.min(tick);
                return Ok(Some(tick));
            }
            if equal && tick < parting.tick && (known || parting.cause == Cause::Inputs) {
                parting.last_agreed = Some(tick);
            }
            if !(a.step()? && b.step()?) {
                break;
            }
        }
        Ok(None)
    }

    fn diagnose(&self, parting: &mut Parting) {
        let at_start = |found: &Difference| {
            found.entity == "World"
                && ["seed", "settings"]
                    .iter()
                    .any(|f| found.field.starts_with(f))
        };
        parting.cause = match self.a.identity().check(self.b.identity()) {
            _ if parting.differences.iter().any(at_start) => Cause::Start,
            _ if parting.cause == Cause::Inputs => Cause::Inputs,
            Err(Mismatch::Assets) => Cause::Assets,
            Err(_) => Cause::Rules,
            Ok(()) => Cause::State,
        };
        let faithful = self.rules.filter(|_| parting.plays_differently.is_none());
        parting.explain(self.a, faithful);
        if parting.cause == Cause::State {
            parting.reproduced = self.reproduced(parting);
        }
    }

    fn reproduced(&self, parting: &Parting) -> Option<Side> {
        let playback = Playback::starting_at(self.a, self.rules?, parting.last_agreed?).ok()?;
        let (mut world, mut output) = (playback.world().duplicate(), TickOutput::default());
        while world.tick() < parting.tick {
            let input = playback.input(world.tick().next())?;
            contained(|| world.step(&input, &mut output)).ok()?;
        }
        let computed = playback.source().hash(&*world)?;
        let agrees = |replay: &Replay| replay.hash(parting.tick).map(|hash| hash == computed);
        match (agrees(self.a), agrees(self.b)) {
            (Some(true), _) => Some(Side::A),
            (_, Some(true)) => Some(Side::B),
            _ => None,
        }
    }
}

/// All that `seat` brings to a tick, in a form that can be compared by field.
fn seat_value(replay: &Replay, input: &TickInput, seat: Seat) -> Value {
    let own = input.changes().iter().filter(|(own, _)| *own == seat);
    let changes = own
        .map(|(_, change)| Value::String(format!("{change:?}")))
        .collect();
    let held = replay
        .seat_input(input, seat)
        .map(|held| ("input".into(), held));
    let fields = [("changes".into(), Value::List(changes))]
        .into_iter()
        .chain(held);
    Value::Struct("Seat".into(), fields.collect())
}
