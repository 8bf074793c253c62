//! What a peer should ask for, given what its player wants and who sits where.

use super::context::Facts;
use super::joined::Joined;
use crate::room::policy::Policy;
use crate::room::roster::{Application, Wish};

/// What the player wants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seating {
    pub wants_seat: bool,
    /// Whether the seats that it has now are to be given up, even if it wants others after them.
    pub gives_up: bool,
}

impl Seating {
    /// The wish to apply with anew, if that of `own` will no longer do.
    pub fn revise(
        &mut self,
        own: &Application,
        joined: &mut Joined,
        policy: &Policy,
        facts: &Facts<'_>,
    ) -> Option<Wish> {
        let roster = joined.roster();
        let has_seat = |player| {
            own.keys_of(player)
                .into_iter()
                .flatten()
                .any(|key| roster.seat_of(key).is_some())
        };
        let has_seat = (0..own.players.len()).any(has_seat);
        self.gives_up &= has_seat;
        let left = roster
            .queue
            .seats_left_for(own.key(), roster.free_seats(policy));
        let unseated = if self.wants_seat {
            Wish::Wait
        } else {
            Wish::Watch
        };
        let to_stay = match own.wish {
            wish if wish.is_to_stay() => wish,
            _ if facts.is_whole && !has_seat => Wish::Sit,
            _ => Wish::Join,
        };
        // A seat can only be given up from within, so one that is away is returned to first.
        let is_let_in = has_seat || left >= own.players.len() || !policy.queues;
        let wish = match self.gives_up || self.wants_seat && is_let_in {
            true => to_stay,
            false => unseated,
        };
        let Some(me) = joined.me.and_then(|me| roster.member(me)) else {
            return (wish != own.wish).then_some(wish);
        };
        let is_alone = roster.members.len() == 1;
        if joined.last_tick.is_some() {
            self.gives_up = false;
            return (unseated != own.wish).then_some(unseated);
        }
        // A member with no seat only keeps the match alive, until another can.
        let wish = match me.is_player() {
            true => self.gives_up.then_some(unseated),
            false if is_alone => (wish != own.wish).then_some(wish),
            false => Some(unseated),
        };
        let wish = wish.filter(|_| joined.may_stand(facts))?;
        // Its log runs on until the others can have agreed to end it, so that they never wait.
        let spare = if is_alone {
            0
        } else {
            policy.ticks(2 * (facts.round_trip)())
        };
        joined.last_tick = Some(facts.log_end(me).max(facts.clock + spare));
        Some(wish)
    }
}
