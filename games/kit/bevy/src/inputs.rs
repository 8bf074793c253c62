//! From Bevy's systems to the match.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use instep::{Encoded, Input, encode};

/// One-shot inputs past this many are dropped, so that a stalled match cannot pile them up.
const MOST_ACTS: usize = 64;

/// Runs once a frame, after Bevy has read the devices and before the match moves on. Its systems write
/// [`LocalInputs`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadInputs;

/// What the people at this screen, counted from 0, are doing. `I` is the game's `Input`.
#[derive(Resource, Debug, Default)]
pub struct LocalInputs<I: Input> {
    people: Vec<Person<I>>,
    /// While it is set, a match on this machine stands still, and a room goes on with nothing pressed.
    pub is_paused: bool,
}

#[derive(Debug, Default)]
struct Person<I> {
    held: I,
    acts: VecDeque<I>,
}

impl<I: Input> LocalInputs<I> {
    /// Has `person` play `input` on every tick from now on.
    pub fn hold(&mut self, person: usize, input: I) {
        self.person(person).held = input;
    }

    /// Has `person` play `input` on exactly one tick, however frames and ticks interleave: for a tap or
    /// an order. Several take a tick each.
    pub fn act(&mut self, person: usize, input: I) {
        let acts = &mut self.person(person).acts;
        if acts.len() < MOST_ACTS {
            acts.push_back(input);
        }
    }

    fn person(&mut self, index: usize) -> &mut Person<I> {
        let count = self.people.len().max(index + 1);
        self.people.resize_with(count, Person::default);
        &mut self.people[index]
    }

    pub(crate) fn next_tick(&mut self, person: usize) -> Encoded {
        let Person { held, acts } = self.person(person);
        encode(acts.pop_front().as_ref().unwrap_or(held))
    }
}

#[test]
fn an_act_takes_one_tick_and_then_what_is_held_goes_on() {
    let [left, right] = [-9, 9].map(|x| instep::Pad::NEUTRAL.with_stick(x, 0));
    let mut inputs = LocalInputs::default();
    inputs.act(1, left);
    inputs.hold(1, right);
    let played = [1, 1, 1, 0].map(|person| inputs.next_tick(person));
    assert_eq!(
        played,
        [left, right, right, instep::Pad::NEUTRAL].map(|it| encode(&it))
    );
}
