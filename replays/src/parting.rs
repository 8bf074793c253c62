//! Where and why two runs of a match part.

use std::collections::{BTreeMap, BTreeSet};

use instep_core::state::Value;
use instep_core::{AnyId, Difference, GameLayout, Rules, Seat, SentMessage, Tick, TickOutput};
use serde::Serialize;

use crate::Replay;
use crate::error::contained;
use crate::playable::Playable;

/// How many ticks of input before a parting are reported.
const LEAD_UP: u32 = 4;

/// Where two runs of a match part, and what led there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parting {
    /// The first tick known to differ.
    pub tick: Tick,
    /// The last tick before it known to be equal. If that is not the very tick before, the worlds
    /// between them were not kept, and the runs may have parted there.
    pub last_agreed: Option<Tick>,
    /// What parted first.
    pub cause: Cause,
    /// The tick of the `differences`: `tick`, or the first after it at which both worlds are known.
    pub differences_at: Option<Tick>,
    /// Every field that differs.
    pub differences: Vec<Difference>,
    /// Each seat's input shortly before `tick`, and how it changed up to there.
    pub inputs: Vec<InputChange>,
    /// What the entities that differ sent and received on `tick`, when it is played again.
    pub messages: Vec<Message>,
    /// The run that this build agrees with when it plays `tick` again, if just one.
    pub reproduced: Option<Side>,
    /// A tick on which this build misses a stored hash of one of the runs, if it came upon one.
    /// Only what the files store was then compared.
    pub plays_differently: Option<Tick>,
}

/// What parted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The builds have another game, version of the rules, tick rate or fields.
    Rules,
    /// The builds have other assets.
    Assets,
    /// The matches started from another seed or other settings.
    Start,
    /// The players or their inputs differ.
    Inputs,
    /// The same inputs gave another result.
    State,
}

/// One of two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The first.
    A,
    /// The second.
    B,
}

/// A seat's input from some tick on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputChange {
    /// The first tick with this input.
    pub tick: Tick,
    /// Whose it is.
    pub seat: Seat,
    /// The input.
    pub input: Value,
}

/// A message between two entities.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// The sender's name.
    pub from: String,
    /// The receiver's name.
    pub to: String,
    /// What was sent.
    pub message: Value,
}

impl Parting {
    pub(crate) fn new(tick: Tick, last_agreed: Option<Tick>, cause: Cause) -> Self {
        let (differences, inputs, messages) = Default::default();
        let (differences_at, reproduced) = (None, None);
        Self {
            tick,
            last_agreed,
            cause,
            differences_at,
            differences,
            inputs,
            messages,
            reproduced,
            plays_differently: None,
        }
    }

    /// Whether the runs are known to be equal on the tick before.
    pub fn is_exact(&self) -> bool {
        self.tick == Tick::ZERO || self.last_agreed == Some(self.tick - 1)
    }

    pub(crate) fn found(&mut self, tick: Tick, differences: Vec<Difference>) {
        self.differences_at = Some(tick);
        self.differences.extend(differences);
    }

    /// Adds the inputs and the messages that led here, as `replay` has them.
    pub(crate) fn explain(&mut self, replay: &Replay, rules: Option<&Rules>) {
        let mut held = BTreeMap::new();
        for tick in ((self.tick - LEAD_UP).get()..=self.tick.get()).map(Tick::new) {
            let given = replay.input(tick).unwrap_or_default();
            let seats: BTreeSet<_> = given
                .inputs()
                .map(|(seat, _)| seat)
                .chain(held.keys().copied())
                .collect();
            for seat in seats {
                if let Some(input) = replay.seat_input(&given, seat)
                    && held.insert(seat, input.clone()).as_ref() != Some(&input)
                {
                    self.inputs.push(InputChange { tick, seat, input });
                }
            }
        }
        if let Some(rules) = rules {
            self.messages = messages_about(&self.differences, replay, rules, self.tick);
        }
    }
}

/// What the entities in `differences` send and receive on `tick`, when it is played again.
pub(crate) fn messages_about(
    differences: &[Difference],
    replay: &Replay,
    rules: &Rules,
    tick: Tick,
) -> Vec<Message> {
    if differences.is_empty() {
        return Vec::new();
    }
    let differs = |name: &String| differences.iter().any(|found| found.entity == *name);
    (messages(replay, rules, tick).iter().flatten())
        .filter_map(|sent| describe(rules.layout(), sent))
        .filter(|message| differs(&message.from) || differs(&message.to))
        .collect()
}

fn messages(replay: &Replay, rules: &Rules, tick: Tick) -> Option<Vec<SentMessage>> {
    let source = Playable::new(replay, rules).ok()?;
    let mut world = source.unchecked_world(tick - 1).ok()?;
    let mut output = TickOutput::default();
    output.messages = Some(Vec::new());
    let input = replay.input(tick)?;
    contained(|| source.step(&mut *world, &input, &mut output)).ok()?;
    output.messages
}

pub(crate) fn describe(layout: &GameLayout, sent: &SentMessage) -> Option<Message> {
    let message =
        Value::from_bytes(&layout.kinds.get(sent.to.kind()?)?.message, &sent.value).ok()?;
    Some(Message {
        from: name(layout, sent.from),
        to: name(layout, sent.to),
        message,
    })
}

/// An entity's name as a [`Difference`] gives it.
pub(crate) fn name(layout: &GameLayout, id: AnyId) -> String {
    let kind = id.kind().and_then(|kind| layout.kinds.get(kind));
    kind.map_or("World".into(), |kind| format!("{}{id}", kind.name))
}
