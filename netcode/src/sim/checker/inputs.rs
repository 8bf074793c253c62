//! Checks that what a player did is what the match confirmed.

use std::collections::VecDeque;

use instep_core::{AnyWorld, Encoded, Presence, Rules, Seat, Tick, TickInput};

/// What one local player has answered and has not yet been confirmed.
struct Answers {
    seat: Seat,
    first: Tick,
    pending: VecDeque<(Tick, Encoded)>,
    /// The answer before those.
    previous: Option<Encoded>,
}

impl Answers {
    /// Whether `played` is right for `tick`: the answer for it, with none skipped that said anything
    /// new. If there was no answer it must repeat nothing but what was held.
    fn accept(&mut self, tick: Tick, played: &[u8], rules: &Rules) -> bool {
        let (mut asked, mut matched, mut skipped_news) = (false, false, false);
        while let Some((at, answer)) = self.pending.pop_front_if(|(at, _)| *at <= tick) {
            asked |= at == tick;
            if at == tick && !matched && *answer == *played {
                matched = true;
            } else if at == tick {
                skipped_news |= !self.is_held(&answer, rules);
            }
            self.previous = Some(answer);
        }
        // A repair plays ticks again that have been judged already.
        let first = self.first;
        self.first = first.max(tick.next());
        match asked {
            true => matched && !skipped_news,
            false => tick < first || played == rules.neutral_input() || self.is_held(played, rules),
        }
    }

    fn is_held(&self, input: &[u8], rules: &Rules) -> bool {
        *rules.held_input(self.previous.as_deref().unwrap_or(rules.neutral_input())) == *input
    }
}

/// The answers of one peer's local players.
#[derive(Default)]
pub(in crate::sim) struct Ledger(Vec<Answers>);

impl Ledger {
    pub fn note(&mut self, seat: Seat, tick: Tick, answer: &Encoded) {
        // Going back means another stay, whose ticks owe nothing to the answers before.
        self.0.retain(|answers| {
            answers.seat != seat || answers.pending.back().is_none_or(|(last, _)| *last <= tick)
        });
        let known = self.0.iter().position(|answers| answers.seat == seat);
        let at = known.unwrap_or_else(|| {
            self.0.push(Answers {
                seat,
                first: tick,
                pending: VecDeque::new(),
                previous: None,
            });
            self.0.len() - 1
        });
        self.0[at].pending.push_back((tick, answer.clone()));
    }

    /// The peer is out of the room, so what it had not confirmed is lost by right.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// A seat whose confirmed input is not what its player did.
    pub(super) fn audit(
        &mut self,
        input: &TickInput,
        world: &dyn AnyWorld,
        rules: &Rules,
    ) -> Option<Seat> {
        let mut wrong = None;
        for answers in &mut self.0 {
            let seat = answers.seat;
            let played = input
                .inputs()
                .find(|(own, _)| *own == seat)
                .map_or(rules.neutral_input(), |(_, bytes)| bytes);
            if !answers.accept(world.tick(), played, rules)
                && world.presence(seat) == Presence::Playing
            {
                wrong = Some(seat);
            }
        }
        wrong
    }
}
