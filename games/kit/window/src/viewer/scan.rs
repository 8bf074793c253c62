//! Going through a whole replay a little in each frame, to know where something happens.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use instep_core::state::Value;
use instep_core::{AnyId, Rules, Tick, TickInput};
use instep_replay::{Playback, Replay, ReplayError};

/// A scan begins this long before the tick on show, and comes to the earlier ticks last.
const LEAD_SECONDS: u32 = 10;

type Look<T> = Box<dyn FnMut(&mut Playback, Tick) -> Result<Option<T>, ReplayError>>;

pub struct Scan<T> {
    /// What it has found so far.
    pub marks: BTreeMap<Tick, T>,
    playback: Playback,
    look: Look<T>,
    start: Tick,
    next: Tick,
    /// How often it has come to an end: that of the replay, and then its own start.
    laps: u8,
}

/// The answer to a search.
pub enum Found {
    At(Tick),
    Nowhere,
    NotYet,
}

impl<T> Scan<T> {
    pub fn new(
        replay: &Replay,
        rules: &Rules,
        around: Tick,
        look: impl FnMut(&mut Playback, Tick) -> Result<Option<T>, ReplayError> + 'static,
    ) -> Result<Self, ReplayError> {
        let start = (around - LEAD_SECONDS * rules.tick_rate()).max(replay.first_tick());
        Ok(Self {
            marks: BTreeMap::new(),
            playback: Playback::new(replay, rules)?,
            look: Box::new(look),
            start,
            next: start,
            laps: 0,
        })
    }

    /// Looks at one more tick, and tells whether there was one.
    pub fn work(&mut self) -> bool {
        let replay = self.playback.replay();
        let (first, end) = (
            replay.first_tick(),
            [replay.last_tick(), self.start]
                .get(self.laps as usize)
                .copied(),
        );
        let Some(end) = end else { return false };
        // What does not play as recorded is reported when it is to be shown.
        let looked = (self.next <= end).then(|| (self.look)(&mut self.playback, self.next).ok());
        match looked.flatten() {
            Some(mark) => {
                self.marks.extend(mark.map(|mark| (self.next, mark)));
                self.next = self.next.next().max(self.playback.tick());
            }
            None => {
                (self.laps, self.next) = (self.laps + 1, first);
                self.playback.seek(first).ok();
            }
        }
        true
    }

    fn has_covered(&self, ticks: RangeInclusive<Tick>) -> bool {
        let (is_late, is_passed) = (*ticks.start() >= self.start, *ticks.end() < self.next);
        match self.laps {
            0 => is_late && is_passed,
            1 => is_late || is_passed,
            _ => true,
        }
    }

    /// The nearest mark after `from`, or before it, that `is_wanted`.
    pub fn find(&self, from: Tick, is_forward: bool, is_wanted: impl Fn(&T) -> bool) -> Found {
        let (replay, wanted) = (self.playback.replay(), |it: &(&Tick, &T)| is_wanted(it.1));
        let (found, end) = match is_forward {
            true => (
                self.marks.range(from.next()..).find(wanted),
                replay.last_tick(),
            ),
            false => (self.marks.range(..from).rfind(wanted), replay.first_tick()),
        };
        let to = found.map_or(end, |(tick, _)| *tick);
        match found {
            _ if !self.has_covered(from.min(to)..=from.max(to)) => Found::NotYet,
            Some(_) => Found::At(to),
            None => Found::Nowhere,
        }
    }
}

/// What happened on a tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Activity {
    /// A bit for each variant of cue.
    pub cues: u64,
    /// A bit for each seat whose input has changed.
    pub inputs: u64,
    pub has_messages: bool,
}

/// The bit of a variant or a seat. Those past 63 share the last.
pub fn bit(position: impl Into<u32>) -> u64 {
    1 << position.into().min(63)
}

pub fn activity(
    replay: &Replay,
    rules: &Rules,
    around: Tick,
) -> Result<Scan<Activity>, ReplayError> {
    let mut before = TickInput::default();
    Scan::new(replay, rules, around, move |playback, tick| {
        playback.keep_messages();
        if playback.tick().next() != tick {
            playback.seek(tick - 1)?;
            before = playback.input(tick - 1).unwrap_or_default();
        }
        if playback.tick() >= tick || !playback.step()? {
            return Ok(None);
        }
        let (input, output) = (playback.input(tick).unwrap_or_default(), playback.output());
        let changed = input
            .inputs()
            .filter(|now| before.inputs().all(|was| was != *now));
        let activity = Activity {
            cues: output
                .cues
                .iter()
                .fold(0, |bits, cue| bits | bit(cue.variant)),
            inputs: changed.fold(0, |bits, (seat, _)| bits | bit(seat.get())),
            has_messages: output.messages.iter().flatten().next().is_some(),
        };
        before = input;
        Ok(Some(activity).filter(|it| *it != Activity::default()))
    })
}

/// A field from some tick on.
pub struct Sample {
    /// None if it is no number, or is not there.
    pub number: Option<f64>,
    /// False for the tick that a scan began on.
    pub is_change: bool,
}

pub fn field(
    replay: &Replay,
    rules: &Rules,
    around: Tick,
    (id, path): (AnyId, String),
) -> Result<Scan<Sample>, ReplayError> {
    let mut before: Option<(Tick, Option<Value>)> = None;
    Scan::new(replay, rules, around, move |playback, tick| {
        match playback.tick().next() == tick {
            true => _ = playback.step()?,
            false => playback.seek(tick)?,
        }
        let dump = playback.dump()?;
        let entity = dump.entities().find(|entity| entity.id == id);
        let value = entity.and_then(|entity| entity.value.at(&path));
        let was = before
            .replace((tick, value.cloned()))
            .filter(|(then, _)| *then < tick);
        let number = value.and_then(Value::number);
        Ok(match was {
            Some((_, was)) if was.as_ref() == value => None,
            was => Some(Sample {
                number,
                is_change: was.is_some(),
            }),
        })
    })
}
